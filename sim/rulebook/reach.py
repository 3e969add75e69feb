"""When a part of a term is reached: only then are its dice thrown, or its calls made."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

from sim.rulebook import lists, terms
from sim.rulebook.terms import AND, IF, OR, REPEAT, Term, call

Path = tuple[tuple[Term, bool], ...]  # tests in the order that they are made, and how each went


def reached(
    guard: Term, roots: Iterable[Term], enter: Callable[[Term], object], stop: str = ""
) -> dict[Term, Path]:
    """The roots are reached if the guard holds. Only a `stop` term's first part is entered."""
    paths: dict[Term, list[Path]] = {guard: [()]}
    for root in roots:
        paths.setdefault(root, []).append(() if guard is terms.TRUE else ((guard, True),))
    found = {}
    for part in sorted(terms.within(list(paths), enter), key=lambda part: -part.depth):
        if part not in paths:
            continue
        path = found[part] = _any_of(paths[part])
        lazy, test = part.kind in (IF, AND, OR, REPEAT), (*part.args, part)[0]
        if part.kind == REPEAT:
            test = call(">=", [part.args[0], terms.const(1)], None)
        for at, arg in enumerate(part.args[:1] if part.kind == stop else part.args):
            holds = part.kind != OR and at == 1
            paths.setdefault(arg, []).append((*path, (test, holds)) if lazy and at else path)
    return found


def _any_of(paths: Sequence[Path]) -> Path:
    kept: list[Path] = []
    waiting = sorted(dict.fromkeys(paths), key=len, reverse=True)
    while waiting:
        path = waiting.pop()
        if any(path[: len(other)] == other for other in kept):
            continue
        if path and (*path[:-1], (path[-1][0], not path[-1][1])) in kept:
            return _any_of([path[:-1], *kept, *waiting])
        kept.append(path)
    if len(kept) == 1:
        return kept[0]
    shared = next(at for at, steps in enumerate(zip(*kept, strict=False)) if len(set(steps)) > 1)
    return (*kept[0][:shared], (lists.chained(OR, [holds(path[shared:]) for path in kept]), True))


def holds(path: Path) -> Term:
    found = terms.TRUE
    for test, went in path:
        found = terms.joined(AND, found, test if went else call("not", [test], None))
    return found
