"""The creatures in a JSON file, wherever in it a tool keeps them."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from sim import limits
from sim.errors import Problem, SimError

SUFFIXES = (".json", ".jsonl", ".ndjson")
_START = re.compile(r"""\s*(\[\s*)?\{\s*["}]""")
_GAP = re.compile(r"[\s,]*")


def is_json(text: str, file: str = "") -> bool:
    return file.casefold().endswith(SUFFIXES) or bool(_START.match(text))


def read_records(text: str, file: str) -> list[Any]:
    """From a list, an API's page, a backup, one creature, or one of these on each line."""
    records, at, decoder = list[Any](), 0, json.JSONDecoder(strict=False, parse_float=_number)
    try:
        while (gap := _GAP.match(text, at)) and gap.end() < len(text):
            value, at = decoder.raw_decode(text, gap.end())
            records += _inside(value)
    except (ValueError, RecursionError) as fault:
        why = f"is not whole JSON: {getattr(fault, 'msg', 'it cannot be read')}. Export it again."
        raise SimError(Problem(why, file=file, line=getattr(fault, "lineno", None))) from None
    if len(records) > limits.SHEET_ROWS:
        why = f"is past the limit of {limits.SHEET_ROWS:,} creatures. Split it."
        raise SimError(Problem(why, file=file))
    return records


def _number(written: str) -> float:
    """Some programs write every number with a point."""
    return int(number) if (number := float(written)).is_integer() else number


def _inside(value: Any) -> Iterator[Any]:
    if isinstance(value, list):
        yield from value
    elif not isinstance(value, dict) or value.keys() & {"name", "Name", "fields"}:
        yield value
    else:
        for name, inner in value.items():
            if isinstance(inner, str) and "Creatures." in name:  # a backup packs each as text
                with suppress(ValueError):
                    inner = json.loads(inner)
            for one in inner if isinstance(inner, list) else [inner]:
                if isinstance(one, dict) and ("." not in name or "Creatures." in name):
                    yield one
