"""The rule systems. Each is a folder here whose `system.py` defines `SYSTEM`."""

from __future__ import annotations

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sim.systems.base import System


def names() -> list[str]:
    found = (file.parent.name for file in Path(__file__).parent.glob("*/system.py"))
    return sorted(found, key=lambda name: (name != "d20", name))


def load(name: str) -> System:
    return import_module(f"{__name__}.{name}.system").SYSTEM
