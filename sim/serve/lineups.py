"""The two sides of the first matchup. Each is lineups: alternatives, or a day's encounters."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any, Literal

from pydantic import BaseModel

from sim import limits
from sim.errors import SimError
from sim.input.spelling import fold
from sim.scenario.groups import Group
from sim.scenario.sweep import flattened
from sim.serve.desk import Desk, at, plain_name

Members = list[tuple[str, int]]
_TACTICS = ("front", "targeting")
_GIVEN = re.compile(r"party [AB]|the .+ band|.+'s (party|band)")  # as the form names a group


class Lineup(BaseModel):
    """Those who fight together; or, in a day, a rest."""

    members: Members = []
    name: str = ""  # of its group, if it has one
    front: int | None = None
    targeting: str | None = None
    weight: float | None = None
    rest: str | None = None


class Side(BaseModel):
    lineups: list[Lineup]
    day: bool = False


Letter = Literal["a", "b"]
SIDES: tuple[Letter, Letter] = ("a", "b")


def read_side(desk: Desk, side: Letter) -> Side:
    entries = _entries(desk, side)
    return Side(lineups=[one for one, _ in entries], day=_key(desk, side) == "waves")


def _key(desk: Desk, side: Letter) -> str:
    return "waves" if side == "b" and "waves" in desk.matchups[0] else side


def _entries(desk: Desk, side: Letter) -> list[tuple[Lineup, Any]]:
    """Each lineup, and how it is written."""
    written = desk.matchups[0].get(_key(desk, side))
    if isinstance(written, Mapping):
        return [(lineup_of(desk, name, weight), name) for name, weight in written.items()]
    names = written if isinstance(written, list) else [written] * bool(written)
    return [(lineup_of(desk, name), name) for name in names]


def lineup_of(desk: Desk, written: Any, weight: Any = None) -> Lineup:
    if isinstance(written, Mapping):
        return Lineup(rest=str(written.get("rest")))
    groups = desk.table("groups")
    name = next((one for one in groups if fold(one) == fold(str(written))), "")
    keys = desk.table("groups", name)
    return Lineup(
        members=list(_members(desk, str(written))),
        name=name,
        front=keys["front"] if type(keys.get("front")) is int else None,
        targeting=str(keys["targeting"]) if "targeting" in keys else None,
        weight=weight if type(weight) in (int, float) and 0 < weight < 1e12 else None,
    )


def _members(desk: Desk, written: str) -> Iterator[tuple[str, int]]:
    """A name that means nobody is kept, so that the form can replace it."""
    listed = desk.table("groups", written).get("members")
    is_as_read = listed == at(desk.scenario._data, ("groups", written, "members"))
    found = desk.groups.find(written, ()) if is_as_read else None
    if isinstance(found, Group):
        yield from found.members
    elif not found and isinstance(listed, dict):
        yield from ((name, n if type(n) is int and n > 0 else 1) for name, n in listed.items())
    elif not found and isinstance(listed, list):
        yield from ((str(name), len(list(run))) for name, run in groupby(listed))
    else:
        yield found or written, 1


def set_side(desk: Desk, side: Letter, lineups: list[Lineup], day: bool = False) -> None:
    if not (fights := [place for place, one in enumerate(lineups) if one.members]):
        raise SimError("A side needs somebody. Add another fighter first.")
    lineups = lineups[fights[0] : fights[-1] + 1]  # a rest comes between two encounters
    matchup, before = desk.matchups[0], _entries(desk, side)
    _forget_sweeps(desk, side, {name for one in lineups for name, _ in one.members})
    # A name with a number in it would be wrong wherever a sweep changes that number.
    counted = any(key.startswith((f"{side}.members", "both.members")) for key in sweep_of(desk))
    matchup.pop(_key(desk, side), None)
    kept = [
        next((text for old, text in before if old == one and (one.name or not counted)), None)
        for one in lineups
    ]
    for old, _ in before:
        plain = not any(getattr(old, key) for key in _TACTICS) and _is_given(old.name)
        reused = any(one.name == old.name for one in lineups)
        if (plain or reused) and fold(old.name) not in _mentioned(
            [desk.matchups, kept, _held(desk)]
        ):
            desk.put(("groups", old.name), None)
    written = [
        text or ({"rest": one.rest} if one.rest else _written(desk, one, counted))
        for text, one in zip(kept, lineups, strict=True)
    ]
    if day:
        matchup["waves"] = written
    elif len(written) > 1 and any(one.weight for one in lineups):
        matchup[side] = {k: float(one.weight or 1) for k, one in zip(written, lineups, strict=True)}
    else:
        matchup[side] = written if len(written) > 1 else written[0]


def _written(desk: Desk, lineup: Lineup, counted: bool) -> str:
    """Words like "4 goblins" if they say it all; else the name of a group, which is made."""
    members = lineup.members
    if not all(1 <= count <= limits.MEMBERS for _, count in members):
        raise SimError(f"Write a whole number, from 1 to {limits.MEMBERS}.")
    tactics = lineup.model_dump(include=set(_TACTICS), exclude_none=True)
    own = "" if _is_given(lineup.name) else lineup.name
    if not tactics and not own:
        if len(members) == 1 and members[0][1] == 1:
            return members[0][0]
        idle = set(desk.table("groups")) - {
            name for name in desk.table("groups") if fold(name) in _mentioned(desk.matchups)
        }
        for name in sorted(idle):  # it was parted for a while, and keeps its name and tactics
            if lineup_of(desk, name).members == members:
                return name
        words = ", ".join(name if n == 1 else f"{n} {plural(name)}" for name, n in members)
        if len(members) < 3 and not counted and list(_members(desk, words)) == members:
            return words
    names = [name for name, _ in members]
    listed = [name for name, count in members for _ in range(count)]
    as_list = listed == names or len(set(names)) < len(names)
    name = desk.free_name(own or _name_for(desk, members))
    desk.put(("groups", name), {"members": listed if as_list else dict(members), **tactics})
    return name


def plural(name: str) -> str:
    for end, ending in (
        ("f", "ves"),
        ("man", "men"),
        ("[^aeiou]y", "{}ies"),
        ("(s|x|ch|sh)", "{}es"),
    ):
        if found := re.search(f"{end}$", name):
            return name[: found.start()] + ending.format(found[0].removesuffix("y"))
    return name + "s" * name[-1].islower()


def _name_for(desk: Desk, members: Members) -> str:
    (first, count), kinds = members[0], list(dict(members))
    keys = (layer for _, layer in desk.fighters.layers(first) or ())
    known = first in desk.fighters.written or desk.fighters.meant(first)
    if count == 1 and (not known or any("class" in layer for layer in keys)):
        return f"{first[:80]}'s party"
    return f"the {' and '.join(kinds)[:160]} band" if len(kinds) < 3 else f"{first[:80]}'s band"


def _is_given(name: str) -> bool:
    return bool(_GIVEN.fullmatch(plain_name(name)))


def _held(desk: Desk) -> list[Any]:
    return [desk.table("groups", name).get("members") for name in desk.table("groups")]


def _mentioned(value: Any) -> set[str]:
    if isinstance(value, Mapping):
        return _mentioned([*value, *value.values()])
    if isinstance(value, list):
        return {word for item in value for word in _mentioned(item)}
    return {fold(value)} if isinstance(value, str) else set()


def sweep_of(desk: Desk) -> dict[str, Any]:
    return dict(flattened(desk.table("sweep")))


def set_sweep(desk: Desk, keys: Mapping[str, Any]) -> None:
    if keys != sweep_of(desk):
        desk.put(("sweep",), dict(keys) or None)


def swept_member(desk: Desk, key: str) -> str | None:
    """The fighter whom a key like "b.members.orc" or "a.knight.hp" names."""
    _, first, *rest = (*key.split("."), "")
    if any(one.name == first for one in desk.system.fighter._keys()) or not rest[:-1]:
        return None
    meant = desk.fighters.meant(
        (".".join(rest[:-1]) if first == "members" else first).replace("_", " ")
    )
    return meant[0] if len(meant) == 1 else None


def _forget_sweeps(desk: Desk, side: Letter, staying: set[str]) -> None:
    """A sweep of the number of orcs would bring them back."""
    had = {name for one in read_side(desk, side).lineups for name, _ in one.members}
    stale = [
        key
        for key in sweep_of(desk)
        if key.startswith(f"{side}.") and swept_member(desk, key) in had - staying
    ]
    set_sweep(desk, {key: points for key, points in sweep_of(desk).items() if key not in stale})


def follow(desk: Desk, sides: Sequence[str], old: str, new: str) -> None:
    """The sweeps of a fighter go to the one who takes their place."""

    def moved(key: str) -> str:
        parts = key.split(".")
        if parts[0] in sides and swept_member(desk, key) == old:
            parts[slice(2, None) if parts[1] == "members" else slice(1, 2)] = [new]
        return ".".join(parts)

    set_sweep(desk, {moved(key): points for key, points in sweep_of(desk).items()})


def set_range(desk: Desk, key: str, points: Any, duels: int | None = None) -> None:
    """None ends the sweep of that key. `duels` counts unless the scenario has its own."""
    if duels and not desk.data.keys() & {"duels", "precision"}:
        desk.data["duels"] = duels
        desk.notes.append(f"Each number now gets {duels:,} fights. More settings has that.")
    keys = sweep_of(desk) | {key: points}
    set_sweep(desk, {one: own for one, own in keys.items() if own is not None})
    for side in SIDES:
        if key.startswith(f"{side}.members"):
            found = read_side(desk, side)
            set_side(desk, side, found.lineups, found.day)


def keep_count(desk: Desk, key: str, count: int) -> None:
    """One count of a sweep, in place of the sweep."""
    side, who = SIDES[key.startswith("b.")], swept_member(desk, key)
    found = read_side(desk, side)
    for one in found.lineups:
        one.members = [(name, count if name == who else own) for name, own in one.members]
    set_sweep(desk, {one: points for one, points in sweep_of(desk).items() if one != key})
    set_side(desk, side, found.lineups, found.day)
