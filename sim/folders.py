"""Writing a folder whole or not at all, without touching files that are not ours."""

from __future__ import annotations

import os
import random
import re
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import uuid4

from sim.errors import Problem, SimError
from sim.interrupts import uninterrupted

_LEDGER = ".sim-files"  # the files that sim wrote in a folder, one to a line
_PATIENCE = 120  # seconds to wait for another writer


@contextmanager
def replacing(folder: Path) -> Iterator[Path]:
    """Yield an empty draft folder; if nothing goes wrong, its files replace sim's last ones."""
    made = [
        parent for parent in (folder, *folder.absolute().parents) if not os.path.lexists(parent)
    ]
    draft = folder / f".draft-{uuid4().hex[:8]}-{os.getpid()}"
    try:
        _take_turn(draft)
        yield draft
        _publish(draft, folder)
    except OSError as fault:
        fix = f"cannot be written ({fault.strerror}). Choose another folder."
        raise SimError(Problem(fix, file=str(folder))) from None
    finally:
        shutil.rmtree(draft, ignore_errors=True)
        for parent in made:
            with suppress(OSError):  # it holds something
                parent.rmdir()


def _take_turn(draft: Path) -> None:
    """Make the draft once no other writer has one. A lock file would stay in the user's folder.

    Each writer makes theirs before looking, so of two at once at least one sees the other.
    """
    deadline = time.monotonic() + _PATIENCE
    while True:
        draft.mkdir(parents=True)
        if not [one for one in draft.parent.glob(".draft-*") if one != draft and _is_alive(one)]:
            return
        draft.rmdir()
        if time.monotonic() > deadline:
            fix = "another sim is writing here. Wait for it, or delete its .draft folder."
            raise SimError(Problem(fix, file=str(draft.parent)))
        time.sleep(random.uniform(0.01, 0.1))


def _is_alive(draft: Path) -> bool:
    """Whether a running sim owns it. The draft of one that was killed is removed."""
    import psutil

    ours = re.fullmatch(r"\.draft-[0-9a-f]{8}(?:-(\d{1,9}))?", draft.name)
    alive = bool(ours and ours[1] and psutil.pid_exists(int(ours[1])))
    if ours and not alive:
        shutil.rmtree(draft, ignore_errors=True)
    return alive


def _publish(draft: Path, folder: Path) -> None:
    ledger = folder / _LEDGER
    new = sorted(file.relative_to(draft).as_posix() for file in draft.rglob("*") if file.is_file())
    listed = ledger.read_text("utf-8", "replace").splitlines() if ledger.is_file() else []
    old = {name for name in listed if (folder / name).resolve().is_relative_to(folder.resolve())}
    for name in new:
        target = folder / name
        same = (
            target.is_file()
            and name not in old
            and target.read_bytes() == (draft / name).read_bytes()
        )
        if target.is_dir() or (target.exists() and name not in old and not same):
            fix = "is not sim's file, so it is left alone. Move it, or choose another folder."
            raise SimError(Problem(fix, file=str(target)))
    (draft / _LEDGER).write_text("".join(f"{name}\n" for name in new), "utf-8")
    kept = draft / ".replaced"
    moves = [
        (folder / n, kept / n) for n in (*sorted(old | set(new)), _LEDGER) if (folder / n).is_file()
    ]
    moves += [(draft / name, folder / name) for name in (*new, _LEDGER)]
    with uninterrupted():
        for done, (source, target) in enumerate(moves):
            try:
                target.parent.mkdir(parents=True, exist_ok=True)
                source.replace(target)
            except OSError:  # such as a table that is open in Excel
                for back, moved in reversed(moves[:done]):
                    moved.replace(back)
                raise
