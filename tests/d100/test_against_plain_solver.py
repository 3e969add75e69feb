"""Random fighters, against a slow solver that shares no code with the system."""

from collections import Counter
from functools import cache
from random import Random

import pytest
from helpers import duel

import sim

ROUNDS = 3
PLACES = {"torso": 0, "head": -10, "arms": -10, "legs": -20}


def random_duel(seed):
    pick = Random(seed).choice

    def fighter():
        f = {
            "vitality": pick([4, 6, 8]),
            "senses": pick([10, 25, 25]),
            "damage_bonus": pick([0, 1]),
        }
        f |= {trait: pick([15, 31, 48]) for trait in ("dexterity", "agility")}
        f |= {f"{skill}_skill": pick([0, 2, 3, 5]) for skill in ("weapon", "brawl", "dodge")}
        sword, knife = {"weapon": {"damage": "1d3"}}, {"off_hand": {"damage": "1d2"}}
        f |= pick([{}, sword, sword | knife, sword | knife, sword | {"shield": True}])
        skilled = f["weapon_skill" if "weapon" in f else "brawl_skill"] >= 3
        return f | {
            "armor": {place: pick([0, 1, 2]) for place in PLACES},
            "tactic": pick(["balanced", "all_out", "cautious"]),
            "stance": pick(["normal", "aggressive", "defensive"]) if skilled else "normal",
            "aim": pick(list(PLACES)),
            "charge": pick([False, False, True]),
            "seize": pick([True, True, False]),
        }

    rules = {
        "natural_1_100": pick([False, True]),
        "spare_parry_attacks": pick([True, True, False]),
        "defense_test": pick(["plain", "opposed"]),
        "armor_applies": pick(["after", "before"]),
        "health_states": pick([[], [{"at": 0.5, "modifier": -10}]]),
    }
    matchup = {key: pick(["none", "none", "a", "b"]) for key in ("surprised", "prone")}
    return (fighter(), fighter()), rules, matchup | {"difficulty": pick([1, 3, 4, 4, 6])}


@cache
def attack_results(value, defense, opening, natural, opposed):
    def passes(face, against):
        return face == 1 if natural and face in (1, 100) else face <= against

    results = Counter()
    for face in range(1, 101):
        if not passes(face, value):
            results["miss" if face % 10 else "fumble"] += 0.01
            continue
        critical, stop = opening or face % 10 == 0, 0
        if defense is not None:
            left = defense - 20 * critical - opposed * max(value - face, 0)
            stop = min(max(left, natural), 100 - natural) / 100
        results["stopped"] += 0.01 * stop
        results["critical" if critical else "hit"] += 0.01 * (1 - stop)
    return results


def budget(f, foe, charging):
    """Attacks as (value, die), defenses as (value, whether third), and the ordinary defense."""

    def skill(trait, name):
        return f[trait] + 10 * f[name] if f[name] else f[trait] // 2

    unarmed = -10 * ("weapon" not in f and "weapon" in foe)
    weapon, dodge = skill("dexterity", "weapon_skill"), skill("agility", "dodge_skill") + unarmed
    two = "off_hand" in f and f["weapon_skill"] >= 3
    main = weapon - 10 * two if "weapon" in f else skill("dexterity", "brawl_skill") + unarmed
    if charging:
        return [(main, 3)], [], None
    attacks = [(main, 3)] * (1 + (f["tactic"] == "all_out"))
    defenses = [(max(main, dodge), False)] * (f["tactic"] != "all_out")
    thirds = [weapon] * ("shield" in f) + [weapon - 20] * two + [dodge] * (f["dodge_skill"] >= 3)
    if two and f["tactic"] != "cautious":
        attacks.append((weapon - 20, 2))
    elif thirds:
        defenses.append((max(thirds), True))
    return attacks, sorted(defenses, reverse=True), max(main, dodge)


