"""The phrases that every part of a stat block is written in."""

from __future__ import annotations

import re
from math import ceil
from typing import Any

from sim.dice import Dice
from sim.input.spelling import plain
from sim.systems.games.character import NUMBER_WORDS
from sim.systems.games.fifth.effects import CREATURE_TYPES, SIZES
from sim.systems.games.fifth.gear import TYPES

Table = dict[str, Any]

NUMBER = rf"\b(?:{'|'.join(NUMBER_WORDS)}|[0-9]{{1,3}})\b"
DICE = r"[0-9]{0,9}d[0-9]+(?: ?[+-] ?(?:[0-9]*d)?[0-9]+){0,9}"
_TYPE = "|".join(TYPES)
FIGURE = (
    rf"(?:\b(?P<mean>[0-9]{{1,9}})(?: ?\( ?| )(?P<dice>{DICE}) ?\)"
    rf"|\(?\b(?P<bare>{DICE}|[0-9]{{1,9}})\)?)"
)
AMOUNT = re.compile(
    rf"{FIGURE} ?(?:points of |(?:non)?magical |(?P<ongoing>ongoing ))?(?P<type>{_TYPE})"
    rf"(?:(?:,? or|,|) (?:{_TYPE})\b)*(?: damage)?"
)
_ABILITY = r"(?P<save>str|dex|con|int|wis|cha)[a-z]*"
SAVE = re.compile(rf"\bdc ?(?P<dc>[0-9]{{1,2}}) {_ABILITY}(?: or \w+)? (?:saving(?: throw)?|save)")
_SIZE, _KIND = "|".join(SIZES), "|".join(CREATURE_TYPES)

# Other editions and publishers, brought to the wording of 2014.
_REWORDED = tuple(
    (hint, re.compile(pattern), wording)
    for hint, pattern, wording in (
        ("'st", r"n\\?'st\b", "n't"),
        ("nt ", r"\b(can|isn|doesn|aren|hasn)t\b", r"\1't"),
        ("'", r"(?<=[0-9])'(?!s)", " feet"),
        ("ft", r"(?<=[0-9 -])ft\.(?:\.|(?= (?:each|the|if|any|a|all|on|this|hit)\b))", "feet."),
        ("ft", r"(?<=[0-9 -])ft\b\.?", "feet"),
        ("hp", r"\bhp\b", "hit points"),
        (" max", r"hit points? max(imum)?\b", "hit point maximum"),
        (" min", r"\b1 min\b", "1 minute"),
        (" hr", r" hrs?\b", " hours"),
        ("re-save", r"re-save", "repeat the save"),
        ("5+", r"by 5\+", "by 5 or more,"),
        ("throw:", r"\b(\w+) saving throw: dc ([0-9]+),?([^.]*)", r"\3 makes a dc \2 \1 save"),
        (" half", r": ([^.:]+?) \(dc ([0-9]+) (\w+) half[^()]*\)",
         r" makes a dc \2 \3 save, taking half on a success, or takes \1"),
        (" negates", r": ([^.:]+?) \(dc ([0-9]+) (\w+) negates[^()]*\)",
         r" makes a dc \2 \3 save or is \1"),
        (" (dc", r"\b(\w+) (?:saving throw|save) \(dc ([0-9]+)\)", r"dc \2 \1 save"),
        ("failure", r"failure or success: ?", ""),
        ("failure", r"failure by 5 or more:", "if the save fails by 5 or more,"),
        ("failure", r"(?:^|(?<=\. ))second failure:?", "on a second failure,"),
        ("fail", r"(?:first )?fail(?:ure)?:", "on a failure,"),
        ("success:", r"success:", "on a success,"),
        (" fail", r"(?:^|(?<=\. ))(?:otherwise,? )?(?:(?:an?|each|any) )?(?:\w+ ){1,2}(?:that|who) "
         r"fails?(?: (?:the|this|its) sav\w+(?: throw)?)?"
         r"(?= (?:also|takes?|is|are|becomes?|falls?|begins) )", "on a failure, it"),
        (" fail", r"\bif (?:it|the \w+|a creature) fails(?: (?:the|this|its) sav\w+(?: throw)?)?,",
         "on a failure,"),
        ("if ", r"(\b(?:if [^,.]*?(?:creature|smaller)|grapple ends)) (?=it |(?:the )?target )",
         r"\1, "),
        ("condition", r"\b(?:has|have|gains?) the ((?:\w+,? (?:and )?){1,4})conditions?\b ?",
         r"is \1"),
    )
)  # fmt: skip
_NEEDS = {
    "grappled": r"(?<!not )(?<!no creature )grappled|grappling",
    "charmed": "charmed|willing",
    **{name: name for name in ("frightened", "prone", "restrained", "incapacitated")},
    **{name: name for name in ("unconscious", "paralyzed", "stunned", "poisoned", "swallowed")},
}
_ABOUT_ITSELF = re.compile(
    r"\b(if|unless|while|provided) (that )?(it|the (?!target|creature)[\w -]+?) "
    r"(isn't|is not|doesn't|is incapacitated|has no|can see any)[^,.]*"
)
_FEET = r"([0-9]{1,4})[- ]?(?:foot|feet)"
_FEET_A_TARGET = {"cone": 10, "line": 30}  # and 5 of a radius


