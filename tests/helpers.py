"""Shortcuts that several test files share."""

import subprocess
import sys
from pathlib import Path

import sim
from sim.rulebook.odds import odds
from sim.rulebook.scope import Scope
from sim.rulebook.terms import const

ROOT = Path(__file__).parent.parent
CASES = ROOT / "tests" / "cases"


def duel(a, b, rules=None, system="d20", matchup=None, **top):
    """A scenario of one cell. A fighter is a creature's name or a table of keys."""
    fighters = {n: {"extends": f} if isinstance(f, str) else f for n, f in (("A", a), ("B", b))}
    return sim.Scenario(
        system=system,
        variants={"only": rules or {}},
        fighters=fighters,
        matchups=[{"a": "A", "b": "B", **(matchup or {})}],
        **top,
    )


def exact(*args, **keys):
    """The summary row of `duel`, solved exactly."""
    return sim.run(duel(*args, **keys), exact=True).summary.iloc[0]


def damage(*args, per="attack", **keys):
    """{amount: chance} for side A of `duel`."""
    table = sim.run(duel(*args, **keys), duels=1).damage
    rows = table[(table.side == "a") & (table.per == per)]
    return {
        amount: chance for amount, chance in zip(rows.damage, rows.chance, strict=True) if chance
    }


def mean(chances):
    return sum(amount * chance for amount, chance in chances.items())


def cli(*words, **how):
    """Run the real command, as a user would."""
    command = [sys.executable, "-m", "sim", *map(str, words)]
    how = {"encoding": "utf-8", **how}
    return subprocess.run(command, capture_output=True, check=False, timeout=300, **how)


def book_line(cell, side, name, swing=0, ready=False, **supposed):
    """A line of the rulebook, as a cell's fight opens. Dice give {value: chance}."""
    fights, (a, b) = cell.system._fights, cell.fighters
    sides = [fights.own_sheet(one, cell.rules, cell.matchup) for one in (a, b)]
    book, me = fights.book, sides[side].view(frozenset(), "me")
    target = sides[1 - side].view(frozenset(), "target")
    turn = Scope(book, "turn", me.actor(), target)
    lines = tuple((line, turn.read(line)) for line in book.remembered)
    actor = me.actor(turn.read("routine").data[swing], lines)
    section = next(step for step in ("attack", "fight", "turn") if name in book.lines[step])
    supposed |= {"target.unready": False} if ready else {}
    supposed = {line: const(value) for line, value in supposed.items()}
    term = Scope(book, section, actor, target, supposed).result(name)
    return odds(term)[0] if term.rolls else term.data
