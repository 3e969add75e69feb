"""Reading one action of a stat block, in its 2014 or 2024 wording, into a weapon's keys."""

from __future__ import annotations

import re
from math import ceil, floor
from typing import Any, NamedTuple

from sim.dice import Dice
from sim.systems.games.fifth.gear import TYPES

EXAMPLE = (
    'Write it like "Bite. Melee Weapon Attack: +4 to hit, reach 5 ft. Hit: 7 (2d4 + 2) piercing '
    'damage.", or "2 claws +7 (2d6+4 slashing), bite +7 (2d10+4 piercing plus 2d6 poison)".'
)
LABEL = r"(?P<how>melee or ranged|melee|ranged)(?: (?P<kind>weapon|spell))? attack(?: roll)? ?[:.]?"
_ROLL = re.compile(
    rf"(?:{LABEL} ?(?=[+-])|(?=[+-] ?[0-9]+ to hit(?! with)))(?P<bonus>[+-] ?[0-9]{{1,3}})\b"
)
_DICE = r"[0-9]*d[0-9]+(?: ?[+-] ?(?:[0-9]*d)?[0-9]+)*"
_TYPE = "|".join(TYPES)
_AMOUNT = re.compile(
    rf"(?:(?P<mean>[0-9]+) ?\( ?(?P<dice>{_DICE}) ?\)|\(?(?P<bare>{_DICE}|[0-9]+)\)?) "
    rf"(?:magical )?(?P<type>{_TYPE})(?P<others>(?:,? or (?:{_TYPE})|, (?:{_TYPE}))*)(?: damage)?"
)
_ABILITY = r"(?P<save>str|dex|con|int|wis|cha)[a-z]*"
_SAVES = (
    re.compile(
        rf"dc (?P<dc>[0-9]+) {_ABILITY} sav(?:ing throw|e)"
        r"(?:,? taking |,? or take |\. on a fail(?:ure|ed save), (?:it|an? \w+|the \w+) takes )"
    ),
    re.compile(rf"{_ABILITY} saving throw: dc (?P<dc>[0-9]+)\b.*?failure: "),
)
_JOINED = re.compile(r" ?[,-]? ?(plus|and|\+) (an? (additional|extra) )?")
_CONDITION = re.compile(r" ?(if|when|while|against|to an?|at the|for e|per|each|every|on a crit)\b")
_SWARM = re.compile(r" if the swarm (has half|is bloodied)")
_NEEDS_A_HOLD = re.compile(r"prone|(?<!not )grappl|restrained|incapacitated|willing|charmed")
_EFFECTS = {
    "grappl": "grapple", "prone": "knockdown", "paralyz": "paralysis", "petrif": "petrification",
    "swallow": "swallowing", "poisoned": "poisoning", "disease": "disease", "curse": "curse",
    "hit point maximum": "drain", "restrain": "hold", "ignite": "burning", "attach": "latching on",
}  # fmt: skip
_FEET_A_TARGET = {"cone": 10, "line": 30, "radius": 5, "cube": 5, "emanation": 5, "sphere": 5}


class Attack(NamedTuple):
    keys: dict[str, Any]  # a weapon's, with its printed `bonus`
    melee: bool
    ranged: bool
    at_will: bool  # it needs no prone or grappled target

    @property
    def mean(self) -> float:
        keys = self.keys
        riders = [(1.0, one) for one in keys.get("extra_damage", ())]
        riders += [(0.5, one) for one in keys.get("save_damage", ())]
        more = sum(share * Dice.parse(one.split()[0]).mean for share, one in riders)
        return max(Dice.parse(keys["damage"]).mean, 0) + more


def read_attack(name: str, text: str, left_out: list[str]) -> Attack | None:
    """None for an action that deals no damage at once. `text` is `plain`. Raises ValueError."""
    roll = _ROLL.search(text)
    if not roll:
        if re.search(rf"^{LABEL}|\bto hit\b.*\bhit:", text):
            raise ValueError(f'cannot find the attack bonus of "{name}". {EXAMPLE}')
        return _read_area(name, text, left_out)
    aim, hit = _aim_and_hit(name, text[roll.end() :])
    keys: dict[str, Any] = {"name": name, "bonus": int(roll["bonus"].replace(" ", ""))}
    first, _, later = hit.replace("ft.", "ft").partition(". ")
    if amount := _AMOUNT.match(first):
        keys |= {"damage": _dice(amount, name, left_out), "type": amount["type"]}
        rest = f"{_read_riders(first[amount.end() :], keys, left_out)}. {later}"
    elif re.match(r"\(?[0-9]|d[0-9]", first):
        raise ValueError(f'cannot read the damage of "{name}", "{first[:60]}". {EXAMPLE}')
    else:
        rest = hit
    if saved := _read_save(rest, name, left_out):
        save, dice, kind, rest = saved
        keys = keys | save | {"save_damage": [f"{dice} {kind}"]}
        keys = keys if amount else keys | {"damage": "0", "type": kind}
    elif not amount:
        return None
    _note_effects(name, rest, left_out)
    left_out += [f"{name}'s conditional advantage"] * ("advantage" in aim)
    how = roll["how"] or (
        "ranged" if re.search(r"\brange", aim) and "reach" not in aim else "melee"
    )
    reach = re.search(r"reach ([0-9]+)", aim)
    keys |= {"reach": True} if reach and int(reach[1]) > 5 else {}
    keys |= {"handling": "ranged"} if how == "ranged" else {}
    keys |= {"category": "spell"} if roll["kind"] == "spell" else {}
    at_will = not _NEEDS_A_HOLD.search(re.sub(r"\(.*?\)", "", aim))
    return Attack(keys, "melee" in how, "ranged" in how and "in melee" not in first, at_will)


