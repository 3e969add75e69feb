"""Reading a printed routine: "2 claws +9 melee (1d6+5) and bite +4 melee (1d8+2)"."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from sim.dice import Dice, plain
from sim.systems.armory import Armory
from sim.systems.d20.gear import ENERGIES, MATERIALS, Critical, Extra, Weapon, read_critical

MOST_ATTACKS = 20
_EXAMPLE = 'Write it like "2 claws +9 melee (1d6+5) and bite +4 melee (1d8+2)".'

_NATURAL = {
    "bite": "b p s",
    "claw": "p s",
    "foreclaw": "p s",
    "talon": "p s",
    "rake": "p s",
    **dict.fromkeys(("gore", "horn", "sting", "stinger", "tusk"), "p"),
    **dict.fromkeys(("slam", "hoof", "tail", "slap", "tentacle", "wing", "pincer", "fist"), "b"),
    **dict.fromkeys(("rock", "boulder", "stamp", "butt"), "b"),
}
_WORD_COUNTS = {"two": 2, "three": 3, "four": 4, "five": 5, "six": 6, "seven": 7, "eight": 8}

_BONUS = r"[+-] ?[0-9]{1,3}"
_HEAD = re.compile(
    rf"(?:(?P<count>[0-9]{{1,3}}|{'|'.join(_WORD_COUNTS)}) )?(?P<name>.*?[^\W\d].*?) ?"
    rf"(?P<bonuses>{_BONUS}(?: ?/ ?{_BONUS})*)(?P<how>(?: ?(?:melee|ranged|incorporeal|touch))*),?"
)
_BARE_ATTACK = re.compile(
    rf"([^,;]*?[^\W\d] ?{_BONUS}(?: melee| ranged| touch)*)([,;]? (?:and|or) |[,;] )(?=\S)"
)
_DICE = r"[0-9]*[dkкд][0-9]+(?: ?[+-] ?[0-9]+(?:[dkкд][0-9]+)?)*|[0-9]+(?: ?[+-] ?[0-9]+)?"
_AMOUNT = re.compile(rf"({_DICE})(?![0-9])(.*)")
_CRITICAL = re.compile(
    r"(?:[/,;] ?| )([0-9]{1,2} ?- ?20(?: ?[/,]? ?x ?[0-9]+)?|(?:20 ?/ ?)?x ?[0-9]+)\b"
)
_NOT_HIT_POINTS = re.compile(
    r"\b(str|dex|con|int|wis|cha|strength|dexterity|constitution|intelligence|wisdom|charisma|"
    r"bleed|drain|levels?|rounds?)\b"
)
_PLAIN_WORDS = re.compile(r"\b(points?|of|damage|nonlethal|bludgeoning|piercing|slashing)\b|[*.]")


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
    """The first of the line's alternatives that can be fought with. Raises ValueError."""
    if isinstance(written, list) and all(isinstance(part, str) for part in written):
        written = " and ".join(written)
    if not isinstance(written, str) or not written.strip() or len(written) > 1000:
        raise ValueError(f"must be a printed attack line of up to 1,000 characters. {_EXAMPLE}")
    alternatives = _alternatives(plain(written))
    faults = []
    for chosen, attacks in enumerate(alternatives):
        remarks: list[str] = []
        try:
            weapons = [w for attack in attacks if (w := _read_attack(*attack, armory, remarks))]
            if not weapons:
                raise ValueError(
                    "; ".join(remarks) + ". Give an attack that deals hit point damage."
                )
            if len({printed.weapon.ranged for printed in weapons}) > 1:
                raise ValueError('mixes melee and ranged attacks. Part them with "or".')
            if sum(len(printed.bonuses) for printed in weapons) > MOST_ATTACKS:
                raise ValueError(f"has more than {MOST_ATTACKS} attacks, the limit. Use fewer.")
        except ValueError as fault:
            faults.append(fault)
            continue
        others = [head for n, other in enumerate(alternatives) if n != chosen for head, _ in other]
        remarks += [f'the alternative "{head}" is not used' for head in others]
        return Routine(tuple(weapons), tuple(remarks))
    raise faults[0]


def _alternatives(line: str) -> list[list[tuple[str, str]]]:
    """Each alternative's attacks, as the text before the damage and the text in its brackets."""
    alternatives: list[list[tuple[str, str]]] = [[]]
    head = ""
    for outside, inside in _brackets(line):
        head += outside
        joint = re.match(r"[ ,;.*]*(or\b|and\b|plus\b)?[ ,;]*", head)
        assert joint
        body = head[joint.end() :].strip()
        if inside is not None and "str" in inside and not _HEAD.fullmatch(body):
            continue  # a composite bow's "(+4 Str bonus)" is part of its name
        if joint[1] == "or" and alternatives[-1]:
            alternatives.append([])
        # An attack with no damage, such as "web +5 ranged", has no brackets to end it.
        while bare := _BARE_ATTACK.match(body):
            alternatives[-1].append((bare[1], ""))
            body = body[bare.end() :]
            if "or" in bare[2]:
                alternatives.append([])
        if body:
            alternatives[-1].append((body, inside or ""))
        head = ""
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


