"""Tactics against books in which the best order was planted, or in which no order is best."""

import csv
import io
import tomllib

import pytest
from click.testing import CliRunner

import sim
from sim.cli import cli

pytestmark = pytest.mark.filterwarnings("ignore:.*is never taken")
BOOK = {
    "keys": {"fighter": {"blow": 4, "speed": 0}, "variant": {"soak": 0}},
    "fight": {"initiative": "speed + d2"},
    "state": {"charges": 1},
    "attack": {"hit": "d6 > 2", "raw": "blow", "damage": "max(raw - soak, 0)"},
    "actions": {
        "flurry": {"attacks": 3, "attack": {"raw": "3"}},  # 9, but armor comes off each
        "smash": {"attack": {"raw": "7"}},
        "blast": {"costs": {"charges": 1}, "attack": {"raw": "16"}},
        "dawdle": {"on": "self", "me": {"charges": "charges"}},
        "jab": {"attack": {"raw": "blow"}},
        "poke": {"attack": {"raw": "2 * blow - 4"}},
    },
}
SAMPLED = {"duels": 1000, "jobs": 1}


def fight(priorities, a="hero", b="ogre", ogre=None, **more):
    hero = {"hp": 12, "priorities": priorities}
    fighters = {"hero": hero, "ogre": ogre or {"hp": 30}}
    keys = {"system": BOOK, "fighters": fighters, "matchups": [{"a": a, "b": b}], "max_rounds": 30}
    return sim.Scenario(keys | more)


def in_use(priorities):
    """Up to the first action that is always open."""
    ends = [action != "blast" for action in priorities]
    return priorities[: ends.index(True) + 1]


@pytest.mark.parametrize("how", [{}, SAMPLED])
@pytest.mark.parametrize(
    "written",
    [["dawdle", "smash", "flurry", "blast"], ["attack", "jab", "poke", "smash", "flurry", "blast"]],
)
def test_it_finds_the_planted_order(written, how):
    (row,) = sim.tactics(fight(written), **how).to_dict("records")
    assert (row["fighter"], in_use(row["priorities"])) == ("hero", ["blast", "flurry"])
    assert "blast" in row["always"] and {written[0], "smash"} <= set(row["never"])
    assert not set(row["priorities"]) & set(row["never"]) - {"attack"}
    before, after = (
        sim.run(fight(one), duels=100_000).summary.iloc[0] for one in (written, row["priorities"])
    )
    gain = after.win_a + after.draw / 2 - before.win_a - before.draw / 2
    assert row["aim"] == "wins" and row["gain"] == pytest.approx(gain, abs=0.015)


def test_no_gain_is_reported_where_all_orders_are_equal():
    scenario = fight(["jab", "poke"], ogre={"hp": 12})
    for seed in range(25):
        (row,) = sim.tactics(scenario, seed=seed, **SAMPLED).to_dict("records")
        assert (row["gain"], row["priorities"]) == (0, ["jab", "poke", "attack"])
        assert not row["never"] and not row["always"]


def test_where_winning_is_sure_it_spares_hit_points():
    scenario = fight(["smash", "blast"], ogre={"hp": 16, "blow": 1}).vary(
        fighters={"hero": {"hp": 25}}
    )
    (row,) = sim.tactics(scenario, **SAMPLED).to_dict("records")
    assert (row["aim"], row["priorities"][0]) == ("hit points kept", "blast")


def test_a_side_learns_to_fell_the_frail_striker_first():
    scenario = fight([], a="2 hero", b="wall, wall, archer").vary(
        fighters={"wall": {"hp": 12, "blow": 0}, "archer": {"hp": 4, "blow": 12}}
    )
    (row,) = sim.tactics(scenario, "a", **SAMPLED).to_dict("records")
    assert (row["fighter"], row["targeting"]) == ("2 hero", "weakest") and row["gain_low"] > 0


RULE = {
    # Under armor a flurry does nothing, and a smash 4, but the ogre's 4 comes to 1.
    "variants": {"plain": {}, "armored": {"soak": 3}},
    "expect": [{"stat": "win_a", "min": 0.7, "where": {"variant": "armored"}}],
}


def test_best_play_turns_a_verdict(tmp_path):
    scenario = fight(["flurry", "smash"], **RULE)
    written, best = sim.run(scenario, **SAMPLED), sim.best_play(scenario, **SAMPLED)
    assert written.differences.win_a[0] < -0.2 and best.differences.win_a[0] > 0.2
    assert not best.summary.notes[0] and "hero" in best.summary.notes[1]
    (row,) = sim.check(scenario, best_play=True, **SAMPLED).to_dict("records")
    assert (row["as_written"], row["verdict"]) == ("missed", "met")
    page = sim.write_report(scenario, tmp_path, best_play=True, **SAMPLED).read_text("utf-8")
    assert "It changes for armored" in page and "--best-play" in page


def test_best_play_says_where_it_matters_most_if_no_verdict_turns():
    scenario = fight(["smash", "blast"], ogre={"hp": 90, "blow": 2})  # lost either way
    said = sim.best_play(scenario, **SAMPLED)._about["best_play"]
    assert said[0].endswith("1 of 1 cell, and no verdict.")


def test_the_commands(tmp_path):
    (file := tmp_path / "rule.toml").write_text(fight(["flurry", "smash"], **RULE).to_toml())

    def printed(command, *words):
        words = [command, str(file), "--jobs", "1", *words]
        return " ".join(CliRunner().invoke(cli, words, catch_exceptions=False).stdout.split(" "))

    assert 'priorities = ["smash"' in printed("tactics")
    plain, armored = csv.DictReader(io.StringIO(printed("tactics", "--format", "csv")))
    assert float(plain["gain"]) == 0
    assert tomllib.loads(f"list = {armored['priorities']}")["list"][0] == "smash"
    assert "1 verdict" in " ".join(printed("run", "--best-play").split())
    assert "as written the target is missed" in printed("check", "--best-play")


def test_a_fight_with_no_choice_says_so():
    with pytest.raises(sim.SimError, match="nobody has a choice"):
        sim.tactics(fight([]))
    said = sim.best_play(fight([]), **SAMPLED)._about["best_play"]
    assert said == ["Best play: no side found better tactics than those written."]