def _aim_and_hit(name: str, text: str) -> tuple[str, str]:
    found = re.search(r"(?<!to )\bhit ?[:.] ?", text) or re.search(rf"(?={_AMOUNT.pattern})", text)
    if not found:
        raise ValueError(f'cannot find what a hit with "{name}" does. {EXAMPLE}')
    return text[: found.start()], text[found.end() :]


def _read_riders(text: str, keys: dict[str, Any], left_out: list[str]) -> str:
    """Add the amounts that follow the first in its sentence. Returns what is not read."""
    name = keys["name"]
    while amount := _AMOUNT.search(text):
        before, after = text[: amount.start()], text[amount.end() :]
        if _JOINED.fullmatch(before) and not _CONDITION.match(after):
            rider = f"{_dice(amount, name, left_out)} {amount['type']}"
            keys.setdefault("extra_damage", []).append(rider)
        elif not re.fullmatch(
            r" ?(in melee)? ?([,-] ?(or )?|or )", before
        ) and not _JOINED.fullmatch(before):
            return text
        else:
            condition = re.match(r".*?(?=[,-]? ?plus |, |$)", after)
            assert condition
            if _SWARM.match(after):
                keys["bloodied_damage"] = _dice(amount, name, left_out)
            elif not re.search("two hands", condition[0]):
                left_out.append(f"{name}'s conditional {_dice(amount, name, left_out)}")
            after = after[condition.end() :]
        text = after
    return text


def _read_save(
    text: str, name: str, left_out: list[str]
) -> tuple[dict[str, Any], str, str, str] | None:
    """A save against damage: its keys, the dice, their type, and the text that is not read."""
    for pattern in _SAVES:
        if not (save := pattern.search(text)) or not (amount := _AMOUNT.match(text, save.end())):
            continue
        sentence = text[: save.start()].replace("following effect. ", "").rpartition(". ")[2]
        conditional = re.search(
            r"\b(if|while|until|at the)\b(?! the target is a creature,)", sentence
        )
        after = text[amount.end() :]
        if conditional or _CONDITION.match(after):
            continue
        half = re.search(r"half (as much|the \w*) ?damage|success: half", after)
        keys = {"save": save["save"], "save_dc": int(save["dc"])} | (
            {} if half else {"half": False}
        )
        after = re.sub(
            r"on a failed save|,? (or|and) half as much damage on a success(ful \w+)?"
            r"|success: half damage",
            "",
            after,
        )
        return keys, _dice(amount, name, left_out), amount["type"], after
    return None


def _read_area(name: str, text: str, left_out: list[str]) -> Attack | None:
    opening, *saves = re.split(r"(?<!escape )dc ", text.replace("no creature grappled", ""))
    saved = _read_save(text, name, left_out)
    later = not re.search(_DICE, saves[0]) if saves else False  # as with a sphinx's third roar
    if not saved or later or _NEEDS_A_HOLD.search(opening):
        return None
    save, dice, kind, rest = saved
    _note_effects(name, rest, left_out)
    keys = {"name": name, "damage": dice, "type": kind, **save}
    size = re.search(
        r"([0-9]+)[- ](?:foot|ft\.?|feet)(?:[- ]long| of that point|[- ](?=[a-z]))", text
    )
    shape = re.search(rf"\b({'|'.join(_FEET_A_TARGET)}|of that point)\b", text)
    if size and shape:
        near = re.search(rf"([0-9]+)[- ](?:foot|ft\.?|feet)[- ]{shape[1]}", text) or size
        keys["targets"] = max(ceil(int(near[1]) / _FEET_A_TARGET.get(shape[1], 5)), 1)
    return Attack(keys, False, False, True)


def _dice(amount: re.Match[str], name: str, left_out: list[str]) -> str:
    dice = Dice.parse(amount["dice"] or amount["bare"])
    if amount["mean"] and int(amount["mean"]) != max(floor(dice.mean), 1):
        left_out.append(f"{name}'s printed mean {amount['mean']}, which is not that of its {dice}")
    return str(dice)


def _note_effects(name: str, rest: str, left_out: list[str]) -> None:
    if re.search(r"[a-z]{3}", re.sub(r"\(\w+'s choice\)", "", rest)):
        effects = [effect for word, effect in _EFFECTS.items() if word in rest]
        effects += ["further damage"] * bool(
            re.search(r"[0-9]d[0-9]+[^.]*(damage|hit points)", rest)
        )
        left_out.append(f"{name}'s {' and '.join(effects) or 'other effects'}")
