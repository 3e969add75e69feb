"""What the name in a printed attack says of the weapon: its type, its penetration, its magic."""

from __future__ import annotations

import re
from typing import Any, NamedTuple

from sim.systems.games.d20.gear import MATERIALS
from sim.systems.keys.armory import Armory

_NATURAL = {
    "bite": "b p s",
    **dict.fromkeys(("claw", "foreclaw", "talon", "rake"), "p s"),
    **dict.fromkeys(("gore", "horn", "sting", "stinger", "tusk"), "p"),
    **dict.fromkeys(("slam", "hoof", "tail", "slap", "tentacle", "wing", "pincer", "fist"), "b"),
    **dict.fromkeys(("rock", "boulder", "stamp", "butt"), "b"),
}
# Words whose effect, if they have any, is in the printed numbers.
_PLAIN = re.compile(
    r"\+[0-9]+|\b(masterwork|mwk|keen|fine|diminutive|tiny|small|medium|large|huge|gargantuan|"
    rf"colossal|tail|head|alchemical|silvered|{'|'.join(MATERIALS[:3])})\b"
)


class Named(NamedTuple):
    keys: dict[str, Any]
    listed: str | None  # its name in the armory
    plural: bool


def read_name(name: str, armory: Armory, remarks: list[str]) -> Named:
    keys: dict[str, Any] = {"name": name}
    if magic := re.search(r"\+([0-9]{1,2})\b", name):
        keys["enhancement"] = int(magic[1])
        before = name[: magic.start()].split()
        if name[magic.end() :] and before and _ends_an_attack(before[-1], armory):
            raise ValueError(f'"{name[:60]}" runs two attacks together. Give each its damage.')
    if material := next((m for m in MATERIALS[:3] if m in name), None):
        keys["material"] = material
    words = re.sub(r"\*|\+[0-9]+", "", name).split()
    # "flaming longsword of doom" is a longsword.
    ends = [len(words), *(place for place, word in enumerate(words) if word == "of")]
    for start, end in [(first, last) for last in ends for first in range(last)]:
        tail = " ".join(words[start:end])
        for one in _singulars(tail):
            known = armory.find("weapons", one)
            if not known and one not in _NATURAL:
                continue
            if rest := " ".join(_PLAIN.sub("", " ".join(words[:start] + words[end:])).split()):
                remarks.append(f'"{name}" is taken as a {known or one}: "{rest}" adds nothing')
            if known:
                return Named(armory.keys("weapons", known) | keys, known, one != tail)
            natural = {"category": "natural", "handling": "light", "unarmed": True}
            extra = {"boulder": True, "range": 120} if one in ("rock", "boulder") else natural
            return Named(keys | extra | {"type": _NATURAL[one], "name": one}, None, one != tail)
    return Named(keys, None, False)


def _singulars(name: str) -> tuple[str, ...]:
    irregular = name.replace("hooves", "hoof").replace("staves", "staff")
    return name, name.removesuffix("s"), name.removesuffix("es"), irregular


def _ends_an_attack(word: str, armory: Armory) -> bool:
    return word in ("melee", "ranged") or any(
        one in _NATURAL or armory.find("weapons", one) for one in _singulars(word)
    )
