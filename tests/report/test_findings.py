"""Each verdict word is tied to numbers from separate runs, or from arithmetic done here."""

import re
import subprocess
import sys

import numpy as np
import pytest
from helpers import cli, duel

import sim
from sim.report.answer import answer
from sim.report.figures import Figure, Figures, Verdict
from sim.report.findings import findings
from sim.report.pictures import picture
from sim.stats import noise
from sim.stats.display import figure

BARE = {"hp": 12, "bab": 2, "str": 12, "weapon": "longsword"}
SOLDIER = BARE | {"armor": "breastplate"}
PROTECTION = {"armor_model": "protection"}


def said(scenario, **how):
    results = sim.run(scenario, jobs=1, **how)
    found = answer(results)
    leading, rest = findings(Figures(results), found.sentences)
    assert len(found.sentences) <= 3 and len(leading) <= 5
    return "\n".join([*found.sentences, *found.scorecard.cautions, *leading, *rest])


def scores(results):
    card = answer(results).scorecard
    return {name: dict(zip(card.headings[1:], row, strict=True)) for name, row in card.rows}


def changed(**keys):
    return {"fighters": {"A": keys}}


@pytest.mark.parametrize(
    ("rules", "length", "worth"),
    [(PROTECTION, "less deadly", "more"), ({"penetration": "universal"}, "deadlier", "less")],
)
def test_deadlier_and_worth_more_follow_two_separate_runs(rules, length, worth):
    runs = [sim.run(duel(SOLDIER, SOLDIER, own), exact=True) for own in ({}, rules)]
    before, after = (run.summary.rounds_mean[0] for run in runs)
    old, new = (run.armor.endurance[0] for run in runs)
    assert (after < before, new > old) == (length == "deadlier", worth == "more")
    results = sim.run(duel(SOLDIER, SOLDIER).vary(variants={"new": rules}), exact=True)
    fights, armor = answer(results).sentences
    against = f"({after:.1f} rounds, against {before:.1f} under “only”)"
    assert fights == f"Fights are {length} under “new” {against}."
    assert armor.startswith(f"Armor is worth {worth} under “new”")
    assert list(map(float, re.findall(r"\d\.\d+", armor))) == pytest.approx([new, old], abs=0.05)
    row = scores(results)["new"]
    way = "down" if after < before else "up"
    assert str(row["rounds a fight"]) == f"{after:.1f} ({way} from {before:.1f})"
    assert (row["A wins"].note, row["armor's worth"].way) == ("", worth)


def test_no_change_is_about_the_same():
    text = said(duel(SOLDIER, SOLDIER).vary(variants={"same": {}}), exact=True)
    assert "about as deadly under “same”" in text and "worth about as much under “same”" in text


@pytest.mark.parametrize(("others", "where"), [(1, "under “0” ("), (3, "under any variant (")])
def test_a_sample_too_small_to_tell_says_so(others, where):
    even = {"matchups": [{"a": "2 orc", "b": "2 orc", "first": "a"}], "duels": 100}
    text = said(even | {"variants": {name: {} for name in ("base", *"012"[:others])}})
    assert f"It is not clear whether the party is wiped out more or less often {where}" in text


def test_armors_worth_says_when_it_is_a_mean_of_both_sides():
    assert "Averaged over both sides, armor" in said(duel(SOLDIER, SOLDIER), exact=True)
    assert "Averaged" not in said(duel(SOLDIER, BARE), exact=True)


def test_wins_and_sudden_deaths_lead_where_one_fighter_changes():
    variants = {"tough": changed(hp=16), "giant": changed(hp=30), "frail": changed(hp=3)}
    results = sim.run(duel(BARE, BARE).vary(variants=variants), exact=True)
    rows = results.summary.set_index("variant")
    wins, sudden = rows.win_a, rows.first_round_kill
    assert wins.idxmax() == "giant" and wins.frail < wins.only < wins.tough
    assert answer(results).sentences[0] == (
        f"A wins most often under “giant” ({wins.giant:.0%} of fights, against 50% under “only”) "
        f"and less often under “frail” ({wins.frail:.0%}, against 50%)."
    )
    assert sudden.frail > sudden.only + 0.02
    assert scores(results)["frail"]["sudden deaths"][::2] == (f"{sudden.frail:.0%}", "more")


