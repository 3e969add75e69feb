"""The actions that a scenario itself writes or lists, so that none is passed over in silence."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from sim.errors import Problem, suggest
from sim.input.toml import KeyPath
from sim.rulebook import doubts, priorities
from sim.rulebook.book import Book, block_key, history
from sim.scenario.cells import Cell
from sim.scenario.problems import Problems
from sim.scenario.sweep import flattened
from sim.systems.keys.model import Raw

_SPARE = (
    "gives more actions than anyone can use: each action is taken once a turn. To attack with "
    "them all, add actions.attack.repeats = true."
)


def fighters_tables(data: Raw) -> Iterator[tuple[KeyPath, Raw]]:
    """Each table of a fighter's keys that the scenario writes."""
    variants = data.get("variants")
    holders: list[tuple[KeyPath, Any]] = [((), data)]
    holders += (
        [(("variants", n), v) for n, v in variants.items()] if isinstance(variants, Mapping) else []
    )
    for path, holder in holders:
        fighters = holder.get("fighters") if isinstance(holder, Mapping) else None
        for name, keys in fighters.items() if isinstance(fighters, Mapping) else ():
            if isinstance(keys, Mapping):
                yield (*path, "fighters", name), keys


def locate(data: Raw, problems: Problems, path: KeyPath) -> Problem:
    """Where a line of a fighter's own block is written."""
    for table, keys in fighters_tables(data) if path[1:] else ():
        if isinstance(own := keys.get(str(path[0])), Mapping) and path[1] in own:
            return problems.within(table)(path)
    return problems.within(("sweep" if data.get("sweep") else "fighters",))(())


def listed_actions(data: Raw, cells: Sequence[Cell], problems: Problems) -> dict[str, Problem]:
    """By key, with where each is written. A name that no variant knows is a mistake."""
    systems = {id(cell.system): cell.system._fights for cell in cells}.values()
    books = [book for fights in systems if fights for book in fights.books()]
    found = {}
    for book in books:
        actions = book.of_kind("actions") if book.written else {}
        for key in actions.keys() - {block.extends for block in actions.values()}:
            if not actions[key].shipped and "=each" not in book.action(key).lines:
                found[block_key(actions[key].name)] = actions[key].place
    lists = [
        ((*path, "priorities"), keys.get("priorities")) for path, keys in fighters_tables(data)
    ]
    for key, points in flattened(data.get("sweep", {})):
        lists += (
            [(("sweep", key), point) for point in points] if key.endswith(".priorities") else []
        )
    for path, names in lists:
        for name in names.split(",") if isinstance(names, str) else names or ():
            found |= _named(str(name).strip(), path, cells, problems)
    for fights in filter(None, systems):
        problems.warnings += [one for one in fights.warnings if one not in problems.warnings]
        _warn_of_spare_actions(
            fights.book, [c for c in cells if c.system._fights is fights], problems
        )
    problems.warnings += doubts.never_given(books)
    found.pop("attack", None)
    return found


def _named(
    name: str, path: KeyPath, cells: Sequence[Cell], problems: Problems
) -> dict[str, Problem]:
    known: list[str] = []
    for cell in cells:
        for _, fighter in cell.everyone():
            fights, own = cell.system._fights, getattr(fighter, "priorities", ())
            if fights and name in own and "priorities" not in fights.book.keys["fighter"]:
                sheet = fights.own_sheet(fighter, cell.rules, cell.matchup)
                if priorities.knows(sheet, name):
                    is_whole = block_key(name) in {
                        one.key for one in sheet.book.actions_with("each")
                    }
                    return {} if is_whole else {block_key(name): problems.within(path)(())}
                known = known or priorities.names(sheet)
    if known:
        problems.add(path, f'there is no action "{name}". {suggest(name, known)}')
    return {}


def _warn_of_spare_actions(book: Book, cells: Sequence[Cell], problems: Problems) -> None:
    lines = history(book.engine_lines["turn", "actions"])
    line = next((one for one in lines if one.place in book.written and not one.default), None)
    if not line or not re.search(r"[2-9]|\+", str(line.text)):
        return
    for cell in cells:
        for kind in game.fight.kinds if (game := cell.game._in_full()) else ():
            takes = [
                a.takes * (1 + a.repeats) for a in kind.actions if not a.after and 0 < a.takes < 100
            ]
            if sum(takes) > 1:
                return
    problems.warnings.append(line.place._replace(message=_SPARE))
