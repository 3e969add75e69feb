"""The tables of group fights, against arithmetic."""

import pandas as pd
import pytest
from helpers import cli, damage, exact

import sim

# Party against rats. Round 1: the knight kills rat 1, the page hurts rat 2, and two rats bite the
# knight for 1 each. Round 2: the knight drops rat 2, the page hurts rat 3, which bites. Round 3:
# the knight drops rat 3.


def test_members_and_hit_points_by_round(skirmish):
    results = sim.run(skirmish())
    members = results.members.set_index("member")
    assert members.down.tolist() == [0, 0, 1, 1, 1]
    assert members.hp_left.tolist() == [7, 2, 0, 0, 0]
    assert members.damage_dealt.tolist() == [6, 2, 0, 1, 2]
    assert members.damage_taken.tolist() == [3, 0, 2, 3, 3]
    assert results.survival.hp_share_a.tolist() == pytest.approx([10 / 12, 9 / 12, 9 / 12])
    assert results.survival.hp_share_b.tolist() == pytest.approx([3 / 6, 1 / 6, 0])
    by_kind = results.table("members", by="fighter").set_index("fighter")
    assert by_kind.damage_dealt.to_dict() == {"knight": 6, "page": 2, "rat": 1}
    row = results.summary.iloc[0]
    assert (row.any_down_a, row.down_mean_b, row.wipe_b, row.hp_left_a) == (0, 3, 1, 9)
    assert row.down_mean_a_high > 0  # sampled, so never certain
    told = results.narrate()
    assert "rat 3 is down" in told and "knight (7 hp)" in told


def test_duels_and_groups_share_a_summary(skirmish):
    # The ogre drops the knight in two blows of 5, then kills the page; he has taken 2 + 2 + 3.
    summary = sim.run(skirmish(["party", "page"], "ogre")).summary.set_index("a")
    assert summary.down_mean_a.to_dict() == {"party": 2, "page": 1}
    assert summary.any_dead_a.to_dict() == {"party": 1, "page": 1}
    assert summary.dead_a.to_dict() == {"party": 0, "page": 1}  # the whole side
    assert summary.any_down_b.to_dict() == {"party": 0, "page": 0}


def test_armor_comes_off_the_whole_side(skirmish):
    # Three rats deal 3 a round to a knight in plate, and 6 to a bare one.
    (row,) = sim.run(skirmish("2 knight")).armor.itertuples()
    assert (row.wearer, row.armor, row.price_gp) == ("a", "plate", 100)
    assert (row.rounds_armored, row.rounds_bare, row.toughness) == (7, 4, 2)


def test_damage_is_that_of_members_taken_at_random(skirmish):
    table = sim.run(skirmish()).damage.query("side == 'b' and per == 'attack'")
    assert dict(zip(table.damage, table.chance, strict=True)) == {0: 0, 1: 0.5, 2: 0.5}


@pytest.mark.parametrize(("rest", "left"), [(0, 4), (0.2, 6)])
def test_waves_carry_wounds(skirmish, rest, left):
    # Three rats cost the knight 2 + 1 + 0.
    scenario = skirmish("knight", None, {"waves": ["rats", "rats"], "rest": rest})
    members = sim.run(scenario).members
    assert members.hp_left[0] == left
    assert members.member.tolist()[1:] == [f"rat {n}" for n in range(1, 7)]


def test_everything_is_saved_and_every_figure_has_an_interval(skirmish, tmp_path):
    variants = {"plain": {}, "heavy": {"attack": {"damage": "usual + d2"}}}
    results = sim.run(skirmish(["party", "knight"], ["rats", "ogre"], variants=variants))
    stored = sim.load(results.save(tmp_path / "saved"))
    for name in ("summary", "members", "survival", "differences", "armor", "damage"):
        pd.testing.assert_frame_equal(stored.table(name), results.table(name))
        assert len(stored.table(name, by="variant"))
    for table in (stored.summary, stored.members):
        figures = {
            name for name in table.select_dtypes("number") if name[-4:] not in ("_low", "high")
        }
        assert {name for name in figures if f"{name}_low" not in table} <= {"duels", "max_hp"}


