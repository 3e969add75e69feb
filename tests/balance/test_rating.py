"""Ratings, costs and difficulties against fights whose cost is plain arithmetic."""

import json
from math import inf

import pytest
from click.testing import CliRunner

import sim
from sim.balance import answers
from sim.cli import cli
from sim.stats.difficulty import in_words

# Nobody misses. A monster acts first and is felled by one blow, so it deals its blow just once,
# to a party of level L that has 400 L hit points: a blow of 60 L costs them 15%.
LEVELS = [1, 2, 3, 4, 6, 8]
BOOK = {
    "party": {"members": "4 hero {level}", "levels": LEVELS},
    "keys": {"fighter": {"blow": 1, "speed": 1, "challenge": 0}, "variant": {"times": 1}},
    "fight": {"initiative": "speed"},
    "attack": {"hit": "true", "damage": "blow * times"},
    "fighters": {f"hero {level}": {"hp": 100 * level, "speed": 0} for level in LEVELS},
}


def monsters(**blows):
    keys = {name: {"hp": 1, "blow": blow} for name, blow in blows.items()}
    return sim.Scenario(system=BOOK, fighters=keys)


def between(low, high, blow):
    """The level at which a straight line between two levels' costs passes 15%."""
    hard, easy = (min(blow, 100 * level) / (400 * level) for level in (low, high))
    return low + (high - low) * (hard - 0.15) / (hard - easy)


@pytest.mark.parametrize("printed", [0, 1, 8, 30])
def test_a_rating_is_where_the_cost_is_fair_whatever_is_printed(printed):
    scenario = monsters(ogre=150, giant=300).vary(fighters={"ogre": {"challenge": printed}})
    found = sim.rate(["ogre", "giant"], scenario)
    assert " ".join(found).startswith("fighter variant rating rating_low rating_high printed")
    assert list(found.rating) == pytest.approx([between(2, 3, 150), between(4, 6, 300)])
    assert found.printed[0] == printed


def test_a_rating_owes_nothing_to_the_others_or_to_the_workers():
    scenario = monsters(**{f"ogre {n}": 100 + 20 * n for n in range(8)}).vary(
        variants={"plain": {}, "rolled": {"attack": {"damage": "blow + 10 * d6"}}}, seed=3
    )
    at_home = sim.rate("all", scenario, jobs=1)
    assert at_home.rating.nunique() == 16
    assert at_home.equals(sim.rate("all", scenario, jobs=2))
    alone = sim.rate("ogre 5", scenario, jobs=1)
    assert list(alone.rating) == list(at_home.rating[at_home.fighter == "ogre 5"])


def test_the_ends_of_the_scale():
    scenario = monsters(rat=1, orc=22, titan=900).vary(fighters={"titan": {"hp": 50}})
    rat, orc, titan = sim.rate("all", scenario).to_dict("records")
    assert (rat["rating"], rat["rating_high"]) == (0, 1 / 16) and "even 16" in rat["notes"]
    assert 1 / 4 < orc["rating"] < 1 / 2  # two cost 11%, and four about 20%
    assert (titan["rating"], titan["rating_low"]) == (inf, 8)


def test_which_monsters_a_rule_makes_deadlier():
    scenario = monsters(ogre=150, giant=300, imp=100).vary(
        variants={
            "printed": {},
            "rule": {"fighters": {"ogre": {"blow": 225}, "giant": {"blow": 150}}},
        }
    )
    found = sim.rate("all", scenario)
    assert list(found.verdict) == ["", "", "", "deadlier", "weaker", "same"]
    assert found.change[3] == pytest.approx(between(3, 4, 225) - between(2, 3, 150))
    said = answers.of_ratings(found)[0]
    assert "1 deadlier (ogre from 2.60 to 3.8)" in said and "1 weaker (giant" in said
    assert len(sim.plots.ratings(found).legends[0].get_texts()) == 2


def test_the_interval_holds_the_true_rating():
    book = BOOK | {"attack": {"hit": "true", "damage": "2 * d100"}}
    one, two = (sum(min(2 * die, hp) for die in range(1, 101)) / 400 / hp for hp in (100, 200))
    true = 1 + (one - 0.15) / (one - two)
    scenario = monsters(ogre=1).vary(system=book)
    rows = [sim.rate("ogre", scenario, seed=seed).iloc[0] for seed in range(20)]
    assert sum(row.rating_low <= true <= row.rating_high for row in rows) >= 18
    assert all(row.rating_high - row.rating_low < 0.5 for row in rows)


@pytest.mark.parametrize("system", ["5e", "d20"])
def test_ratings_rise_with_hit_points_and_damage(system):
    more = {"tough": {"hp": 150}, "strong": {"hp": 150, "damage_bonus": 12}}
    fighters = {name: {"extends": "ogre", **keys} for name, keys in more.items()}
    found = sim.rate(["ogre", *more], {"fighters": fighters}, system=system, jobs=1)
    assert all(found.rating_low[1:].to_numpy() > found.rating_high[:-1].to_numpy())


