"""The scorecard: a row for each variant against the baseline, and what misleads in it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from sim.plots._words import listed, plain
from sim.report.figures import (
    FEWEST_DUELS,
    LESS,
    MORE,
    SETUP,
    Figure,
    Figures,
    Row,
    Verdict,
    is_flattered,
    judged,
)
from sim.report.wording import of_side_a, quoted, said
from sim.systems.base import STAND_IN

_MOST_CHOICES = 8
_FEW_SETUPS = 3  # if they move opposite ways, up to this many get rows of their own
_OF_GROUPS = {
    "wipe_a": ("{} {lost}", ""),
    "any_down_a": ("someone drops", "fights in which any of {} is out, if only until healed"),
    "win_a": ("{} wins", ""),
    "rounds_mean": ("rounds a fight", ""),
}
_OF_DUELS = {
    "rounds_mean": ("rounds a fight", "the mean length; a shorter fight is a deadlier one"),
    "win_a": ("{} wins", ""),
    "first_round_kill": ("sudden deaths", "fights that end in round 1"),
}
_OF_BOTH = {
    "stalemate": ("stalemates", ""),
    "endurance": ("armor's worth", "how many times as long its wearer lasts as with bare skin"),
}


class Score(NamedTuple):
    text: str  # the figure, which is always a level; empty if the row has none
    note: str = ""  # such as "up from 96%", if it clearly differs from the baseline's
    way: str = ""  # then "more", "less" or "mixed"

    def __str__(self) -> str:
        return self.text + f" ({self.note})" * bool(self.note)


class Scorecard(NamedTuple):
    headings: list[str]  # the first is of the rows' names
    rows: list[tuple[str, list[Score]]]  # one with no scores names the set-up of those below it
    scope: str  # which fights the figures are of
    caption: str  # how to read them
    cautions: list[str]


def columns(figures: Figures, rows: Iterable[Row]) -> dict[str, tuple[str, str]]:
    """Each statistic that the rows have, with its heading and its meaning."""
    had = {stat for row in rows for stat in row if stat != "stalemate" or row[stat].value}
    if figures.groups and "stalemate" not in had:
        had.discard("win_a")  # it is what the wipes leave
    every = (_OF_GROUPS if figures.groups else _OF_DUELS) | _OF_BOTH
    return {
        stat: (of_side_a(figures, name), of_side_a(figures, why))
        for stat, (name, why) in every.items()
        if stat in had
    }


def scorecard(figures: Figures, key: str, scope: str = "") -> Scorecard:
    """By variant, or, where there is only one, by the values of `key`."""
    rows, fights = _rows(figures, key), figures.fights
    stats, scopes, shown = columns(figures, rows.values()), [scope], figures.parts(key)
    lines = []
    if key != "variant":
        lines = _choices(figures, key, rows, stats, scopes)
    elif _is_split(figures, stats):
        shown = figures.varying
        for at in figures.within(figures.variants[0], figures.setup):
            lines.append((_name(figures, figures.setup, at), list[Score]()))
            lines += [(plain(name), scores_at(figures, name, at, stats)) for name in rows]
    else:
        lines = [(plain(name), [_overall(figures, name, s) for s in stats]) for name in rows]
    ways = {score.way for _, scores in lines for score in scores}
    scopes += [
        fights.averaged_over(shown),
        f"Clear changes from {quoted(figures.variants[0])} are marked."
        * bool(ways & {"more", "less"}),
        "A mixed figure is a mean of set-ups that move opposite ways." * ("mixed" in ways),
    ]
    notes = [f"{name.capitalize()}: {meaning}." for name, meaning in stats.values() if meaning]
    if "endurance" in stats and figures.worn:
        notes.append(f"The armor is {listed(figures.worn.wearers())}.")
    return Scorecard(
        [fights.key_name(key), *(name for name, _ in stats.values())],
        lines,
        " ".join(filter(None, scopes)),
        " ".join(notes),
        list(cautions(figures, key)),
    )


def scores_at(figures: Figures, variant: str, at: Any, stats: Iterable[str]) -> list[Score]:
    """One variant's row in one set-up."""
    rows = figures.by("variant", figures.setup)
    row, base = rows.get((variant, at), {}), rows.get((figures.variants[0], at), {})
    compared = figures.comparable and row is not base
    return [
        _score(row, base, stat, figures.moves(variant, stat).get(at) if compared else None)
        for stat in stats
    ]


