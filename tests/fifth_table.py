"""Short 5e fights whose outcome arithmetic can foretell."""

from helpers import exact
from pytest import approx

import sim

DUMMY = {"hp": 500, "ac": 13, "attacks": []}  # +2 hits it half the time, and its saves are +0
TEN = {"hp": 500, "ac": 13, "weapon": {"damage": 10}}  # +2 to hit
EDGE, FLAW = 0.75, 0.25  # a chance of a half, with advantage and with disadvantage
FIGHTS = 4000


def sure(amount, kind="slashing", **more):
    """One who deals this much in each turn: nobody makes the save."""
    return {
        "hp": 500,
        "weapon": {"damage": amount, "type": kind, "save": "int", "save_dc": 99},
    } | more


def blast(save, amount=20, **more):
    """One who deals this much, unless a save against DC 11 is made."""
    weapon = {"damage": amount, "type": "force", "save": save, "save_dc": 11, "half": False}
    return {"hp": 500, "weapon": weapon | more}


def giving(condition, keys):
    """These keys, for one whose foe starts the fight with a condition."""
    start = {"after": "start", "gives": {condition: "true"}}
    return keys | {"actions": {"prepare": start}}


def caster(*spells, slots=(), level=1, **more):
    """DC 11 and +2 to hit, with nothing else to do."""
    casting = {"dc": 11, "level": level, "slots": list(slots)}
    return DUMMY | {"spells": list(spells), "casting": casting} | more


def slot(level, number=1):
    return [0] * (level - 1) + [number]


def dealt(a, b=DUMMY, rounds=1, rules=None, first="a"):
    """A's exact mean damage in a duel that lasts so many rounds."""
    return exact(a, b, rules, "5e", {"first": first}, max_rounds=rounds).damage_per_round_a * rounds


def wins(a, b, rounds=1, rules=None, first="a"):
    return exact(a, b, rules, "5e", {"first": first}, max_rounds=rounds).win_a


def fight(a, b, rounds=1, rules=None, first="a", fights=FIGHTS, rests=()):
    """Everyone attacks the first who stands. With `rests`, B comes again after each."""
    sides = {"a": a, "b": b}
    fighters = {
        f"{side}{at}": {"extends": keys} if isinstance(keys, str) else keys
        for side, members in sides.items()
        for at, keys in enumerate(members)
    }
    groups = {
        f"side {side}": {"members": [n for n in fighters if n[0] == side], "targeting": "focus"}
        for side in sides
    }
    waves = [one for rest in rests for one in ({"rest": rest}, "side b")]
    foes = {"waves": ["side b", *waves]} if rests else {"b": "side b"}
    scenario = sim.Scenario(
        system="5e",
        max_rounds=rounds,
        variants={"only": rules or {}},
        fighters=fighters,
        groups=groups,
        matchups=[{"a": "side a", "first": first} | foes],
    )
    return sim.run(scenario, duels=fights, jobs=1)


def member(name, column, *args, **keys):
    table = fight(*args, **keys).members
    return table[table.fighter == name][column].iloc[0]


def about(expected, spread):
    """Within four standard errors, for one fight's standard deviation."""
    return approx(expected, abs=4 * spread / FIGHTS**0.5)