def test_tuning_to_a_rating_and_to_a_difficulty():
    scenario = monsters(ogre=1).vary(matchups=[{"a": "4 hero 2", "b": "ogre"}])
    (row,) = sim.tune(scenario, "b.blow", (1, 500), "rating=3").to_dict("records")
    assert (row["b.blow"], row["status"]) == (180, "reached")
    assert (row["rating"], row["goal"]) == pytest.approx((3, 3))
    # One ogre can take no more than one hero's 200 of the party's 800.
    low, high = (
        sim.tune(scenario, "b.blow", (1, 500), f"difficulty={word}").iloc[0]
        for word in ("low", "high")
    )
    assert (low["b.blow"], low.difficulty, low.status) == (140, "low", "reached")
    assert (high.difficulty, high.status) == ("moderate", "out of range")


@pytest.mark.parametrize(
    ("ranges", "values"), [([(0, 100), (1, 5)], [50, 3]), ([(0, 50), (5, 3)], [50, 3])]
)
def test_several_keys_move_together(ranges, values):
    scenario = monsters(ogre=1).vary(matchups=[{"a": "4 hero 2", "b": "ogre"}])
    found = sim.tune(scenario, ["b.blow", "rules.times"], ranges, "cost_a=150/800")
    assert found.loc[0, ["b.blow", "rules.times"]].tolist() == values


def test_the_cost_of_a_duel_and_of_a_group_fight():
    scenario = monsters(ogre=30).vary(matchups=[{"a": ["hero 1", "2 hero 1"], "b": "ogre"}])
    rows = sim.run(scenario, duels=100).summary
    assert list(rows.cost_a) == pytest.approx([0.3, 0.15]) and list(rows.cost_b) == [1, 1]
    assert list(rows.difficulty) == ["moderate", "low"]


def test_what_is_healed_is_counted_as_cost():
    mend = {"on": "ally", "takes": 0, "when": "target.hp < target.max_hp", "target": {"hp": "100"}}
    scenario = monsters(ogre=30).vary(
        rulebook={"actions": {"mend": mend}},
        fighters={"hero 1": {"hp": 100, "speed": 0, "priorities": ["mend"]}},
        matchups=[{"a": "2 hero 1", "b": "ogre"}],
    )
    results = sim.run(scenario, duels=100)
    assert list(results.members.hp_left[:2]) == [100, 100]
    assert results.summary.cost_a[0] == pytest.approx(30 / 200)


def test_the_budget_of_fifth_edition():
    # Four of level 3 may spend 600, 900 or 1,600; an ogre is worth 450.
    foes = ["ogre", "2 ogre", "3 ogre", "4 ogre", "fighter 1"]
    scenario = {"system": "5e", "matchups": [{"a": "4 fighter 3", "b": foes}]}
    rows = sim.run(scenario, duels=20, jobs=1).summary
    assert list(rows.xp[:4]) == [450, 900, 1350, 1800]
    words = [budget.removesuffix(" by SRD 5.2") for budget in rows.xp_budget]
    assert words == ["low", "moderate", "high", "over high", ""]
    assert "900 XP" in in_words(rows.iloc[1])[1] and len(in_words(rows.iloc[4])) == 1


def test_the_command(tmp_path):
    (file := tmp_path / "rule.toml").write_text(monsters(ogre=150).to_toml())

    def printed(*words):
        command = ["rate", "ogre", "--file", str(file), *map(str, words)]
        return CliRunner().invoke(cli, command, catch_exceptions=False).stdout

    assert "ogre rates 2.60" in printed("--plot", tmp_path / "plot.png")
    assert (tmp_path / "plot.png").exists()
    (row,) = json.loads(printed("--b.blow", 75, "--times", 2, "--format", "json"))
    assert row["rating"] == pytest.approx(2.6)
    (row,) = json.loads(printed("--party", "2 hero {level}", "--format", "json"))
    assert row["rating"] == pytest.approx(5.2)
    with pytest.raises(sim.SimError, match="would change the standard party"):
        printed("--a.hp", 5)


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ({"system": "d100"}, "has no standard party"),
        ({"system": "layered"}, "has no standard party"),
        ({"party": "4 fighter 3"}, "names no level"),
        ({"party": "4 figter {level}"}, 'party: there is no fighter "figter 1"'),
        ({"scenario": {"rulebook": {"party": {"levels": [0]}}}}, r"party.levels.*too small"),
        ({"exact": True}, "too many states"),
    ],
)
def test_what_cannot_be_rated(keys, said):
    with pytest.raises(sim.SimError, match=said):
        sim.rate("ogre", **keys)


@pytest.mark.parametrize(
    ("vary", "ranges", "until", "said"),
    [
        (["b.hp", "b.hp"], (1, 9), "win_a=0.5", "given twice"),
        (["b.hp", "both.hp"], (1, 9), "win_a=0.5", "sets the same key"),
        (["b.hp"], [(1, 9), (2, 5)], "win_a=0.5", "2 ranges for 1"),
        (["b.hp"], (1, 9), "difficulty=hihg", 'Did you mean "high"'),
        (["b.hp"], (1, 9), "rating=9", "off the scale"),
    ],
)
def test_what_cannot_be_tuned(vary, ranges, until, said):
    scenario = monsters(ogre=1).vary(matchups=[{"a": "hero 2", "b": "ogre"}])
    with pytest.raises(sim.SimError, match=said):
        sim.tune(scenario, vary, ranges, until)