@pytest.mark.parametrize(
    ("one", "other", "among", "verdict"),
    [
        (("win_a", 0.56, 0.02), ("win_a", 0.5, 0.02), 1, "more"),  # 6 points, ±2.8
        (("win_a", 0.56, 0.02), ("win_a", 0.5, 0.02), 10_000, "unclear"),  # widened to ±6.6
        (("win_a", 0.51, 0), ("win_a", 0.5, 0), 1, "same"),
        (("wipe_a", 0.0055, 0.0016), ("wipe_a", 0.0016, 0.001), 7, "more"),  # 0.39 points, ±0.26
        (("wipe_a", 0.0055, 0.004), ("wipe_a", 0.0016, 0.003), 7, "unclear"),
        (("win_a", 0.9945, 0), ("win_a", 0.9984, 0), 1, "less"),
        (("wipe_a", 0.0055, 0), ("wipe_a", 0.005, 0), 1, "same"),
        (("win_a", 0.5, 0.1), ("win_a", 0.5, 0.1), 1, "unclear"),
        (("rounds_mean", 5.2, 0), ("rounds_mean", 5, 0), 1, "same"),
        (("rounds_mean", 4.7, 0), ("rounds_mean", 5, 0), 1, "less"),
        (("rounds_mean", 9, 0, True), ("rounds_mean", 5, 0), 1, "more"),
        (("rounds_mean", 4, 0, True), ("rounds_mean", 5, 0), 1, "unclear"),  # "at least 4"
    ],
)
def test_a_verdict_needs_size_and_certainty(one, other, among, verdict):
    assert Figure(*one).versus(Figure(*other), among) is Verdict(verdict)


@pytest.mark.parametrize(
    ("parts", "text"),
    [
        (("rounds_mean", 5.4982, 0.01), "5.5"),
        (("rounds_mean", 5.4982, 1.2), "5"),
        (("rounds_mean", 143.2, 25), "140"),
        (("win_a", 0.5467, 0.007), "55%"),
        (("win_a", 0.5467, 0.12), "50%"),
        (("win_a", 0.0031, 0.0004), "0.3%"),
        (("win_a", 0.0031, 0.02), "<1%"),
        (("win_a", 0.9991, 0), "99.9%"),
        (("win_a", 0.9999, 0), ">99.9%"),
    ],
)
def test_figures_are_rounded_to_what_the_sample_supports(parts, text):
    assert Figure(*parts).text == text


def test_a_bound_in_a_table_takes_in_its_margin():
    assert figure({"draw": 0.0002, "draw_low": 0, "draw_high": 0.0042}, "draw") == "<0.5%"


def test_luck_among_many_cells_is_not_a_finding():
    # Both sides are alike in every cell, so every true change in wins is 0.
    scenario = duel(BARE, BARE).vary(
        variants={"stronger": {"fighters": {"A": {"str": 14}, "B": {"str": 14}}}},
        sweep={"both.hp": {"from": 5, "to": 104}},
        duels=200,
    )
    assert not sim.run(scenario, jobs=1).differences.win_a_noise.all()  # the bait is there
    text = said(scenario)
    assert not re.search("wins (more|less|most)", text)
    assert "deadlier under “stronger”" in text and "±" not in text


def test_the_widening_is_bonferronis():
    gaps = np.array([3.0, -3.6])
    assert noise.sign(gaps, 1.96, 1).tolist() == [1, -1]
    assert noise.sign(gaps, 1.96, 100).tolist() == [0, -1]  # z = 3.48 for 0.025 / 100


