"""A stat block's actions as the keys `attacks` and `area`."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from sim.input.spelling import plain
from sim.systems.games.character import NUMBER_WORDS
from sim.systems.games.fifth.attack_line import EXAMPLE, LABEL, Attack, read_attack
from sim.systems.games.fifth.multiattack import Choice, best_routine, read_multiattack

MOST_LETTERS = 10_000
_NAME = r"[^\W\d][\w'/+ -]{0,40}?(?: ?\([^()]{1,60}\))?"
_HEADING = re.compile(rf"(?:^|(?<=\n)|(?<=[.;] ))({_NAME}) ?([.:])(?=\s)")
_OTHER_SECTION = re.compile(r"(?im)^[ #*_>]*((?:bonus |legendary |lair |re)actions)[ *_\r]*$")
_SMALL_WORDS = ("of", "the", "and", "or", "in", "with")
_SHORT = re.compile(
    rf"[ ,;]*(?:and |(?P<other>or ))?(?:(?P<count>[0-9]{{1,3}}|{'|'.join(NUMBER_WORDS)}) (?:x )?)?"
    r"(?P<name>(?:\+[0-9] )?[^\W\d][\w' -]{0,40}?) (?P<bonus>[+-][0-9]{1,3})(?: to hit)?"
    r"(?: (?P<how>melee|ranged|reach))? ?\((?P<hit>[^()]*)\)\.?"
)


class Actions(NamedTuple):
    attacks: list[dict[str, Any]]  # as `attacks` takes them; empty if nothing deals damage
    area: dict[str, Any] | None
    left_out: list[str]


def read_text(text: str) -> Actions:
    """Actions as they are printed, or a routine in short. Raises ValueError."""
    if len(text) > MOST_LETTERS:
        raise ValueError(f"is past the limit of {MOST_LETTERS:,} letters. Give only the actions.")
    text, *sections = _OTHER_SECTION.split(text)
    found = _read_short(plain(text)) or read_actions(split_actions(text))
    return found._replace(left_out=[*found.left_out, *map(plain, sections[::2])])


def split_actions(text: str) -> list[tuple[str, str]]:
    """Each action's heading, such as "Fire Breath (Recharge 5-6)", and its text."""
    text = re.sub(r"(?m)^[ \t>#]+|[*_\xad\u200b\ufeff]", "", text.replace("’", "'"))
    text = re.sub(r"[^\S\n]+", " ", re.sub(r"(?im)\A\s*actions\s*$", "", text)).strip()
    headings = [found for found in _HEADING.finditer(text) if _is_heading(found)]
    ends = [*(found.start() for found in headings), len(text)]
    unnamed = [("attack", text[: ends[0]])] * bool(ends[0])
    return unnamed + [
        (h[1], text[h.end() : end]) for h, end in zip(headings, ends[1:], strict=True)
    ]


def _is_heading(found: re.Match[str]) -> bool:
    words = re.sub(r"\(.*", "", found[1]).split()
    following = plain(found.string[found.end() : found.end() + 40])
    if re.search(LABEL, plain(found[1])) or words[0] in ("Hit", "Failure", "Success"):
        return False
    if words[0].casefold() == "multiattack" or re.search(r"(?i)\(recharge|/day\)", found[1]):
        return True
    titled = (
        all(word[0].isupper() or word in _SMALL_WORDS for word in words) and words[0][0].isupper()
    )
    attacks = re.match(rf"{LABEL} ?[+-]|[+-][0-9]+ to hit", following)
    return bool(attacks and (titled or "damage" not in words)) or (titled and found[2] == ".")


