"""Imported rows as the text of a scenario's tables."""

from __future__ import annotations

from sim.scenario.toml_writing import key_text, value_text
from sim.sheets.imports import Entry


def tables_text(entries: list[Entry]) -> str:
    blocks = []
    for entry in entries:
        if not entry.skipped:
            lines = [f"[{entry.section}.{key_text(entry.name)}]"]
            lines += [
                f"{key_text(name)} = {value_text(value, True)}"
                for name, value in entry.keys.items()
            ]
            said = (*entry.row.guesses, f"left out: {entry.keys.get('left_out')}")
            lines += [f"# {remark}" for remark in entry.remarks if remark not in said]
            blocks.append("\n".join(lines) + "\n")
    return "\n".join(blocks)
