"""Random and awkward rulebooks, against a solver that keeps every number and merges nothing."""

import re

import pytest
from helpers import duel, exact
from plain_duels import PlainDuel
from random_books import Writer

import sim
from sim.rules import house_rule

pytestmark = pytest.mark.filterwarnings("ignore::sim.SimWarning")
ROUNDS = 3


def random_duel(seed):
    writer = Writer(seed)
    return writer.book(), writer.fighter(), writer.fighter(), writer.matchup()


def summary(book, a, b, matchup, **how):
    scenario = duel(a, b, None, "blank", matchup, rulebook=book, max_rounds=ROUNDS)
    return sim.run(scenario, jobs=1, **how).summary.iloc[0]


def check(*case):
    expected, solved = PlainDuel(*case).solve(ROUNDS), summary(*case, exact=True)
    sampled = summary(*case, duels=5000)
    if re.search(
        "d[0-9]", case[0].get("turn", {}).get("mood", "")
    ):  # it is not rolled if nothing reads it
        expected.pop("dice_per_round", None)
    assert {name: solved[name] for name in expected} == pytest.approx(expected, abs=1e-9)
    for name in ("win_a", "win_b", "rounds_mean", "damage_per_round_a", "damage_per_round_b"):
        width = sampled[f"{name}_high"] - sampled[f"{name}_low"]
        assert abs(sampled[name] - expected[name]) <= 1.25 * width + 1e-3, name


TOGETHER = {"ties": "together"}
COMBO = {"x": {"start": 0, "lasts": "turn"}}
AWKWARD = {
    "out by a state that lasts a turn": (
        {"state": COMBO, "fight": {"out": "hp <= 0 or x >= 2"}},
        {"hit": "d2 == 1", "target": {"x": "target.x + hit"}},
        {},
    ),
    "out only in the first round": ({"fight": {"out": "hp <= (2 if round == 1 else 0)"}}, {}, {}),
    "yielding at half": ({"fight": {"out": "hp <= max_hp / 2"}}, {"damage": "d2 - 1"}, {}),
    "fighting on below 0": ({"fight": {"out": "hp < -2", "dead": "hp < -3"}}, {}, {}),
    "out is final, though they regenerate in a shared turn": (
        {"fight": TOGETHER, "turn": {"me": {"hp": "hp + 3"}}},
        {"damage": "d4"},
        {},
    ),
    "thorns fell both": ({}, {"me": {"hp": "hp - d2"}}, {}),
    "thorns among those who act together": ({"fight": TOGETHER}, {"me": {"hp": "hp - 1"}}, {}),
    "healing stops at full before the damage": ({}, {"target": {"hp": "target.hp + 2"}}, {}),
    "draining half of the damage": ({"scale": 2}, {"me": {"hp": "hp + damage / 3"}}, {}),
    "bleeding to death": (
        {"state": {"x": False}, "round_end": {"me": {"hp": "hp - 2 * x"}}},
        {"damage": "d2 - 1", "target": {"x": "target.x or damage > 0"}},
        {},
    ),
    "escalation": ({}, {"damage": "d2 + round"}, {}),
    "wounds slow a fighter down": (
        {"fight": {"initiative": "d2 + hp", "each_round": True}},
        {"damage": "d2 - 1"},
        {},
    ),
    "a pool refills past what was spent": (
        {
            "state": {"x": {"start": 10, "least": 0, "most": 10}},
            "round_end": {"me": {"x": "x + 3"}},
        },
        {"blow": "3 * d3", "damage": "blow - target.x", "target": {"x": "target.x - blow"}},
        {},
    ),
}


@pytest.mark.parametrize(("book", "attack", "matchup"), AWKWARD.values(), ids=AWKWARD)
def test_awkward_rules(book, attack, matchup):
    a, b = ({"hp": hp, "weapon": [{"name": "fist"}, {"name": "foot"}]} for hp in (6, 4))
    check(book | {"attack": {"damage": "d2"} | attack}, a, b, matchup)


# Most other seeds are too large for the plain solver to be quick, or are refused by design.
@pytest.mark.parametrize("seed", [4, 5, 6, 8, 12, 15, 18, 20, 24, 25])
def test_random_rules(seed):
    check(*random_duel(seed))


@house_rule("it changes nothing")
def idle(roll, blow, _):
    return blow


@pytest.mark.parametrize("seed", [6, 8])
def test_an_idle_house_rule_changes_nothing(seed):
    book, a, b, matchup = random_duel(seed)
    top = {"rulebook": book, "max_rounds": ROUNDS, "plugins": [idle]}
    plain, ruled = (exact(a, b, {"idle": on}, "blank", matchup, **top) for on in (False, True))
    figures = ["win_a", "win_b", "rounds_mean", "damage_per_round_a", "damage_per_round_b"]
    assert list(ruled[figures]) == pytest.approx(list(plain[figures]))
