"""A run's answer: a sentence or two, the scorecard, and the plot that shows it.

It takes only a `Results`, writes nothing, and loads no matplotlib until the plot is drawn.
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from sim.errors import SimError
from sim.plots._words import listed, plain
from sim.report import sentences as say
from sim.report.figures import Figures
from sim.report.scorecard import Scorecard, cautions, scorecard
from sim.report.sentences import Sentence, largest, quoted
from sim.results.results import Results
from sim.stats.display import counted
from sim.stats.unbeaten import roles

_ABOUT_WINS = re.compile(r"\b(wins?|winning|beats?|loses?|odds)\b", re.IGNORECASE)
_ABOUT_WORTH = re.compile(r"\barmou?r\b.*\bworth\b", re.IGNORECASE)


class Plot(NamedTuple):
    function: str  # of sim.plots
    arguments: Mapping[str, Any] = {}


class Answer(NamedTuple):
    sentences: list[str]
    scorecard: Scorecard
    plot: Plot  # for gallery.picture


class _Lead(NamedTuple):
    sentences: list[Sentence]
    figures: Figures  # of the fights that the sentences are about
    key: str = "variant"  # what the scorecard has a row for
    scope: str = ""


def answer(results: Results, figures: Figures | None = None) -> Answer:
    figures = figures or Figures(results)
    lead = _lead(figures)
    card = scorecard(lead.figures, lead.key, lead.scope)
    return Answer(_texts(results, lead), card, _plot(figures, lead.sentences[0]))


def in_words(results: Results) -> tuple[list[str], list[str]]:
    """The same sentences, and their cautions. Armor is measured only if they speak of it."""
    lead = _lead(Figures(results))
    return _texts(results, lead), list(cautions(lead.figures, lead.key))


def _lead(figures: Figures) -> _Lead:
    several = len(figures.variants) > 1
    if not figures.comparable:
        return _Lead(say.as_it_stands(figures, figures.variants[0]), figures)
    if choice := _named_in_title(figures):
        (key, value), found = choice, [say.against_rivals(figures, *choice)]
        if not several:
            return _Lead(found, figures, key)
        scope = f"With {quoted(value)} as {figures.key_name(key)}."
        return _Lead(found, Figures(figures.results, {key: value}), scope=scope)
    sizes = (key for key in figures.fights.sizes() if key.startswith("b."))
    if (size := next(sizes, None)) and (points := say.breaking_points(figures, size)):
        more = _of_variants(figures) if several else _of_a_sweep(figures.with_armor())
        return _Lead([points, more[0]], figures, "variant" if several else size)
    if several:
        return _Lead(_of_variants(figures), figures)
    found = _of_a_sweep(figures.with_armor())
    return _Lead(found, figures, found[0].key)


def _texts(results: Results, lead: _Lead) -> list[str]:
    texts = [one.text for one in lead.sentences[:2]]
    if results._about["expect"]:
        with suppress(SimError):  # a faulty target is for `sim check` and the report to refuse
            texts[1:] = [_targets(results)]
    return texts


def _named_in_title(figures: Figures) -> tuple[str, str] | None:
    """The one choice of side A's, such as a weapon, that the title asks about."""
    named = [
        (key, value)
        for key in figures.choices()
        if key.split(".")[0] == "a" and not figures.mirrored
        for value in figures.fights.values(key)
        if isinstance(value, str) and value != "none"
        if re.search(rf"(?<!\w){re.escape(value)}(?!\w)", figures.results.title, re.IGNORECASE)
    ]
    return named[0] if len(named) == 1 else None


def _of_variants(figures: Figures) -> list[Sentence]:
    """Who wins, if the title asks or that changes most. Otherwise, how deadly fights become."""
    length = _length(figures)
    if figures.groups and (found := _of_a_party(figures)):
        return [*found, length]
    wins = say.against_baseline(figures, "win_a")

    def armor() -> Sentence | None:
        return say.against_baseline(figures.with_armor(), "endurance")

    if not wins:
        return list(filter(None, (length, say.standings(figures, figures.variants[-1]) or armor())))
    keys, others = figures.choices(), figures.variants[1:]
    swings = {
        key: largest(say.depending_on(figures, name, key, "win_a") for name in others)
        for key in keys
    }
    if swing := swings.get("a"):
        return [swing, length]
    if wins.size <= length.size and not _ABOUT_WINS.search(figures.results.title):
        return list(filter(None, (length, armor() or largest((wins, *swings.values())))))
    numeric = [key for key in keys if figures.numeric(key)]
    if start := largest(say.thresholds(figures, key) for key in numeric):
        return [start, largest(swings[key] for key in keys if key != start.key) or wins]
    return [wins, largest(swings.values()) or length]


