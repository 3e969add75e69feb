"""Damage reduction."""

from __future__ import annotations

import re
from typing import Any, NamedTuple

from sim.input.spelling import plain
from sim.systems.games.d20.gear import MATERIALS, TYPES
from sim.systems.keys.armory import NONE, is_none
from sim.systems.keys.model import choose, shown


class Reduction(NamedTuple):
    """Damage reduction. A weapon gets past it by having everything in any one of `bypass`."""

    amount: int = 0
    bypass: tuple[frozenset[str], ...] = ()


def read_reduction(written: Any) -> Reduction:
    if isinstance(written, Reduction):
        return written
    if is_none(written):
        return Reduction()
    found = re.fullmatch(r"(?:dr ?)?([0-9]{1,3})(?: ?/ ?(.+))?", plain(str(written)))
    if not found:
        raise ValueError(
            f'cannot read {shown(written)} as damage reduction. Write it like "5/bludgeoning", '
            '"10/magic" or "2/-".'
        )
    if (found[2] or "-").strip("-") in ("", NONE):
        return Reduction(int(found[1]))
    qualities = (*TYPES, "magic", "epic", *MATERIALS)
    ways = (way.split(" and ") for way in found[2].split(" or "))
    return Reduction(
        int(found[1]), tuple(frozenset(choose(w, qualities) for w in way) for way in ways)
    )
