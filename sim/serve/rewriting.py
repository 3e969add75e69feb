"""Making a TOML text say something else, with the user's comments, spelling and layout kept."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import InlineTable

from sim.errors import SimError
from sim.input.spelling import tidy_key

_BY_HAND = "The form cannot make this change to text that is laid out this way. Type it instead."
_ONE_LINE = {"sweep": 2, "matchups": 2, "fighters": 3, "groups": 3}  # from this depth


def rewritten(text: str, new: Mapping[str, Any], tidy: Callable[[Any], Any] = dict) -> str:
    """`new` is what `tidy` must make of the text's keys. The result is read back, to prove it."""
    wanted = tidy(new)
    for depth in (99, 2):  # where a key cannot be placed in a table, the table is written anew
        with suppress(ValueError, TypeError, LookupError, AttributeError, TOMLKitError):
            document = tomlkit.parse(text)
            _bring(document, tidy(tomllib.loads(text)), new, (), depth)
            written = tomlkit.dumps(document)
            # A text of many lines may hold what looks like a table, which must not be spaced.
            for one in (_spaced(written, text), written):
                again = tidy(tomllib.loads(one))
                if again == wanted and _order(again) == _order(wanted):
                    return one
    raise SimError(_BY_HAND)


def _order(keys: Mapping[str, Any]) -> list[str]:
    return list(keys.get("variants", ()))


def _in_line(path: tuple[str, ...]) -> bool:
    return len(path) >= _ONE_LINE.get(path[0], 99)


def _bring(
    table: Any, old: Mapping[str, Any], new: Mapping[str, Any], path: tuple[str, ...], depth: int
) -> None:
    def spelt(key: str) -> str:
        alike = (own for own in table if own.strip() == key or tidy_key(own) == key)
        return key if key in table else next(alike, key)

    gone, come = [key for key in old if key not in new], [key for key in new if key not in old]
    renamed = len(path) == 1 and len(gone) == len(come) == 1 and isinstance(old[gone[0]], dict)
    if renamed and path[0] != "sweep":
        table[come[0]] = table.pop(spelt(gone[0]))
        old, gone = {**old, come[0]: old[gone[0]]}, []
    for key in gone:
        del table[spelt(key)]
    for key, value in new.items():
        was, here = old.get(key), (*path, key)
        if repr(was) == repr(value):  # to ==, true is 1
            continue
        in_line = isinstance(table, InlineTable) or _in_line(here)
        are_tables = isinstance(was, dict) and isinstance(value, dict) and value
        if are_tables and not in_line and len(here) < depth:
            _bring(table[spelt(key)], old[key], value, here, depth)
        elif here == ("matchups",) and isinstance(was, list) and len(was) == len(value):
            for own, before, after in zip(table[spelt(key)], was, value, strict=True):
                _bring(own, before, after, here, depth)
        else:
            table[spelt(key)] = _laid_out(value, here, in_line)
    if path == ("variants",) and (order := list(map(spelt, new))) != list(table):
        for key in order:  # the first is the baseline
            table[key] = table.pop(key)


def _laid_out(value: Any, path: tuple[str, ...], in_line: bool) -> Any:
    is_block = path[0] == "fighters" and path[2:] == ("extends",)
    if isinstance(value, list) and in_line:
        (array := tomlkit.array()).extend(_laid_out(item, (*path, ""), True) for item in value)
        return array.multiline(len(str(value)) > 80)
    if not isinstance(value, dict):
        return value
    nested = bool(value) and all(isinstance(inner, dict) for inner in value.values())
    table: Any = tomlkit.inline_table() if in_line and not is_block else tomlkit.table(nested)
    for key, inner in value.items():
        table[key] = _laid_out(inner, (*path, key), in_line or _in_line((*path, key)))
    return table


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


def typed(value: Any) -> str:
    """A value as a box of the form shows it. A word needs no quotes there."""
    if isinstance(value, str):
        return value
    return str(_laid_out([value], ("",), True).multiline(False).as_string()[1:-1])
