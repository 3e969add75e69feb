"""The Rulebook panel: every line as it is written, changes to the game itself, and the gallery."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, lru_cache
from typing import Any

from sim.errors import Problem, SimError
from sim.input.toml import flat, merged
from sim.rulebook.book import BLOCKS, NAMED_STEPS, SECTIONS, STEPS, Layer
from sim.rulebook.check import check
from sim.scenario import examples
from sim.serve.asked import Job
from sim.serve.desk import Desk, Table, at
from sim.serve.rewriting import typed as shown
from sim.serve.variants import add_variant, line_of
from sim.systems.book import text as book_text
from sim.systems.book.rulebooks import Rulebook

_USUAL = re.compile(r"\busual\b")
_OWN_GAME = ("keys", "weapons", "armor")  # shown only where the user wrote them


def _game(desk: Desk) -> list[Table]:
    """The layers under every variant, from the bottom up. The last two are `_OWN` ones."""
    assert desk.system._fights
    rulebook = desk.system._fights.rulebook
    own = [dict(table) for table, _ in rulebook.own] or [{}]
    return [*book_text.layers(rulebook.root or rulebook.name), *own, desk.table("rulebook")]


def _ancestry(desk: Desk, variant: str) -> list[Table]:
    line: list[Table] = []
    while variant in desk.table("variants") and len(line) < len(desk.table("variants")):
        line.insert(0, desk.table("variants", variant))
        variant = str(line[0].get("extends"))
    return line


def lines(job: Job) -> list[dict[str, Any]]:
    """Step by step and block by block, as a variant has them, or as the `game` itself does."""
    desk, variant, game = Desk(job), job.asked.get("variant"), job.asked.get("game")
    if desk.system._fights is None:
        return []
    layers = _game(desk)
    users = len(layers) - 2
    layers += [] if game else _ancestry(desk, variant or next(iter(desk.table("variants")), ""))
    editing = users if game else len(layers) - bool(variant)
    history: dict[tuple[str, ...], list[tuple[int, str]]] = {}
    for depth, layer in reversed(list(enumerate(layers))):
        for path, value in flat(layer):
            is_rule = path[0] in SECTIONS and path[0] != "refuse" and path[1:]
            if is_rule or (game and depth >= users and path[0] in _OWN_GAME):
                history.setdefault(path, []).append((depth, " ".join(shown(value).split())))
    parts: dict[tuple[str, ...], dict[str, Any]] = {}
    for path, ((depth, text), *earlier) in sorted(history.items(), key=_order):
        own, was = depth >= editing, [one for _, one in earlier]
        # Copied into another layer, a line that builds on `usual` would be applied twice.
        if not own and path[0] not in BLOCKS and _USUAL.search(text):
            text, was = "usual", [text, *was]
        name = path[: 2 if path[0] in (*BLOCKS, *NAMED_STEPS, "keys") else 1]
        part = parts.setdefault(name, {"path": name, "lines": []})
        if path[0] in BLOCKS and path[2:] in (("about",), ("source",)):
            part[path[2]] = text
        else:
            part["lines"].append({"path": path, "text": text, "own": own, "was": was[:3]})
    return list(parts.values())


def _order(line: tuple[tuple[str, ...], list[tuple[int, str]]]) -> tuple[int, int]:
    """The attack first. In each section the game's own lines, then those of the empty book."""
    path, history = line
    order = ("attack", *STEPS, *SECTIONS, *_OWN_GAME)
    return order.index(path[0]), min(depth or 999 for depth, _ in history)


def set_line(desk: Desk, path: list[str], typed: str | None) -> None:
    """In the user's own rulebook if they have one; else in [rulebook], under every variant."""
    is_own = isinstance(desk.data.get("system"), dict) and at(desk.table("rulebook"), path) is None
    home = ("system" if is_own else "rulebook", *path)
    written = [one for layer in _game(desk) if (one := at(layer, path)) is not None]
    is_only = path[0] not in BLOCKS and written == [at(desk.data, home)]
    if typed and is_only and not _USUAL.search(shown(written[0])):
        typed = _USUAL.sub(lambda _: f"({shown(written[0])})", typed)  # it is about to be gone
    desk.put(home, line_of(typed))


def gallery(desk: Desk) -> Iterator[dict[str, Any]]:
    """The rules of the shipped gallery whose lines make sense in this game."""
    for name, scenario in _gallery().items():
        variants = list(scenario["variants"])[1:]
        for variant in variants:
            if desk.system._fights and _fits(desk.system._fights.rulebook, name, variant):
                yield {
                    "example": name,
                    "variant": variant,
                    "name": _called(name, variant, scenario),
                    "about": f"{scenario['title']} {scenario.get('description', '')}",
                }


@cache
def _gallery() -> dict[str, Table]:
    files = (file for file in examples.files().values() if file.parent.name == "gallery")
    return {file.stem: tomllib.loads(file.read_text("utf-8")) for file in files}


def _called(example: str, variant: str, scenario: Table) -> str:
    several = len(scenario["variants"]) > 2 and variant != example
    return (example + f": {variant}" * several).replace("-", " ")


def _whole(scenario: Table, variant: str) -> Table:
    keys = scenario["variants"][variant]
    above = _whole(scenario, keys["extends"]) if "extends" in keys else {}
    return merged(above, keys | {"extends": None})


@lru_cache(maxsize=256)
def _fits(rulebook: Rulebook, example: str, variant: str) -> bool:
    """Blocks may fit any game that has the lines which they read."""
    scenario = _gallery()[example]
    if "fighters" in (keys := _whole(scenario, variant)) or not keys:
        return False
    if scenario.get("system", "d20") == (rulebook.root or rulebook.name):
        return True
    with suppress(SimError):
        if set(keys) <= set(BLOCKS):
            for table in (scenario.get("rulebook", {}), keys):
                rulebook = rulebook.under(Layer(table, lambda _: Problem("")))
            check(rulebook.book, rulebook.models.known, Problem(""))
            return True
    return False


def add_rule(desk: Desk, example: str, rule: str, variant: str | None = None) -> None:
    """A rule of the gallery, as a new variant or as part of one."""
    scenario = _gallery()[example]
    for path, value in flat(scenario.get("rulebook", {})):
        if at(desk.table("rulebook"), path) is None:
            desk.put(("rulebook", *path), value)
    for key in at(scenario, ("rulebook", "keys", "fighter")) or ():
        desk.notes.append(f'This rule reads "{key}", which each fighter\'s sheet now has.')
    add_variant(desk, _whole(scenario, rule), _called(example, rule, scenario), variant)
