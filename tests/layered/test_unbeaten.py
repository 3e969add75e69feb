"""The armors that no other beats."""

import io
import json

import pandas as pd
import pytest
from click.testing import CliRunner
from helpers import duel

import sim
from sim.errors import SimError

# Small hit points keep the exact solver quick.
WEARER = {"weapon": "axe", "skill": 6, "hp": 6, "armor_skill": 4}
FOE = {"weapon": "axe", "skill": 6, "hp": 6}
WEAPONS = {"b.weapon": ["axe", "rapier"]}
MAIL = ["chainmail", "brigandine", "gambeson + brigandine", {"extends": "chainmail", "slashing": 1}]


def run(sweep, wearer=WEARER, exact=True, **how):
    return sim.run(duel(wearer, FOE, system="layered", sweep=sweep), exact=exact, jobs=1, **how)


def test_the_best_against_each_weapon_stay_and_equals_do_not_knock_each_other_out():
    # Neither weapon meets the gambeson's bludgeoning DR.
    found = run({"a.armor": MAIL, **WEAPONS}).unbeaten.set_index("armor")
    assert found.best_against.to_dict() == {
        "chainmail": "axe",
        "brigandine": "rapier",
        "gambeson + brigandine": "rapier",
    }
    assert (set(found.armors), set(found.opponents)) == ({5}, {2})
    assert not found.within_noise.any()
    assert {"stealth", "speed", "dr", "armor_type"} < set(found)


def test_every_stack_against_a_plain_search():
    results = run({"a.armor": "all", "b.weapon": ["axe", "rapier", "mace"]})
    summary = results.summary.assign(score=lambda t: (t.win_a + t.draw / 2).round(9))
    scores = summary.pivot(index="a.armor", columns="b.weapon", values="score")
    expected = {
        name
        for name, own in scores.iterrows()
        if not ((scores >= own).all(axis=1) & (scores > own).any(axis=1)).any()
    }
    found = results.unbeaten.set_index("armor")
    assert set(found.index) == expected
    gains = (scores - scores.loc["none"]).mean(axis=1)
    assert list(found.score_gain) == pytest.approx(list(gains[found.index]), abs=1e-8)


def test_bare_skin_counts_and_each_build_has_its_own_answer():
    # Chainmail is nothing to a rapier, and costs the untrained 2 on every attack.
    sweep = {"a.armor": ["chainmail"], "a.armor_skill": [0, 2], "b.weapon": ["rapier"]}
    found = run(sweep).unbeaten
    assert found.groupby("a.armor_skill").armor.agg(set).to_dict() == {
        0: {"none"},
        2: {"none", "chainmail"},
    }


def test_noise_beats_nothing():
    sweep = {"a.armor": ["chainmail", "brigandine", "studded leather"]}
    assert list(run(sweep).unbeaten.armor) == ["chainmail"]
    assert list(run(sweep, exact=False, duels=100_000).unbeaten.armor) == ["chainmail"]
    few = run(sweep, exact=False, duels=20).unbeaten
    assert len(few) == 4
    assert few.within_noise.all()


def test_it_is_empty_unless_one_wearers_armor_is_swept():
    assert run(WEAPONS, WEARER | {"armor": "plate"}).unbeaten.empty
    assert run({"both.armor": ["leather", "mantle"]}).unbeaten.empty
    assert run({"a.armor": ["none"]}).unbeaten.empty
    with pytest.raises(SimError, match="already spans the opponents"):
        run(WEAPONS).table("unbeaten", by="variant")


def test_it_knows_no_game():
    sweep = {"b.armor": ["leather", "full plate"], "b.armor.enhancement": [0, 1]}
    (row,) = sim.run(duel("orc", "orc", sweep=sweep), exact=True).unbeaten.to_dict("records")
    assert (row["wearer"], row["b.armor"], row["b.armor.enhancement"]) == ("b", "full plate", 1)
    assert row["price_gp"] == 1500 + 150 + 1000


def test_saved_results_have_it(tmp_path):
    results = run({"a.armor": MAIL, **WEAPONS}, exact=False, duels=500)
    found = results.unbeaten
    pd.testing.assert_frame_equal(sim.load(results.save(tmp_path / "saved")).unbeaten, found)


def test_the_command_prints_it_in_every_format(tmp_path):
    from sim.cli.run import run as command

    file = tmp_path / "mail.toml"
    sweep = {"a.armor": ["chainmail", "brigandine", "none"], **WEAPONS}
    file.write_text(duel(WEARER, FOE, system="layered", sweep=sweep).to_toml())

    def printed(*words):
        result = CliRunner().invoke(command, [str(file), "--exact", "--jobs", "1", *words])
        assert result.exit_code == 0
        return result.stdout

    rows = json.loads(printed("--table", "unbeaten", "--format", "json"))
    assert {row["armor"] for row in rows} == {"chainmail", "brigandine"}
    table = pd.read_csv(io.StringIO(printed("--table", "unbeaten", "--format", "csv")))
    assert list(table.armor) == [row["armor"] for row in rows]
    for name in ("unbeaten", "armor"):
        text = printed("--table", name)
        assert "Of 3 choices" in text and "brigandine" in text
        assert "stealth" in text
    assert "no other beats" not in printed()
