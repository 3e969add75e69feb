"""The workbench's folder: listing, opening and saving its scenarios, and nothing outside it."""

from __future__ import annotations

import os
import shutil
from hashlib import sha256
from itertools import chain, islice
from pathlib import Path
from threading import Lock
from uuid import uuid4

from sim.errors import Problem, SimError
from sim.input.spelling import is_printable
from sim.input.text import OUTSIDE, decoded, is_under, read_bytes

MOST_BYTES = 1_000_000  # of a scenario, or of a pasted stat block
TOO_LARGE = "is past the workbench's limit of 1 MB. Move its fighters to a roster, or use sim run."
_MOST_LISTED = 200


class Changed(SimError):
    """A file that is not as the page last saw it."""


class Folder:
    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        self._saving = Lock()

    def path(self, name: str) -> Path:
        """Raises SimError unless `name` is that of a scenario in this folder."""
        path = self.root / name
        if not is_printable(name) or path.suffix.casefold() != ".toml" or len(name) > 200:
            raise _refusal(name[:200], 'is not a name for a scenario. Try "my-rule.toml".')
        if not is_under(path, self.root):
            raise _refusal(name, OUTSIDE)
        return path

    def files(self) -> list[str]:
        """Only one level down, since the folder may be someone's whole home."""
        found = (
            file.relative_to(self.root).as_posix()
            for file in chain(self.root.glob("[!.]*.toml"), self.root.glob("[!.]*/[!.]*.toml"))
            if file.name != "pyproject.toml" and is_under(file, self.root) and file.is_file()
        )
        return sorted(islice(found, _MOST_LISTED))

    def open(self, name: str) -> dict[str, str]:
        content = read_bytes(self.path(name), name)
        if len(content) > MOST_BYTES:
            raise _refusal(name, TOO_LARGE)
        doubts: list[str] = []
        text = decoded(content, name, doubts.append)
        warning = "".join(f"{name} {doubt}" for doubt in doubts)
        return {"name": name, "text": text, "version": _version(content), "warning": warning}

    def save(self, name: str, text: str, version: str) -> str:
        """Replace the file of that version, or make a new one if it is "". Returns its version."""
        path = Path(os.path.realpath(self.path(name)))
        draft = path.with_name(f".draft-{uuid4().hex}")
        with self._saving:
            old = _unchanged(path, name, version)
            if old is not None and not os.access(path, os.W_OK):
                raise _refusal(name, "is read-only. Save under another name.")
            line_end = "\r\n" if b"\r\n" in (old or b"") else "\n"
            content = text.replace("\n", line_end).encode("utf-8", "replace")
            try:
                with draft.open("xb") as file:
                    file.write(content)
                    file.flush()
                    os.fsync(file.fileno())
                if _unchanged(path, name, version) is not None:  # writing may have taken a while
                    shutil.copymode(path, draft)
                draft.replace(path)
            except OSError as fault:
                fix = f"cannot be written ({fault.strerror}). Try another name, or download it."
                raise _refusal(name, fix) from None
            finally:
                if os.path.lexists(draft):
                    draft.unlink()
        return _version(content)


def _unchanged(path: Path, name: str, version: str) -> bytes | None:
    """What the file holds, if there is one."""
    if not os.path.lexists(path):
        return None
    content = read_bytes(path, name)
    if _version(content) != version:
        why = "has changed on disk since you opened it" if version else "already exists"
        raise Changed(Problem(f"{why}, and is left as it is. Save under another name.", file=name))
    return content


def _version(content: bytes) -> str:
    return sha256(content).hexdigest()


def _refusal(name: str, why: str) -> SimError:
    return SimError(Problem(why, file=name))
