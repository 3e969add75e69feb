"""A sheet that gives figures in place of a stat block's words, brought to those words."""

from __future__ import annotations

import re

from sim.dice import Dice
from sim.input.rows import Row
from sim.input.spelling import plain
from sim.systems.games.character import MOST_ATTACKS
from sim.systems.games.fifth.effects import PRINTED_CONDITIONS
from sim.systems.games.fifth.gear import ABILITIES, TYPES

COLUMNS = {
    "to_hit": "ab",
    "damage": "dmg",
    "damage_a_round": "dpr, damage per round, damage/round, average damage per round",
    "blows": "number of attacks, attacks per round, attacks a round, no of attacks, attack count",
    **{f"{name}_{what}": "" for name in ABILITIES for what in ("mod", "save")},
    **dict.fromkeys((*TYPES, *PRINTED_CONDITIONS), ""),
}
_SHARES = {0.0: "immunities", 0.5: "resistances", 2.0: "vulnerabilities"}


def spread(row: Row) -> None:
    """A column for each modifier, saving throw, condition, or share of damage that is taken."""

    def add(column: str, words: str) -> None:
        row.cells[column] = ", ".join(filter(None, (row.take(column), words)))

    if found := re.fullmatch(r"([1-9][0-9]*)[.,]5", row.cells.get("hp", "")):
        row.cells["hp"] = found[1]  # the exact mean of its dice, which a stat block rounds down
    for name in ABILITIES:
        if text := row.take(f"{name}_mod"):
            row.cells.setdefault(name, str(max(10 + 2 * row.whole_in(f"{name}_mod", text), 1)))
        if text := row.take(f"{name}_save"):
            add("saves", f"{name} {row.whole_in(f'{name}_save', text):+}")
    for kind in TYPES:
        if (text := row.take(kind)) and (share := row.number_in(kind, text)) != 1:
            if share not in _SHARES:
                raise row.fault(kind, "must be the share of damage that it takes: 0, 0.5, 1 or 2.")
            add(_SHARES[share], kind)
    for name in PRINTED_CONDITIONS:
        if not re.fullmatch(r"(0([.,]0)?|no?|false)?", plain(row.take(name))):
            add("condition_immunities", name)


def routine(row: Row) -> str:
    """Its attacks in short, if the row gives a bonus and damage in columns of their own."""
    column = "damage" if "damage" in row.cells else "damage_a_round"
    written = {"actions", "weapon", "extends"} & row.cells.keys()
    listed = not row.cells.get("attacks", "0").isdigit()
    if column not in row.cells or (column != "damage" and (listed or written - {"weapon"})):
        return ""
    damage, count = row.take(column), row.take("blows") or row.take("attacks")
    bonus = plain(row.take("to_hit") or row.take("actions") or row.take("attack_bonus"))
    found = re.fullmatch(r"(\D*?) ?([+-]?[0-9]{1,3})([.,][0-9]+)?", bonus)
    if not found or listed:
        raise row.fault(column, 'needs one bonus beside it. Add a column "to hit", like +4.')
    blows = row.whole_in("blows", count) if count else 0
    if count and not 1 <= blows <= MOST_ATTACKS:
        raise row.fault("blows", f"must be 1 to {MOST_ATTACKS}. Write how many attacks it makes.")
    if column != "damage":
        blows = blows or _usual_blows(row)
        damage = str(_dice_for(row.number_in(column, damage) / blows))
        row.guesses.append("each blow's dice are made up to fit its damage a round")
    damage = re.sub(r"[0-9]+ ?\(([^()]*)\)", r"\1", damage)
    total = round(float(found[2] + (found[3] or "").replace(",", ".")))
    return f"{blows or 1} {found[1] or row.take('weapon') or 'attack'} {total:+} ({damage})"


def _usual_blows(row: Row) -> int:
    """The median of the catalogue's creatures of that challenge."""
    challenge = row.number_in("challenge", row.cells.get("challenge", "2"))
    blows = 1 if challenge < 2 else 2 if challenge < 11 else 3
    row.guesses.append(
        f"assumption: its damage a round comes as {blows} blow{'s' * (blows > 1)}, as is usual at "
        'its challenge. That decides what armor stops: to change it, add a column "blows"'
    )
    return blows


def _dice_for(mean: float) -> Dice:
    """About three fifths from six-sided dice, and within a quarter point of the mean."""
    halves = max(round(mean * 2), 2)
    count = round(mean * 0.6 / 3.5)
    count += (count - halves) % 2 * (1 if 3.5 * (count + 1) <= mean or not count else -1)
    if halves < 7 and halves % 2:
        return Dice.parse(f"1d{halves - 1}")
    return (
        Dice.parse(f"{count}d6").plus((halves - 7 * count) // 2)
        if count
        else Dice().plus(halves // 2)
    )