def read_actions(actions: Iterable[tuple[str, str]]) -> Actions:
    """From each action's heading and text, Multiattack among them. Raises ValueError."""
    left_out: list[str] = []
    notes: dict[str, list[str]] = {}
    attacks: dict[str, Attack] = {}
    choices: dict[str, Choice] = {}
    specials: list[Attack] = []
    multiattack = ""
    for name, limit, text in _limited(actions):
        if name == "multiattack":
            multiattack = text
            continue
        attack = read_attack(name, text, notes.setdefault(name, []))
        if attack and name in attacks:
            raise ValueError(f'has two actions called "{name}". Rename one, or add a Multiattack.')
        if attack and (limit or "bonus" not in attack.keys):
            specials.append(attack._replace(keys=attack.keys | limit))
        elif attack:
            attacks[name] = attack
        usable = attacks[name] if name in attacks and attacks[name].at_will else None
        choices[name] = Choice(usable.mean, *usable[1:3]) if usable else Choice(0, False, False)
    ways = read_multiattack(multiattack, choices, left_out) if multiattack else []
    near = best_routine(ways, choices, lambda name: choices[name].melee)
    far = best_routine(
        ways, choices, lambda n: choices[n].ranged or (n in attacks and "reach" in attacks[n].keys)
    )
    near = near or far
    # Only a creature with nothing else is taken to use an action without an attack roll at will.
    ready = [one for one in specials if one.keys.keys() & {"recharge", "uses"} or not near]
    special = max(ready, key=lambda one: one.mean * one.keys.get("targets", 1), default=None)
    for name, own in notes.items():
        used = near[name] or far[name] or (special and special.keys["name"] == name)
        left_out += own if used else [f"{name} (unused)" if name in attacks else name]
    listed = [
        attacks[name].keys
        | ({"count": near[name]} if near[name] != 1 else {})
        | ({"from_behind": far[name]} if far[name] else {})
        for name in dict.fromkeys([*near, *attacks])
    ]
    if special and "bonus" in special.keys:  # only `attacks` takes a printed bonus
        listed, special = [*listed, special.keys], None
    return Actions(listed, special.keys if special else None, list(dict.fromkeys(left_out)))


def _limited(actions: Iterable[tuple[str, str]]) -> Iterator[tuple[str, dict[str, int], str]]:
    """Each action's name, how often it can be used, and its text."""
    shared: dict[str, int] = {}  # by the breaths of a dragon who has several
    for heading, written in actions:
        heading, text = plain(heading), plain(written).replace("’", "'")
        name = re.sub(r" ?\(.*", "", heading).strip(" .:") or "attack"
        limit: dict[str, int] = {}
        if found := re.search(r"recharge ([1-6])", heading):
            limit = {"recharge": int(found[1])}
        elif found := re.search(r"([0-9]{1,2}) ?/ ?day|recharges after", heading):
            limit = {"uses": int(found[1] or 1)}
        if limit and re.search(r"one of the following[^.:]*[.:]?$", text):
            shared = limit
        else:
            yield name, limit or (shared if "breath" in name else {}), text


def _read_short(line: str) -> Actions | None:
    """A routine like "2 claws +7 (2d6+4 slashing) and bite +7 (2d10+4 piercing)"."""
    found, at = [], 0
    while one := _SHORT.match(line, at):
        found.append(one)
        at = one.end()
    if not found or at < len(line):
        return None
    attacks, left_out, chosen = [], list[str](), True
    for one in found:
        name, count, chosen = one["name"], one["count"] or "1", chosen and not one["other"]
        aim = {"ranged": "range 30", "reach": "reach 10"}.get(one["how"], "")
        attack = read_attack(name, f"{one['bonus']} to hit, {aim}. hit: {one['hit']}", left_out)
        if not attack:
            raise ValueError(f'"{name}" has no damage in its brackets. {EXAMPLE}')
        number = NUMBER_WORDS.index(count) + 1 if count in NUMBER_WORDS else int(count)
        left_out += [f"{name} (unused)"] * (not chosen and not aim)
        attacks.append(attack.keys | {"count": number * chosen, "from_behind": number * bool(aim)})
    return Actions(attacks, None, left_out)
