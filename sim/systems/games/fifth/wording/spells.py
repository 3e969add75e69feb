"""Reading Spellcasting, Innate Spellcasting, and an action that casts a spell."""

from __future__ import annotations

import re

from sim.systems.games.fifth.wording.entries import Entry
from sim.systems.games.fifth.wording.phrases import Table
from sim.systems.games.fifth.wording.unread import Unread

_GROUP = re.compile(
    r"(?:(?P<cantrips>cantrips?(?: \(at will\))?)|(?P<free>at[ -]will|constant)"
    r"|(?P<uses>[0-9]{1,2}) ?/ ?(?:day|rest|long rest)(?: ea(?:ch)?)?|(?:[1-9]\w\w-)?"
    r"(?P<level>[1-9])(?:st|nd|rd|th)?[ -]level ?\((?P<slots>[0-9]{1,2}) [^()]*\)) ?:"
)
_ONE = re.compile(
    r"(?:can (?:innately )?cast|casts) (?!one of|the following|an? |these|any |spells)(?:the )?"
    r"([a-z'/, ]{3,90}?)(?: spells?)?"
    r"(?= at will|,? requiring|,? using|,? without| on (?:it|him|her)| \(| in response|\.|$)"
)
_WIZARDS = r"^(melf|tasha|bigby|evard|otiluke|otto|mordenkainen|leomund|tenser|rary|nystul)'s "


def is_casting(entry: Entry) -> bool:
    says_how = re.search("spellcasting ability(?! check)", entry.text) and re.search(
        r"\bcasts?\b", entry.text
    )
    return bool("spellcasting" in entry.name or says_how)


def read_casting(entry: Entry, casting: Table, unread: Unread) -> bool:
    """Adds to `casting`. False if no spell could be found."""
    text = entry.text
    groups = [*_GROUP.finditer(text)]
    opening = text[: groups[0].start()] if groups else text
    innate, spells = dict[str, int](), list[str]()
    if found := _ONE.search(opening):
        innate |= dict.fromkeys(spell_names(found[1]), int(entry.limit.get("uses", 0)))
    slots = [0] * 9
    for group, end in zip(groups, [*(g.start() for g in groups[1:]), len(text)], strict=False):
        names = spell_names(text[group.end() : end])
        if group["level"] or group["cantrips"]:
            spells += names
            slots[int(group["level"] or 1) - 1] += int(group["slots"] or 0)
        else:
            innate |= dict.fromkeys(names, int(group["uses"] or 0))
    if not innate and not spells:
        return False
    for name in innate:
        if re.search(rf"{re.escape(name)} \(level [2-9] version", text):
            unread.add(f"the higher level of its {name}")
    ability = r"(str|dex|con|int|wis|cha)[a-z]*"
    figures = {
        "ability": rf"(?:ability(?: score)? is |us\w+ |^){ability}(?= as| \(|\b[.,;]| and)",
        "dc": r"\bdc ([0-9]{1,2})",
        "attack": r"([+-][0-9]{1,2}) to hit",
        "level": r"([0-9]{1,2})(?:st|nd|rd|th)[ -]level (?:spell)?caster",
    }
    for name, pattern in figures.items():
        if (found := re.search(pattern, opening)) and (spells or name not in casting):
            value = found[found.lastindex or 1]
            casting[name] = value if name == "ability" else int(value)
    if any(slots):
        casting["slots"] = slots[: max(at for at, count in enumerate(slots) if count) + 1]
    if spells:
        casting["spells"] = [*dict.fromkeys([*casting.get("spells", ()), *spells])]
    if innate:
        casting["innate"] = casting.get("innate", {}) | innate
    return True


def spell_names(text: str) -> list[str]:
    text = re.split(r"\. | the [\w -]+ casts? ", re.sub(r"\([^()]*\)", "", text))[0]
    joints = r",|;|\bor\b(?! destroy| plants)|\band\b(?! (?:good|water|drink|disease|wards))"
    names = (re.sub(_WIZARDS, "", name.strip(" .-•+†")) for name in re.split(joints, text))
    return [name[:40] for name in names if name]
