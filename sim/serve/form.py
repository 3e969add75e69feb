"""The page's form: what it shows of a scenario's text, and the changes that it makes to it.

The text is the only state. A change keeps the user's comments and layout.
"""

from __future__ import annotations

import re
import tomllib
from collections.abc import Callable, Collection, Mapping, MutableMapping, Sequence
from contextlib import suppress
from itertools import count, groupby
from math import inf
from typing import Any

import tomlkit
from tomlkit import items
from tomlkit.exceptions import TOMLKitError

from sim.errors import SimError
from sim.input import toml
from sim.input.spelling import fold, is_printable, tidy_key
from sim.rulebook.book import SECTIONS

Table = MutableMapping[str, Any]
Members = Sequence[tuple[str, float]]  # each with their number in a party, or else their weight

BASELINE = "as printed"
_PRINTED = ("ac", "attacks")
_COUNTED = re.compile(r"([0-9]{1,3}) (?![x×] )([^,]+)(?<!s)(?<!men)")  # a plural is no name
_BY_HAND = "The form cannot make this change to text that is laid out this way. Type it instead."


def outline(text: str, name: str) -> dict[str, Any]:
    data = toml.parse(text, name)
    matchups = _matchups(data)
    return {
        "title": str(_get(data, "title", "")),
        "system": str(_get(data, "system", "d20")),
        "sides": {
            side: _side(data, _get(matchups[0], side) if matchups else None) for side in "ab"
        },
        "matchups": len(matchups),
        "sweep": list(_table(data, "sweep")),
        **{
            section: [
                {"name": own, "keys": list(_flat(keys))}
                for own, keys in _table(data, section).items()
                if isinstance(keys, Mapping)
            ]
            for section in ("variants", "fighters")
        },
    }


def changed(text: str, name: str, change: Callable[[Table], None]) -> str:
    """The change is made to the plain values too, to prove that the new text says the same."""
    data = toml.parse(text, name)
    try:
        document = tomlkit.parse(text)
        change(data)
        change(document)
        written = tomlkit.dumps(document)
        again = tomllib.loads(written)
        with suppress(ValueError):  # a text of many lines may hold what looks like a table
            if tomllib.loads(spaced := _spaced(written, text)) == again:
                written = spaced
    except (ValueError, TypeError, LookupError, AttributeError, TOMLKitError):
        raise SimError(_BY_HAND) from None
    if again != data or list(_table(again, "variants")) != list(_table(data, "variants")):
        raise SimError(_BY_HAND)
    return written


def _spaced(text: str, before: str) -> str:
    """With one empty line above each new table, and comments still above their own tables."""
    # To tomlkit, they are the end of the table before.
    for comments, header in re.findall(r"\n\n((?:#.*\n)+)(\[.*)", before):
        if comments + header not in text and f"\n{header}" in text:
            text = text.replace(f"\n{comments}", "\n", 1)
            text = text.replace(f"\n{header}", f"\n{comments}{header}", 1)

    def gap(found: re.Match[str]) -> str:
        return found[0] if found[0] + found[2] in before else f"{found[1]}\n\n"

    text = text if "\n\n\n" in before else re.sub(r"\n{3,}", "\n\n", text)
    return re.sub(r"(?m)^([^#\n].*)\n+(?=((?:#.*\n)*\[.*))", gap, text)


def fresh(system: str, a: str, b: str) -> str:
    head = toml.write({"format": 1, "title": "What do these rules change?", "system": system})
    rest = toml.write({"matchups": [{"a": a, "b": b}], "variants": {BASELINE: {}}})
    return f"{head}\n{rest}"


def set_key(data: Table, path: Sequence[str], typed: str | None) -> None:
    """None removes the key, and the tables that this leaves empty, down to a variant's own."""
    *above, last = path
    if above[:1] == ["fighters"] and _name(_table(data, "fighters"), above[1]) is None:
        _made(data, above[:2])["extends"] = above[1]
    elif above[:1] == ["fighters"] and typed is not None and last not in _PRINTED:
        _over_printed(data, above[1])
    table = _made(data, above)
    key = _name(table, last) or last
    if typed is not None:
        formula = len(path) > 3 and path[0] == "variants" and path[2] in SECTIONS
        table[key] = typed if formula or last in ("title", "extends") else _value(typed, table)
        return
    table.pop(key, None)
    if len(above) > 2 and not table:
        set_key(data, above, None)
    elif (
        len(above) == 2 and not table and isinstance(table, items.Table) and table.is_super_table()
    ):
        _table(data, above[0])[above[1]] = tomlkit.table(False)  # it had no header of its own


def _over_printed(data: Table, name: str) -> None:
    """Printed figures include the gear beside them. Only a fighter who extends them moves them."""
    fighters = _table(data, "fighters")
    keys = _table(fighters, name)
    if any(_name(keys, key) for key in _PRINTED):
        block = unused(f"{name} as printed", fighters)
        _made(data, ("fighters", block)).update({key: keys.pop(key) for key in list(keys)})
        keys["extends"] = block


def add_variant(data: Table, name: str, path: Sequence[str], typed: str | None) -> None:
    """One that differs from the baseline in one key."""
    if not _table(data, "variants"):
        _made(data, ("variants", BASELINE))
    variants = _table(data, "variants")
    baseline, name = next(iter(variants)), unused(name, variants)
    _made(data, ("variants", name))["extends"] = baseline
    set_key(data, ("variants", name, *path), typed)