def test_a_leader_is_named_only_if_it_is_clear():
    twins = duel(BARE, BARE).vary(sweep={"a.weapon": ["longsword", "battleaxe", "dagger"]})
    text = said(twins, duels=1000)  # a longsword and a battleaxe do the same mean damage
    assert re.search(r"wins more often with “(longsword|battleaxe)” .* than with “dagger”", text)
    clear = twins.vary(sweep={"a.weapon": ["longsword", "greatsword", "dagger"]})
    assert re.search("most often with “greatsword” .* least often with “dagger”", said(clear))


@pytest.mark.parametrize(("weapon", "word"), [("greatsword", "ahead of"), ("dagger", "behind")])
def test_a_choice_named_in_the_title_is_set_against_the_best_other(weapon, word):
    scenario = duel(BARE, BARE, title=f"Is a {weapon} any good?")
    text = said(scenario.vary(sweep={"a.weapon": [weapon, "club", "longsword"]}), exact=True)
    assert f"with “{weapon}”, {word} “longsword” (50%)" in text


def test_the_best_weapon_is_named_for_each_armor():
    sweep = {"a.weapon": ["longsword", "heavy pick"], "b.armor": ["none", "full plate"]}
    scenario = duel(BARE, BARE, PROTECTION | {"penetration": "listed"}, sweep=sweep)
    wins = sim.run(scenario, exact=True).summary.set_index(list(sweep)).win_a
    assert wins["longsword", "none"] > wins["heavy pick", "none"]
    assert said(scenario, exact=True).startswith(
        "The best weapon is “longsword” against no armor (winning 50% of fights) and “heavy pick” "
        f"against “full plate” ({wins['heavy pick', 'full plate']:.0%})."
    )


def test_who_gains_and_who_loses():
    # Protection blunts a small blade far more than a large one.
    scenario = duel(SOLDIER, SOLDIER, title="Who wins?", sweep={"a.weapon": ["dagger", "greataxe"]})
    scenario = scenario.vary(variants={"new": PROTECTION})
    dagger, greataxe = sim.run(scenario, exact=True).differences.win_a
    assert dagger < -0.02 and greataxe > 0.02
    text = said(scenario, exact=True)
    assert "less often with “dagger”" in text and "more often with “greataxe”" in text


def test_which_fighters_gain():
    fighters = {"light": SOLDIER | {"weapon": "dagger"}, "heavy": SOLDIER | {"weapon": "greataxe"}}
    scenario = duel(SOLDIER, SOLDIER).vary(
        fighters=fighters, matchups=[{"a": list(fighters), "b": "B"}], variants={"new": PROTECTION}
    )
    text = said(scenario, exact=True)  # the same duels as above
    assert re.search(r"“light” \([^)]*\) (wins )?less often", text)
    assert re.search(r"“heavy” \([^)]*\) (wins )?more often", text)


def test_a_faulty_target_does_not_stop_the_answer():
    assert "wins 50%" in said(duel(BARE, BARE, expect=[{"stat": "wins", "min": 0}]), exact=True)


def test_a_threshold_is_where_the_change_begins():
    # Armor that caps Dexterity at +1 costs nothing until Dexterity 14.
    loose, stiff = ({"extends": "padded", "max_dex": cap} for cap in (8, 1))
    scenario = duel(BARE | {"armor": loose}, BARE, title="Who wins?")
    scenario = scenario.vary(
        variants={"stiff": changed(armor=stiff)}, sweep={"a.dex": [10, 12, 14, 16]}
    )
    assert "starts to win less often under “stiff” with Dexterity at 14" in said(
        scenario, exact=True
    )


@pytest.mark.filterwarnings("ignore::sim.SimWarning")
def test_a_list_of_matchups_is_ranked():
    matchups = [{"a": "ogre", "b": "goblin"}, {"a": "kobold", "b": "troll"}]
    results = sim.run({"matchups": matchups}, duels=200)
    assert results.summary.win_a[0] > 0.9 > 0.1 > results.summary.win_a[1]
    found = answer(results)
    assert found.sentences[0].startswith("The fighter wins more often as “ogre” against “goblin”")
    assert list(scores(results)) == ["ogre against goblin", "kobold against troll"]
    assert picture(results, found.plot)["description"].startswith("How often does the fighter win")


