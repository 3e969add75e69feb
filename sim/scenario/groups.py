"""Groups as a scenario writes them: who is in each, in marching order, and how they fight."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import groupby
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import WithJsonSchema

from sim import limits
from sim.input.toml import KeyPath
from sim.scenario.fighters import Fighters, Override
from sim.systems.base import Impossible
from sim.systems.keys.model import Keys, Raw, fold, key, shown

Members = tuple[tuple[str, int], ...]  # each fighter's name, and how many stand there in a row
_COUNTED = re.compile(r"([0-9]{1,9})\s*(?:[x×]\s*|\s)(.+)", re.IGNORECASE)
_PLURALS = (("s", ""), ("es", ""), ("ves", "f"), ("ies", "y"), ("men", "man"))
_LISTED = {
    "type": ["string", "array", "object"],
    "items": {"type": "string"},
    "additionalProperties": {"type": "integer", "minimum": 0},
}


class GroupKeys(Keys):
    members: Annotated[Any, WithJsonSchema(_LISTED)] = key(
        None, 'in marching order: ["knight", "2 archer"], or { ogre = 2, orc = 4 }; or other groups'
    )
    front: int | None = key(
        None, "only the first so many who still stand can be attacked; by default, all", least=1
    )
    targeting: Literal["engaged", "focus", "weakest", "random"] = key(
        "engaged",
        "whom its members attack",
        explained={
            "engaged": "one at random, until that one is out",
            "focus": "the first in marching order",
            "weakest": "the one with the fewest hit points",
            "random": "one at random each time",
        },
    )


class Group(NamedTuple):
    name: str
    members: Members
    front: int | None = None
    targeting: str = "engaged"
    rests: tuple[str, ...] = ()  # that A takes before this wave

    @property
    def size(self) -> int:
        return sum(count for _, count in self.members)


class Groups:
    """A scenario's groups, by name. Mistakes go to the problems of its `fighters`."""

    def __init__(self, written: Mapping[str, Raw], fighters: Fighters) -> None:
        self.written, self.fighters, self.problems = written, fighters, fighters.problems
        self._names = {fold(name): name for name in written}
        self._read: dict[str, Group | None] = {}
        own = set(map(fold, fighters.written))
        for name in written:
            if fold(name) in own:
                self.problems.add(("groups", name), "is a fighter's name too. Rename one of them.")
            self._named(name, ())

    def find(self, name: Any, where: KeyPath, within: tuple[str, ...] = ()) -> Group | str | None:
        """A group, or a lone fighter's name. Words like "knight, 2 orc" are a group too."""
        if not isinstance(name, str):
            return self.fighters.find(name, where)
        if fold(name) in self._names:
            return self._named(name if name in self.written else self._names[fold(name)], within)
        if self.fighters.meant(name):
            return self.fighters.find(name, where)
        if "," in name or _COUNTED.fullmatch(name.strip()):
            members = self.members(self._counted(name), where, within)
            return Group(name.strip(), members) if members else None
        return self.fighters.find(name, where, others=self.written)

    def _knows(self, name: str) -> bool:
        return fold(name) in self._names or bool(self.fighters.meant(name))

    def _counted(self, words: str) -> list[tuple[str, int]]:
        """Each name between the commas, and its number. A name may hold one comma itself."""
        parts, found = [part.strip() for part in words.split(",") if part.strip()], []
        while parts:
            longer = self._one(", ".join(parts[:2]))
            taken = 2 if self._knows(longer[0]) and not self._are_two(parts[:2]) else 1
            found.append(longer if taken == 2 else self._one(parts[0]))
            del parts[:taken]
        return found

    def _are_two(self, parts: Sequence[str]) -> bool:
        """Else "ogre, barbarian" would be an ogre barbarian."""
        return all(self._knows(self._one(part)[0]) for part in parts)

    def _one(self, words: str) -> tuple[str, int]:
        if self._knows(words) or not (counted := _COUNTED.fullmatch(words)):
            return words, 1
        name = counted[2]
        singular = (name[: -len(end)] + own for end, own in _PLURALS if name.endswith(end))
        return next(filter(self._knows, (name, *singular)), name), int(counted[1])

    def _named(self, name: str, within: tuple[str, ...]) -> Group | None:
        if name in within:
            circle = " holds ".join((*within[within.index(name) :], name))
            fix = f"{circle}: a group cannot be inside itself. Take it out, or rename the group."
            self.problems.add(("groups", within[-1], "members"), fix)
            return None
        if len(within) > limits.ANCESTORS:
            fix = f"has groups inside groups over {limits.ANCESTORS} deep. Use fewer."
            self.problems.add(("groups", within[0]), fix)
            return None
        if name not in self._read:
            path = ("groups", name)
            keys = self.problems.validate(GroupKeys, self.written[name], path)
            members = keys and self.listed(keys.members, (*path, "members"), (*within, name))
            self._read[name] = (
                Group(name, members, keys.front, keys.targeting) if keys and members else None
            )
        return self._read[name]

    def listed(self, written: Any, where: KeyPath, within: tuple[str, ...] = ()) -> Members:
        """The value of a `members` key. It is empty after a mistake."""
        if isinstance(written, Mapping):
            return self.members(list(written.items()), where, within)
        names = written if isinstance(written, list) else [] if written is None else [written]
        return self.members([(name, 1) for name in names], where, within)

    def members(
        self, counted: Sequence[tuple[Any, Any]], where: KeyPath, within: tuple[str, ...]
    ) -> Members:
        members: list[tuple[str, int]] = []
        size, sound = 0, True
        for name, count in counted:
            found = self.find(name, where, within)
            if found is None or not self.is_count(count, where):
                sound = False
                continue
            own = found.members if isinstance(found, Group) else ((found, 1),)
            size += count * sum(number for _, number in own)
            if size <= limits.MEMBERS:
                members += own * count
        if sound and not size:
            fix = 'the group is empty. Give it members, like ["knight", "cleric"] or { orc = 4 }.'
            self.problems.add(where, fix)
        members = [
            (name, sum(count for _, count in row)) for name, row in groupby(members, lambda m: m[0])
        ]
        return tuple(members) if sound and self.fits(size, members, where) else ()

    def is_count(self, count: Any, where: KeyPath) -> bool:
        if not (whole := type(count) is int and count >= 0):
            self.problems.add(where, f"{shown(count)} is not how many. Write a whole number.")
        return whole

    def fits(self, size: int, members: Sequence[tuple[str, int]], where: KeyPath) -> bool:
        kinds = len(dict(members))
        if size > limits.MEMBERS:
            fix = f"{size:,} members are past the limit of {limits.MEMBERS} a side. Use fewer."
            self.problems.add(where, fix)
        elif kinds > limits.KINDS:
            fix = f"{kinds} kinds of fighter are past the limit of {limits.KINDS} a side."
            self.problems.add(where, f"{fix} Use copies of fewer.")
        return size <= limits.MEMBERS and kinds <= limits.KINDS


