"""What the parts share: a scratch folder, C programs, this checkout and the release beside it."""

from __future__ import annotations

import compileall
import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple

from benchmarks.timing import Run, process
from sim import Scenario

CHECKOUT = Path(__file__).parent.parent
RELEASE = "a22083c"


class Row(NamedTuple):
    work: str
    measured: str
    ratio: float
    wanted: float | None = None
    at_most: bool = False

    @classmethod
    def of_times(cls, work: str, one: Run, other: Run, wanted: float | None = None) -> Row:
        measured = f"{one.cpu:.3g} and {other.cpu:.3g} s"
        return cls(f"time of {work}", measured, one.cpu / other.cpu, wanted, at_most=True)

    def __str__(self) -> str:
        goal = f"{'≤' if self.at_most else '≥'} {self.wanted:.3g}" if self.wanted else ""
        return f"| {self.work} | {self.measured} | {float(f'{self.ratio:.3g}'):,g} | {goal} |"


class Bench:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        compileall.compile_dir(CHECKOUT / "sim", quiet=1)  # as installing would

    def c(self, name: str) -> Path:
        """The program built from `benchmarks/NAME.c`."""
        program, source = self.folder / name, Path(__file__).with_name(f"{name}.c")
        if not program.exists():
            subprocess.run([os.environ.get("CC", "cc"), "-O3", source, "-o", program], check=True)
        return program

    @cached_property
    def release(self) -> Path:
        """The release, taken from git history. It runs on the same Python and libraries."""
        archive, tree = self.folder / "release.tar", self.folder / "release"
        subprocess.run(["git", "archive", "-o", archive, RELEASE], cwd=CHECKOUT, check=True)
        shutil.unpack_archive(archive, tree)
        compileall.compile_dir(tree / "sim", quiet=1)
        return tree

    def saved(self, scenario: Scenario | Path) -> Path:
        if isinstance(scenario, Path):
            return scenario
        file = self.folder / f"scenario-{len(list(self.folder.iterdir()))}.toml"
        file.write_text(scenario.to_toml())
        return file

    def python(self, *words: object, release: bool = False) -> Callable[[], Run]:
        """A process to time, in which `sim` is this checkout's or the release's."""
        return partial(process, sys.executable, *words, cwd=self.release if release else CHECKOUT)

    def run(
        self, scenario: Scenario | Path, *flags: object, release: bool = False, jobs: int = 1
    ) -> Callable[[], Run]:
        """`sim run` to time, printing CSV."""
        words = ("run", self.saved(scenario), "--format", "csv", "--jobs", jobs, *flags)
        return self.python("-m", "sim", *words, release=release)
