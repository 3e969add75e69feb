"""The form's changes to fighters: making, editing, naming and deleting them, and kept parties."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from copy import deepcopy
from typing import Any, NamedTuple

from sim.errors import SimError
from sim.input import toml
from sim.input.spelling import fold
from sim.input.toml import value_of
from sim.serve.asked import Job
from sim.serve.desk import Desk, Table, plain_name
from sim.serve.folder import Folder
from sim.serve.lineups import SIDES, Letter, Lineup, follow, read_side, set_side
from sim.systems.base import System
from sim.systems.keys.model import Raw

_PRINTED = {"ac", "attacks"}


class Seat(NamedTuple):
    """A place on a side. One past the last member is a new one."""

    side: Letter
    lineup: int
    member: int


def sitter(desk: Desk, seat: Seat) -> str:
    return read_side(desk, seat.side).lineups[seat.lineup].members[seat.member][0]


def seat_fighter(desk: Desk, seat: Seat, name: str, beside: bool = False) -> None:
    """In place of whoever is there, or else `beside` them."""
    side = read_side(desk, seat.side)
    side.lineups += [Lineup()] * (seat.lineup == len(side.lineups))
    lineup = side.lineups[seat.lineup]
    if beside or seat.member == len(lineup.members):
        names = [one for one, _ in lineup.members]
        if name in names:
            lineup.members = [(one, n + (one == name)) for one, n in lineup.members]
        else:
            lineup.members.insert(seat.member + 1, (name, 1))
    else:
        old, count = lineup.members[seat.member]
        lineup.members[seat.member] = name, count
        if sum(one == old for own in side.lineups for one, _ in own.members) == 0:
            follow(desk, [seat.side], old, name)
        if len(lineup.members) == 1 and name not in desk.table("fighters"):
            lineup.name = ""  # "the goblins" are ogres now
    set_side(desk, seat.side, side.lineups, side.day)


def next_encounter(desk: Desk, rest: str | None) -> Seat:
    """The seat of one more encounter. Side B is a day from now on."""
    set_side(desk, "b", read_side(desk, "b").lineups, day=True)
    waves = desk.matchups[0]["waves"]
    waves += [{"rest": rest}] * bool(rest)
    return Seat("b", len(waves), 0)


def _copy_of(desk: Desk, name: str, called: str = "") -> str:
    """A fighter of the scenario's own, and the same as that one."""
    own = desk.table("fighters")
    built = desk.system.fighter.from_name(name) if name not in desk.fighters.written else None
    keys = deepcopy(own[name]) if name in own else dict(built or {"extends": name})
    usual = plain_name(name) if name in own else f"my {keys.get('class', name)}"
    new = desk.free_name(called or usual)
    desk.put(("fighters", new), keys)
    for variant in desk.table("variants"):
        if changes := desk.table("variants", variant, "fighters", name) if name in own else None:
            desk.put(("variants", variant, "fighters", new), deepcopy(changes))
    return new


def _is_shared(desk: Desk, seat: Seat, name: str) -> bool:
    return any(
        name in desk.fighters.lineage(other)
        for side in SIDES
        for at, lineup in enumerate(read_side(desk, side).lineups)
        for place, (other, _) in enumerate(lineup.members)
        if (side, at, place) != seat
    )


def _own(desk: Desk, seat: Seat, called: str = "") -> str:
    """The one in this seat, copied first if a change to them would show anywhere else."""
    name = sitter(desk, seat)
    if name in desk.table("fighters") and not _is_shared(desk, seat, name):
        return name
    new = _copy_of(desk, name, called)
    seat_fighter(desk, seat, new)
    return new


