"""What is in the brackets of a printed attack: "2d6+4/19-20/x3 plus 1d6 fire and grab"."""

from __future__ import annotations

import re
from typing import NamedTuple

from sim.dice import DIE, Dice
from sim.systems.games.d20.gear import ENERGIES, TYPES, Critical, Extra, read_critical

_AMOUNT = re.compile(rf"((?:{DIE}|[0-9]+)(?: ?(?:\+ ?-|[+-]) ?(?:{DIE}|[0-9]+))*)(?![0-9])(.*)")
_THREAT = r"[0-9]{1,2} ?- ?20"
_CRITICAL = re.compile(
    rf"(?:[/,;] ?| )(?:crit(?:ical)?[.:]? )?({_THREAT}(?: ?[/,]? ?[x*] ?[0-9]+)?"
    r"|(?:20 ?/ ?)?[x*] ?[0-9]+)\b"
)
# A sheet that has passed through the wrong code page loses its times signs.
_LOST_TIMES = re.compile(rf"(/ ?{_THREAT} ?/ ?|(?<=[0-9])/ ?)[?\ufffd]?([2-5])(?=$| [a-z])")
_NOT_HIT_POINTS = re.compile(
    r"\b(str|dex|con|int|wis|cha|strength|dexterity|constitution|intelligence|wisdom|charisma|"
    r"ability|bleed|drain|levels?|rounds?|minutes?|hours?|days?)\b"
)
_PLAIN_WORDS = re.compile(rf"\b(points?|of|damage|nonlethal|{'|'.join(TYPES)})\b|[*.]")
_CHOICE = re.compile(rf" or |/(?={'|'.join(ENERGIES)})")
_OTHER_NAMES = {
    **dict.fromkeys(("electric", "electrical", "lightning", "shock"), "electricity"),
    **dict.fromkeys(("flame", "flaming", "heat"), "fire"),
    "frost": "cold",
    "acidic": "acid",
    "thunder": "sonic",
}
_MOST_EXTRAS = 4


class Damage(NamedTuple):
    dice: Dice
    critical: Critical
    extras: tuple[Extra, ...]
    types: tuple[str, ...]  # those that the text names


def read_damage(text: str, name: str, remarks: list[str]) -> Damage | None:
    """None for an attack that takes no hit points. Raises ValueError."""
    written, critical = text, Critical()
    if (mended := _LOST_TIMES.sub(r"\1x\2", text)) != text:
        remarks.append(f'"{name}": "{text}" is read as "{mended}"')
    text = mended
    if marked := _CRITICAL.search(text):
        critical = read_critical(marked[1].replace(",", "/"))
        text = text[: marked.start()] + text[marked.end() :]
    first, *riders = re.split(r",? (?:plus|and|&) |[,;] | \+ ?(?=[a-z]{3})", text.strip())
    amount = _AMOUNT.fullmatch(first.strip())
    if not amount and re.search(DIE, first) and not _NOT_HIT_POINTS.search(first):
        raise _unreadable(written)
    if not amount or _NOT_HIT_POINTS.search(amount[2]):
        # In "1d4 Str plus 2d6", the second amount is the one that wounds.
        if any(_read_rider(rider, name, []) for rider in riders):
            raise ValueError(f'"{written[:60]}" must start with its hit point damage. Reorder it.')
        remarks.append(f'"{name}" is left out: it deals no hit point damage')
        return None
    if re.match(
        r"[^ *]| ?[/+*x-] ?[0-9dx/(]| [dkкд](\b|[0-9])| [0-9]| ?[/+-]", amount[2].rstrip(".*")
    ):
        raise _unreadable(written)
    dice, kind = amount[1], _PLAIN_WORDS.sub("", amount[2]).strip()
    if _energy(_CHOICE.split(kind)[0]) and (
        last := re.fullmatch(rf"(.*[dkкд].*?) ?\+ ?({DIE})", dice)
    ):
        dice, riders, kind = last[1], [f"{last[2]} {kind}", *riders], ""  # "1d8+3 + 1d6 fire"
    if re.search(r"[0-9]|\bor\b", kind) and kind != "or":
        remarks.append(f'"{name}": "{kind}" is left out')
    elif kind and kind != "or":
        remarks.append(f'"{name}": its "{kind}" damage is treated as a weapon\'s')
    if any(_CRITICAL.search(f" {rider}") for rider in riders):
        raise _unreadable(written)
    extras = tuple(extra for rider in riders if (extra := _read_rider(rider, name, remarks)))
    if len(extras) > _MOST_EXTRAS:
        raise ValueError(f'"{name}" has more than {_MOST_EXTRAS} extra amounts. Add some together.')
    types = tuple(word for word in TYPES if word in amount[2])
    return Damage(Dice.parse(dice), critical, extras, types)


def energy_named(words: str) -> str | None:
    word = words.removesuffix(" energy")
    return word if word in ENERGIES else _OTHER_NAMES.get(word)


def _energy(words: str) -> str | None:
    return "energy" if words in ("negative energy", "positive energy") else energy_named(words)


def _read_rider(rider: str, name: str, remarks: list[str]) -> Extra | None:
    rider = rider.strip()
    written = re.sub(rf"^([a-z]+) ({DIE})$", r"\2 \1", rider.removeprefix("+").strip())
    first, *others = _CHOICE.split(written)
    amount = _AMOUNT.fullmatch(first)
    # "vs. elves" at the end limits every choice before it.
    if amount and not _NOT_HIT_POINTS.search(written) and all(map(_is_plain_choice, others)):
        words = " ".join(_PLAIN_WORDS.sub("", amount[2]).split())
        energy = _energy(words) or ""
        if (energy or not words) and (dice := Dice.parse(amount[1])).lowest >= 0:
            if others:
                remarks.append(f'"{name}": "{rider}" is taken as "{first}"')
            return Extra(dice, energy)
    if rider not in (*TYPES, ""):
        remarks.append(f'"{name}": "{rider}" is left out')
    return None


def _is_plain_choice(text: str) -> bool:
    amount = _AMOUNT.fullmatch(text)
    words = " ".join(_PLAIN_WORDS.sub("", amount[2] if amount else text).split())
    return bool(_energy(words)) or words.isalpha() or not words


def _unreadable(text: str) -> ValueError:
    return ValueError(
        f'cannot read the damage "{text[:60]}". Write it like "1d8+4/19-20/x3 plus 1d6 fire".'
    )
