"""Run every part of the benchmark, or those named, and print a Markdown table."""

from __future__ import annotations

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import platform
import sys
import tempfile
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules

import numpy as np

from benchmarks import parts
from benchmarks.bench import Bench
from benchmarks.timing import cores


def main() -> None:
    every = [module.name for module in iter_modules(parts.__path__)]
    if unknown := set(sys.argv[1:]) - set(every):
        raise SystemExit(f"no benchmark {', '.join(unknown)}. There are: {', '.join(every)}")
    print(
        f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}, "
        f"NumPy {np.__version__}\n"
    )
    print("| work | measured | ratio | wanted |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder, cores(1):
        bench = Bench(Path(folder))
        for name in sys.argv[1:] or every:
            for row in import_module(f"{parts.__name__}.{name}").rows(bench):
                print(row, flush=True)


if __name__ == "__main__":
    main()
