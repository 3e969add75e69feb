"""TOML: parsing it with helpful errors, finding the line that a key is on, and writing it."""

from __future__ import annotations

import os
import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any

from sim.errors import Problem, SimError
from sim.input.spelling import fold

KeyPath = tuple[str | int, ...]

_PART = r"""(?:"(?:[^"\\]|\\.)*"|'[^']*'|[\w-]+)"""
_KEY = rf"{_PART}(?:\s*\.\s*{_PART})*"
_OPENING = re.compile(rf"\s*(?:(\[\[?)\s*({_KEY})\s*\]\]?\s*(?:#|$)|({_KEY})\s*=)")
_CURLY = "“”„‘’«»"
_HINTS = (
    (
        rf"^[^\"#]*[{_CURLY}]|^[^\"]*\"[^\"]*[{_CURLY}][^\"]*$",
        'curly quotes, as a word processor types them. Retype them as straight ones: "',
    ),
    (
        r"^[^\"#]*[\xa0\u2000-\u200b\u202f\ufeff]",
        "a non-breaking or invisible space. Retype its spaces.",
    ),
    (r"^\s*```", "a Markdown fence, as a chat or a web page adds. Delete it."),
    (r"^\s*[\w.-]+\s*:", "a colon where TOML has an equals sign. Write it like hp = 10."),
    (r"=\s*[−–—]\s*\d", "a typographic minus. Retype it as a hyphen: -"),
    (r"=\s*-?\d+,\d+\s*(#|$)", "a comma in a number. Write 0.5 or 10_000."),
    (r"=\s*(True|False|TRUE|FALSE)\b", "a capital letter. Write true or false."),
    (r'"[^"]*\\[^"]*"', "a backslash. Write paths with / instead."),
    (
        r"=\s*(?!true\b|false\b)(\d*[^\W\d_]|\+\d+ \w)",
        'text without quotes. Write it like "longsword".',
    ),
    (
        r"^\s*\[+[^\]\"]*(\w \w|[^\x00-\x7f])",
        'a name that needs quotes, like [fighters."black knight"].',
    ),
)


def parse(text: str, file: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (RecursionError, MemoryError):
        raise SimError(Problem("is nested too deeply to be a scenario.", file=file)) from None
    except ValueError as fault:
        problems = _syntax_problems(text, file, fault)
    raise SimError(*problems)


def value_of(text: str) -> Any:
    """What a user typed, as a number, a list or true if it reads as one."""
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except (ValueError, RecursionError):
        return text


def _syntax_problems(text: str, file: str, fault: ValueError) -> list[Problem]:
    """Every bad line that can be found by blanking the one before and parsing again."""
    lines, problems = text.split("\n"), list[Problem]()
    while len(problems) < 20:
        place = re.search(r" \(at (?:line (\d+), column \d+|end of document)\)", str(fault))
        number = int(place[1]) if place and place[1] else len(text.rstrip().split("\n"))
        line = lines[number - 1][:500]
        hint = next((hint for pattern, hint in _HINTS if re.search(pattern, line)), None)
        if problems and not hint:
            break  # it may only be an echo of the last one
        reason = str(fault)[: place.start() if place else 100]
        if not hint and re.search("twice|overwrite", reason):
            message = "this is given twice. Remove or rename one."
        else:
            message = (
                f"this line has {hint}" if hint else f"not valid TOML ({reason}). Check this line."
            )
        key = re.match(rf"\s*({_KEY})\s*=", line)
        problems.append(Problem(message, key[1] if key else line.strip()[:40], file, number))
        if not hint or len(text) > 100_000:
            break
        lines[number - 1] = f"[_{number}]" if line.lstrip().startswith("[") else ""
        try:
            tomllib.loads("\n".join(lines))
            break
        except (ValueError, RecursionError) as later:
            fault = ValueError(later)
    return problems


class Lines:
    """Where each key of a valid TOML text is."""

    def __init__(self, text: str) -> None:
        self._lines: dict[KeyPath, int] = {}
        table: KeyPath = ()
        repeats: dict[KeyPath, int] = {}
        for number, line in enumerate(text.split("\n"), 1):
            if not (found := _OPENING.match(line)):
                continue
            if found[3]:
                path = table + _parts(found[3])
            else:
                table = path = _parts(found[2])
                if found[1] == "[[":
                    repeats[path] = repeats.get(path, -1) + 1
                    table = path = (*path, repeats[path])
            while path and path not in self._lines:
                self._lines[path], path = number, path[:-1]

    def find(self, path: KeyPath) -> int | None:
        """The key's line, or that of the nearest table around it."""
        parts: KeyPath = sum(map(_split, path), ())
        while parts and parts not in self._lines:
            parts = parts[:-1]
        return self._lines.get(parts)


# A rulebook has thousands of lines, and few different names.
@lru_cache(maxsize=4096, typed=True)
def _split(name: str | int) -> KeyPath:
    return tuple(fold(name).split(".")) if isinstance(name, str) else (name,)


@lru_cache(maxsize=4096)
def _parts(key: str) -> KeyPath:
    return tuple(part for name in re.findall(_PART, key) for part in _split(name.strip("\"'")))


def dotted(path: KeyPath) -> str:
    """A path as TOML would write it, counting repeated tables from 1."""
    return "".join(map(_written, path)).lstrip(".")


@lru_cache(maxsize=4096, typed=True)
def _written(part: str | int) -> str:
    if isinstance(part, int):
        return f"[{part + 1}]"
    return f".{part}" if re.fullmatch(r"[\w-]+", part) else f'."{part[:60]}"'


def flat(
    table: Mapping[str, Any], above: tuple[str, ...] = ()
) -> Iterator[tuple[tuple[str, ...], Any]]:
    """Each value with its path. An empty table is a value."""
    for key, value in table.items():
        if isinstance(value, Mapping) and value:
            yield from flat(value, (*above, key))
        else:
            yield (*above, key), value


def deepened(table: Any, path: Sequence[str], value: Any) -> dict[str, Any]:
    """A table, or the item that a name stands for, with one key inside it set."""
    keys = (
        dict(table) if isinstance(table, Mapping) else {} if table is None else {"extends": table}
    )
    return keys | {path[0]: deepened(keys.get(path[0]), path[1:], value) if path[1:] else value}


def merged(old: Mapping[str, Any], new: Mapping[str, Any]) -> dict[str, Any]:
    """Table by table. None removes a key."""
    keys = dict(old)
    for key, value in new.items():
        if value is None:
            keys.pop(key, None)
        elif isinstance(value, Mapping):
            keys[key] = merged(old[key] if isinstance(old.get(key), Mapping) else {}, value)
        else:
            keys[key] = os.fspath(value) if isinstance(value, os.PathLike) else value
    return keys


def write(data: Mapping[str, Any], headers: int = 99) -> str:
    """TOML as a user would lay it out: a table more than `headers` deep stays on its key's line."""
    import tomlkit

    def laid_out(value: Any, depth: int) -> Any:
        if isinstance(value, Mapping) and depth > headers:
            (inline := tomlkit.inline_table()).update(value)
            return inline
        if isinstance(value, Mapping):
            return {name: laid_out(inner, depth + 1) for name, inner in value.items()}
        if isinstance(value, list) and depth > headers:
            (array := tomlkit.array()).extend(value)
            return array.multiline(len(str(value)) > 80)
        return value

    return tomlkit.dumps(laid_out(data, 0))
