"""The scorecard: a row for each variant against the baseline, and what misleads in it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

from sim.plots._words import listed, plain
from sim.report.figures import FEWEST_DUELS, MATCHUP, Figures, Row
from sim.report.sentences import (
    LESS,
    MORE,
    SAME,
    WORDS,
    is_flattered,
    judged,
    quoted,
    said,
    words_for,
)
from sim.systems.base import STAND_IN

_MOST_CHOICES = 8
_COLUMNS = {
    "rounds_mean": ("rounds a fight", "the mean length; a shorter fight is a deadlier one"),
    "win_a": ("{} wins", ""),
    "wipe_a": ("{} wiped out", ""),
    "any_down_a": ("someone drops", "fights in which any of side A is out, if only until healed"),
    "first_round_kill": ("sudden deaths", "fights that end in round 1"),
    "stalemate": ("stalemates", ""),
    "endurance": ("armor's worth", "how many times as long its wearer lasts as with bare skin"),
}


class Score(NamedTuple):
    text: str  # the figure; empty if the row has none
    word: str = ""  # such as "deadlier", if it clearly differs from the baseline's
    way: str = ""  # then "more" or "less"


class Scorecard(NamedTuple):
    headings: list[str]  # the first is of the rows' names
    rows: list[tuple[str, list[Score]]]
    scope: str  # which fights the figures are of
    caption: str  # how to read them
    cautions: list[str]


def scorecard(figures: Figures, key: str, scope: str = "") -> Scorecard:
    """By variant, or, where there is only one, by the values of `key`."""
    rows = _rows(figures.with_armor(), key)
    stats = [stat for stat in _COLUMNS if any(stat in row for row in rows.values())]
    if figures.groups:  # their own columns need the room
        stalls = any(row["stalemate"].value for row in rows.values())
        stats = [s for s in stats if s != "first_round_kill" and (stalls or s != "stalemate")]
    names, scopes = {name: plain(name) for name in rows}, [scope]
    if key == figures.fights.swept("armor") and key in (unbeaten := figures.results.unbeaten):
        names |= {name: f"{names[name]} ★" for name in unbeaten[key] if name in names}
        scopes.append("★ No other armor is better against every opponent.")
    kept = list(rows)
    if figures.numeric(key) and len(kept) > _MOST_CHOICES:
        last = _MOST_CHOICES - 1
        kept = [kept[round(place * (len(kept) - 1) / last)] for place in range(_MOST_CHOICES)]
    elif key.split(".")[0] == "a" and not figures.numeric(key):
        kept.sort(key=lambda name: (names[name] == plain(name), -rows[name]["win_a"].value))
    if key != "variant":
        if len(rows) > _MOST_CHOICES:
            scopes.append(f"{_MOST_CHOICES} of {len(rows):,} choices are shown.")
        rows = {name: rows[name] for name in kept[:_MOST_CHOICES]}
    compared = key == "variant" and len(rows) > 1 and figures.comparable
    base, among = next(iter(rows.values())), (len(rows) - 1) * len(WORDS)
    scopes += [f"Words mark clear changes from {quoted(figures.variants[0])}."] * compared
    shown = ("a", "b") if key == MATCHUP else (key,)
    varying = [name for name in figures.fights.varying() if name not in shown]
    if over := {
        "the matchups" if name in ("a", "b") else figures.key_name(name): 0 for name in varying
    }:
        scopes.append(f"Averaged over {listed(over)}.")
    headings = [_COLUMNS[stat][0].format(figures.side()) for stat in stats]
    notes = [
        f"{heading.capitalize()}: {meaning}."
        for stat, heading in zip(stats, headings, strict=True)
        if (meaning := _COLUMNS[stat][1]) and not (figures.groups and stat == "rounds_mean")
    ]
    if "endurance" in stats and figures.worn:
        sides = [f"{figures.side(side)}'s" for side in figures.worn.values("wearer")]
        notes.append(f"The armor is {listed(sides)}.")
    return Scorecard(
        [figures.key_name(key), *headings],
        [
            (
                names[name],
                [_score(figures, row, base if compared else {}, stat, among) for stat in stats],
            )
            for name, row in rows.items()
        ],
        " ".join(filter(None, scopes)),
        " ".join(notes),
        list(cautions(figures, key)),
    )


def _rows(figures: Figures, key: str) -> dict[Any, Row]:
    return figures.by(key) if key == "variant" else figures.within(figures.variants[0], key)


def _score(figures: Figures, row: Row, base: Row, stat: str, among: int) -> Score:
    if stat not in row:
        return Score("")
    text = f"{'≥' * row[stat].at_least}{row[stat].text}{'×' * (stat == 'endurance')}"
    verdict = judged(row, base, stat, among) if stat in base and row is not base else SAME
    if verdict not in (MORE, LESS):
        return Score(text)
    word = words_for(figures, stat).of(verdict).removesuffix(" often").removeprefix("worth ")
    return Score(text, word, verdict.value)


def cautions(figures: Figures, key: str) -> Iterator[str]:
    """Where a figure would mislead."""
    rows = _rows(figures, key)
    facts, where = figures.facts, "under" if key == "variant" else "with"
    limit = f"{facts['max_rounds']:,} rounds"
    if (facts["duels"] or FEWEST_DUELS) < FEWEST_DUELS:
        yield f"Fewer than {FEWEST_DUELS} duels are too few to compare anything. Run more."
    if cut := [name for name, row in rows.items() if row["rounds_mean"].at_least]:
        name = max(cut, key=lambda name: rows[name]["stalemate"].value)
        stuck, mean = rows[name]["stalemate"], rows[name]["rounds_mean"].value
        part = stuck.value * facts["max_rounds"]
        text = (
            f"The length {where} {quoted(name)} misleads: {said(stuck)} of fights are stalemates, "
            f"cut off at {limit}, and they make up {'most' if part > mean / 2 else 'part'} of it."
        )
        if stuck.value < 0.9:
            text += f" The rest take about {(mean - part) / (1 - stuck.value):,.0f}."
        yield text
    if any(row["endurance"].at_least for row in rows.values() if "endurance" in row):
        yield f"Some wearers outlast {limit}: raise max_rounds to see all that armor is worth."
    if figures.endless:
        yield f"Armor's worth leaves out some set-ups, in which the wearer outlasts {limit}."
    among = (len(rows) - 1) * len(WORDS)
    flattered = {
        name: (said(row["rounds_bare"]), said(other["rounds_bare"]))
        for name, row in rows.items()
        for other in reversed(list(rows.values()))
        if key == "variant" and figures.comparable and is_flattered(row, other, among)
    }
    if flattered:
        now, before = (
            listed(dict.fromkeys(texts)) for texts in zip(*flattered.values(), strict=True)
        )
        yield (
            f"Bare skin got worse under {listed(map(quoted, flattered))} (it lasts {now} rounds, "
            f"against {before}), which makes armor look better there."
        )
    if figures.uneven:
        yield (
            "Some fights are impossible under some variants. "
            + (
                "These figures are of those that all share."
                if figures.comparable
                else "Compare the rows with care."
            )
        )
    if any(STAND_IN in remark for remark in facts["remarks"]):
        yield "These results rest on stand-in figures that are not the rulebook's."
