"""The study's verdicts and words follow its numbers, whichever way those fall."""

import sys
from pathlib import Path

import pandas as pd
import pytest

sys.path.insert(0, str(Path(__file__).parents[2]))  # reports/ is not part of the package

from reports.study import (
    d100,
    doubts,
    fifth_casters,
    foes,
    layered,
    rebalancing,
    running,
    surprises,
    systems,
    verdicts,
    words,
)
from reports.study.verdicts import FAILS, HOLDS, PARTLY
from reports.study.words import Figure


@pytest.mark.parametrize(
    ("judge", "figures", "expected"),
    [
        (verdicts.no_more_rolls, [1.04], HOLDS),
        (verdicts.no_more_rolls, [0.7], HOLDS),
        (verdicts.no_more_rolls, [1.06], FAILS),
        (verdicts.much_stronger, [0.11], HOLDS),
        (verdicts.much_stronger, [0.09], FAILS),
        (verdicts.evens_out, [0.6, 0.05], HOLDS),
        (verdicts.evens_out, [0.6, 0.3], PARTLY),
        (verdicts.evens_out, [0.6, 0.5], FAILS),
        (verdicts.works_better, [0.2, 0.3], HOLDS),
        (verdicts.works_better, [0.2, 0.22], FAILS),
        (verdicts.works_better, [0.3, 0.2], FAILS),
        (verdicts.worth_wearing, [[1.0, 1.2, 1.3]], True),
        (verdicts.worth_wearing, [[1.0, 1.05, 9.0]], False),
        (verdicts.trades, [0.05, 0.6], HOLDS),
        (verdicts.trades, [0.0, 0.6], PARTLY),
        (verdicts.trades, [0.0, 1.0], FAILS),
        (verdicts.sharply_deadlier, [[0.7, 0.5]], HOLDS),
        (verdicts.sharply_deadlier, [[1.0, 0.7]], PARTLY),
        (verdicts.sharply_deadlier, [[1.0, 0.8]], FAILS),
        (verdicts.almost_safe, [[0.0, 0.04]], HOLDS),
        (verdicts.almost_safe, [[0.0, 0.2]], PARTLY),
        (verdicts.almost_safe, [[0.1, 0.2]], FAILS),
        (surprises.cure, [4, 0], "cures them all"),
        (surprises.cure, [4, 1], "leaves 1 of the 4"),
        (surprises.cure, [4, 4], "does not reduce their number"),
        (surprises.cure, [0, 0], "has nothing to cure"),
        (d100.answer, [[0.1, 0.02]], "Yes"),
        (d100.answer, [[0.1, -0.02]], "Sometimes"),
        (d100.answer, [[0.001, -0.02]], "No"),
    ],
)
def test_a_verdict_falls_either_way(judge, figures, expected):
    assert judge(*figures) == expected


def test_verdicts_that_differ_by_level_name_their_levels():
    assert verdicts.in_words({1: HOLDS, 5: HOLDS}) == "holds at every level"
    mixed = {1: HOLDS, 5: FAILS, 10: FAILS}
    assert verdicts.in_words(mixed) == "holds at level 1 and fails at levels 5 and 10"


def test_a_reading_is_reported_only_where_it_changes_a_verdict():
    written = {"1": {1: HOLDS, 5: HOLDS}, "2": {1: FAILS, 5: FAILS}}
    assert doubts.upsets(written, written) == {}
    other = written | {"1": {1: HOLDS, 5: FAILS}}
    assert doubts.upsets(written, other) == {"1": "fails at level 5"}


def test_a_reading_replaces_only_the_variants_that_it_touches():
    frame = pd.DataFrame(
        [("ac", "as written", 1), ("universal", "as written", 2), ("universal", "other", 3)],
        columns=["variant", "reading", "value"],
    )
    assert running.under(frame)["value"].tolist() == [1, 2]
    assert running.under(frame, "other")["value"].tolist() == [1, 3]


@pytest.mark.parametrize(("value", "expected"), [(0.03, "up"), (-0.03, "down"), (0.02, "level")])
def test_nothing_within_the_noise_gets_a_direction(value, expected):
    assert words.which(Figure(value, 0.01), "up", "down", "level") == expected


def _sampled(stat, values, margin, **columns):
    frame = pd.DataFrame({stat: values, **columns})
    return frame.assign(
        **{f"{stat}_low": frame[stat] - margin, f"{stat}_high": frame[stat] + margin}
    )


@pytest.mark.parametrize(
    ("wins", "expected"), [([0.9, 0.51], "2"), ([0.9, 0.8], "4 or more"), ([0.4, 0.1], "0")]
)
def test_a_mob_is_beaten_only_beyond_the_noise(wins, expected):
    rows = _sampled("win_a", wins, 0.02, **{"matchup.count": [2, 4]})
    assert foes.largest_beaten(rows) == expected


def test_systems_that_cannot_be_told_apart_share_the_lead():
    rows = _sampled("endurance", [1.0, 2.0, 2.01], 0.01)
    assert systems.leaders(rows, "endurance").index.tolist() == [1, 2]
    assert systems.leaders(rows, "endurance", -1).index.tolist() == [0]


def test_a_shield_starts_where_its_gain_is_sure():
    noise, gain = Figure(0.01, 0.01), Figure(0.1, 0.01)
    assert layered.starts_at({-1: noise, 0: noise, 1: gain}) == "+1"
    assert layered.starts_at({-1: gain, 0: gain}) == "-1 or less"
    assert layered.starts_at({0: noise}) == "never"


def test_the_spread_is_the_root_mean_square_gap():
    wins = {("ac", "x"): 0.5, ("ac", "y"): 0.5, ("new", "x"): 0.8, ("new", "y"): 0.4}
    rows = [
        {"variant": variant, "a.weapon": weapon, "win_a": win, "draw": 0.0, "duels": 10**9}
        for (variant, weapon), win in wins.items()
    ]
    assert rebalancing.spread(pd.DataFrame(rows), "new").value == pytest.approx(0.05**0.5)


def test_rare_events_and_lower_bounds_stay_visible():
    shares = [words.share(value) for value in (0, 0.001, 0.5, 0.999, 1)]
    assert shares == ["0%", "<1%", "50%", ">99%", "100%"]
    assert words.times(2.04, lower_bound=True) == "≥2.0×"
    assert words.rounds({"rounds_mean": 92.34, "round_limited": True}) == "≥92.3"


@pytest.mark.parametrize("tail", ["+ plate", ">99% of duels", "5. Then"])
def test_wrapping_never_starts_a_list_or_a_quotation(tail):
    text = words.page(f"{'word ' * 19}words {tail}")
    assert text.splitlines()[1].startswith("words")


def test_the_gap_between_casters_and_warriors_is_judged_by_kind_of_foe():
    up, down, none = (Figure(value, 0.005) for value in (0.05, -0.05, 0.001))
    kinds = {"rats": (up, up), "ogres": (down, down), "dragons": (down, up), "mages": (up, none)}
    assert fifth_casters.verdict(down, kinds) == (
        "**Protection favours the warriors.** The gap widens against rats and ogres; it narrows "
        "against dragons; it does neither clearly against mages."
    )