def _is_split(figures: Figures, stats: Iterable[str]) -> bool:
    few = figures.comparable and len(figures.fights.frame) <= _FEW_SETUPS * len(figures.variants)
    return few and any(figures.is_mixed(name, s) for name in figures.variants[1:] for s in stats)


def _overall(figures: Figures, variant: str, stat: str) -> Score:
    row, base = (figures.by("variant")[name] for name in (variant, figures.variants[0]))
    if row is base or not figures.comparable or stat not in row or stat not in base:
        return _score(row, base, stat, None)
    if figures.is_mixed(variant, stat):
        moves = list(figures.moves(variant, stat).values())
        note = f"mixed: {moves.count(MORE):,} up, {moves.count(LESS):,} down"
        return Score(_text(row[stat]), note, "mixed")
    return _score(row, base, stat, judged(row, base, stat, figures.among))


def _choices(
    figures: Figures, key: str, rows: dict[Any, Row], stats: Iterable[str], scopes: list[str]
) -> list[tuple[str, list[Score]]]:
    """A few of one key's values: the unbeaten and the best, or an even spread of numbers."""
    kept, starred = list(rows), []
    armor = key == figures.fights.swept("armor") and figures.worn
    if armor and key in (unbeaten := figures.results.unbeaten):
        starred = unbeaten[key].tolist()
        scopes.append("★ No other armor is better against every opponent.")
    if figures.numeric(key) and len(kept) > _MOST_CHOICES:
        last = _MOST_CHOICES - 1
        kept = [kept[round(place * (len(kept) - 1) / last)] for place in range(_MOST_CHOICES)]
    elif key.split(".")[0] == "a" and not figures.numeric(key):
        kept.sort(key=lambda at: (at not in starred, -rows[at]["win_a"].value))
    if len(rows) > _MOST_CHOICES:
        scopes.append(f"{_MOST_CHOICES} of {len(rows):,} choices are shown.")
    return [
        (
            _name(figures, key, at, False) + " ★" * (at in starred),
            [_score(rows[at], {}, stat, None) for stat in stats],
        )
        for at in kept[:_MOST_CHOICES]
    ]


def _name(figures: Figures, key: str, at: Any, whole: bool = True) -> str:
    """Unless it must stand `whole`, a value of one key goes without the key's name."""
    if key != SETUP and not whole:
        return plain(at)
    values = dict(zip(figures.parts(key), at if key == SETUP else [at], strict=True))
    sides = [f"{'against ' * (s == 'b')}{plain(values.pop(s))}" for s in "ab" if s in values]
    swept = [
        plain(one)
        if not whole and isinstance(one, str) and one != "none"
        else f"{figures.fights.key_name(name)}: {plain(one)}"
        for name, one in values.items()
    ]
    return "; ".join(filter(None, (" ".join(sides), *swept)))


def _rows(figures: Figures, key: str) -> dict[Any, Row]:
    return figures.by(key) if key == "variant" else figures.within(figures.variants[0], key)


def _score(row: Row, base: Row, stat: str, verdict: Verdict | None) -> Score:
    if stat not in row or verdict not in (MORE, LESS):
        return Score(_text(row[stat]) if stat in row else "")
    note = f"{'up' if verdict is MORE else 'down'} from {_text(base[stat])}"
    return Score(_text(row[stat]), note, "more" if verdict is MORE else "less")


def _text(figure: Figure) -> str:
    return f"{'≥' * figure.at_least}{figure.text}{'×' * (figure.stat == 'endurance')}"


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
            f"The length {where} {quoted(_name(figures, key, name, False))} misleads: "
            f"{said(stuck)} of fights are stalemates, "
            f"cut off at {limit}, and they make up {'most' if part > mean / 2 else 'part'} of it."
        )
        if stuck.value < 0.9:
            text += f" The rest take about {(mean - part) / (1 - stuck.value):,.0f}."
        yield text
    if any(row["endurance"].at_least for row in rows.values() if "endurance" in row):
        yield f"Some wearers outlast {limit}: raise max_rounds to see all that armor is worth."
    if figures.endless:
        yield f"Armor's worth leaves out some set-ups, in which the wearer outlasts {limit}."
    flattered = {
        name: (said(row["rounds_bare"]), said(other["rounds_bare"]))
        for name, row in rows.items()
        for other in reversed(list(rows.values()))
        if key == "variant" and figures.comparable and is_flattered(row, other, figures.among)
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
        yield "Some fighters are stand-ins, with figures that are not the rulebook's."