def swept(
    waves: Sequence[Group], overrides: Sequence[Override], fighters: Fighters
) -> tuple[Group, ...]:
    """One side's groups with a sweep's values, or none after a mistake. Raises Impossible."""
    groups, waves = Groups({}, fighters), list(waves)
    for sweep_key, (name, *inner), value, _ in sorted(overrides, key=lambda one: len(one.path)):
        where = ("sweep", sweep_key)
        if name != "members":
            if inner:
                fighters.problems.add(where, f"{name} has no keys inside it. End the key there.")
            keys = fighters.problems.validate(GroupKeys, {name: value}, partial(_at, where))
            if keys is None or inner:
                return ()
            waves = [wave._replace(**{name: getattr(keys, name)}) for wave in waves]
        elif not inner:
            if not (members := groups.listed(value, where)):
                return ()
            waves = [wave._replace(members=members) for wave in waves]
        else:
            who = fighters.find(".".join(inner).replace("_", " "), where)
            if who is None or not groups.is_count(value, where):
                return ()
            holders = [at for at, wave in enumerate(waves) if _holds(wave, who)] or [-1]
            for at in holders:
                waves[at] = waves[at]._replace(members=_with(waves[at].members, who, value))
            everyone = [member for wave in waves for member in wave.members]
            if not groups.fits(sum(wave.size for wave in waves), everyone, where):
                return ()
    for at in range(1, len(waves)):
        if not waves[at - 1].members:  # the rest before an emptied wave is still taken
            waves[at] = waves[at]._replace(rests=waves[at - 1].rests + waves[at].rests)
    if not (waves := [wave for wave in waves if wave.members]):
        raise Impossible("members", "that leaves a side with nobody. Start from 1.")
    return tuple(waves)


def _at(where: KeyPath, _: KeyPath) -> KeyPath:
    return where


def _holds(group: Group, who: str) -> bool:
    return any(fold(name) == fold(who) for name, _ in group.members)


def _with(members: Members, who: str, count: int) -> Members:
    """They all stand where the first of them stood; newcomers stand last."""
    first = next((at for at, m in enumerate(members) if fold(m[0]) == fold(who)), len(members))
    name = members[first][0] if first < len(members) else who
    later = (member for member in members[first:] if fold(member[0]) != fold(who))
    return (*members[:first], *[(name, count)] * bool(count), *later)
