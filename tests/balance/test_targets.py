"""Balance targets, against duels whose answers are known by symmetry or by hand."""

import csv
import io

import pytest
from helpers import ROOT, cli, duel

import sim
from sim.balance.targets import verdicts

TWIN = {"hp": 12, "bab": 2, "str": 14, "weapon": "longsword", "armor": "leather"}
# Hits on 11 or more and always kills a dummy who cannot hurt back: a run of coin tosses.
STRIKER = {"hp": 1, "weapon": {"damage": 5, "critical": "x1"}}
DUMMY = {"hp": 1, "defense_bonus": 1, "weapon": "net"}

FILE = """\
[fighters.twin]
hp = 12
weapon = "longsword"

[[matchups]]
a = "twin"
b = "twin"

[[expect]]
{}
"""


def twins(*targets, **top):
    return duel(TWIN, TWIN, expect=list(targets), **top)


def coins(*targets, **top):
    return duel(STRIKER, DUMMY, expect=list(targets), **top)


def test_a_miss_has_its_size():
    found = sim.check(
        twins(
            {"stat": "win_a", "min": 0.6},
            {"stat": "win_a", "max": 0.45},
            {"stat": "win_a", "min": 0.5, "max": 0.5},
        )
    )
    assert list(found.verdict) == ["missed", "missed", "met"]
    assert list(found.miss) == pytest.approx([-0.1, 0.05, 0])
    assert set(found.method) == {"exact"}


@pytest.mark.parametrize("seed", range(4))
def test_a_figure_near_its_bound_is_not_left_to_luck(seed):
    near = twins({"stat": "win_a", "min": 0.49}, {"stat": "win_a", "min": 0.51})
    found = sim.check(near, duels=100, seed=seed, jobs=1)
    assert list(found.verdict) == ["met", "missed"]
    assert set(found.method) == {"sampled"}


def test_a_figure_on_its_bound_is_solved_at_last():
    found = sim.check(coins({"stat": "first_round_kill", "min": 0.5}), duels=500_000, jobs=1)
    assert (found.verdict[0], found.method[0]) == ("met", "exact")


@pytest.mark.parametrize("how", [{}, {"duels": 4000}])
@pytest.mark.parametrize(
    ("target", "truth"),
    [
        ({"stat": "rounds_mean"}, 2),
        ({"stat": "rounds_p90"}, 4),
        ({"stat": "missed_a"}, 0.5),
        ({"stat": "going", "table": "survival", "where": {"round": 2}}, 0.25),
        ({"stat": "down_b", "table": "survival", "where": {"round": 90}}, 1),
        ({"stat": "chance", "table": "damage", "where": {"side": "a", "damage": 5}}, 0.5),
    ],
)
def test_every_kind_of_figure(target, truth, how):
    inside = target | {"min": truth - 0.06, "max": truth + 0.06}
    found = sim.check(coins(inside, target | {"max": truth - 0.06}), jobs=1, **how)
    assert dict(found.groupby("target").verdict.agg(set)) == {1: {"met"}, 2: {"missed"}}


@pytest.mark.parametrize("how", [{}, {"duels": 4000}])
def test_differences_and_armor(how):
    # Armor with a bonus of 5 halves the chance to hit, so the dummy lasts 4 rounds, not 2.
    scenario = duel(STRIKER, DUMMY | {"armor": {"bonus": 5}}).vary(
        variants={"thin": {"fighters": {"B": {"armor": "none"}}}},
        expect=[
            {"table": "armor", "stat": "endurance", "min": 1.8, "max": 2.2},
            {"table": "differences", "stat": "rounds_mean", "min": -2.3, "max": -1.7},
        ],
    )
    found = sim.check(scenario, jobs=1, **how)
    assert list(zip(found.variant, found.verdict, strict=True)) == [
        ("only", "met"),
        ("thin", "met"),
    ]


def test_where_takes_lists_and_any_spelling():
    where = {"a.hp": [12, 30], "b": {"armor": "Chain-Shirt"}}
    scenario = twins({"stat": "win_a", "min": 0.6, "where": where}).vary(
        sweep={"a.hp": [5, 12, 30], "b.armor": ["none", "chain shirt"]}
    )
    found = sim.check(scenario)
    assert dict(zip(found["a.hp"], found.verdict, strict=True)) == {12: "missed", 30: "met"}


def test_a_mean_cut_short_stays_flagged():
    found = sim.check(coins({"stat": "rounds_mean", "max": 3}, max_rounds=2))
    assert found.round_limited[0] and "round limit" in found.notes[0]


def test_verdicts_of_saved_results(tmp_path):
    targets = [{"stat": "win_a", "min": bound} for bound in (0.3, 0.5, 0.7)]
    targets += [{"stat": "draw", "min": 0, "max": 0.1}, {"stat": "hp_left_a", "min": 1}]
    sim.run(twins(*targets), duels=2000, jobs=1).save(tmp_path / "saved")
    found = verdicts(sim.load(tmp_path / "saved"))
    assert list(found.verdict) == ["met", "too close to call", "missed", "met", "met"]
    assert verdicts(sim.run(twins(), duels=10)).empty


@pytest.mark.parametrize(
    ("target", "said"),
    [
        ('stat = "win"\nmin = 0', r'game.toml:10: expect\[1\].stat: .*"win_[ab]"'),
        ('stat = "draw"\nmin = 0\nwhere = { a = "twn" }', r'game.toml:12: .*where.a: .*"twin"'),
        ('stat = "draw"\nmin = 0\nwhere = { c = 1 }', r'game.toml:12: .*no column "c"'),
        ('stat = "endurance"\nmin = 0\ntable = "armor"', "game.toml:9: .*nobody wears armor"),
        ('stat = "draw"\nmin = 0\ntable = "differences"', "game.toml:9: .*matches no row"),
    ],
)
def test_a_bad_target_names_its_place(tmp_path, target, said):
    (file := tmp_path / "game.toml").write_text(FILE.format(target))
    with pytest.raises(sim.SimError, match=said):
        sim.check(file)


def test_no_targets_is_an_error():
    with pytest.raises(sim.SimError, match="no targets"):
        sim.check(twins())


def test_the_exit_status_tells_a_miss(tmp_path):
    (file := tmp_path / "game.toml").write_text(FILE.format('stat = "win_a"\nmin = 0.6'))
    done = cli("check", file, "--format", "csv")
    (row,) = csv.DictReader(io.StringIO(done.stdout))
    assert (done.returncode, row["verdict"]) == (1, "missed")


def test_the_shipped_targets_are_met():
    assert set(sim.check(ROOT / "scenarios" / "heavy-pick.toml").verdict) == {"met"}
