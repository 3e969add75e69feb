"""The words for figures, verdicts and set-ups. A verdict's word is looked up, never written out."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from sim.plots._words import capital, listed, plain
from sim.report.figures import (
    LESS,
    MORE,
    SAME,
    SETUP,
    UNCLEAR,
    Figure,
    Figures,
    Verdict,
)
from sim.stats.display import lost


class Wording(NamedTuple):
    subject: str  # {} is side A
    amount: str  # {} is the figure
    more: str = "more often"
    less: str = "less often"
    same: str = "about as often"
    most: str = "most often"
    least: str = "least often"
    unclear: str = "more or less often"  # after "it is not clear whether"
    weight: float = 1  # how much a change in it matters, beside as large a change in the others

    def of(self, verdict: Verdict) -> str:
        return {MORE: self.more, LESS: self.less, SAME: self.same, UNCLEAR: self.unclear}[verdict]


WORDING = {
    "rounds_mean": Wording(
        "fights are",
        "{} rounds",
        "less deadly",
        "deadlier",
        "about as deadly",
        "longest",
        "deadliest",
        "longer or shorter",
    ),
    "win_a": Wording("{} wins", "{} of fights"),
    "wipe_a": Wording("{} is {lost}", "{} of fights", weight=1.5),
    "any_down_a": Wording("someone in {} drops", "{} of fights"),
    "first_round_kill": Wording("fights end in round 1", "{} of them"),
    "stalemate": Wording("fights end in stalemate", "{} of them"),
    "endurance": Wording(
        "armor is",
        "its wearer lasts {} times as long as bare",
        "worth more",
        "worth less",
        "worth about as much",
        "worth most",
        "worth least",
        "worth more or less",
    ),
}


def wording(figures: Figures, stat: str) -> Wording:
    """For a party a short fight is as often an easy one, so it is not called deadly."""
    if figures.groups and stat == "rounds_mean":
        return WORDING[stat]._replace(
            more="longer", less="shorter", same="about as long", least="shortest"
        )
    return WORDING[stat]


def subject(figures: Figures, stat: str) -> str:
    return of_side_a(figures, WORDING[stat].subject)


def of_side_a(figures: Figures, text: str) -> str:
    return text.format(figures.fights.side("a"), lost=lost("a", figures.results._routed))


def quoted(name: Any) -> str:
    return f"“{plain(name)}”"


def sentence(text: str) -> str:
    return f"{capital(text)}."


def said(figure: Figure) -> str:
    return "at least " * figure.at_least + figure.text.replace("<", "under ").replace(">", "over ")


def amount(figure: Figure) -> str:
    return WORDING[figure.stat].amount.format(said(figure))


def setup_name(figures: Figures, row: Mapping[Any, Any]) -> str:
    """What sets one row of a table apart from the others, its variant aside."""
    swept = [key for key in figures.varying if key not in ("a", "b")]
    parts = [f"{figures.fights.key_name(key)}: {plain(row[key])}" for key in swept]
    a, b = (figures.fights.written(side, row[side]) for side in "ab")
    return f"{a} against {b}" + f" ({'; '.join(parts)})" * bool(parts)


def method(figures: Figures) -> str:
    """How much was run, and how."""
    summary, how = figures.results._frame("summary"), figures.results.method
    setups = len(summary.drop_duplicates(figures.fights.labels[1:]))
    sizes = ((len(figures.facts["variants"]), "variant"), (setups, "set-up"))
    size = " in ".join(f"{count:,} {noun}s" for count, noun in sizes if count > 1)
    return f"{size}; {how.replace(' a cell', ' of each')}" if size else how.replace(" a cell", "")


def on_average(figures: Figures, key: str = "") -> str:
    """For a sentence that tells apart only the values of `key`."""
    return "on average, " * bool(set(figures.varying) - set(figures.parts(key)))


def under(figures: Figures, variant: str) -> str:
    return f"under {quoted(variant)}, " if len(figures.variants) > 1 else ""


def with_value(figures: Figures, stat: str, key: str, value: Any, first: bool = False) -> str:
    """The words for one value of a key. Its first mention says what the key is."""
    about_a, name = "{}" in WORDING[stat].subject, figures.fights.key_name(key)
    if key == SETUP:
        each = [
            with_value(figures, stat, *one, True)
            for one in zip(figures.varying, value, strict=True)
        ]
        withs = listed((one.removeprefix("with ") for one in each if one.startswith("with ")), 9)
        sides = [one for one in each if not one.startswith("with ")]
        return " ".join([*sides, *[f"with {withs}"] * bool(withs)])
    if key in ("a", "b"):
        return f"{'against' if key == 'b' else 'as' if about_a else 'for'} {quoted(value)}"
    if about_a:  # whose it is goes without saying
        name = name.removeprefix(f"{figures.fights.side('a')}'s ")
    if isinstance(value, bool):
        return f"with {name if first else 'it'} {'on' if value else 'off'}"
    if not isinstance(value, str):
        return f"{f'with {name} ' * first}at {plain(value)}"
    whose = first and (key.startswith("b.") or not key.endswith((".weapon", ".armor")))
    if value == "none":
        other = f" on {figures.fights.side('b')}" * (first and key.startswith("b."))
        return f"with no {key.rpartition('.')[2].replace('_', ' ')}{other}"
    return f"with {quoted(value)}{f' as {name}' * whose}"
