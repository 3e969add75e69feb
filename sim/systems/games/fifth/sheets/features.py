"""The cells of a row that are prose, and its defenses, as a fighter's keys."""

from __future__ import annotations

import re
from collections.abc import Iterator

from sim.input.rows import Row
from sim.input.spelling import plain
from sim.systems.games.fifth.effects import CREATURE_TYPES, PRINTED_CONDITIONS, SIZES
from sim.systems.games.fifth.fighter import TRAITS
from sim.systems.games.fifth.gear import read_guards
from sim.systems.games.fifth.wording.actions import Actions
from sim.systems.games.fifth.wording.entries import entries
from sim.systems.games.fifth.wording.phrases import NUMBER, Table, number
from sim.systems.games.fifth.wording.traits import read_trait
from sim.systems.games.fifth.wording.unread import Unread

GUARDS = {
    "resistances": "resistance to",
    "immunities": "immunity to",
    "vulnerabilities": "vulnerability to",
}
_CONDITIONS = re.compile(rf"({'|'.join(PRINTED_CONDITIONS)})( \(.*\))?")
_USES = re.compile(rf"can take ({NUMBER}) legendary|legendary action uses: ([0-9])|^([1-9])$")


def read_features(row: Row, actions: Actions, routine: str) -> Table:
    """`routine` is the text of its actions. Raises ValueError."""
    keys, unread = _kind(row), actions.unread
    traits, bonus, reactions = (
        [*entries(row.take(column))] for column in ("traits", "bonus_actions", "reactions")
    )
    try:
        actions.read(routine, [*traits, *bonus])
    except ValueError as fault:
        raise row.fault(
            "actions" if "actions" in row.sheet.headings or row.sheet.pasted else "attacks", fault
        ) from None
    for entry in (*traits, *reactions):
        read_trait(entry, actions, keys, TRAITS)
    for entry in bonus:
        actions.effects += actions.option(entry, "bonus action")
    keys |= _legendary(row, actions) | (actions.keys() if routine else {})
    keys |= {"casting": actions.casting} if actions.casting else {}
    if "fly" in plain(row.take("speed")):
        unread.add("flight")
    unread.lacks += ["mythic actions"] * bool(row.take("mythic_actions"))
    if row.take("lair_actions"):
        unread.add("lair actions")
    conditions = plain(f"{row.take('condition_immunities')} {row.cells.get('immunities', '')}")
    keys["condition_immunities"] = ", ".join(c for c in PRINTED_CONDITIONS if c[:7] in conditions)
    for column, start in GUARDS.items():
        keys[column] = "; ".join(_guards(row.take(column), start, unread))
    keys["traits"] = [*dict.fromkeys(keys["traits"])]
    return {name: value for name, value in keys.items() if value or name == "attacks"}


def _kind(row: Row) -> Table:
    words = plain(" ".join(row.take(column) for column in ("size", "type")))
    size = re.search(rf"\b({'|'.join(SIZES)})\b", words)
    kind = re.search(
        rf"\b({'|'.join(CREATURE_TYPES)})", words.replace("monstrositie", "monstrosity")
    )
    keys: Table = {"traits": [kind[1]] if kind and kind[1] in TRAITS else []}
    keys |= {"size": size[1]} if size and size[1] != "medium" else {}
    return keys | ({"creature_type": kind[1]} if kind and kind[1] != "humanoid" else {})


def _legendary(row: Row, actions: Actions) -> Table:
    cell = row.take("legendary_actions")
    if plain(cell) in ("", "no", "n", "0", "false", "none"):
        return {}
    options = [
        one
        for one in entries(cell)
        if one.name and one.text and not _USES.search(f"{one.name} {one.text}")
    ]
    found = [effect for entry in options for effect in actions.option(entry, "legendary")]
    actions.effects += found
    actions.unread.lacks += ["legendary actions"] * (not options)
    uses = _USES.search(plain(cell).replace("*", ""))
    if found and not uses:
        row.guesses.append("it is taken to have the usual 3 legendary actions")
    return {"legendary_actions": number(uses[uses.lastindex or 1]) if uses else 3} if found else {}


def _guards(cell: str, start: str, unread: Unread) -> Iterator[str]:
    cell = re.sub(r"nonmagic b/p/s", "nonmagical", plain(cell)).replace(" w/", " with ")
    for clause in re.split(r"; ?", cell.strip(" .")):
        # The 2024 layout lists conditions with the types of damage.
        words = re.split(r", (?![^()]*\))", clause)
        clause = ", ".join(word for word in words if not _CONDITIONS.fullmatch(word))
        try:
            if read_guards(clause):
                yield clause
        except ValueError:
            unread.add(f"{start} {clause}")