def solve(fighters, rules, matchup):
    """The chances that A wins, that B wins, and of a draw."""
    ends = [0.0] * 3

    def play_round(number, first, together, health, opening):
        plans, modifiers = [], []
        for side, f in enumerate(fighters):
            plan = budget(f, fighters[1 - side], f["charge"] and number == 1)
            surprised = number == 1 and matchup["surprised"] == "ab"[side]
            plans.append(([], [], None) if surprised else plan)
            every = {1: 50, 3: 10, 4: 0, 6: -30}[matchup["difficulty"]]
            every -= 20 * (number == 1 and matchup["prone"] == "ab"[side])
            every -= 10 * bool(rules["health_states"] and health[side] <= f["vitality"] / 2)
            shift = 20 * (f["stance"] == "aggressive" and side == first and not together)
            shift -= 20 * (f["stance"] == "defensive")
            modifiers.append((every + shift + PLACES[f["aim"]], every - shift))

        def turn(side, attacks, defenses, spare, health, opening, landed, chance):
            """`spare` is the target's attacks; `defenses` are the target's too."""
            f, foe = fighters[side], fighters[1 - side]
            if min(health) <= 0 and not together:
                yield (first, together, health, opening), chance
            elif not attacks and side == first:
                if rules["spare_parry_attacks"] and not together:
                    spare = spare[:1] * any(not third for _, third in defenses) + spare
                yield from turn(
                    1 - side, spare, plans[side][1], [], health, opening, landed, chance
                )
            elif not attacks:
                order = first, together
                if len(landed) == 1:
                    (who,) = landed
                    if fighters[who]["seize"] and fighters[who]["stance"] != "defensive":
                        order = who, False
                yield (*order, health, opening), chance
            else:
                (value, die), defense, after = attacks[0], None, (defenses[1:], spare)
                if defenses:
                    defense = defenses[0][0]
                elif foe["tactic"] == "cautious" and spare:
                    defense, after = plans[1 - side][2], ([], spare[1:])
                    after = after if defense is not None else ([], spare)
                for result, p in attack_results(
                    value + modifiers[side][0],
                    None if defense is None else defense + modifiers[1 - side][1],
                    side in opening,
                    rules["natural_1_100"],
                    rules["defense_test"] == "opposed",
                ).items():
                    opened = (opening - {side}) | ({1 - side} if result == "fumble" else set())
                    left = (defenses, spare) if result in ("miss", "fumble") else after
                    lands = result in ("hit", "critical")
                    times = 1 + (result == "critical") + (f["aim"] == "head")
                    times += f["charge"] and number == 1
                    armor = foe["armor"][f["aim"]] * (rules["armor_applies"] == "after" or times)
                    for face in range(1, die + 1) if lands else [0]:
                        now = list(health)
                        now[1 - side] -= lands * max((face + f["damage_bonus"]) * times - armor, 0)
                        state = tuple(now), opened, landed | {side} if lands else landed
                        yield from turn(
                            side, attacks[1:], *left, *state, chance * p / (die if lands else 1)
                        )

        attacks, (spare, defenses, _) = plans[first][0], plans[1 - first]
        return turn(first, attacks, defenses, spare, health, opening, set(), 1.0)

    a, b = (
        10 if f["stance"] == "defensive" or matchup["surprised"] == letter else f["senses"]
        for f, letter in zip(fighters, "ab", strict=True)
    )
    tied = {(0, False): 0.45, (1, False): 0.45, (0, True): 0.05, (1, True): 0.05}
    orders = tied if a == b else {(int(b > a), False): 1}
    full = tuple(f["vitality"] for f in fighters)
    states = {(*order, full, frozenset()): p for order, p in orders.items()}
    for number in range(1, ROUNDS + 1):
        later = Counter()
        for state, p in states.items():
            for after, q in play_round(number, *state):
                if min(after[2]) > 0:
                    later[after] += p * q
                else:
                    ends[2 if max(after[2]) <= 0 else after[2][0] <= 0] += p * q
        states = later
    return ends[0], ends[1], ends[2] + sum(states.values())


@pytest.mark.parametrize("seed", range(3))
def test_random_fighters(seed):
    fighters, rules, matchup = random_duel(seed)
    scenario = duel(*fighters, rules, "d100", matchup, max_rounds=ROUNDS)
    row = sim.run(scenario, exact=True, jobs=1).summary.iloc[0]
    assert (row.win_a, row.win_b, row.draw) == pytest.approx(
        solve(fighters, rules, matchup), abs=1e-10
    )
