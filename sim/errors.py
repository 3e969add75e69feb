"""What goes wrong, in words that name the place and the fix."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from difflib import get_close_matches
from typing import Any, NamedTuple

_MOST_SHOWN = 30


class Problem(NamedTuple):
    """One mistake in a user's input."""

    message: str
    key: str = ""
    file: str = ""
    line: int | None = None

    def __str__(self) -> str:
        place = f"{self.file}:{self.line}" if self.file and self.line else self.file
        return ": ".join(part for part in (place, self.key, self.message) if part)


class SimError(Exception):
    """Bad input. The command line prints it and exits with status 2."""

    def __init__(self, *problems: Problem | str) -> None:
        super().__init__(*problems)
        self.problems = [Problem(p) if isinstance(p, str) else p for p in problems]

    def __str__(self) -> str:
        lines = [str(problem) for problem in self.problems[:_MOST_SHOWN]]
        if len(self.problems) > _MOST_SHOWN:
            lines.append(f"... and {len(self.problems) - _MOST_SHOWN} more")
        return "\n".join(lines)


class RuleError(SimError):
    """A rule that the engine cannot turn into tables."""


class UnwieldyError(RuleError):
    """A rulebook's duel that is too large for tables. It can still be sampled."""


class TooLargeError(SimError):
    """A duel with too many states to solve exactly; sampling still works."""


class SimWarning(UserWarning):
    """Input that runs, but probably does not do what its author meant."""


def blame(rule: Callable[..., Any], fault: str) -> RuleError:
    """An error that names a rule and its file."""
    code = getattr(rule, "__code__", None)
    file, line = (code.co_filename, code.co_firstlineno) if code else ("", None)
    return RuleError(Problem(fault, f"rule {getattr(rule, '__qualname__', rule)}", file, line))


def suggest(word: object, choices: Iterable[object]) -> str:
    """The nearest valid choice, and all of them if they are few."""
    names = {str(choice).casefold(): str(choice) for choice in choices}
    if not names:
        return "There is nothing to choose from."
    few = len(names) <= 8
    near = get_close_matches(str(word).casefold()[:80], names, n=1, cutoff=0.5 if few else 0)
    hints = [f'Did you mean "{names[near[0]]}"?'] if near else []
    if few:
        hints.append(f"The choices are: {', '.join(names.values())}.")
    return " ".join(hints)
