"""What a system may know about reading published sheets."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, NamedTuple

from sim.dice import Dice
from sim.input.blocks import Block
from sim.input.labels import Labels
from sim.input.rows import Row
from sim.input.spelling import plain
from sim.systems.keys.armory import Armory
from sim.systems.keys.model import shown

_TOTAL = re.compile(r"\(([0-9][0-9,]*) ?(?:hp|hit points)?\)")  # as in "5d8+20 (42 hp)"


class OtherKind(ValueError):
    """A row that is not what the table is read for, such as a ring in a list of weapons."""


class BlockReader(NamedTuple):
    """How a system reads a pasted stat block into the cells of a row."""

    game: str  # whose blocks; see sim.input.blocks.GAMES
    labels: Labels
    read: Callable[[Block, Row], None]


class RecordReader(NamedTuple):
    """How a system reads other tools' JSON creatures into the cells of a row, `name` among them."""

    shapes: str  # in words
    read: Callable[[Mapping[str, Any]], Mapping[str, Any] | None]


@dataclass(frozen=True)
class SheetReader:
    """How a system reads published sheets of one kind. Without one, columns are only keys."""

    # Each column that is not a key, and any key with other names: its headings, parted by commas.
    columns: Mapping[str, str] = field(default_factory=dict)
    # A row's keys. May rename the row and add to its guesses; raises ValueError to skip it.
    read: Callable[[Row, Armory], dict[str, Any]] = lambda row, armory: row.keys()
    lists: Collection[str] = ()  # the columns that add up when a sheet has several of one
    idle: str = ""  # headings that cannot change a fight, so that a run need not mention them
    blocks: BlockReader | None = None
    records: RecordReader | None = None


def read_hit_points(row: Row) -> int:
    """Settles the cell of hit points, and gives the number of Hit Dice, or 0."""
    dice, hp = plain(row.take("hit_dice")), plain(row.cells.get("hp", ""))
    # As in "42 (5d8+20); fast healing 2"
    if found := re.fullmatch(r"((?:[^()]|\([^()]*\))*?)[;,] (\D.*)", hp):
        hp = row.cells["hp"] = found[1]
        row.cells["hp_mods"] = f"{row.take('hp_mods')}; {found[2]}"
    if found := re.fullmatch(
        r"([0-9][0-9,]*)(?: ?hp)? ?(?:\((.*?)\)| ([0-9]+d[0-9][0-9 +-]*))?", hp
    ):
        row.cells["hp"], dice = found[1], dice or found[2] or found[3] or ""
    elif re.match("[0-9/½¼ ]*[dkкд][0-9]", hp):
        total, dice = _TOTAL.search(hp), dice or hp
        row.cells["hp"] = total[1] if total else _average(row, hp)
    elif not hp and (found := _TOTAL.search(dice)):
        row.cells["hp"] = found[1]
    elif not hp and re.search("[dkкд]", dice):
        row.cells["hp"] = _average(row, dice)
    dice = re.sub(r"(1/[0-9]|[½¼]) ?(?=d)", "1", dice)
    counts = re.findall(r"([0-9]{1,3})[dkкд][0-9]", dice) or re.findall(r"^[0-9]{1,3}$", dice)
    return sum(map(int, counts))


def read_challenge(row: Row) -> float:
    """Settles the cell of the challenge rating. No rule reads it, so an odd one is only noted."""
    rating = plain(row.take("challenge")).replace("½", "1/2").replace("¼", "1/4")
    if found := re.fullmatch(
        r"(1/[1-9]0?|[0-9]{1,2}(?:[.,][0-9]+)?)( ?\(.*|[,;] .*| or .*)?", rating
    ):
        challenge = float(Fraction(found[1].replace(",", ".")))
        row.cells["challenge"] = f"{challenge:.4f}"  # not three places, which may be thousands
        return challenge
    row.guesses += [f"its challenge rating {shown(rating)} is not read"] * bool(rating)
    return 0


def _average(row: Row, written: str) -> str:
    try:
        dice = Dice.parse(written.strip("()").replace("plus", "+"))
    except ValueError:
        raise row.fault("hp", f"cannot be worked out from {shown(written)}. Write it.") from None
    row.guesses.append("its hit points are the average of its Hit Dice")
    return str(max(int(dice.mean), 1))
