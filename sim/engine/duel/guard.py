"""Running a user's rule so that whatever it does wrong is reported with its file and name."""

from __future__ import annotations

import random
import sys
import sysconfig
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields, is_dataclass
from functools import cache
from pathlib import Path
from types import CodeType, FrameType, FunctionType
from typing import Any

import numpy as np

from sim import limits
from sim.engine.duel import branches
from sim.engine.duel.tables import Tables
from sim.engine.game import Game
from sim.errors import Problem, RuleError, SimError, blame

_PACKAGE = Path(__file__).parents[2]
_LIBRARIES = (
    str(_PACKAGE),
    *(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")),
)
_RANDOM_NAMES = {"random", "randint", "secrets", "choice", "integers", "urandom", "default_rng"}
_OWN_DICE = "uses randomness, a clock or a memory of its own. Take all chance from `roll`."


class _Overdue(BaseException):
    """Thrown into a rule that never returns."""


@cache
def _is_users(file: str) -> bool:
    if Path(file).is_relative_to(_PACKAGE / "examples"):
        return True
    built_in = file.startswith(("<frozen", "<string>")) or file.endswith(".pyx")
    return not built_in and not any(map(Path(file).is_relative_to, _LIBRARIES))


def _fault(code: CodeType, message: str, line: int | None = None) -> RuleError:
    rule = "" if code.co_name == "<module>" else f"rule {code.co_qualname}"
    return RuleError(Problem(message, rule, code.co_filename, line or code.co_firstlineno))


def _users_rules(owner: Any, seen: set[int]) -> Iterator[CodeType]:
    """The user's functions that a game holds, and those that they call."""
    if id(owner) in seen:
        return
    seen.add(id(owner))
    inner: list[Any] = []
    if isinstance(owner, FunctionType) and _is_users(owner.__code__.co_filename):
        yield owner.__code__
        inner = [owner.__globals__.get(name) for name in owner.__code__.co_names]
    elif isinstance(owner, tuple):
        inner = list(owner)
    elif is_dataclass(owner):
        inner = [getattr(type(owner), name, None) for name in ("step", "start", "over")]
        inner += [getattr(owner, field.name, None) for field in fields(owner)]
    for one in inner:
        yield from _users_rules(one, seen)


def _suspect(owner: Any, of_own_dice: bool = False) -> CodeType | None:
    rules = list(_users_rules(owner, set()))
    likely = [code for code in rules if of_own_dice and _RANDOM_NAMES & set(code.co_names)]
    return next(iter(likely or rules), None)


def _time_call(frame: FrameType, event: str, arg: Any) -> Any:
    """A trace function, which stops a call of a user's function that goes on too long."""
    if not _is_users(frame.f_code.co_filename):
        return None
    frame.f_trace_opcodes = sys.version_info < (3, 12)  # or `while True: pass` has no events
    deadline = time.monotonic() + limits.RULE_SECONDS

    def each_step(frame: FrameType, event: str, arg: Any) -> Any:
        if time.monotonic() > deadline:
            raise _Overdue
        return each_step

    return each_step


@contextmanager
def guarded(owner: Any = None, passing: type[Exception] = SimError) -> Iterator[None]:
    """Turn what goes wrong in a user's code into a RuleError. `passing` is let through.

    `owner` is the game or function being run, or None while a file is loaded.
    """
    dice, tracer = _dice_state(), sys.gettrace()
    outside = {frame for frame, _ in traceback.walk_stack(sys._getframe())}
    sys.settrace(_time_call)
    try:
        yield
    except RuleError as fault:
        # The engine blames the rule that it called, which may be our wrapper around the user's.
        problem, suspect = fault.problems[0], _suspect(owner)
        if suspect and not _is_users(problem.file):
            raise _fault(suspect, problem.message) from None
        raise
    except (SimError, passing):
        raise
    except (Exception, SystemExit, _Overdue) as fault:
        frames = [
            (f, line) for f, line in traceback.walk_tb(fault.__traceback__) if f not in outside
        ]
        users = [(f.f_code, line) for f, line in frames if _is_users(f.f_code.co_filename)]
        code, line = users[-1] if users else (_suspect(owner), None)
        if code is None:
            raise
        message = f"raised {type(fault).__name__}: {fault}"
        if isinstance(fault, _Overdue):
            message = f"never ends: still running after {limits.RULE_SECONDS} s. Check its loops."
        elif isinstance(fault, RecursionError):
            message = "never ends: it calls itself without limit. Cap it."
        elif _gambler(owner, dice):
            message = _OWN_DICE
        raise _fault(code, message, line) from fault
    finally:
        sys.settrace(tracer)
    if suspect := _gambler(owner, dice):
        raise _fault(suspect, _OWN_DICE)


def _gambler(owner: Any, dice: tuple[Any, ...]) -> CodeType | None:
    """The rule that has drawn a number. If none names anything random, another thread drew it."""
    suspect = _suspect(owner, of_own_dice=True) if _dice_state() != dice else None
    return suspect if suspect and _RANDOM_NAMES & set(suspect.co_names) else None


def _dice_state() -> tuple[Any, ...]:
    legacy: Any = np.random.get_state()
    return random.getstate(), legacy[1].tobytes(), legacy[2]


def guarded_tables(game: Game) -> Tables:
    """A plug-in's tables, built twice: a rule that keeps to `roll` gives the same both times."""
    with guarded(game):
        tables = Tables(game)
        branches.forget()
        if _contents(tables) != _contents(Tables(game)):
            suspect = _suspect(game, of_own_dice=True)
            raise _fault(suspect, _OWN_DICE) if suspect else blame(game.step, _OWN_DICE)
    return tables


def _contents(tables: Tables) -> list[Any]:
    arrays = [(e.chance, e.change, e.reset, e.events) for e in tables.effects]
    return [tables.ways, tables.endings, [array.tobytes() for own in arrays for array in own]]
