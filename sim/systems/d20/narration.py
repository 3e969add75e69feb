"""The words for each roll, with every number that a game master would check."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sim.systems.d20.attack import Aim, Strike, Wound

Faces = Sequence[int]


class Sum(int):
    """A number that remembers its parts."""

    parts: dict[str, int]


def summed(parts: dict[str, int]) -> int:
    total = Sum(sum(parts.values()))
    total.parts = parts
    return total


def _parts(number: int) -> str:
    parts = number.parts if isinstance(number, Sum) else {}
    named = ", ".join(f"{name} {value:+}" for name, value in parts.items() if value)
    named = named.replace("base +", "base ")
    return f" ({named})" if named else ""


def _d20(faces: Faces, bonus: int) -> str:
    return f"d20 {faces[0]} {bonus:+} = {faces[0] + bonus}"


def declaration(_: Faces, who: str, strike: Strike, aim: Aim, flat_footed: bool) -> str:
    caught = "flat-footed " * flat_footed
    return (
        f"{who} attacks with {strike.name} at {aim.bonus:+}{_parts(aim.bonus)}\n"
        f"    against {caught}Defense {aim.defense}{_parts(aim.defense)}"
    )


def attack_roll(faces: Faces, bonus: int, defense: int, landed: bool) -> str:
    natural = {1: ", a natural 1", 20: ", a natural 20"}.get(faces[0], "")
    return f"  {_d20(faces, bonus)} against {defense}{natural}: {'hit' if landed else 'miss'}"


def deflection(faces: Faces, bonus: int, total: int, turned: bool) -> str:
    verdict = "deflected" if turned else "not deflected"
    return f"  shield: {_d20(faces, bonus)}{_parts(bonus)} against {total}: {verdict}"


def confirmation(faces: Faces, bonus: int, defense: int, confirmed: bool) -> str:
    verdict = "critical hit" if confirmed else "not confirmed"
    return f"  a threat: {_d20(faces, bonus)} against {defense}: {verdict}"


def damage_roll(faces: Faces, wound: Wound, damage: int) -> str:
    flat = wound.dice.flat
    rolled = f"rolls {'+'.join(map(str, faces))}" * bool(faces)
    rolled += (f" {flat:+}" if flat or not faces else "") + _parts(flat)
    times = f", times {wound.times}" if wound.times > 1 else ""
    least = ", at least 1" if sum(faces) + flat < 1 else ""
    kind = "critical damage" if wound.critical else "damage"
    return f"  {kind} {wound.dice}: {rolled.strip()}{times}{least} = {damage}"


def armor(_: Faces, damage: int, spillover: int, protection: int, share: int, through: int) -> str:
    steps = [
        f" + spillover {spillover}" * (spillover > 0),
        f" - Protection {protection}{_parts(protection)}" * bool(protection or _parts(protection)),
        f", less {share}%" * (share > 0),
    ]
    return f"  {damage}{''.join(steps)} = {through} through" if any(steps) else ""


def body(_: Faces, through: int, halved: bool, reduction: int, damage: int) -> str:
    steps = ", halved on bare bones" * halved + f" - damage reduction {reduction}" * (reduction > 0)
    return f"  {through}{steps} = {damage}" if steps else ""


def massive_damage(faces: Faces, save: int, saved: bool) -> str:
    fate = "lives" if saved else "dies"
    return f"  massive damage: Fortitude {_d20(faces, save)} against 15: {fate}"


def initiative(faces: Faces, who: str, bonus: int) -> str:
    return f"Initiative, {who}: {_d20(faces, bonus)}"