def edit_fighter(
    desk: Desk, seat: Seat, key: str, typed: str | None = None, value: Any = None
) -> None:
    """With neither `typed` nor `value`, the key goes back to what it was."""
    old, model = sitter(desk, seat), desk.system.fighter
    value = value_of(typed) if typed else value
    name = _own(desk, seat)
    keys = desk.table("fighters", name)
    # Printed figures include the gear beside them, so only what extends them moves them.
    if _PRINTED & set(keys) and value is not None:
        keys = desk.data["fighters"][name] = {"extends": keys}
    was_class, in_block = keys.get("class"), key in _PRINTED and key not in keys
    if in_block and isinstance(keys.get("extends"), str):
        keys["extends"] = {"extends": keys["extends"]}
    desk.put(("fighters", name, *["extends"] * (in_block and "extends" in keys), key), value)
    if key == "spells" and "priorities" in keys and value is not None:
        # A list of priorities has the last word on what is cast.
        before = model.expand(desk.fighters._merged(desk.fighters.layers(old) or [])).get(key, ())
        kept = (one for one in keys["priorities"] if one in value or one not in before)
        keys["priorities"] = [*dict.fromkeys((*(one for one in value if one not in before), *kept))]
    if key == "attacks":
        keys.pop("weapon", None)
    if key in model.slots and value is not None:
        _free_hands(desk, old, keys, key)
    if key == "class" and value and plain_name(name) == f"my {was_class}":
        _rename(desk, name, desk.free_name(f"my {value}", but=name))


def _free_hands(desk: Desk, name: str, keys: Table, slot: str) -> None:
    """A greatsword takes the place of a shield."""
    model = desk.system.fighter
    merged = model.inherit(
        desk.fighters._merged(desk.fighters.layers(name) or []), {slot: keys[slot]}
    )
    try:
        fighter = model.model_validate(model.expand(merged), context=desk.fighters.armory)
    except ValueError:
        return
    while (clash := fighter.put_away()) and clash.key != slot:
        desk.notes.append(f"The {clash.key.replace('_', ' ')} is put away: {clash.why}.")
        if clash.key in merged:  # what only a class gave comes back by itself
            keys[clash.key] = "none"
        fighter = fighter.model_copy(update={clash.key: None})


def name_fighter(desk: Desk, seat: Seat, to: str) -> None:
    old = sitter(desk, seat)
    if desk.free_name(to, but=old if old in desk.table("fighters") else "") != to:
        raise SimError(f'"{to}" is already somebody\'s name. Choose another name.')
    if _own(desk, seat, to) == old:
        _rename(desk, old, to)


def _rename(desk: Desk, old: str, new: str) -> None:
    def renamed(value: Any) -> Any:
        if isinstance(value, Mapping):
            return {renamed(key): renamed(inner) for key, inner in value.items()}
        if isinstance(value, list):
            return list(map(renamed, value))
        return new if isinstance(value, str) and fold(value) == fold(old) else value

    sides = {side: read_side(desk, side) for side in SIDES}
    follow(desk, (*SIDES, "both"), old, new)
    desk.rename("fighters", old, new)
    for side, found in sides.items():
        if any(name == old for one in found.lineups for name, _ in one.members):
            for one in found.lineups:
                one.members = [(renamed(name), count) for name, count in one.members]
            set_side(desk, side, found.lineups, found.day)
    places = [(matchup, key) for matchup in desk.matchups for key in (*SIDES, "waves")]
    places += [(desk.table("groups", name), "members") for name in desk.table("groups")]
    places += [(desk.table("variants", name), "fighters") for name in desk.table("variants")]
    places += [(target, "where") for target in desk.data.get("expect", ())]
    places += [
        (keys, "extends")
        for name, keys in desk.table("fighters").items()
        if name != new and isinstance(keys.get("extends"), str)
    ]
    for table, key in places:
        if key in table:
            table[key] = renamed(table[key])


def copy_fighter(desk: Desk, seat: Seat) -> None:
    seat_fighter(desk, seat, _copy_of(desk, sitter(desk, seat)), beside=True)


def new_fighter(desk: Desk, seat: Seat) -> None:
    """Of the first class, at the level of the side's first member; or else a copy of that one."""
    lineups = [one for one in read_side(desk, seat.side).lineups if one.members]
    first = lineups[0].members[0][0] if lineups else next(iter(desk.system.creatures))
    level = desk.fighters._merged(desk.fighters.layers(first) or []).get("level", 1)
    seat_fighter(desk, seat, _copy_of(desk, next(iter(dict(builds(desk.system, [level]))), first)))


