"""What each variant changes, read from the scenario's text, which every saved run holds too."""

from __future__ import annotations

import json
import re
import tomllib
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from sim.input.spelling import tidy_key
from sim.input.toml import flat
from sim.results.results import Results


class Tested(NamedTuple):
    name: str
    basis: str  # in words, what its lines are changes to
    lines: list[str]  # like `attack.bonus = "usual + 2"`


def tested(results: Results) -> list[Tested]:
    """The scenario's own changes to the rulebook, if it has any, and then each variant."""
    data = {tidy_key(key): value for key, value in tomllib.loads(results._scenario_text()).items()}
    common, system = list(_lines(data.get("rulebook", {}))), results._about["system"]
    found = [Tested("every variant", f"the {system} rules, with", common)] * bool(common)
    plain = "those rules" if common else f"the {system} rules"
    for name in results._about["variants"]:
        keys = dict(data.get("variants", {}).get(name, {}))
        parent = keys.pop("extends", None)
        lines, basis = list(_lines(keys)), f"as “{parent}”" if parent else plain
        found.append(Tested(name, f"{basis}, {'with' if lines else 'unchanged'}", lines))
    return found


def _lines(table: Mapping[str, Any]) -> Iterator[str]:
    for path, value in flat(table):
        name = ".".join(key if re.fullmatch(r"[\w-]+", key) else f'"{key}"' for key in path)
        text = " ".join(value.split()) if isinstance(value, str) else value
        yield f"{name} = {json.dumps(text, ensure_ascii=False, default=str)}"
