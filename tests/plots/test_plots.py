"""What is drawn is checked against sums done here, and against hand-worked dice."""

import io
import warnings
from xml.etree import ElementTree

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from helpers import duel
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager
from matplotlib.text import Text

import sim
from sim import plots
from sim.plots._tiles import TileNumbers

POLISH = "Ochrona z przebiciem pancerza i przeniesieniem nadwyżki na obrażenia"
RUSSIAN = "Двуручный меч паладина Серебряной Длани"
VARIANTS = {
    "_base": {},
    "$x^$": {"armor_model": "protection"},
    POLISH: {"penetration": "universal"},
}
SOLDIER = {"hp": 12, "bab": 2, "str": 12, "weapon": "longsword"}
SQUIRE = {"hp": 10, "str": 3, "weapon": "dagger", "armor": "full plate"}

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture(scope="module")
def sweep():
    scenario = sim.Scenario(
        variants=VARIANTS,
        weapons={RUSSIAN: {"extends": "greatsword"}},
        fighters={"$a^$": SOLDIER, "_b": SOLDIER},
        matchups=[{"a": {"$a^$": 3.0, "_b": 1}, "b": ["$a^$", "_b"]}],
        sweep={
            "a.weapon": ["dagger", RUSSIAN],
            "b.armor": ["full plate", "none", "leather"],
            "a.bab": [3, 1],
        },
        duels=200,
    )
    return sim.run(scenario, jobs=1)


@pytest.fixture(scope="module")
def groups():
    scenario = sim.Scenario(
        variants=VARIANTS,
        fighters=dict.fromkeys(("$a^$", "_b"), SOLDIER | {"armor": "leather"}),
        matchups=[{"a": "$a^$, 2 _b", "b": "$a^$"}],
        sweep={"b.members.$a^$": [1, 3], "a.bab": [3, 1]},
        duels=200,
    )
    return sim.run(scenario, jobs=1)


@pytest.fixture
def suited(request, name):
    """Results that the plot of this name can draw."""
    of_groups = name in ("encounter_size", "hit_points", "who_drops")
    return request.getfixturevalue("groups" if of_groups else "sweep")


@pytest.fixture(scope="module")
def stalemate():
    """Under Protection nobody can be hurt: every duel is a draw, and toughness is infinite."""
    scenario = duel(SQUIRE, SQUIRE, {"armor_model": "protection"}, max_rounds=20)
    return sim.run(
        scenario.vary(variants={"ac": {}}, sweep={"a.hp": [5, 10], "b.hp": [5, 10]}), exact=True
    )


def words(figure):
    texts = [text.get_text() for text in figure.findobj(Text)]
    texts += [one[2] for tiles in figure.findobj(TileNumbers) for one in tiles.numbers]
    return " ".join(" ".join(texts).split())


def marks(ax):
    return [line for line in ax.lines if line.get_linestyle() == "None" and len(line.get_xdata())]


@pytest.mark.parametrize("name", sorted(set(plots.__all__) - {"ratings"}))
def test_odd_names_stay_text_inside_the_figure_and_pyplot_is_untouched(suited, name):
    before = plt.get_fignums(), dict(plt.rcParams)
    figure = getattr(plots, name)(suited)
    svg = io.BytesIO()
    figure.savefig(svg, format="svg")  # "$x^$" would raise if it were read as mathematics
    ElementTree.fromstring(svg.getvalue())
    assert ("_base" if name == "round_robin" else "$x^$") in words(figure)
    assert "_base" in words(figure) and "Averaged over" in words(figure)
    drawn, (width, height) = figure.get_tightbbox(), figure.get_size_inches()
    assert min(drawn.x0, drawn.y0) > -0.02 and drawn.x1 < width + 0.02 and drawn.y1 < height + 0.02
    assert (plt.get_fignums(), dict(plt.rcParams)) == before


@pytest.mark.parametrize("name", sorted(set(plots.__all__) - {"ratings"}))
def test_draws_on_the_callers_axes(suited, name):
    figure = Figure(figsize=(14, 6))
    left, right = figure.subplots(1, 2)
    assert getattr(plots, name)(suited, ax=right) is figure
    assert right.get_title("left").endswith("?") and not left.has_data()
    assert tuple(figure.get_size_inches()) == (14, 6)
    figure.savefig(io.BytesIO(), format="png", dpi=40)


def test_japanese_names_are_drawn_where_a_font_exists():
    if not any("CJK" in font.name for font in fontManager.ttflist):
        pytest.skip("needs a Noto CJK font")
    results = sim.run(duel(SOLDIER, SOLDIER).vary(variants={"鎧の規則": {}}), duels=10)
    plots.fight_length(results).savefig(io.BytesIO(), format="png")  # a missing letter would warn
    plots.survival(results, ax=Figure().subplots()).savefig(io.BytesIO(), format="png")


