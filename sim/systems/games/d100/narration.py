"""The words for each roll, with every number that a game master would check."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from sim.systems.games.d100.percentile import Result, Value

if TYPE_CHECKING:
    from sim.systems.games.d100.attack import Wound
    from sim.systems.games.d100.combatant import Action, Actions
    from sim.systems.games.d100.initiative import Order

Faces = Sequence[int]
_DOES = {"DEFENSE": "turns the unused defense into an attack", "CHARGE": "charges"}
_VERDICTS = {
    Result.FUMBLE: "a fumble, which leaves an opening",
    Result.FAILURE: "miss",
    Result.SUCCESS: "on target",
    Result.EXCEPTIONAL: "exceptional",
}


def order(_: Faces, first: str, second: str, now: Order) -> str:
    return f"{first} and {second} act together" if now.together else f"{first} {now.news}acts first"


def declaration(_: Faces, who: str, action: Action, weapon: str, attack: Value) -> str:
    does = _DOES.get(action.name, "attacks")
    return f"{who} {does} with {weapon}\n    attack {attack.total} ({attack.parts})"


def attack_test(faces: Faces, value: int, outcome: Result, opening: bool) -> str:
    natural = (faces[0] <= value) != (outcome >= Result.SUCCESS)
    through = ", and exceptional through the opening" * (opening and outcome == Result.SUCCESS)
    return f"  {_d100(faces, value, natural)}: {_VERDICTS[outcome]}{through}"


def defense_test(faces: Faces, defense: Value, stopped: bool) -> str:
    natural = (faces[0] <= defense.total) != stopped
    return (
        f"  defense {defense.total} ({defense.parts})\n"
        f"    {_d100(faces, defense.total, natural)}: {'stopped' if stopped else 'the blow lands'}"
    )


def _d100(faces: Faces, value: int, natural: bool) -> str:
    return f"d100 {faces[0]} against {value}" + f", a natural {faces[0]}" * natural


def cost(_: Faces, who: str, costs: Actions) -> str:
    gave_up = any(action.name == "MAIN_HAND" for action in costs)
    if len(costs) > 1:
        return f"  that took two of {who}'s actions" + ", one of them the attack" * gave_up
    return f"  {who} gave up the attack for that defense" * gave_up


def damage(
    faces: Faces, wound: Wound, force: int, times: int, critical: bool, charging: bool, through: int
) -> str:
    rolled = "+".join(map(str, faces)).replace("+-", "-")
    rolled += f" {wound.dice.flat:+}" * bool(wound.dice.flat or not faces)
    rolled += f", bonus {wound.bonus:+}" * bool(wound.bonus)
    causes = {"critical": critical, "head": wound.head, "charge": charging}
    multiplied = f" x{times} ({', '.join(c for c in causes if causes[c])})" * (times > 1)
    armor = f" - {wound.place} {wound.armor}" * bool(wound.armor)
    line = f"  damage {wound.dice}{wound.stand_in}: {rolled.strip()} = {force}"
    if not multiplied and not armor and through >= 0:
        return line
    first = wound.armor_first and armor and multiplied
    sum_ = f"({force}{armor}){multiplied}" if first else f"{force}{multiplied}{armor}"
    return f"{line}\n    {sum_} = {through}" + ", so no damage" * (through < 0)
