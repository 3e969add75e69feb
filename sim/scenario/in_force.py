"""The lines of a rulebook as one variant of a scenario has them."""

from __future__ import annotations

from typing import NamedTuple

from sim import systems
from sim.errors import Problem, SimError, suggest
from sim.rulebook.book import STEPS, Book, Line, history
from sim.scenario.scenario import Scenario
from sim.scenario.system import read_system
from sim.scenario.variants import layers_of, named_tables
from sim.systems.book import rulebooks
from sim.systems.keys.model import fold, shown

_ORDER = (*STEPS, "state", "derived", "functions", "refuse")


class LineInForce(NamedTuple):
    section: str
    name: str  # such as "bonus", "target.hp" or "lands(die)"
    formula: str
    changed: bool
    earlier: tuple[str, ...]  # for a changed line, the formulas that it replaced, latest first


def lines_in_force(scenario: Scenario, variant: str | None = None) -> list[LineInForce]:
    """Every line, under that variant or else the first. Raises SimError, and warns of idle lines.

    Those count as changed that the scenario lays over its system; if there are none, those that
    the user's own rulebook lays over a shipped one.
    """
    problems, data = scenario._problems(), scenario._data
    named = data.get("system", "d20")
    is_a_word = isinstance(named, str) and not named.casefold().endswith(".toml")
    is_no_book = is_a_word and fold(named) not in map(fold, systems.books())
    if is_no_book and data.get("plugins"):
        fix = "is written in Python, so it has no lines. `sim list systems` has the others."
        raise SimError(f"the {named} system {fix}")
    system = read_system(data, scenario._folder, (), problems)
    assert system._fights
    written = named_tables(data.get("variants", {}), ("variants",), problems) or {"base": {}}
    chosen = next((one for one in written if fold(one) == fold(variant or one)), None)
    if chosen is None:
        fix = f'there is no variant "{variant}". {suggest(variant, written)}'
        raise SimError(Problem(fix, "--variant", scenario._file))
    fights = system._fights.under(layers_of(chosen, written, system, problems))
    problems.raise_any()
    idle = fights.check(problems.within(("system",))(()))
    problems.warnings += [place._replace(message=why) for place, why in idle.items() if why]
    problems.show_warnings()
    if "rulebook" in data or "variants" in data:
        plain = read_system({"system": data.get("system", "d20")}, scenario._folder, (), problems)
        assert plain._fights
        return _listed(fights.book, plain._fights.book)
    return _listed(fights.book, rulebooks.shipped(fights.rulebook.root or system.name).book)


def _listed(book: Book, before: Book) -> list[LineInForce]:
    listed = []
    for section in _ORDER:
        for name, line in book.lines[section].items():
            if not name.startswith("{"):  # a formula inside a refusal's message
                now = tuple(map(_formula, history(line)))
                was = tuple(map(_formula, history(before.lines[section].get(name))))
                earlier = now[1 : len(now) - len(was) + 1]
                listed.append(LineInForce(section, _name(line), now[0], now != was, earlier))
    return listed


def _name(line: Line) -> str:
    if line.section == "functions":
        return f"{line.name}({', '.join(line.parameters)})"
    if line.section == "state" and line.name.endswith((".me", ".target")):
        return line.name.replace(".", ".typical.")
    return line.name


def _formula(line: Line) -> str:
    if isinstance(line.text, str):
        return " ".join(line.text.split())
    return shown(list(line.text) if isinstance(line.text, tuple) else line.text)
