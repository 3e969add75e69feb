"""A user's file as text, however their editor saved it."""

from __future__ import annotations

import os
import re
import unicodedata
import warnings
from collections.abc import Callable
from contextvars import ContextVar
from pathlib import Path

from sim import limits
from sim.errors import Problem, SimError, SimWarning
from sim.input.records import is_json

_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
_WINDOWS = ("cp1250", "cp1251", "cp1252", "cp1254")
_FOREIGN_WORD = re.compile(r"\w{0,20}[^\x00-\x7f]\w{0,20}")

# Where this is set, only files under these folders are read, whatever links lead there.
FOLDERS: ContextVar[tuple[Path, ...]] = ContextVar("folders", default=())
OUTSIDE = (
    "is outside the workbench's folder. Copy it there, or start sim serve in a folder that holds "
    "both files."
)


def is_under(path: Path, *folders: Path) -> bool:
    real = Path(os.path.realpath(path))
    return any(real.is_relative_to(folder.resolve()) for folder in folders)


def read_bytes(path: Path, name: str = "") -> bytes:
    """`name` is what messages call the file."""

    def refuse(why: str) -> SimError:
        return SimError(Problem(why, file=name or str(path)))

    most = limits.BESTIARY_BYTES if is_json("", path.name) else limits.FILE_BYTES
    try:
        if FOLDERS.get() and not is_under(path, *FOLDERS.get()):
            raise refuse(OUTSIDE)
        if path.is_dir():
            raise refuse("is a folder. Name a file in it.")
        with path.open("rb") as file:
            content = file.read(most + 1)
    except FileNotFoundError:
        raise refuse("no such file. Check the name and the folder.") from None
    except (OSError, ValueError) as fault:
        raise refuse(f"cannot be read: {getattr(fault, 'strerror', fault)}.") from None
    if len(content) > most:
        raise refuse(f"is larger than the limit of {most // 10**6} MB. Split it.")
    return content


def read_text(path: Path) -> str:
    """The file's text, with plain line ends."""
    return decoded(
        read_bytes(path),
        str(path),
        lambda message: warnings.warn(f"{path}: {message}", SimWarning, stacklevel=2),
    )


def decoded(content: bytes, file: str, warn: Callable[[str], None]) -> str:
    import chardet

    encoding = chardet.detect(
        content, include_encodings=_UNICODE + _WINDOWS, max_bytes=limits.FILE_BYTES
    )["encoding"]
    text = content.decode(encoding or "utf-8", "replace")
    if "\0" in text:
        raise SimError(Problem("is not a text file. Save it as UTF-8 text.", file=file))
    if str(encoding).startswith("Windows") and (word := _FOREIGN_WORD.search(text)):
        warn(
            f"is not UTF-8, and is read in the code page {encoding}, as in "
            f'"{word[0]}". If that looks wrong, save it again as UTF-8.'
        )
    return plain_text(text)


def plain_text(text: str) -> str:
    text = re.sub(r"\r+\n|\r", "\n", text).lstrip("\ufeff").rstrip("\x1a")
    return unicodedata.normalize("NFC", text)
