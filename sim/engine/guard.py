"""Running a user's rule so that whatever it does wrong is reported with its file and name."""

from __future__ import annotations

import random
import sys
import sysconfig
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from types import CodeType, FrameType
from typing import Any

import numpy as np

from sim import limits
from sim.engine import branches
from sim.engine.game import Game
from sim.engine.tables import Tables
from sim.errors import Problem, RuleError, SimError

_PACKAGE = Path(__file__).parent.parent
_LIBRARIES = (
    str(_PACKAGE),
    *(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")),
)
_RANDOM_NAMES = {"random", "randint", "secrets", "choice", "integers", "urandom", "default_rng"}
_OWN_DICE = "uses randomness, a clock or a memory of its own. Take all chance from `roll`."


@cache
def _is_users(file: str) -> bool:
    if Path(file).is_relative_to(_PACKAGE / "examples"):
        return True
    ours = file.startswith(("<frozen", "<string>")) or any(
        map(Path(file).is_relative_to, _LIBRARIES)
    )
    return not ours and not file.endswith((".pyx", "/contextlib.py"))


def _fault(code: CodeType, message: str, line: int | None = None) -> RuleError:
    rule = "" if code.co_name == "<module>" else f"rule {code.co_qualname}"
    return RuleError(Problem(message, rule, code.co_filename, line or code.co_firstlineno))


class _Watch:
    """A trace function that follows the user's code alone."""

    def __init__(self) -> None:
        self.rules: dict[CodeType, None] = {}
        self.depth, self.deadline = 0, 0.0

    def call(self, frame: FrameType, event: str, arg: Any) -> Any:
        if not _is_users(frame.f_code.co_filename):
            return None
        self.rules[frame.f_code] = None
        if not self.depth:
            self.deadline = time.monotonic() + limits.RULE_SECONDS
        self.depth += 1
        return self.line

    def line(self, frame: FrameType, event: str, arg: Any) -> Any:
        self.depth -= event == "return"
        if event == "line" and time.monotonic() > self.deadline:
            stuck = (
                f"never ends: still running after {limits.RULE_SECONDS} seconds. Check its loops."
            )
            raise _fault(frame.f_code, stuck, frame.f_lineno)
        return self.line

    def suspect(self) -> CodeType | None:
        likely = (code for code in self.rules if _RANDOM_NAMES & set(code.co_names))
        return next(likely, next(reversed(self.rules), None))


@contextmanager
def guarded(loading: bool = False, passing: type[Exception] = SimError) -> Iterator[_Watch]:
    """Turn what goes wrong in a user's code into a RuleError. `passing` is let through."""
    watch, tracer, dice = _Watch(), sys.gettrace(), _dice_state()
    sys.settrace(watch.call)
    try:
        yield watch
    except RuleError as fault:
        # The engine blames the rule that it called, which may be our wrapper around the user's.
        problem, suspect = fault.problems[0], watch.suspect()
        if suspect and not _is_users(problem.file):
            raise _fault(suspect, problem.message) from None
        raise
    except (SimError, passing):
        raise
    except (Exception, SystemExit) as fault:
        frames = [(f.f_code, line) for f, line in traceback.walk_tb(fault.__traceback__)]
        code, line = next(
            ((c, n) for c, n in frames[::-1] if c in watch.rules), (watch.suspect(), None)
        )
        if code is None:
            raise
        if isinstance(fault, RecursionError):
            raise _fault(code, "never ends: it calls itself without limit. Cap it.", line) from None
        own_dice = not loading and _dice_state() != dice
        raised = f"raised {type(fault).__name__}: {fault}"
        raise _fault(code, _OWN_DICE if own_dice else raised, line) from fault
    finally:
        sys.settrace(tracer)
    if not loading and _dice_state() != dice and (suspect := watch.suspect()):
        raise _fault(suspect, _OWN_DICE)


def _dice_state() -> tuple[Any, ...]:
    legacy: Any = np.random.get_state()
    return random.getstate(), legacy[1].tobytes(), legacy[2]


def guarded_tables(game: Game) -> Tables:
    """A plug-in's tables. They are built twice: a rule that keeps to `roll` gives the same both times."""
    with guarded() as watch:
        tables = Tables(game)
        branches.forget()
        if _contents(tables) != _contents(Tables(game)):
            suspect = watch.suspect()
            raise _fault(suspect, _OWN_DICE) if suspect else branches.blame(game.step, _OWN_DICE)
    return tables


def _contents(tables: Tables) -> list[Any]:
    return [tables.ways, tables.endings, [[a.tobytes() for a in e[:4]] for e in tables.effects]]