def _of_a_party(figures: Figures) -> list[Sentence]:
    """Wipes, after armor's worth if the title asks. Either may turn on the encounter."""
    found = []
    for stat in ("endurance",) * bool(_ABOUT_WORTH.search(figures.results.title)) + ("wipe_a",):
        own = figures.with_armor() if stat == "endurance" else figures
        swings = (
            say.depending_on(own, name, key, stat)
            for key in own.choices()
            if not own.numeric(key)
            for name in own.variants[1:]
        )
        found.append(largest(swings) or say.against_baseline(own, stat))
    return list(filter(None, found))


def _length(figures: Figures) -> Sentence:
    found = say.against_baseline(figures, "rounds_mean")
    assert found
    if not found.size and any(
        row["rounds_mean"].at_least for row in figures.by("variant").values()
    ):
        # One endless set-up can hide what happens in all the rest.
        rest = Figures(figures.results, stalemates=False)
        if rest.comparable and (other := say.against_baseline(rest, "rounds_mean")):
            text = other.text[0].lower() + other.text[1:]
            return other._replace(text=f"Where there are no stalemates, {text}")
    return found


def _of_a_sweep(figures: Figures) -> list[Sentence]:
    """With one variant, the question is of armor if that is swept, or else of what matters most."""
    (variant,), keys = figures.variants, figures.choices()
    plainly = say.as_it_stands(figures, variant)
    if ranking := say.standings(figures, variant):
        return [ranking, *plainly]
    armor = figures.fights.swept("armor")
    wins = "wipe_a" if figures.groups else "win_a"
    found = {
        (key, stat): one
        for key in ([armor] if armor and armor in keys else keys)
        for stat in (wins, "rounds_mean", "endurance")
        if (one := say.across(figures, variant, key, stat))
    }
    for stat in (wins, "endurance", "rounds_mean")[bool(armor and armor.startswith("both.")) :]:
        if lead := largest(one for one in found.values() if one.stat == stat):
            rest = (one for one in found.values() if one.key == lead.key and one is not lead)
            return [lead, _unbeaten(figures.results) or largest(rest) or plainly[0]]
    return plainly


def _unbeaten(results: Results) -> Sentence | None:
    frame = results.unbeaten
    if frame.empty or frame["wearer"].nunique() > 1:
        return None
    names = list(dict.fromkeys(frame["armor"]))
    which = f"only {listed(map(quoted, names))}" if len(names) < 3 else str(len(names))
    builds = len(
        frame.drop_duplicates(roles(results._about["columns"], frame["wearer"].iloc[0]).build)
    )
    doubt = "clearly " * bool(frame["within_noise"].any())
    which += f" {'is' if len(names) == 1 else 'are'} unbeaten{' for some build' * (builds > 1)}"
    why = f"no other is {doubt}better against every opponent"
    return Sentence(f"Of {frame['armors'].max()} choices of armor, {which}: {why}.")


def _targets(results: Results) -> str:
    from sim.balance.targets import overall, verdicts  # most runs have none, and it is slow to load

    each = [overall(rows["verdict"].tolist()) for _, rows in verdicts(results).groupby("target")]
    if len(each) > 1 and set(each) == {"met"}:
        return f"All {len(each)} balance targets are met."
    tally = listed(f"{each.count(verdict)} {plain(verdict)}" for verdict in dict.fromkeys(each))
    return f"The scenario sets {counted(len(each), 'balance target')}: {tally}."


def _plot(figures: Figures, lead: Sentence) -> Plot:
    stat, key = lead.stat, lead.key
    if stat == "win_score":
        return Plot("round_robin", {"where": {"variant": figures.variants[0]}})
    if stat == "endurance":
        return (
            Plot("armor_value")
            if key == figures.fights.swept("armor")
            else Plot("along", {"stat": stat, "x": key})
        )
    if stat == "rounds_mean" and key == "variant":
        return Plot("fight_length")
    return Plot("along", {"stat": stat, "x": key})
