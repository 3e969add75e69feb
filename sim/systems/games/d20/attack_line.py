"""Reading a printed routine: "2 claws +9 melee (1d6+5) and bite +4 melee (1d8+2)"."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from pydantic import ValidationError

from sim.dice import DIE
from sim.input.spelling import plain
from sim.systems.games.character import MOST_ATTACKS, NUMBER_WORDS
from sim.systems.games.d20.attack_damage import read_damage
from sim.systems.games.d20.attack_names import read_name
from sim.systems.games.d20.gear import Weapon
from sim.systems.keys.armory import Armory

_EXAMPLE = 'Write it like "2 claws +9 melee (1d6+5) and bite +4 melee (1d8+2)".'
_UNKNOWN_RANGE = 30

_BONUS = r"[+-] ?[0-9]{1,3}\*?"
_HOW = r"(?:melee|ranged|incorporeal|touch)"
_HEAD = re.compile(
    rf"(?P<name>.*?) ?(?P<bonuses>{_BONUS}(?: ?/ ?{_BONUS})*)(?P<how>(?: ?{_HOW})*)\*?,?"
)
_COUNT = re.compile(
    rf"^([0-9]+)(?: ?x ?| |(?=[^\W\d]{{3}}))|(?: x ?([0-9]+)$)"
    rf"|^({'|'.join(NUMBER_WORDS)}) (?!handed|bladed|headed|section)"
    # Before a plural, as in "up to 4 tentacles", but not in "sword of nine lives".
    rf"|(?<= )(?<!of )(?<!\+ )(?:([0-9]+)|({'|'.join(NUMBER_WORDS)})) (?=[^0-9]*s$)"
)
_LABEL = re.compile(
    r"^(?:(?:full |standard |single )?attacks?:? )?(?:(melee|ranged)(?: attacks?)?:? )?"
)
# The next entry of a stat block, where a line was copied with it.
_NEXT_ENTRY = re.compile(
    r"[ ,;.]*\b(special (attacks?|qualities|abilities)|space/reach|(space|reach):? [0-9]|s[aq]\b)"
)
# "plus poison" after the brackets, where it belongs inside them.
_LATE_RIDER = re.compile(r"((?:[0-9dkкд+]+ )?[^,;+-]+?)([,;]? (?:and|or) |[,;] |$)")
_BARE_ATTACK = re.compile(
    rf"([^,;]*?[^\W\d] ?{_BONUS}(?: ?/ ?{_BONUS})*(?: {_HOW})*)([,;]? (?:and|or) |[,;] )(?=\S)"
)


class Printed(NamedTuple):
    """One weapon of a routine."""

    weapon: Weapon  # its dice are the printed ones, without the bonus
    bonuses: tuple[int, ...]  # one for each attack
    damage_bonus: int
    listed: Weapon | None  # the armory's weapon of that name


class Routine(NamedTuple):
    weapons: tuple[Printed, ...]
    remarks: tuple[str, ...]  # what was skipped or guessed


def read_routine(written: Any, armory: Armory) -> Routine:
    """The first of the line's alternatives that deals damage. Raises ValueError."""
    if isinstance(written, list) and all(isinstance(part, str) for part in written):
        written = " and ".join(written)
    if not isinstance(written, str) or not written.strip() or len(written) > 1000:
        raise ValueError(f"must be a printed attack line of up to 1,000 characters. {_EXAMPLE}")
    remarks: list[str] = []
    line = _attacks_alone(plain(written).replace("[", "(").replace("]", ")"), remarks)
    alternatives = _alternatives(line, remarks)
    for chosen, attacks in enumerate(alternatives):
        weapons = [w for attack in attacks if (w := _read_attack(*attack, armory, remarks))]
        if not weapons:
            continue
        if len({printed.weapon.ranged for printed in weapons}) > 1:
            raise ValueError('mixes melee and ranged attacks. Part them with "or".')
        if sum(len(printed.bonuses) for printed in weapons) > MOST_ATTACKS:
            raise ValueError(f"has more than {MOST_ATTACKS} attacks, the limit. Use fewer.")
        for other in alternatives[chosen + 1 :]:
            heads = " and ".join(head for head, _ in other)
            remarks.append(f'the alternative "{heads}" is not used')
        return Routine(tuple(weapons), tuple(dict.fromkeys(remarks)))
    raise ValueError(
        f'"{written[:80]}" has no hit point damage in brackets after an attack bonus. {_EXAMPLE}'
    )


def _attacks_alone(line: str, remarks: list[str]) -> str:
    """The line without spare brackets, or the entries that follow it in a stat block."""
    kept = ""
    for outside, inside in _brackets(line):
        outside = outside.replace(")", "")
        if kept and (entry := _NEXT_ENTRY.search(outside)):
            rest = line[line.rindex(entry[1]) :]
            remarks.append(f'"{rest[:80]}" is left out')
            return kept + outside[: entry.start()]
        if kept:  # the entry "Ranged" is another way to attack
            outside = re.sub(r"^[ ;.]*(?=ranged:? .*[+-] ?[0-9])", " or ", outside)
        kept += outside + ("" if inside is None else f"({inside})")
    return kept


