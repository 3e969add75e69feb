"""Running a scenario's Python files, and collecting the rules that they define."""

from __future__ import annotations

import sys
import threading
from pathlib import Path
from types import ModuleType
from typing import Any

from sim.engine.duel.guard import guarded
from sim.errors import Problem, SimError
from sim.input.text import read_text
from sim.systems.base import System
from sim.systems.plugins.house import HouseRule

_loading = threading.RLock()  # two threads may load the same file


def load_plugin(path: Path) -> list[Any]:
    source = read_text(path)
    try:
        code = compile(source, str(path), "exec", dont_inherit=True)
    except SyntaxError as fault:
        raise SimError(
            Problem(f"not valid Python: {fault.msg}.", "", str(path), fault.lineno)
        ) from None
    module = ModuleType(f"sim_plugin_{path.stem}")
    module.__file__ = str(path)
    # Dataclasses look their module up while they are made. Afterwards it must be unknown, so that
    # workers are sent its code rather than a name that they cannot import.
    with _loading:
        sys.modules[module.__name__] = module
        try:
            with guarded():
                exec(code, vars(module))
        finally:
            del sys.modules[module.__name__]
    found = [value for value in vars(module).values() if isinstance(value, System | HouseRule)]
    if not found:
        fix = "adds nothing. Define a function with @house_rule, or a System."
        raise SimError(Problem(fix, file=str(path)))
    return found