def _read_attack(head: str, damage: str, armory: Armory, remarks: list[str]) -> Printed | None:
    found = _HEAD.fullmatch(head)
    if not found or "(" in damage.partition("plus")[0]:
        raise ValueError(f'cannot find one name and attack bonus in "{head[:60]}". {_EXAMPLE}')
    name = found["name"].strip(" ,")
    count = int(_WORD_COUNTS.get(found["count"], found["count"] or 1))
    if not 1 <= count <= MOST_ATTACKS:
        raise ValueError(f'"{head[:60]}" must make 1 to {MOST_ATTACKS} attacks.')
    critical = Critical()
    if marked := _CRITICAL.search(damage):
        critical = read_critical(marked[1].replace(",", "/"))
        damage = damage[: marked.start()] + damage[marked.end() :]
    first, *riders = re.split(r",? (?:plus|and) |[,;] ", damage.strip())
    amount = _AMOUNT.fullmatch(first.strip())
    if not amount or _NOT_HIT_POINTS.search(amount[2]):
        remarks.append(f'"{name}" is left out: it deals no hit point damage that can be read')
        return None
    if re.match(r" ?([/+x*-] ?[0-9dx/]|[dkкд]\b|[.,]?[0-9])|[/+-]", amount[2]):
        raise ValueError(f'cannot read the damage "{first[:40]}". Write it like "1d8+4/19-20".')
    dice = Dice.parse(amount[1])
    if kind := _PLAIN_WORDS.sub("", amount[2]).strip():
        remarks.append(f'"{name}": its "{kind}" damage is treated as a weapon\'s')
    if "touch" in found["how"] or name.endswith("touch"):
        remarks.append(f'"{name}" is a touch attack, but is rolled against full Defense')

    keys, known = _weapon_keys(name, armory, remarks)
    if "ranged" in found["how"]:
        keys |= {"handling": "ranged", "range": keys.get("range") or 30}
    elif keys.get("handling") == "ranged" and "melee" in found["how"]:
        keys["handling"] = "one-handed"
    bonus = dice.flat if dice.groups else 0
    extras = tuple(extra for rider in riders if (extra := _read_rider(rider, name, remarks)))
    keys |= {
        "damage": dice.plus(-bonus),
        "critical": critical,
        "extra_damage": extras,
        "sized": False,
    }
    bonuses = [int(one.replace(" ", "")) for one in found["bonuses"].split("/")]
    each = tuple(one for one in bonuses for _ in range(count))
    return Printed(
        armory.item("weapons", keys), each, bonus, armory.item("weapons", known) if known else None
    )


def _read_rider(rider: str, name: str, remarks: list[str]) -> Extra | None:
    amount = _AMOUNT.fullmatch(rider.strip())
    if amount and not _NOT_HIT_POINTS.search(amount[2]):
        words = _PLAIN_WORDS.sub("", amount[2]).split()
        if not words:
            return Extra(Dice.parse(amount[1]))
        if words[-1] in ENERGIES and len(words) <= 2 and words[0] != "vs":
            return Extra(Dice.parse(amount[1]), words[-1])
    remarks.append(f'"{name}": "{rider.strip()}" is left out')
    return None


def _weapon_keys(
    name: str, armory: Armory, remarks: list[str]
) -> tuple[dict[str, Any], str | None]:
    """What the name says of a weapon: its type, its penetration, its magic."""
    keys: dict[str, Any] = {"name": name}
    if magic := re.search(r"\+([0-9]{1,2}) ", name):
        keys["enhancement"] = int(magic[1])
    if material := next((m for m in MATERIALS[:3] if m in name), None):
        keys["material"] = material
    words = name.replace("*", "").split()
    for skipped in range(len(words)):
        tail = " ".join(words[skipped:])
        for one in (
            tail,
            tail.removesuffix("s"),
            tail.removesuffix("es"),
            tail.replace("hooves", "hoof"),
        ):
            if known := armory.find("weapons", one):
                return armory.keys("weapons", known) | keys, known
            if one in _NATURAL:
                thrown = one in ("rock", "boulder")
                natural = {"category": "natural", "handling": "light", "unarmed": True}
                extra = {"boulder": True, "range": 120} if thrown else natural
                return keys | extra | {"type": _NATURAL[one], "name": one}, None
    remarks.append(f'"{name}" is not a known weapon, so it has no damage type')
    return keys, None
