"""What the plots and the report of a group fight show, against arithmetic."""

import pytest

import sim
from sim.report.answer import answer


@pytest.fixture
def by_size(skirmish):
    # The knight drops one rat a round, so 4 deal him 3 + 2 + 1, and 5 deal all of his 10.
    scenario = skirmish("knight", sweep={"b.members.rat": [3, 4, 5, 6]}, duels=400)
    return sim.run(scenario, jobs=1)


def test_outcome_by_encounter_size(by_size):
    (ax,) = sim.plots.encounter_size(by_size).axes
    assert [bar.get_height() for bar in ax.containers[-1]] == [0, 0, 1, 1]
    lead = answer(by_size).sentences[0]
    assert "under 5% of fights up to 4 and in most fights from 5" in lead


def test_who_drops_and_hit_points(by_size):
    where = {"b.members.rat": 3}
    a, b = (ax.lines[0].get_ydata() for ax in sim.plots.hit_points(by_size, where=where).axes)
    assert a == pytest.approx([1, 0.8, 0.7, 0.7]) and b == pytest.approx([1, 2 / 3, 1 / 3, 0])
    (ax,) = sim.plots.who_drops(by_size).axes
    assert [name.get_text() for name in ax.get_yticklabels()] == ["knight"]
    assert ax.lines[0].get_xdata() == [0.5]


@pytest.mark.parametrize("plot", ["encounter_size", "who_drops", "hit_points"])
def test_duels_have_no_such_plots(skirmish, plot):
    with pytest.raises(sim.SimError, match="no group fights"):
        getattr(sim.plots, plot)(sim.run(skirmish("knight", "rat")))


def test_the_scorecard_shows_wipes(skirmish):
    variants = {"plated": {}, "rusty": {"armor": {"plate": {"soak": 0}}}}
    found = answer(sim.run(skirmish("knight", "4 rat", variants=variants, duels=400), jobs=1))
    column = found.scorecard.headings.index("knight wiped out") - 1
    assert [row[column][:2] for _, row in found.scorecard.rows] == [
        ("0%", ""),
        ("100%", "up from 0%"),
    ]
    assert found.sentences[0].startswith("Knight is wiped out more often under “rusty”")
