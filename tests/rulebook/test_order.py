"""The words for the order of play, in fights without chance. Each is played by both engines."""

import re

import pytest

import sim

pytestmark = pytest.mark.filterwarnings("ignore::sim.SimWarning")


def played(lines, b="slow", rounds=3):
    """What each side deals in all, and who attacks in each round."""
    book = {
        "keys": {"fighter": {"speed": 0}},
        "attack": {"damage": "1"},
        **lines,
        "fight": {"initiative": "speed"} | lines.get("fight", {}),
    }
    fighters = {name: {"hp": 99, "speed": n} for n, name in enumerate(("slow", "fair", "fast"))}
    matchups = [{"a": "fast", "b": b}]
    scenario = sim.Scenario(system=book, fighters=fighters, matchups=matchups, max_rounds=rounds)
    results = sim.run(scenario, duels=32, jobs=1)
    row, told = results.summary.iloc[0], re.split(r"Round \d+", results.narrate())[1:]
    dealt = [round(row[f"damage_per_round_{side}"] * rounds) for side in "ab"]
    return dealt, [" ".join(re.findall(r"(\w+)(?: \d)? attacks", one)) for one in told]


@pytest.mark.parametrize(("b", "dealt"), [("slow", [3, 6]), ("fair, 2 slow", [3, 24])])
def test_those_who_tie_share_a_place(b, dealt):
    assert played({"attack": {"damage": "place"}}, b)[0] == dealt


@pytest.mark.parametrize("b", ["slow", "slow, fair"])
@pytest.mark.parametrize(
    ("more", "rounds_ahead"),
    [({}, [2, 3]), ({"stays_ahead": False}, [2]), ({"each_round": True}, [2])],
)
def test_overtaking(b, more, rounds_ahead):
    lines = {
        "fight": {"overtakes": "speed == 0 and round == 1"} | more,
        "attack": {"damage": "round * (speed == 0 and place == 1)"},
    }
    (_, dealt), order = played(lines, b)
    assert dealt == sum(rounds_ahead)
    assert [at for at, one in enumerate(order, 1) if one.startswith("slow fast")] == rounds_ahead


@pytest.mark.parametrize(("b", "order"), [("slow", "fast slow"), ("slow, fair", "fast fair slow")])
def test_a_reaction_as_the_round_ends_spends_what_lasts_a_round(b, order):
    jab = {"after": "round", "listed": True, "attacks": 1, "costs": {"breath": 1}}
    lines = {"state": {"breath": {"start": 1, "lasts": "round"}}, "actions": {"jab": jab}}
    assert played(lines, b) == ([6, 6 * len(b.split())], [f"{order} {order}"] * 3)


@pytest.mark.parametrize("b", ["fast", "2 fast"])
def test_twins_know_their_sides(b):
    dealt = played({"attack": {"damage": "(side == 'a') + 2 * (target.side == 'b')"}}, b)[0]
    assert dealt == [9, 0]


@pytest.mark.parametrize("b", ["slow", "2 slow"])
def test_the_attack_may_have_costs(b):
    lines = {"state": {"arrows": 2}, "actions": {"attack": {"costs": {"arrows": 1}}}}
    assert played(lines, b)[0] == [2, 2 * len(b.split())]


def test_a_duel_may_follow_a_larger_fight_that_reads_its_foes():
    book = {"attack": {"damage": "sum(f.hp > 0 for f in foes)"}}
    matchups = [{"a": "one", "b": ["3 one", "one"]}]
    scenario = sim.Scenario(
        system=book, fighters={"one": {"hp": 50}}, matchups=matchups, max_rounds=1
    )
    assert list(sim.run(scenario, duels=16, jobs=1).summary.damage_per_attack_a) == [3, 1]
