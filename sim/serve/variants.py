"""The form's changes to variants. A name that says what a variant's rules are goes on saying so."""

from __future__ import annotations

from typing import Any

from sim.errors import SimError
from sim.input.spelling import fold
from sim.input.toml import flat, value_of
from sim.rulebook.book import BLOCKS, SECTIONS
from sim.scenario import examples
from sim.serve.desk import Desk, Table, plain_name, unused
from sim.serve.rewriting import typed as shown

BASELINE = "as printed"


def rules_of(keys: Table) -> dict[tuple[str, ...], Any]:
    return {path: value for path, value in flat(keys) if path != ("extends",)}


def name_for(keys: Table) -> str:
    def one(path: tuple[str, ...], value: Any) -> str:
        words = " ".join(path[1:] if path[0] in SECTIONS else path).replace("_", " ")
        if path[0] in BLOCKS:
            return path[1]
        if path[0] in SECTIONS:
            return f"new {words}"
        return (
            "no " * (not value) + words if isinstance(value, bool) else f"{words}: {shown(value)}"
        )

    parts = list(dict.fromkeys(one(*rule) for rule in rules_of(keys).items()))
    more = f" + {len(parts) - 3} more" * (len(parts) > 3)
    return " + ".join(part[:50] for part in parts[:3]) + more or (
        "no change" if "extends" in keys else BASELINE
    )


def line_of(typed: str | None) -> Any:
    """A formula stays as it was typed, quotes and all."""
    return typed if typed is None or isinstance(value := value_of(typed), str) else value


def set_rule(
    desk: Desk,
    variant: str | None,
    path: list[str],
    typed: str | None,
    needs: tuple[str, str] | None = None,
) -> None:
    """Without a variant, it makes one that differs from the baseline in this.

    `needs` is another key and its value, without which this one would do nothing.
    """
    is_line = path[0] in SECTIONS and path[1:]
    value = line_of(typed) if is_line or typed is None else value_of(typed)
    needed = {(needs[0],): value_of(needs[1])} if needs else {}
    _amend(desk, variant, {tuple(path): value} | needed)


def add_variant(desk: Desk, keys: Table, name: str, into: str | None) -> None:
    _amend(desk, into, rules_of(keys), name)


def _amend(
    desk: Desk, variant: str | None, rules: dict[tuple[str, ...], Any], name: str = ""
) -> None:
    if not desk.table("variants"):
        desk.put(("variants", BASELINE), {})
    before = desk.table("variants", variant or "")
    telling = {"", name_for(before), *map(shown, rules_of(before).values())}
    if variant is None:
        desk.put(("variants", "", "extends"), next(iter(desk.table("variants"))))
    elif rules_of(before):
        name = ""
    variant = variant or ""
    for path, value in rules.items():
        desk.put(("variants", variant, *path), value)
    if plain_name(variant) in telling or _is_gallery_s(variant):
        name_variant(desk, variant, name or name_for(desk.table("variants", variant)))


def _is_gallery_s(name: str) -> bool:
    return plain_name(name).partition(":")[0].replace(" ", "-") in examples.files()


def name_variant(desk: Desk, variant: str, to: str | None) -> None:
    """None removes it."""
    variants = desk.table("variants")
    heirs = [
        name for name, keys in variants.items() if fold(str(keys.get("extends"))) == fold(variant)
    ]
    if to is None:
        if heirs:
            raise SimError(f'"{heirs[0]}" builds on "{variant}". Remove that one first.')
        return desk.put(("variants", variant), None)
    to = unused(to, set(variants) - {variant})
    for heir in heirs:
        variants[heir]["extends"] = to
    for target in desk.data.get("expect", ()):
        if target.get("where", {}).get("variant") == variant:
            target["where"]["variant"] = to
    return desk.rename("variants", variant, to)
