"""Imported rows as the text of a scenario's tables."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from typing import Any

from sim.sheets.imports import Entry


def tables_text(entries: list[Entry]) -> str:
    blocks = []
    for entry in entries:
        if not entry.skipped:
            lines = [f"[{entry.section}.{_key(entry.name)}]"]
            lines += [f"{_key(name)} = {_value(value, True)}" for name, value in entry.keys.items()]
            said = (*entry.row.guesses, f"left out: {entry.keys.get('left_out')}")
            lines += [f"# {remark}" for remark in entry.remarks if remark not in said]
            blocks.append("\n".join(lines) + "\n")
    return "\n".join(blocks)


def _key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else _value(name)


def _value(value: Any, may_wrap: bool = False) -> str:
    if isinstance(value, Mapping):
        pairs = ", ".join(f"{_key(name)} = {_value(inner)}" for name, inner in value.items())
        return f"{{ {pairs} }}" if pairs else "{}"
    if isinstance(value, list):
        parts = [_value(inner) for inner in value]
        if may_wrap and sum(map(len, parts)) > 80:
            return "[\n" + "".join(f"  {part},\n" for part in parts) + "]"
        return f"[{', '.join(parts)}]"
    if isinstance(value, str | bool):
        return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
    return str(value)