def test_a_notebook_can_show_a_figure(sweep):
    assert plots.survival(sweep)._repr_png_().startswith(b"\x89PNG")


def test_damage_is_that_of_the_dice():
    # +0 against Armor Class 10 hits on 11 faces; a club threatens on 1, and 11 in 20 confirm it.
    results = sim.run(duel({"hp": 9, "weapon": "club"}, {"hp": 9, "weapon": "club"}), duels=1)
    critical = 1 / 20 * 11 / 20
    plain = 11 / 20 - critical
    exactly = dict(plots.damage(results).axes[0].lines[0].get_xydata())
    at_least = dict(plots.damage(results, at_least=True).axes[0].lines[0].get_xydata())
    assert exactly[1] == pytest.approx(plain / 6)
    assert exactly[7] == pytest.approx(critical / 6)
    assert at_least[1] == pytest.approx(0.55)
    assert at_least[7] == pytest.approx(critical * 21 / 36)
    assert "none 45.0%" in words(plots.damage(results))
    bars = plots.attack_outcomes(sim.run(duel(*[{"hp": 9, "weapon": "club"}] * 2), exact=True))
    assert [bar.get_width() for bar in bars.axes[0].patches] == pytest.approx(
        [0.45, plain, critical]
    )


def test_along_is_the_weighted_mean_in_order_with_intervals(sweep):
    ax = plots.along(sweep, "win_a", where={"variant": "$x^$", "b.armor": "LEATHER"}).axes[0]
    rows = sweep.summary.query("variant == '$x^$' and `b.armor` == 'leather'")
    means = [
        (bab, np.average(own.win_a, weights=np.where(own.a == "_b", 1, 3)))
        for bab, own in rows.groupby("a.bab")
    ]
    assert marks(ax)[0].get_xydata() == pytest.approx(np.array(means))
    for (_, mean), ((_, low), (_, high)) in zip(
        means, ax.collections[0].get_segments(), strict=True
    ):
        assert low < mean < high


def test_each_tile_is_under_its_own_names_and_panels_share_a_scale(sweep):
    cell = {"a": "_b", "b": "_b", "a.bab": 1}
    figure = plots.heat_map(sweep, "win_a", where=cell)
    table = sweep.summary.query("a == '_b' and b == '_b' and `a.bab` == 1")
    wins = table.set_index(["variant", "a.weapon", "b.armor"]).win_a
    (ax,) = figure.axes
    names = [(" ".join(text.get_text().split()), *text.get_position()) for text in ax.texts]
    for variant, tiles, image in zip(VARIANTS, ax.artists, ax.images, strict=False):
        left, right, bottom, top = image.get_extent()
        assert (variant, pytest.approx((left + right) / 2), pytest.approx(top, abs=0.1)) in names
        assert len(tiles.numbers) == 6
        for x, y, text, _ in tiles.numbers:
            (weapon,) = (name for name, _, down in names if down == y)
            (armor,) = (n for n, across, down in names if across == x and 0 < down - bottom < 0.1)
            share = wins[variant, weapon, armor]
            assert float(text.strip("<>")) == pytest.approx(100 * share, abs=0.51)
            at = int(2 * (y - top) / (bottom - top)), int(3 * (x - left) / (right - left))
            assert image.get_array()[at].tolist() == pytest.approx(plt.get_cmap("RdBu")(share))
    # On the colour bar, a number stands under its own colour.
    left, right, *_ = ax.images[-1].get_extent()
    (x,) = (x for name, x, _ in names if name == "20%")
    assert (x - left) / (right - left) == pytest.approx(0.2)


def test_armor_runs_from_light_to_heavy_and_a_variant_keeps_its_colour(sweep):
    everyone = plots.armor_value(sweep).axes[0]
    assert [text.get_text() for text in everyone.get_xticklabels()] == ["leather", "full plate"]
    colours = list(dict.fromkeys(line.get_color() for line in marks(everyone)))
    assert len(colours) == 3
    assert (
        plots.survival(sweep, where={"variant": POLISH}).axes[0].lines[0].get_color() == colours[2]
    )
    assert marks(plots.differences(sweep).axes[0])[0].get_color() == colours[1]


def test_a_round_robin_ranks_by_strength():
    fighters = {f"hp {hp}": SOLDIER | {"hp": hp} for hp in (10, 30, 3)}
    results = sim.run({"fighters": fighters, "matchups": [{"a": "all", "b": "all"}]}, exact=True)
    ax = plots.round_robin(results).axes[0]
    assert "1. hp 30 2. hp 10 3. hp 3" in words(ax.figure)
    wins = results.summary.query("a == 'hp 30' and b != a").win_a.mean()
    assert f"{wins:.1%}" in words(ax.figure)


