"""A run's answer: a few sentences, the scorecard, and the plot that shows it.

It takes only a `Results`, writes nothing, and loads no matplotlib until the plot is drawn.
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from sim.errors import SimError
from sim.plots._cells import weapons_only
from sim.plots._words import capital, listed, plain
from sim.report import sentences as say
from sim.report.figures import SETUP, Figures
from sim.report.scorecard import Scorecard, scorecard
from sim.report.sentences import Sentence, largest
from sim.report.wording import quoted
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
    plot: Plot  # for pictures.picture


class _Lead(NamedTuple):
    sentences: list[Sentence]
    figures: Figures  # of the fights that the sentences are about
    key: str = "variant"  # what the scorecard has a row for
    scope: str = ""


def answer(results: Results, figures: Figures | None = None, armor: bool = True) -> Answer:
    """Without `armor`, which takes further fights, it is measured only if the sentences need it."""
    figures = figures or Figures(results)
    lead = _lead(figures)
    texts = [*weapons_only(results._about), *(one.text for one in lead.sentences[:3])]
    for place in reversed(range(1, len(texts))):  # once is enough
        if texts[place - 1].startswith("On average, "):
            texts[place] = capital(texts[place].removeprefix("On average, "))
    texts += [*say.how_hard(figures), *results._about.get("best_play", ())]
    if results._about["expect"]:
        with suppress(SimError):  # a faulty target is for `sim check` and the report to refuse
            texts.append(_targets(results))
    card = scorecard(lead.figures.with_armor() if armor else lead.figures, lead.key, lead.scope)
    return Answer(texts, card, _plot(figures, lead.sentences[0]))


def _lead(figures: Figures) -> _Lead:
    several = len(figures.variants) > 1
    if not figures.comparable:
        return _Lead(say.as_it_stands(figures, figures.variants[0]), figures)
    if choice := _named_in_title(figures):
        (key, value), found = choice, [say.against_rivals(figures, *choice)]
        if not several:
            return _Lead(found, figures, key)
        scope = f"With {quoted(value)} as {figures.fights.key_name(key)}."
        return _Lead(found, Figures(figures.results, {key: value}), scope=scope)
    sizes = (key for key in figures.fights.sizes() if key.startswith("b."))
    if (size := next(sizes, None)) and (points := say.breaking_points(figures, size)):
        more = _of_variants(figures)[:1] if several else []
        drops = say.across(figures, figures.variants[-1], size, "any_down_a")
        found = list(filter(None, (points, *more, drops)))
        return _Lead(found, figures, "variant" if several else size)
    if several:
        return _Lead(_of_variants(figures), figures)
    found = _of_a_sweep(figures)
    return _Lead(found, figures, found[0].key)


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
    """Wipes, for a group. Else who wins, if the title asks or that changes most, or how deadly."""
    title = figures.results.title
    if figures.groups and (wipes := say.of_variants(figures, "wipe_a")):
        stats = ["any_down_a" if figures.party else "rounds_mean"]
        stats += ["endurance"] * bool(_ABOUT_WORTH.search(title))
        found, named = wipes[:1], wipes[0].reverses
        for stat in stats:  # the rest of the answer stays with a variant that it has named
            same = say.depending_on(figures, named, figures.setup, stat) if named else None
            found += [same] if same else say.of_variants(figures, stat)[:1]
        return found + wipes[1:]
    length = _length(figures)
    if not (wins := say.of_variants(figures, "win_a")):
        ranking = say.standings(figures, figures.variants[-1])
        return [*length, *([ranking] if ranking else say.of_variants(figures, "endurance")[:1])]
    keys, others = figures.choices(), figures.variants[1:]
    swings = {
        key: largest(say.depending_on(figures, name, key, "win_a") for name in others)
        for key in keys
    }
    if swing := swings.get("a"):
        return [swing, length[0]]
    # A rule that favours one weapon over another is first a change in how deadly fights are.
    steady = max((one.size for one in wins if not one.reverses), default=0)
    if max(steady, wins[0].size / 4) <= length[0].size and not _ABOUT_WINS.search(title):
        rest = say.of_variants(figures, "endurance")[:1] or wins[:1]
        rest += [one for one in wins if one.reverses and one not in rest] + length[1:]
        weight = {"rounds_mean": 4, "endurance": 2, "win_a": 1}
        return [length[0], *sorted(rest, key=lambda one: -one.size * weight[one.stat])]
    if any(one.reverses for one in wins):
        return [*wins, length[0]]
    numeric = [key for key in keys if figures.numeric(key)]
    if start := largest(say.thresholds(figures, key) for key in numeric):
        return [start, largest(swings[key] for key in keys if key != start.key) or wins[0]]
    # A choice of the fighter's own may matter far more than any variant.
    own = largest(
        say.across(figures, figures.variants[0], k, "win_a") for k in keys if "a." in k[:2]
    )
    own = own if own and own.size > max(4 * wins[0].size, 5) else None
    return [wins[0], own or largest(swings.values()) or length[0]]


def _length(figures: Figures) -> list[Sentence]:
    found = say.of_variants(figures, "rounds_mean")
    endless = any(row["rounds_mean"].at_least for row in figures.by("variant").values())
    if endless and not found[0].size:  # one endless set-up can hide what happens in all the rest
        rest = Figures(figures.results, stalemates=False)
        if rest.comparable:
            other = say.of_variants(rest, "rounds_mean")[0]
            text = other.text[0].lower() + other.text[1:]
            return [other._replace(text=f"Where there are no stalemates, {text}")]
    return found


def _of_a_sweep(figures: Figures) -> list[Sentence]:
    """With one variant, the question is of armor if that is swept, or else of what matters most."""
    (variant,), keys = figures.variants, figures.choices()
    plainly = say.as_it_stands(figures, variant)
    if ranking := say.standings(figures, variant):
        return [ranking, *plainly[:1]]
    armor = figures.fights.swept("armor")
    paired = set(figures.varying) == {"a.weapon", "b.armor"}
    if paired and not figures.groups and (best := say.best_weapons(figures)):
        return [best, *filter(None, [say.across(figures, variant, "b.armor", "win_a")])]
    stats = ["win_a", "endurance", "rounds_mean"][bool(armor and armor.startswith("both.")) :]
    if figures.groups:
        stats = ["wipe_a", "any_down_a", "rounds_mean"]
    found = [
        one
        for key in ([armor] if armor and armor in keys else keys)
        for stat in stats
        if (one := say.across(figures, variant, key, stat))
    ]
    for stat in stats:
        if lead := largest(one for one in found if one.stat == stat):
            rest = [one for one in found if one.key == lead.key and one is not lead]
            if figures.groups:
                told = [lead, *(rest or plainly)[:1]] if stat == "wipe_a" else [plainly[0], lead]
                if not _ABOUT_WORTH.search(figures.results.title):
                    return told
                worth = (say.across(figures.with_armor(), variant, k, "endurance") for k in keys)
                return [*filter(None, worth), *told]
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
    if key == SETUP:
        paired = SETUP in figures.choices()
        return (
            Plot("along", {"stat": stat, "x": "matchup"})
            if paired
            else Plot("heat_map", {"stat": stat})
        )
    if stat == "wipe_a" and figures.party and len(figures.fights.frame) == 1:
        return Plot("who_drops")
    if stat == "endurance":
        return (
            Plot("armor_value")
            if key == figures.fights.swept("armor")
            else Plot("along", {"stat": stat, "x": key})
        )
    if stat == "rounds_mean" and key == "variant":
        return Plot("fight_length")
    return Plot("along", {"stat": stat, "x": key})
