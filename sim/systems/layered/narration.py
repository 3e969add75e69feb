"""The words for each roll, with every number that a game master would check."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sim.systems.layered.attack import Attack, Defense, Wound

Faces = Sequence[int]


def listed(parts: Mapping[str, int]) -> str:
    """What a number is made of, leaving out the parts that are 0."""
    return ", ".join(f"{name} {value:+}" for name, value in parts.items() if value)


def initiative(faces: Faces, who: str, bonus: int) -> str:
    return f"Initiative, {who}: d10 {faces[0]} {bonus:+} = {faces[0] + bonus}"


def declaration(_: Faces, who: str, attack: Attack, penalty: int, defense: Defense) -> str:
    parts = ", ".join(filter(None, (str(attack.why), listed({"wounds": penalty}))))
    why = f" ({parts})" if parts else ""
    return (
        f"{who} attacks with {attack.weapon} at {attack.bonus + penalty:+}{why}\n"
        f"    against {defense.why}"
    )


def attack_roll(_: Faces, face: int, more: int, bonus: int, defense: int, landed: bool) -> str:
    total = face + more + bonus
    dice = f"d10 {face}" + f", one more d10 {more}," * bool(more)
    verdict = ", a tie" * (total == defense) + (": hit" if landed else ": miss")
    return f"  {dice} {bonus:+} = {total} against {defense}{verdict}"


def damage_roll(faces: Faces, wound: Wound, rolled: int, through: float) -> str:
    line = f"  {wound.damage_type} damage {wound.dice}"
    if faces:
        flat = f" {wound.dice.flat:+}" * bool(wound.dice.flat)
        line += f": {'+'.join(map(str, faces)).replace('+-', '-')}{flat} = {rolled}"
    if not wound.why:
        return line
    return f"{line}\n    {wound.why}: {max(rolled, 0)} less {wound.reduction}% = {through:g}"