def test_how_many_make_it_even():
    scenario = sim.Scenario(matchups=[{"a": "fighter 2, rogue 2", "b": "orc"}], duels=1000)
    swept = sim.run(scenario.vary(sweep={"b.members.orc": [2, 3, 4, 5]})).summary
    nearest = swept["b.members.orc"][(swept.win_a - 0.7).abs().idxmin()]
    assert 2 < nearest < 5
    found = sim.tune(scenario, "b.members.orc", (1, 6), "win_a=0.7")
    assert found["b.members.orc"].tolist() == [nearest]


def test_targets_reach_members_and_duels(skirmish):
    targets = [
        {"stat": "any_down_a", "max": 0.5},
        {"table": "members", "stat": "hp_left", "where": {"member": "knight"}, "min": 8},
    ]
    checked = sim.check(skirmish(["party", "page"], "rat", expect=targets))
    assert checked.verdict.tolist() == ["met", "missed", "met"]  # alone, the page drops


def test_a_point_is_given_to_every_member(skirmish):
    # Against the ogre the party falls 1 damage short.
    weights = sim.stat_weights(skirmish(b="ogre")).set_index("stat").win_gain
    assert weights.to_dict() == {"blow": 1, "hit point": 1}


BLAST = {"damage": "2d2+4", "save_dc": 15, "uses": 1, "targets": 3, "energy": "fire"}
MAGE = {"hp": 5, "weapon": "dagger", "area": BLAST}


def test_an_area_is_saved_against_and_ignores_armor():
    target = {"hp": 50, "weapon": "club", "armor": "full plate", "reflex": 4}
    rules = {"armor_model": "protection"}
    halved = {3: 0.375, 4: 0.125}  # saved on 11 or more
    whole = {6: 0.125, 7: 0.25, 8: 0.125}
    assert damage(MAGE, target, rules) == pytest.approx(whole | halved)
    assert damage(MAGE, target | {"traits": ["evasion"]}) == pytest.approx(whole | {0: 0.5})
    assert max(damage(MAGE, target | {"immunities": ["fire"]})) == 8  # a dagger's critical hit


def test_an_area_is_used_only_while_it_lasts_and_pays():
    dummy = {"hp": 50, "weapon": {"damage": 0}, "defense_bonus": 50, "reflex": -50}
    row = exact(MAGE | {"weapon": {"damage": 0}}, dummy, max_rounds=2)
    assert row.damage_per_round_a == pytest.approx((0.95 * 7 + 0.05 * 3.25) / 2)
    strong = MAGE | {"weapon": {"damage": 12}, "attack_bonus": 30}
    assert min(set(damage(strong, "orc")) - {0}) == 12
    crowd = sim.Scenario(fighters={"m": strong}, matchups=[{"a": "m", "b": "3 orc", "first": "a"}])
    assert sim.run(crowd, duels=1).narrate().count("with area attack") == 3


def test_sim_fight_answers_in_words():
    done = cli("fight", "fighter 3, cleric 3, wizard 3", "2 orcs", "ogre", "--duels", 300)
    said = " ".join(done.stdout.split())
    assert done.returncode == 0, done.stderr
    for words in (
        "The party is wiped out in",
        "and wins",
        "likeliest to drop is wizard 3",
        "stand-in",
    ):
        assert words in said


def test_sim_fight_does_not_call_a_stalemate_over():
    flags = ("--attack.hit", "false", "--max-rounds", 3, "--duels", 100, "--system", "5e")
    text = " ".join(cli("fight", "fighter 3, rogue 17", "ogre", *flags).stdout.split())
    assert "lasts at least 3.0 rounds on average." in text
    assert text.count("standard build") == 1
    assert "Indomitable" not in text and "left out: Cunning Action." in text


def test_no_hint_sends_a_group_fight_to_the_exact_solver(tmp_path):
    file = tmp_path / "s.toml"
    variants = "variants = { a = {}, b = { fighters.orc.defense_bonus = 1 } }"
    file.write_text(f'{variants}\nmatchups = {{ a = "2 orc", b = "2 orc" }}\nduels = 100')
    text = cli("sensitivity", file).stdout
    assert "Too close to call" in text and "--exact" not in text
