"""A character sheet, made from the keys that the system declares."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import groupby
from typing import Any

from sim.dice import Dice
from sim.errors import SimError
from sim.rulebook import priorities
from sim.serve.asked import Job
from sim.serve.characters import Seat, sitter
from sim.serve.desk import Desk
from sim.serve.rewriting import typed
from sim.systems.base import Fighter
from sim.systems.keys.model import Key, Keys, Raw, fold, shown

_TELLING = ("class", "level", "challenge", "hp", "ac")
_AT_THE_START = ("flat_footed",)  # rules that hold only as a fight begins
_LISTS = (list, tuple, frozenset, set)


def sheet(job: Job) -> dict[str, Any]:
    desk, model = (desk := Desk(job)), desk.system.fighter
    name = sitter(desk, Seat(*job.asked["seat"]))
    fighter, own = _ready(desk, name), desk.table("fighters", name)
    keys = model.expand(desk.fighters._merged(desk.fighters.layers(name) or []))
    if fighter:
        keys = {model.health_key: fighter.health()} | keys
        keys |= {slot: "none" for slot in model.slots if getattr(fighter, slot, "") is None}
    found = fields(model, keys)
    for one in found:
        one["own"] = one["key"] in own
        if one["key"] in model.slots:
            one["gear"] = True
            one["choices"] = [
                [item, ""] for item in _gear(desk, one["key"], one["list"] is not None)
            ]
        if one["key"] == "priorities" and fighter and desk.system._fights:
            with suppress(SimError):
                one |= _priorities(desk, fighter)
    return {
        "name": name,
        "own": name in desk.table("fighters"),
        "health": model.health_key,
        "fields": found,
        "facts": _facts(desk, fighter) if fighter else [],
        "remarks": fighter.remarks() if fighter else [],
    }


def _priorities(desk: Desk, fighter: Any) -> dict[str, Any]:
    """The list in force. The actions that the book always puts in it are `fixed`."""
    fights, rules = desk.system._fights, (desk.baseline, desk.system.matchup())
    assert fights
    own, bare = fights.own_sheet(fighter, *rules), {"priorities": ("attack",)}
    about = {block.name: block.about for block in own.book.of_kind("actions").values()}
    return {
        "list": fights.priorities(fighter, *rules),
        "fixed": fights.priorities(fighter.model_copy(update=bare), *rules),
        "choices": [[name, about.get(name, "")] for name in dict.fromkeys(priorities.names(own))],
    }


def fields(model: type[Keys], keys: Raw) -> list[dict[str, Any]]:
    """Each key as the form shows it: its value in `keys` or else its default, and its choices."""
    found = []
    for key in model._keys():
        if key.about.internal:
            continue
        value = keys.get(key.name, key.default)
        as_list = isinstance(key.default, _LISTS) and not hasattr(key.default, "_fields")
        items = list(_items(value)) if as_list else None
        explained = dict(key.about.explained) or dict.fromkeys(_listed(model, key), "")
        is_table = isinstance(key.default, Mapping)
        choices = () if is_table else key.choices or explained
        found.append(
            {
                "key": key.name,
                "meaning": key.meaning + f"; needs {key.about.needs}" * bool(key.about.needs),
                "source": key.about.source or "an assumption" * key.about.assumption,
                "typed": _text(value, key.name in keys),
                "set": key.name in keys,
                "records": value if _are_records(value) else None,
                "number": type(value) in (int, float),
                "choices": [[_text(one), explained.get(one, "")] for one in choices],
                "list": items if items is None or all(type(one) is str for one in items) else None,
            }
        )
    return found


def _are_records(value: Any) -> bool:
    """Such as a stat block's attacks, or its breath."""
    tables = value if isinstance(value, list) else [value]
    return any(tables) and all(type(one) is dict for one in tables)


def _text(value: Any, written: bool = False) -> str:
    if written or isinstance(value, str):
        return typed(value)
    empty = value in (None, ...) or (isinstance(value, (*_LISTS, Mapping)) and not any(value))
    return "" if empty else shown(value).strip('"')


