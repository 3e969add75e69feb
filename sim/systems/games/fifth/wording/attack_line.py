"""Reading one attack of a stat block into a weapon's keys and the effects that ride on it."""

from __future__ import annotations

import re
from math import floor
from typing import NamedTuple

from sim.dice import Dice
from sim.systems.games.fifth.wording.outcomes import read_outcomes, takes_out
from sim.systems.games.fifth.wording.phrases import AMOUNT, FIGURE, Table, dice_of, mean_of, whom
from sim.systems.games.fifth.wording.unread import Unread

EXAMPLE = (
    'Write it like "Bite. Melee Weapon Attack: +4 to hit, reach 5 ft. Hit: 7 (2d4 + 2) piercing '
    'damage.", or "2 claws +7 (2d6+4 slashing), bite +7 (2d10+4 piercing plus 2d6 poison)".'
)
LABEL = (
    r"(?P<how>melee or ranged|melee|ranged)(?: (?P<kind>weapon|spell|magic\w*))? "
    r"attack(?: roll)? ?[:.,]?"
)
_ROLL = re.compile(
    rf"(?:{LABEL} ?(?=[+-]|[0-9]+ to hit)|(?=[+-] ?[0-9]+ to hit(?! with)))"
    r"(?P<bonus>[+-]? ?[0-9]{1,3})\b"
)
_UNTYPED = re.compile(rf"{FIGURE}(?: damage\b|(?= plus |,| and |$))")
_JOINED = re.compile(r" ?[,-]? ?(plus|and|\+) (an? (additional|extra) )?")
_CONDITION = re.compile(r" ?(if|when|while|against|to an?|at the|for e|per|each|every|on a crit)\b")
_SWARM = re.compile(r" if (the swarm|it) (has half|is bloodied)")
_USUAL_ARMOR = 15


class Attack(NamedTuple):
    keys: Table  # a weapon's, with its printed `bonus`
    melee: bool
    ranged: bool
    needs: Table  # of an effect, if it cannot be made on just anyone
    riders: list[Table]

    @property
    def usual_riders(self) -> list[Table]:
        return [rider for rider in self.riders if not rider.keys() & {"when", "needs"}]

    @property
    def mean(self) -> float:
        keys = self.keys
        saved = [*keys.get("save_damage", ())]
        for rider in self.usual_riders:
            saved += [*rider.get("damage", ()), *rider.get("ongoing", ())]
        own = max(Dice.parse(keys["damage"]).mean, 0)
        return own + mean_of(keys.get("extra_damage", [])) + mean_of(saved) / 2

    @property
    def worth(self) -> float:
        """For choosing a routine: a blow that may take its target out counts double."""
        lands = min(max((21 + self.keys["bonus"] - _USUAL_ARMOR) / 20, 0.05), 0.95)
        more = 2 if any(map(takes_out, self.usual_riders)) else 1.05 if self.riders else 1
        return float(lands * more * max(self.mean, 0.1))


def read_attack(name: str, text: str, unread: Unread) -> Attack | None:
    """None for an action with no attack roll. `text` is `worded`. Raises ValueError."""
    if not (roll := _ROLL.search(text)):
        if re.search(rf"^{LABEL}|\bto hit\b.*\bhit:", text):
            raise ValueError(f'cannot find the attack bonus of "{name}". {EXAMPLE}')
        return None
    aim, hit = _aim_and_hit(name, text[roll.end() :])
    keys: Table = {"name": name, "bonus": int(roll["bonus"].replace(" ", ""))}
    first, _, later = hit.partition(". ")
    first = re.sub(r"^(the target|it) takes ", "", first).rstrip(".")
    if amount := AMOUNT.match(first) or _UNTYPED.match(first):
        kind = amount.groupdict().get("type")
        keys |= {"damage": _dice(amount, name, unread), "type": kind or "bludgeoning"}
        if not kind:
            unread.guesses.append(f"{name}'s type of damage is unknown, and taken as bludgeoning")
        hit = f"{_read_extras(first[amount.end() :], keys, unread)}. {later}"
    elif re.match(r"\(?[0-9]|d[0-9]", first):
        raise ValueError(f'cannot read the damage of "{name}", "{first[:60]}". {EXAMPLE}')
    riders = read_outcomes(name, hit, unread, keys.get("type", "bludgeoning"))
    for rider in riders:
        if {"save", "damage"} <= rider.keys() <= {"save", "dc", "damage", "half", "magical"}:
            riders.remove(rider)
            keys.setdefault("type", rider["damage"][0].split()[1])
            keys |= {"save": rider["save"], "save_dc": rider["dc"], "save_damage": rider["damage"]}
            keys |= {} if "half" in rider else {"half": False}
    keys.setdefault("damage", "0")
    if "advantage" in aim:
        unread.add(f"{name}'s conditional advantage")
    how = roll["how"] or ("ranged" if "range" in aim and "reach" not in aim else "melee")
    reach = re.search(r"(?:reach|to hit,?) ([0-9]{1,4}) ?f", aim)
    keys |= {"reach": True} if how != "ranged" and reach and int(reach[1]) > 5 else {}
    keys |= {"handling": "ranged"} if how == "ranged" else {}
    keys |= {"category": "spell"} if roll["kind"] == "spell" else {}
    needs = whom(re.sub(r"\(.*?\)", "", aim))
    if "needs" not in needs:
        riders, needs = [needs | rider for rider in riders], {}
    return Attack(keys, "melee" in how, "ranged" in how and "in melee" not in first, needs, riders)


def _aim_and_hit(name: str, text: str) -> tuple[str, str]:
    found = (
        re.search(r"(?<!to )\bhit ?[:.,] ?", text)
        or re.search(rf"(?={AMOUNT.pattern})", text)
        or re.search(r"(?<!to )\bhit |\. (?=the target)", text)
    )
    if not found:
        raise ValueError(f'cannot find what a hit with "{name}" does. {EXAMPLE}')
    return text[: found.start()], text[found.end() :]


def _read_extras(text: str, keys: Table, unread: Unread) -> str:
    """Add the amounts that follow the first in its sentence. Returns what is not read."""
    name = keys["name"]
    while amount := AMOUNT.search(text):
        before, after = text[: amount.start()], text[amount.end() :]
        joined = _JOINED.fullmatch(before)
        if joined and not _CONDITION.match(after) and not amount["ongoing"]:
            rider = f"{_dice(amount, name, unread)} {amount['type']}"
            keys.setdefault("extra_damage", []).append(rider)
        elif joined or re.fullmatch(r" ?(in melee)? ?([,(-] ?(or )?|or )", before):
            condition = re.match(r".*?(?=[,-]? ?plus |, |$)", after)
            assert condition
            if _SWARM.match(after):
                keys["bloodied_damage"] = _dice(amount, name, unread)
            elif not re.search("two hands", condition[0]):
                unread.add(f"{name}'s conditional {_dice(amount, name, unread)}")
            after = after[condition.end() :]
        else:
            break
        text = after
    return re.sub(r"^ ?\([\w ']+ choice\)", "", text)


def _dice(amount: re.Match[str], name: str, unread: Unread) -> str:
    dice = dice_of(amount)
    if amount["mean"] and int(amount["mean"]) != max(floor(dice.mean), 1):
        unread.guesses.append(
            f"{name}'s {dice} is used, though its printed mean is {amount['mean']}"
        )
    return str(dice)