def test_the_strongest_of_a_round_robin():
    fighters = {f"hp {hp}": BARE | {"hp": hp} for hp in (10, 30, 3)}
    text = said({"fighters": fighters, "matchups": [{"a": "all", "b": "all"}]}, exact=True)
    assert text.startswith("“hp 30” is the strongest") and "where “hp 3” scores" in text


def test_stalemates_lower_bounds_and_harmful_armor_are_said():
    squire = {"hp": 10, "str": 3, "weapon": "dagger", "armor": "full plate"}
    scenario = duel(squire, squire, PROTECTION, max_rounds=60)
    text = said(scenario, exact=True)
    for words in (
        "lasts at least 60 rounds",
        "misleads: 100% of fights are stalemates, cut off at 60 rounds, and they make up most",
        "standing at least",
        "no damage can get through",
    ):
        assert words in text
    dancer = BARE | {"dex": 20, "armor": {"extends": "padded", "max_dex": 0}}
    assert "does worse than with no armor" in said(duel(dancer, BARE), duels=2000)


def test_one_endless_cell_does_not_hide_the_rest():
    scenario = duel(SOLDIER, SOLDIER).vary(
        variants={"new": PROTECTION}, sweep={"both.weapon": ["greatsword", "net"]}
    )
    alone = sim.run(scenario.vary(sweep={"both.weapon": ["greatsword"]}), exact=True)
    results = sim.run(scenario, exact=True)
    assert scores(results)["only"]["armor's worth"].text == f"{alone.armor.endurance[0]:.1f}×"
    before, after = alone.summary.rounds_mean
    text = said(scenario, exact=True)
    assert text.startswith("Where there are no stalemates, fights are less deadly under “new”")
    assert f"({after:.1f} rounds, against {before:.1f} under" in text
    assert f"The rest take about {before:.0f}." in text


def test_armor_is_not_worth_more_because_bare_skin_got_worse():
    piercing = {"penetration": "universal"}
    scenario = duel(SOLDIER, SOLDIER, piercing).vary(
        variants={"spill": piercing | {"spillover": True}}
    )
    results = sim.run(scenario, exact=True)
    worn = results.armor.groupby("variant").first()
    assert worn.endurance.spill > 1.05 * worn.endurance.only
    assert worn.rounds_armored.spill <= worn.rounds_armored.only + 1e-9
    assert scores(results)["spill"]["armor's worth"].note == ""
    text = said(scenario, exact=True)
    assert (
        f"Bare skin got worse under “spill” (it lasts {worn.rounds_bare.spill:.1f} rounds" in text
    )
    assert "It is not clear whether armor is worth more or less under “spill”" in text


@pytest.mark.parametrize("duels", [1, 2])
def test_a_handful_of_duels_compares_nothing(duels):
    text = said(duel(SOLDIER, SOLDIER).vary(variants={"new": PROTECTION}), duels=duels)
    assert "too few" in text and "deadl" not in text and "nan" not in text


def test_the_terminal_leads_with_the_answer_and_the_plot_needs_no_site():
    results = sim.run("compare-d20", duels=500)
    found = answer(results)
    printed = cli("run", "compare-d20", "--duels", 500).stdout
    assert " ".join(printed.split("\n\n")[1].split()) == " ".join(found.sentences)
    assert picture(results, found.plot)["description"].startswith("How long do fights last?")
    code = "import sys, sim.cli.results_text; assert 'matplotlib' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_title_that_asks_of_armors_worth_in_a_sweep_of_groups_gets_that_answer():
    assert (
        answer(sim.run("d100-outnumbered", duels=200))
        .sentences[0]
        .startswith("On average, armor is worth more against “3 soldier”")
    )