def _alternatives(line: str, remarks: list[str]) -> list[list[tuple[str, str]]]:
    """Each alternative's attacks, as the text before the damage and the text in its brackets."""
    alternatives: list[list[tuple[str, str]]] = [[]]
    pieces, head = list(_brackets(line)), ""
    for (outside, inside), (following, _) in zip(pieces, [*pieces[1:], ("", None)], strict=True):
        head += outside
        joint = re.match(r"[ ,;.*]*(or\b|and\b|plus\b|&)?[ ,;]*", head)
        assert joint
        body = " ".join(head[joint.end() :].split()).strip(" .")
        if inside and body and not _HEAD.fullmatch(body) and re.match(rf" ?{_BONUS}", following):
            # Brackets before the attack bonus belong to the name.
            if re.fullmatch(r"x ?[0-9]+|[0-9]+", inside):
                head = f"{head.rstrip()} x{inside.lstrip('x ')}"
            elif not re.fullmatch(rf"{_BONUS}( str(ength)?( bonus)?)?", inside):
                remarks.append(f'"{body}": "{inside}" is left out')
            continue
        head, earlier = "", alternatives[-1]
        if earlier and joint[1] == "plus" and (rider := _LATE_RIDER.match(body)):
            earlier[-1] = (earlier[-1][0], f"{earlier[-1][1]} plus {rider[1]}")
            body = body[rider.end() :]
            if "or" in rider[2]:
                alternatives.append([])
        if joint[1] == "or" and earlier:
            alternatives.append([])
        # An attack with no damage, such as "web +5 ranged", has no brackets to end it.
        while bare := _BARE_ATTACK.match(body):
            alternatives[-1].append((bare[1], ""))
            body = body[bare.end() :]
            if "or" in bare[2]:
                alternatives.append([])
        if body:
            alternatives[-1].append((body, inside or ""))
        elif inside:
            remarks.append(f'"({inside})" is left out')
    if not alternatives[0]:
        raise ValueError(f'cannot read "{line[:60]}" as attacks. {_EXAMPLE}')
    return [attacks for attacks in alternatives if attacks]


def _brackets(line: str) -> Iterator[tuple[str, str | None]]:
    depth = start = opened = 0
    for at, letter in enumerate(line):
        if letter == "(":
            opened = opened if depth else at
            depth += 1
        elif letter == ")" and depth:
            depth -= 1
            if not depth:
                yield line[start:opened], line[opened + 1 : at]
                start = at + 1
    yield (line[start:opened], line[opened + 1 :]) if depth else (line[start:], None)


def _read_attack(head: str, brackets: str, armory: Armory, remarks: list[str]) -> Printed | None:
    label = _LABEL.match(head)
    assert label
    head = head[label.end() :]
    found = _HEAD.fullmatch(head)
    if not found and re.match(r"(swarm|troop)\b", head):
        raise ValueError(f'a {head[:5]} wounds with no attack roll. Give it a bonus: "swarm +10".')
    if not found or "(" in brackets.partition("plus")[0]:
        raise ValueError(f'cannot find one name and attack bonus in "{head[:60]}". {_EXAMPLE}')
    name, count = _counted(found["name"].strip(" ,:") or label[0].strip(" :"))
    if re.search(rf"\b{DIE}|^[0-9]|[0-9]$|/", re.sub(r" \+[0-9]+$", "", name)):
        raise ValueError(f'cannot find one name and attack bonus in "{head[:60]}". {_EXAMPLE}')
    if count is not None and not 1 <= count <= MOST_ATTACKS:
        raise ValueError(f'"{head[:60]}" must make 1 to {MOST_ATTACKS} attacks.')
    how = found["how"] + (label[1] or "")
    if not (damage := read_damage(brackets, name, remarks)):
        return None
    if "touch" in how or re.search(r"\btouch(es)?\b", name):
        remarks.append(f'"{name}" is a touch attack, but is rolled against full Defense')

    keys, listed, plural = read_name(name, armory, remarks)
    if "type" not in keys and damage.types:
        keys["type"] = list(damage.types)
    elif "type" not in keys and not listed:
        remarks.append(f'"{name}" is not a known weapon, so it has no damage type')
    if plural and count is None:
        remarks.append(f'"{name}" has no number before it, and is taken as one weapon')
    if "ranged" in how:
        if not keys.get("range"):
            remarks.append(f'"{name}" is given a range increment of {_UNKNOWN_RANGE} feet')
        keys |= {"handling": "ranged", "range": keys.get("range") or _UNKNOWN_RANGE}
    elif keys.get("handling") == "ranged" and "melee" in how:
        keys["handling"] = "one-handed"
    bonus = damage.dice.flat if damage.dice.groups else 0
    keys |= {
        "damage": damage.dice.plus(-bonus),
        "critical": damage.critical,
        "extra_damage": damage.extras,
        "sized": False,
    }
    try:
        weapon = armory.item("weapons", keys)
        book = armory.item("weapons", listed) if listed else None
    except ValidationError:
        raise ValueError(f'the weapon "{listed or name}" has a mistake. Mend that.') from None
    return Printed(weapon, _bonuses(found["bonuses"], count or 1, name, remarks), bonus, book)


def _counted(name: str) -> tuple[str, int | None]:
    """A name without its number, as in "2 claws", "two claws" or "claw x2", and that number."""
    found = _COUNT.search(name)
    if not found:
        return name or "attack", None
    number = next(filter(None, found.groups()))
    count = NUMBER_WORDS.index(number) + 1 if number in NUMBER_WORDS else int(number)
    return name[: found.start()] + name[found.end() :], count


def _bonuses(written: str, count: int, name: str, remarks: list[str]) -> tuple[int, ...]:
    bonuses = [int(re.sub("[ *]", "", one)) for one in written.split("/")]
    if count > 1 and len(bonuses) == count and len(set(bonuses)) == 1:
        return tuple(bonuses)  # "2 claws +5/+5" lists each claw
    if count > 1 and len(bonuses) > 1:
        remarks.append(f'each of the {count} "{name}" is taken to make {len(bonuses)} attacks')
    return tuple(one for one in bonuses for _ in range(count))