@pytest.mark.parametrize(
    ("name", "keys", "said"),
    [
        ("fight_length", {}, "mean 20.00*"),
        ("survival", {}, "100.0% stalemates"),
        ("damage", {"where": {"variant": "only"}}, "none 100.0%"),
        ("attack_outcomes", {}, "hit, no damage"),
        ("heat_map", {}, "20*"),
        ("heat_map", {"stat": "toughness"}, "∞"),
        ("armor_value", {}, "a lower bound"),
        ("armor_value", {"stat": "toughness"}, "∞"),
        ("armor_value", {"stat": "hp_equivalent"}, "have no hp_equivalent"),
        ("along", {"stat": "rounds_mean"}, "cut short at the limit of 20 rounds"),
        ("along", {"stat": "toughness"}, "∞"),
        ("differences", {"stat": "rounds_mean"}, "depends on the limit"),
    ],
)
def test_stalemates_and_infinities_are_flagged(stalemate, name, keys, said):
    figure = getattr(plots, name)(stalemate, **keys)
    figure.draw_without_rendering()
    assert said in words(figure)


def test_harmful_armor_falls_below_the_line():
    # Padding gives 1, but this one leaves none of a +5 for Dexterity.
    dancer = SOLDIER | {"dex": 20, "armor": {"extends": "padded", "max_dex": 0}}
    ax = plots.armor_value(sim.run(duel(dancer, SOLDIER), exact=True), "damage_prevented").axes[0]
    assert ax.get_xlim()[0] < marks(ax)[0].get_xdata()[0] < 0


def test_saved_results_plot_the_same_and_remarks_reach_the_reader(tmp_path):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", sim.SimWarning)
        fresh = sim.run(duel("ogre", "troll"), duels=100)
    loaded = sim.load(fresh.save(tmp_path / "saved"))
    assert plots.survival(loaded)._repr_png_() == plots.survival(fresh)._repr_png_()
    assert "left out: fire and acid" in words(plots.damage(loaded))


@pytest.mark.parametrize(
    ("name", "keys", "said"),
    [
        ("armor_value", {}, "nobody wears armor"),
        ("differences", {}, "second variant"),
        ("along", {}, "no numeric sweep"),
        ("heat_map", {}, "two things that vary"),
        ("round_robin", {}, 'a = "all"'),
        ("along", {"stat": "endurence"}, 'Did you mean "endurance"'),
        ("survival", {"where": {"varient": "only"}}, 'Did you mean "variant"'),
        ("survival", {"where": {"variant": "onyl"}}, 'Did you mean "only"'),
        ("survival", {"where": "only"}, "must be a dictionary"),
        ("damage", {"side": "c"}, "a, b"),
        ("damage", {"ax": [1]}, "one matplotlib Axes"),
    ],
)
def test_a_plot_that_does_not_apply_says_what_to_do(name, keys, said):
    with pytest.raises(sim.SimError, match=said):
        getattr(plots, name)(sim.run(duel(SOLDIER, SOLDIER), duels=10), **keys)


def test_a_table_is_not_results(sweep):
    with pytest.raises(sim.SimError, match="not a DataFrame"):
        plots.survival(sweep.summary)


def test_a_group_whose_size_is_swept_is_not_called_by_its_first_size():
    matchups = [{"a": "hero", "b": "2 hero"}]
    scenario = {"fighters": {"hero": SOLDIER}, "matchups": matchups}
    results = sim.run(scenario | {"sweep": {"b.members.hero": [3, 4]}}, duels=10)
    assert "Hero against the enemy" in words(plots.encounter_size(results))


def test_the_names_on_the_ratings_plot_keep_clear_of_its_marks_and_of_each_other():
    printed = np.repeat([2.0, 3, 4], 12)
    rating = printed * np.tile(np.geomspace(0.5, 2, 12), 3)
    ends = {"rating": rating, "rating_low": rating, "rating_high": rating, "change": np.nan}
    names = [f"creature {place}" for place in range(36)]
    found = pd.DataFrame({"fighter": names, "variant": "base", "printed": printed, **ends})
    (ax,) = plots.ratings(found).axes
    ax.figure.draw_without_rendering()
    boxes = [Text.get_window_extent(name) for name in ax.texts]
    dots = ax.transData.transform(np.c_[printed, rating])
    assert len(boxes) >= 6
    assert all(box.count_overlaps(boxes) == 1 and not box.count_contains(dots) for box in boxes)