def _items(value: Any) -> Iterator[Any]:
    if isinstance(value, str):
        yield from (w.strip() for w in re.split("[,;]", value) if fold(w) not in ("", "none"))
    elif isinstance(value, set | frozenset):
        yield from sorted(value)
    else:
        yield from value if isinstance(value, _LISTS) else [value]


def _listed(model: type[Keys], key: Key) -> tuple[str, ...]:
    """The words that a list may hold, where its validator knows them."""
    for part in model.model_fields[key.attribute].metadata:
        kinds: list[Any] = [getattr(part, "json_schema_input_type", None)]
        while kinds and not isinstance(kinds[0], str):
            kinds = list(getattr(kinds[0], "__args__", ()))
        if kinds:
            return tuple(kinds)
    return ()


def _gear(desk: Desk, slot: str, several: bool) -> list[str]:
    """What fits the slot: no body armor among the shields."""
    model, armory = desk.system.fighter, desk.fighters.armory
    names = armory.names(model.slots[slot])
    if several:
        return names
    with suppress(ValueError):
        names = [one for one in model.choices(slot, "all", armory) if isinstance(one, str)]
    return names


def _ready(desk: Desk, name: str) -> Fighter | None:
    desk.problems.errors.clear()
    ready = desk.fighters.ready(name) if desk.fighters.meant(name) else None
    return ready.fighter if ready else None


def summary(desk: Desk, name: str) -> str:
    """A line under a fighter's name."""
    if not (fighter := _ready(desk, name)):
        return ""
    facts = [f"{label} {text}".removeprefix("Attacks ") for label, text in _facts(desk, fighter)]
    health = f"{fighter.health()} {fighter.health_key}"
    return " · ".join((health, *facts)).replace("Armor Class", "AC")


def _facts(desk: Desk, fighter: Any) -> list[tuple[str, str]]:
    """What the book's own lines make of the keys, under the baseline's rules."""
    if not (fights := desk.system._fights):
        return []

    rules = desk.baseline.model_dump(exclude_defaults=True)
    rules |= {key: False for key in _AT_THE_START if hasattr(desk.baseline, key)}

    def line(name: str, weapon: Any = None) -> Any:
        with suppress(SimError, ValueError):
            return fights.ask(fighter, rules, name, weapon)

    def attack(weapon: Any) -> str:
        bonus, flat, dice = line("bonus", weapon), line("flat_damage", weapon), weapon.get("damage")
        flat = line("weapon.damage_bonus", weapon) if flat is None else flat
        damage = dice.plus(flat) if isinstance(dice, Dice) and type(flat) is int else ""
        to_hit = (
            f" {bonus:+}" if type(bonus) is int and weapon.get("attack_roll") is not False else ""
        )
        return f"{weapon['name'] or 'attack'}{to_hit}" + f" ({damage})" * bool(damage)

    defense, soak = line("defense"), line("soak")
    attacks = groupby(map(attack, fights.rulebook.models.written(fighter)["routine"]))
    counts = [(len(list(run)), text) for text, run in attacks]
    facts = {
        "Armor Class" if hasattr(fighter, "ac") else "Defense": type(defense) is int and defense,
        "Soaks": type(soak) is int and soak,
        "Attacks": ", ".join(f"{count} × " * (count > 1) + text for count, text in counts),
    }
    return [(label, str(fact)) for label, fact in facts.items() if fact]


def described(keys: Raw) -> str:
    """A fighter's keys in a few words, for a list to search."""
    own = keys["extends"] | keys if isinstance(keys.get("extends"), Mapping) else keys
    words = [k for k, v in own.items() if type(v) is str and len(v) < 30 and "immun" not in k]
    told = [key for key in dict.fromkeys((*_TELLING, *words)) if key in own and key != "left_out"]
    told += [key for key in own if len(told) < 3 and type(own[key]) is int and key not in told]
    return ", ".join(f"{key.replace('_', ' ')} {own[key]}" for key in told)