def worded(text: str) -> str:
    # Some files have a second space wherever the book has a comma.
    text = plain(re.sub(r"(?<=[a-z)])  (?=[a-z0-9])", ", ", text)).replace("’", "'")
    for hint, pattern, wording in _REWORDED:
        if hint in text:
            text = pattern.sub(wording, text)
    return text


def sentences(text: str) -> list[str]:
    return [one for part in re.split(r"\.(?![0-9])", text) if (one := part.strip(" ,;"))]


def number(word: str) -> int:
    return NUMBER_WORDS.index(word) + 1 if word in NUMBER_WORDS else int(word)


def dice_of(amount: re.Match[str]) -> Dice:
    return Dice.parse(amount["dice"] or amount["bare"])


def mean_of(riders: list[str]) -> float:
    return sum(Dice.parse(rider.split()[0]).mean for rider in riders)


def whom(text: str) -> Table:
    """The keys that limit an effect, from the words that describe its target."""
    text = _ABOUT_ITSELF.sub("", text)
    keys: Table = {}
    if needs := [name for name, words in _NEEDS.items() if re.search(words, text)]:
        keys["needs"] = ", ".join(needs)
    if found := re.search(rf"\b({_SIZE}) or smaller", text):
        keys["largest"] = found[1]
    if found := re.search(r"has ([0-9]{1,4}) hit points or fewer", text):
        keys["most_hp"] = int(found[1])
    but = re.search(r"(?:other than|isn't|aren't|is not|non-)((?:,? ?(?:an? |or )*\w+){1,3})", text)
    spares = re.findall(rf"\b({_KIND})", but[1] if but and "other than the" not in but[0] else "")
    if spares := spares or ["construct", "undead"] * ("living creature" in text):
        keys["spares"] = ", ".join(spares)
    elif only := re.search(
        rf"\b(?:one|each|every|any|is an?) ((?:(?:{_KIND})(?:,? or |,? and |, )?)+)\b", text
    ):
        keys["only"] = ", ".join(re.findall(_KIND, only[1]))
    return keys


def caught(text: str) -> int:
    """How many enemies an area catches. There is no grid, so this is the book's assumption."""
    if found := re.search(
        rf"(?:up to|targets) ({NUMBER}) (?:\w+ )?(?:creatures|targets)|({NUMBER}) \w+ of \w+, each",
        text,
    ):
        return max(min(number(found[1] or found[2]), 200), 1)
    if not re.search(r"\b(each|every|any|all|creatures|cone|line|radius|starts|ends)\b", text):
        return 1
    for shape in ("cone", "line", "radius", "cube", "emanation", "sphere"):
        if re.search(rf"\b{shape}\b(?! of sight)", text) and (
            size := re.search(rf"{_FEET}[- ]long|{_FEET}[- ]{shape}", text)
            or re.search(_FEET, text)
        ):
            feet = int(size[size.lastindex or 1])
            return max(min(ceil(feet / _FEET_A_TARGET.get(shape, 5)), 200), 1)
    near = re.search(rf"\b(?:each|every|any|all|creatures|starts|ends)\b[^.]*?within {_FEET}", text)
    return max(min(ceil(int(near[1]) / 5), 200), 1) if near else 1
