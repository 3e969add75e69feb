"""A rulebook's `[party]`: the standard party at each level, and its budget for an encounter."""

from __future__ import annotations

from typing import Annotated

from pydantic import Field, ValidationError

from sim.errors import Problem, SimError
from sim.input.toml import dotted
from sim.rulebook.book import Declared
from sim.scenario.groups import GroupKeys
from sim.scenario.problems import explain
from sim.systems.base import System
from sim.systems.keys.model import Keys, Raw, key

LEVEL = "{level}"
_EXAMPLE = f'"fighter {LEVEL}, 3 rogue {LEVEL}"'
Level = Annotated[int, Field(ge=1, le=1000)]


class Budget(Keys):
    source: str = key(..., "whose budget it is")
    xp: list[tuple[float, float]] = key(..., "each challenge rating, and what it is worth")
    low: list[float] = key(..., "for one character of each level, from 1")
    moderate: list[float] = key(..., "likewise")
    high: list[float] = key(..., "likewise")


class Party(GroupKeys):
    members: str = key(..., f"in marching order, like {_EXAMPLE}")
    levels: list[Level] = key(list(range(1, 21)), "the levels at which it is written")
    budget: Budget | None = key(None, "the experience points that an encounter may spend")

    def at(self, level: int) -> Raw:
        """Its keys as a group."""
        keys = self.model_dump(include=set(GroupKeys.model_fields), exclude_none=True)
        return keys | {"members": self.members.replace(LEVEL, str(level))}


def party_of(system: System, members: str | None = None) -> Party | None:
    """The book's own, or one of these members. Raises SimError."""
    written = system._fights and system._fights.book.party
    if members is not None:
        written = Declared(
            {**(written.keys if written else {}), "members": members}, Problem("", "party")
        )
    if not written:
        return None
    try:
        party = Party.model_validate(written.keys)
    except ValidationError as fault:
        faults = list(explain(fault, Party))
    else:
        if LEVEL not in party.members:
            faults = [(("members",), f"names no level. Write it like {_EXAMPLE}.")]
        elif not party.levels:
            faults = [(("levels",), "is empty. Write it like [1, 3, 5].")]
        else:
            return party.model_copy(update={"levels": sorted(set(party.levels))})
    place = written.place
    raise SimError(
        *(place._replace(message=why, key=f"{place.key}.{dotted(path)}") for path, why in faults)
    )