def builds(system: System, levels: Iterable[int]) -> Iterator[tuple[str, Raw]]:
    """The fighters whom a word and a level are enough to name, the plainest class first."""
    words = [word for key in system.fighter._keys() for word in key.choices]
    words.sort(key=lambda word: word != "fighter")
    for name in (f"{word} {level}" for level in levels for word in words):
        if keys := system.fighter.from_name(name):
            yield name, keys


def delete_fighter(desk: Desk, name: str) -> None:
    for side in SIDES:
        found = read_side(desk, side)
        if any(one == name for lineup in found.lineups for one, _ in lineup.members):
            for lineup in found.lineups:
                lineup.members = [member for member in lineup.members if member[0] != name]
            set_side(
                desk, side, [one for one in found.lineups if one.members or one.rest], found.day
            )
    for group in list(desk.table("groups")):
        if name in desk.table("groups", group).get("members", ()):
            desk.put(("groups", group), None)  # nobody uses it, or the change is refused
    for variant in desk.table("variants"):
        desk.put(("variants", variant, "fighters", name), None)
    desk.put(("fighters", name), None)


def add_block(desk: Desk, seat: Seat, name: str, keys: dict[str, Any]) -> None:
    """A creature that was pasted, or taken from a bestiary. A corrected one replaces the first."""
    for own in (name, f"pasted {name}"):
        first = next((one for one in desk.table("fighters") if fold(one) == fold(own)), "")
        written = desk.table("fighters", first)
        if isinstance(written.get("extends"), dict) or _PRINTED & set(written):
            edits = written if "extends" in written else {}
            desk.put(("fighters", first), edits | {"extends": keys})
            desk.notes.append(f"This block takes the place of the earlier {first}.")
            fights = (one for own in read_side(desk, seat.side).lineups for one in own.members)
            return None if first in dict(fights) else seat_fighter(desk, seat, first)
    name = name if desk.free_name(name) == name else desk.free_name(f"pasted {name}")
    desk.put(("fighters", name), {"extends": keys})
    return seat_fighter(desk, seat, name)


def party(job: Job) -> str:
    """A file that holds one lineup, with all that it needs of the scenario."""
    desk, seat = Desk(job), Seat(*job.asked["seat"])
    lineup = read_side(desk, seat.side).lineups[seat.lineup]
    needed = {name for member, _ in lineup.members for name in desk.fighters.lineage(member)}
    fighters = {name: keys for name, keys in desk.fighters.written.items() if name in needed}
    kept = {
        "system": desk.data.get("system", "d20"),
        "groups": {
            job.asked["name"]: lineup.model_dump(include={"front", "targeting"}, exclude_none=True)
            | {"members": [name for name, count in lineup.members for _ in range(count)]}
        },
        "fighters": fighters,
        **{shelf: desk.fighters.armory._own[shelf] for shelf in desk.system.shelves},
    }
    return toml.write({section: keys for section, keys in kept.items() if keys}, headers=2)


def add_party(desk: Desk, seat: Seat, file: str) -> None:
    """A kept party takes the lineup's place. A namesake who differs is left as they are."""
    kept = Desk(desk.job.model_copy(update={"text": Folder(desk.job.folder).open(file)["text"]}))
    names: dict[str, str] = {}
    for name, keys in kept.table("fighters").items():
        names[name] = name if desk.table("fighters", name) == keys else desk.free_name(name)
        desk.put(("fighters", names[name]), keys)
    for name, keys in kept.table("fighters").items():
        if isinstance(parent := keys.get("extends"), str) and parent != name:
            keys["extends"] = names.get(parent, parent)
    for shelf in desk.system.shelves:
        for item, keys in kept.table(shelf).items():
            if desk.table(shelf, item) not in ({}, keys):
                desk.notes.append(f"The party carries this scenario's {item}, not the one it had.")
            desk.put((shelf, item), desk.table(shelf, item) or keys)
    kept.matchups[0]["a"] = next(iter(kept.table("groups")), "")
    (lineup,), side = read_side(kept, "a").lineups, read_side(desk, seat.side)
    lineup.members = [(names.get(name, name), count) for name, count in lineup.members]
    side.lineups[seat.lineup : seat.lineup + 1] = [lineup]
    set_side(desk, seat.side, side.lineups, side.day)