def rename_variant(data: Table, old: str, new: str | None) -> None:
    """None removes it."""
    variants = _table(data, "variants")
    heirs = [name for name in variants if fold(str(_get(variants[name], "extends"))) == fold(old)]
    if new is None:
        if heirs:
            raise SimError(f'"{heirs[0]}" builds on "{old}". Remove that one first.')
        del variants[old]
        return
    if not new.strip() or not is_printable(new):
        raise SimError("A variant needs a name.")
    new = unused(new.strip(), set(variants) - {old})
    for heir in heirs:
        set_key(data, ("variants", heir, "extends"), new)
    names = list(variants)
    for name in names[names.index(old) :]:  # the order matters: the first is the baseline
        variants[new if name == old else name] = variants.pop(name)


def set_side(data: Table, side: str, members: Members, together: bool) -> None:
    if not _matchups(data):
        data["matchups"] = [{}]
    matchup, groups = _matchups(data)[0], _table(data, "groups")
    key = _name(matchup, side) or side
    was = matchup.get(key)
    group = _name(groups, was) if isinstance(was, str) else None
    mentions = sum(fold(word) == fold(group) for word in _words(_matchups(data))) if group else 0
    tactics = {k: v for k, v in _table(groups, group or "").items() if tidy_key(k) != "members"}
    if mentions > 1:
        group = None  # another side uses it, and must not change with this one
    names = [name for name, _ in members]
    plain = all(number == 1 for _, number in members)
    if together and members and not (plain and len(names) == 1):
        group = group or unused(f"party {side.upper()}", groups)
        listed = [name for name, number in members for _ in range(int(min(number, 1000)))]
        table = _made(data, ("groups", group))
        table.update({k: v for k, v in tactics.items() if k not in table})
        repeated = len(set(names)) < len(names)
        table[_name(table, "members") or "members"] = (
            listed if plain or repeated else _inline(dict(members), table)
        )
        matchup[key] = group
        return
    matchup[key] = (
        names[0] if len(names) == 1 else names if plain else _inline(dict(members), matchup)
    )
    if group and not tactics:
        del groups[group]
        if not groups:
            data.pop(_name(data, "groups") or "", None)


def _side(data: Table, written: Any) -> dict[str, Any]:
    groups = _table(data, "groups")
    together = isinstance(written, str)
    if together and (group := _name(groups, written)):
        written = _get(_table(groups, group), "members")
    if isinstance(written, Mapping):
        members: list[list[Any]] = [
            [name, n if type(n) in (int, float) and abs(n) < inf else 1]
            for name, n in written.items()
        ]
    else:
        names = written if isinstance(written, list) else [written] * bool(written)
        members = [[name, len(list(run))] for name, run in groupby(map(str, names))]
    for member in members if together else ():
        if (found := _COUNTED.fullmatch(member[0])) and member[0] not in _table(data, "fighters"):
            member[:] = found[2], member[1] * int(found[1])
    return {"members": members, "together": together or len(members) < 2}


def _flat(keys: Mapping[str, Any], above: tuple[str, ...] = ()) -> Any:
    for key, value in keys.items():
        if isinstance(value, Mapping) and value:
            yield from _flat(value, (*above, key))
        else:
            typed = value if isinstance(value, str) else tomlkit.item([value]).as_string()[1:-1]
            yield {"path": [*above, key], "typed": typed}


def _value(typed: str, table: Table) -> Any:
    """A word needs no quotes in the form."""
    try:
        value = tomllib.loads(f"value = {typed}")["value"]
    except (ValueError, RecursionError):
        return typed.strip()
    return _inline(value, table) if isinstance(value, dict) else value


def _inline(value: dict[str, Any], within: Table) -> Any:
    if type(within) is dict:
        return value
    (table := tomlkit.inline_table()).update(value)
    return table


def _words(value: Any) -> list[str]:
    if isinstance(value, Mapping):
        return [*value, *_words(list(value.values()))]
    if isinstance(value, list):
        return [word for item in value for word in _words(item)]
    return [value] if isinstance(value, str) else []


def _matchups(data: Table) -> list[Table]:
    written = _get(data, "matchups")
    tables = written if isinstance(written, list) else [written]
    return [table for table in tables if isinstance(table, MutableMapping)]


def _name(table: Mapping[str, Any], key: str) -> str | None:
    """A key as the user spelt it."""
    if key in table:
        return key
    return next((own for own in table if tidy_key(own) == tidy_key(key)), None)


def _get(table: Mapping[str, Any], key: str, default: Any = None) -> Any:
    own = _name(table, key)
    return default if own is None else table[own]


def _table(table: Mapping[str, Any], key: str) -> Table:
    return found if isinstance(found := _get(table, key), MutableMapping) else {}


def _made(table: Table, path: Sequence[str]) -> Table:
    for depth, key in enumerate(path, 1):
        if _name(table, key) is None:
            in_line = isinstance(table, items.InlineTable)
            plain = type(table) is dict or in_line
            table[key] = {} if plain else tomlkit.table(is_super_table=depth < len(path))
        table = _get(table, key)
    return table


def unused(name: str, taken: Collection[str]) -> str:
    names = (name if number == 1 else f"{name} {number}" for number in count(1))
    return next(one for one in names if fold(one) not in set(map(fold, taken)))
