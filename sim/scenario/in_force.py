"""The lines and blocks of a rulebook as one variant of a scenario has them."""

from __future__ import annotations

from typing import Any, NamedTuple

from sim import systems
from sim.engine.battle import Battle
from sim.errors import Problem, SimError, suggest
from sim.input.spelling import tidy_key
from sim.input.toml import flat
from sim.rulebook.book import BLOCKS, NAMED_STEPS, SECTIONS, BlockName, block_key
from sim.rulebook.priorities import priorities
from sim.scenario.scenario import Scenario
from sim.scenario.system import read_system
from sim.scenario.variants import layers_of, named_tables
from sim.systems.book import text
from sim.systems.keys.model import fold, shown


class WrittenLine(NamedTuple):
    name: str  # such as "bonus", "target.hp" or "lands(die)"
    formula: str
    changed: bool
    earlier: tuple[str, ...]  # for a changed line, the formulas that it replaced, latest first


class Part(NamedTuple):
    """A section such as [attack], or a block."""

    path: tuple[str, ...]
    lines: dict[str, WrittenLine]

    @property
    def block(self) -> BlockName | None:
        return BlockName(self.path[0], block_key(self.path[1])) if self.path[0] in BLOCKS else None


def parts_of(scenario: Scenario, variant: str | None = None) -> tuple[str, list[Part]]:
    """That variant, or else the first, and its rules. Raises SimError, and warns of idle lines.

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
    layers = layers_of(chosen, written, system, problems)
    fights = system._fights.under(layers)
    problems.raise_any()
    idle = fights.check(problems.within(("system",))(()))
    problems.warnings += [place._replace(message=why) for place, why in idle.items() if why]
    problems.show_warnings()
    rulebook = fights.rulebook
    shipped = text.layers(rulebook.root or rulebook.name)
    own = [table for table, _ in rulebook.own]
    if "rulebook" in data or "variants" in data:
        changes = [data.get("rulebook", {}), *(layer.table for layer in layers)]
        return chosen, laid([*shipped, *own], changes)
    return chosen, laid(shipped, own)


def laid(below: list[Any], changes: list[Any]) -> list[Part]:
    """Tables as TOML reads them, one over another."""
    parts: dict[tuple[str, ...], Part] = {}
    for depth, layer in enumerate([*below, *changes]):
        for path, value in flat(layer):
            if (section := tidy_key(path[0])) not in SECTIONS or value == {}:
                continue
            cut = 2 if section in (*BLOCKS, *NAMED_STEPS) else 1
            key = (section, *(block_key(name.partition("(")[0]) for name in path[1:cut]))
            lines = parts.setdefault(key, Part((section, *path[1:cut]), {})).lines
            name, changed = ".".join(path[cut:]), depth >= len(below)
            was = lines.pop(line := tidy_key(name.partition("(")[0]), None)
            earlier = (was.formula, *was.earlier) if was and changed else ()
            formula = " ".join(value.split()) if isinstance(value, str) else shown(value)
            lines[line] = WrittenLine(name, formula, changed, earlier)
    order = {"attack": -1} | {kind: at for at, kind in enumerate(BLOCKS, 1)}
    return sorted(parts.values(), key=lambda part: order.get(part.path[0], 0))


def blocks_in_force(scenario: Scenario, variant: str) -> set[BlockName]:
    """Those that some fighter may come under, in some fight of that variant."""
    found = set()
    for cell in scenario._plan(quiet=True).cells:
        if cell.labels[0] == variant and (fights := cell.system._fights):
            for sheet in cell.sheets():
                features = filter(sheet.may_have, sheet.book.of_kind("features"))
                found |= {BlockName("features", key) for key in features}
                found |= {BlockName("actions", choice.action.key) for choice in priorities(sheet)}
            given = set(fights.book.conditions)
            if isinstance(cell.game, Battle):
                given &= {state.name for kind in cell.game.fight.kinds for state in kind.state}
            included = (name for name, by in fights.book.includers.items() if given & set(by))
            found |= {BlockName("conditions", name) for name in (*given, *included)}
    return found
