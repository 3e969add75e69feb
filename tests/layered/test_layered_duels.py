"""Whole duels, against a plain solver written from the rules; and the shipped questions."""

import pickle
import subprocess
import sys
from itertools import product
from math import ceil, floor
from random import Random

import numpy as np
import pytest
from helpers import ROOT, duel, exact

import sim

ROUNDS = 12
# Stack: type, DR, Rigid pieces, Deflecting.
STACKS = {
    "none": (None, (0, 0, 0), 0, 0),
    "heavy gambeson": ("light", (2, 3, 1), 0, 0),
    "doublet + studded leather": ("medium", (3, 2, 1), 0, 0),
    "gambeson + mithril chainmail (type) + mantle": ("light", (4, 2, 0), 0, 0),
    "doublet + brigandine + mithril plate (type)": ("medium", (5, 3, 5), 1, 0),
    "mithril chainmail (layer) + mithril lamellar (layer) + plate": ("heavy", (9, 5, 5), 1, 1),
}
# Weapon: armor piercing, then (place in DR, count, sides) for each type.
WEAPONS = {
    "dagger": (0, (0, 1, 6), (2, 1, 6)),
    "longsword": (0, (0, 2, 6), (2, 2, 4)),
    "mace": (0, (1, 2, 4)),
    "war pick": (2, (2, 2, 6), (1, 2, 6)),
}
HANDS = {"none": (0, 0), "short sword": (1, 0), "medium shield": (1, 2), "tower shield": (2, 4)}


def random_fighter(random):
    keys = {name: random.randint(0, 5) for name in ("str", "dex", "rea", "int", "armor_skill")}
    keys |= {name: random.randint(3, 9) for name in ("skill", "athletics")}
    keys |= {"con": random.randint(0, 1), "will": random.randint(0, 1)}
    keys |= {"guard": random.randint(0, 3), "specialized": random.random() < 0.5}
    for name, table in (("armor", STACKS), ("weapon", WEAPONS), ("off_hand", HANDS)):
        keys[name] = random.choice(list(table))
    tactics = ["attack", "bash", "hide"][: 2 + bool(keys["guard"])]
    return keys | {"tactic": random.choice(tactics) if "shield" in keys["off_hand"] else "attack"}


def tenths(f):
    return 10 * (10 + ceil(10 * (f["con"] + f["will"] / 2)))


def untrained(f):
    return -2 * (f["armor_skill"] < {"medium": 2, "heavy": 4}.get(STACKS[f["armor"]][0], 0))


def defense(f, guarding):
    kind, _, rigid, deflecting = STACKS[f["armor"]]
    lean, (passive, cover) = {"light": 1, "heavy": -1}.get(kind, 0), HANDS[f["off_hand"]]
    evasion = 8 + floor(f["dex"] + f["rea"] / 2) + lean - rigid
    block = 8 + floor(f["str"] + f["rea"] / 2) - lean + deflecting + passive
    if guarding and f["tactic"] == "hide":
        return max(evasion, block + f["guard"] + cover)
    return max(evasion, block) + f["guard"] * guarding


def blows(f, target):
    """The equally likely amounts of one hit."""
    dr = STACKS[target["armor"]][1]
    if f["tactic"] == "bash":
        return [f["con"] * (10 - dr[1])]
    piercing, *types = WEAPONS[f["weapon"]]
    choices = [
        [sum(dice) * (10 - max(dr[kind] - piercing, 0)) for dice in product(*[faces] * count)]
        for kind, count, sides in types
        for faces in [range(1, sides + 1)]
    ]
    return max(choices, key=np.mean)


def attacked(state, f, target, guarding):
    """[attacker's health, target's health] after one attack; and the chance that it ends it."""
    bonus = f["athletics"] if f["tactic"] == "bash" else f["skill"] + 2 * f["specialized"]
    share = np.arange(len(state)) / tenths(f)
    wounds = np.select([share > 0.75, share > 0.5, share > 0.25], [0, -1, -3], -5)
    totals = [x + y * (x == 10) for x, y in product(range(1, 11), repeat=2) if (x, y) != (1, 1)]
    needed = defense(target, guarding) - bonus - untrained(f) - wounds
    hits = state * ((np.array(totals) >= needed[:, None]).sum(axis=1) / 100)[:, None]
    after, amounts = state - hits, blows(f, target)
    for amount, count in zip(*np.unique(amounts, return_counts=True), strict=True):
        if (left := state.shape[1] - amount) > 1:
            after[:, 1:left] += hits[:, 1 + amount :] * count / len(amounts)
    return after, state.sum() - after.sum()


def wins(a, b):
    lead = max(a["int"], a["rea"]) + untrained(a) - max(b["int"], b["rea"]) - untrained(b)
    a_first = np.mean([(np.sign(x + lead - y) + 1) / 2 for x, y in product(range(10), repeat=2)])
    won, fighters = [0, 0], (a, b)
    for side, chance in ((0, a_first), (1, 1 - a_first)):
        state = np.zeros((tenths(fighters[side]) + 1, tenths(fighters[1 - side]) + 1))
        state[-1, -1] = chance
        for turn in range(2 * ROUNDS):
            actor = (side + turn) % 2
            state, ended = attacked(state, fighters[actor], fighters[1 - actor], turn > 0)
            won[actor], state = won[actor] + ended, state.T
    return won


@pytest.mark.parametrize("seed", range(16))
def test_random_fighters_against_a_plain_solver(seed):
    random = Random(seed)
    a, b = random_fighter(random), random_fighter(random)
    row = exact(a, b, system="layered", max_rounds=ROUNDS)
    assert [row.win_a, row.win_b] == pytest.approx(wins(a, b), abs=1e-10)


def test_endurance_counts_the_blows_that_a_wearer_can_take():
    nail = {"weapon": {"slashing": 10}, "skill": 30}
    mail = {"weapon": "axe", "armor": ["chainmail", "plate"], "hp": 20}
    row = sim.run(duel(nail, mail, system="layered"), exact=True).armor.iloc[0]
    assert (row.rounds_bare, row.rounds_armored) == pytest.approx((2 / 0.99, 5 / 0.99))


def test_a_shield_starts_to_work_once_block_overtakes_evasion():
    table = sim.run(ROOT / "scenarios" / "layered-shield.toml", duels=200, jobs=1).differences
    works = table[(table.variant == "medium-shield") & (table.rounds_mean != 0)]
    assert (works.groupby("a.armor")["a.str"].min() - 5).to_dict() == {
        "gambeson + leather": 2,
        "gambeson + chainmail": 0,
        "gambeson + plate": -3,
    }


def test_without_its_passive_bonus_a_shield_loses_to_a_dagger():
    results = sim.run(ROOT / "scenarios" / "layered-shield-or-dagger.toml", duels=2000, jobs=1)
    shield = results.summary.set_index(["a", "variant"]).loc["medium shield"]
    assert shield.win_a["passive-bonus"] == pytest.approx(0.5, abs=0.04)
    assert shield.win_a_high["no-passive-bonus"] < 0.4


def test_workers_do_not_import_pydantic():
    sent = pickle.dumps(duel("knight", "halberdier", system="layered")._plan().cells[0].game)
    code = "import sys, pickle; pickle.load(sys.stdin.buffer); sys.exit('pydantic' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], input=sent, check=False).returncode == 0
