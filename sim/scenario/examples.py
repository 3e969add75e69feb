"""The scenarios that ship with sim."""

from __future__ import annotations

from pathlib import Path


def folder() -> Path:
    package = Path(__file__).parent.parent
    # A wheel carries them inside the package; a checkout keeps them beside it.
    return package / "examples" if (package / "examples").is_dir() else package.parent / "scenarios"


def files() -> dict[str, Path]:
    return {file.stem: file for file in sorted(folder().rglob("*.toml"))}
