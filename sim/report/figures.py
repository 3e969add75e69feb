"""The few figures that a report judges by, and when one of them is more or less than another."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum
from functools import cached_property
from math import floor, hypot, isfinite, log, log10
from typing import Any

import pandas as pd

from sim.plots._cells import Cells, Where, is_mirrored, is_round_robin, ranked
from sim.report.tested import tested
from sim.results.results import Results
from sim.stats import noise
from sim.stats.armor import EVEN_BARE
from sim.stats.average import shared_cells
from sim.stats.display import is_share
from sim.stats.intervals import wilson

# The least change that is worth a word: of a share, and of a length as a part of itself.
SMALL_SHARE, SMALL_RATIO = 0.02, 0.05
RARE_RATIO = 1.5  # a rare event that becomes this many times as common is worth a word too
FEWEST_DUELS = 100  # with fewer, the far tails of an interval cannot be trusted
SETUP = "set-up"  # a key for all that the scenario varies besides the variant
_OF_A = ("wipe_a", "any_down_a", "any_dead_a", "win_a", "win_score")
_OF_FIGHTS = (*_OF_A, "rounds_mean", "first_round_kill", "stalemate")


class Verdict(Enum):
    MORE = "more"
    LESS = "less"
    SAME = "same"
    UNCLEAR = "unclear"


MORE, LESS, SAME, UNCLEAR = Verdict


@dataclass(frozen=True)
class Figure:
    stat: str
    value: float
    margin: float  # 95%
    at_least: bool = False  # the round limit holds it down

    @cached_property
    def text(self) -> str:
        """To two figures or a whole percent, and never finer than the sample supports."""
        share = is_share(self.stat)
        value, margin = (part * (100 if share else 1) for part in (self.value, self.margin))
        if share:
            power = -1 if 1e-9 < min(value, 100 - value) < 0.95 else 0
        else:
            power = -2 if value < 1.25 else -1 if value < 9.95 else 0
        if margin > 0:
            coarsest = 1 if share else floor(log10(max(value, 1)))
            power = max(power, min(floor(log10(margin)), coarsest))
        shown, step = round(value, -power), 10.0**power
        if share and shown == 0 and value > 1e-9:
            return f"<{step:g}%"
        if share and shown == 100 and value < 100 - 1e-9:
            return f">{100 - step:g}%"
        return f"{shown:,.{max(-power, 0)}f}{'%' * share}"

    def change_from(self, other: Figure) -> tuple[float, float]:
        """The change and its margin, in units of the least change that is worth a word.

        Figures that share duels err together, so for them this margin is on the safe side.
        """
        if is_share(self.stat):
            change, margin = self.value - other.value, hypot(self.margin, other.margin)
            return change / SMALL_SHARE, margin / SMALL_SHARE
        margin, unit = (
            hypot(self.margin / self.value, other.margin / other.value),
            log(1 + SMALL_RATIO),
        )
        return log(self.value / other.value) / unit, margin / unit

    def versus(self, other: Figure, among: int) -> Verdict:
        """`among` is the number of comparisons that this one was picked from."""
        change, margin = self.change_from(other)
        margin, large = noise.doubt(margin, among), abs(change) >= 1
        if is_share(self.stat) and not large:
            rare, common = sorted(min(one.value, 1 - one.value) for one in (self, other))
            if common >= RARE_RATIO * rare and common >= 0.001 and self.text != other.text:
                return UNCLEAR if abs(change) <= margin else MORE if change > 0 else LESS
        if large and abs(change) > margin and self.text != other.text:
            lower = other if change > 0 else self
            if not lower.at_least:
                return MORE if change > 0 else LESS
        if self.at_least or other.at_least:
            return UNCLEAR
        return SAME if abs(change) + margin < 2 else UNCLEAR

    def exceeds(self, other: Figure, among: int) -> bool:
        """Surely, by however little."""
        change, margin = self.change_from(other)
        return not other.at_least and bool(noise.sign(change, margin, among) > 0)


Row = dict[str, Figure]


def judged(row: Row, base: Row, stat: str, among: int) -> Verdict:
    """As the figures say, but armor is not worth more merely because bare skin got worse."""
    if stat == "endurance" and is_flattered(row, base, among):
        gains = row["rounds_armored"].versus(base["rounds_armored"], among) is MORE
        return MORE if gains else UNCLEAR
    return row[stat].versus(base[stat], among)


def is_flattered(row: Row, base: Row, among: int) -> bool:
    """Whether armor measures higher where the bare fighter that it is measured by falls sooner."""
    return all(
        stat in row and stat in base and row[stat].versus(base[stat], among) is way
        for stat, way in (("endurance", MORE), ("rounds_bare", LESS))
    )


class Figures:
    """A run's figures, averaged over the cells that all its variants share."""

    def __init__(self, results: Results, where: Where = None, stalemates: bool = True) -> None:
        """Without `stalemates`, a cell that has them is left out under every variant."""
        of_foes = any(re.match(r"b\..*armor", key) for key in results._about["columns"])
        results = results._of_side_a() if results._has_groups and not of_foes else results
        self.results, self.facts = results, results._about
        self.fights = fights = Cells(results, "summary", where)
        self.variants: list[str] = fights.values("variant")
        self.mirrored, self.groups = is_mirrored(fights), "any_down_a" in fights.frame
        self.uneven = fights.uneven()
        shared = shared_cells(fights.frame, fights.labels) if self.uneven else fights.frame
        if not stalemates:
            spot = [shared[key] for key in fights.labels[1:]]
            shared = shared[~shared["round_limited"].groupby(spot, dropna=False).transform("any")]
        self.comparable = len(shared) > 0 and (self.facts["duels"] or FEWEST_DUELS) >= FEWEST_DUELS
        fights.frame = _with_shares(shared if len(shared) else fights.frame)
        self.worn: Cells | None = None
        self.endless = False  # whether armor's worth leaves out cases that nobody can finish
        self._where, self._has_armor = where, False
        self._means: dict[tuple[str, ...], dict[Any, Row]] = {}
        self._moves: dict[tuple[str, str, str], dict[Any, Verdict]] = {}
        self.varying = fights.varying()
        self.setup = self.varying[0] if len(self.varying) == 1 else SETUP
        # The comparisons of whole variants that any one of them is picked from.
        self.among = max(len(self.variants) - 1, 1) * 7

    @cached_property
    def party(self) -> bool:
        """Whether side A has several members."""
        if not self.groups:
            return False
        members = self.results._frame("members")
        return bool(members[members["side"] == "a"].duplicated(self.fights.labels).any())

    @cached_property
    def about_armor(self) -> bool:
        """A party's fight is only if its scenario varies armor, or asks of it."""
        if not self.party:
            return True
        variants = tested(self.results)[-len(self.variants) :] if self.variants[1:] else []
        words = [self.results.title, *self.varying, *(one for v in variants for one in v.lines)]
        return bool(re.search("armou?r", " ".join(words), re.IGNORECASE))

    def by(self, *keys: str) -> dict[Any, Row]:
        """A row for each value of one key, or for each tuple of values of several."""
        if keys not in self._means:
            columns = [part for key in keys for part in self.parts(key)]
            frame = self.fights.frame
            stats = [stat for stat in _OF_FIGHTS if stat in frame and frame[stat].notna().all()]
            if self.mirrored and not {"a", "b"} & set(columns):
                stats = [stat for stat in stats if stat not in _OF_A]
            if not self.party:
                stats = [stat for stat in stats if stat != "any_down_a"]
            rows: dict[Any, Row] = {}
            for name, mean in self._named(self.fights.mean(columns, *stats), keys):
                cut = mean["stalemate"] * self.facts["max_rounds"] / mean["rounds_mean"]
                rows[name] = {
                    stat: figure_of(mean, stat, stat == "rounds_mean" and cut >= SMALL_RATIO)
                    for stat in stats
                }
            if self.worn:
                means = self.worn.mean(columns, "endurance", "rounds_armored", "rounds_bare")
                for name, mean in self._named(means, keys):
                    worth = figure_of(mean, "endurance", mean["endurance_lower_bound"])
                    rows[name]["endurance"] = worth
                    # Neither part of a ratio is less certain than the ratio.
                    for part in ("rounds_armored", "rounds_bare"):
                        margin = mean[part] * worth.margin / worth.value
                        cut = worth.at_least and part == "rounds_armored"
                        rows[name][part] = Figure(part, mean[part], margin, cut)
            self._means[keys] = rows
        return self._means[keys]

    def within(self, variant: str, key: str) -> dict[Any, Row]:
        """One variant's row for each value of a key; numbers in their order."""
        rows = {at: row for (own, at), row in self.by("variant", key).items() if own == variant}
        return dict(sorted(rows.items())) if self.numeric(key) else rows

    def moves(self, variant: str, stat: str, key: str = "") -> dict[Any, Verdict]:
        """What a variant does to a figure in each set-up, or at each value of a key."""
        key = key or self.setup
        if stat == "endurance":
            self.with_armor()
        if (variant, stat, key) not in self._moves:
            old, new = self.within(self.variants[0], key), self.within(variant, key)
            among = max(len(new) * len(self.variants), self.among)
            self._moves[variant, stat, key] = {
                at: judged(new[at], old[at], stat, among)
                for at in new
                if stat in new[at] and stat in old.get(at, ())
            }
        return self._moves[variant, stat, key]

    def is_mixed(self, variant: str, stat: str) -> bool:
        """Whether it surely rises in one set-up and falls in another, so that a mean misleads."""
        return bool(self.varying) and {MORE, LESS} <= set(self.moves(variant, stat).values())

    def standings(self, variant: str) -> dict[Any, Figure]:
        """In a round robin, each fighter's score against the others. Otherwise empty."""
        cells = Cells(self.results, "summary", {"variant": variant})
        rows = ranked(cells).to_dict("records") if self.mirrored and is_round_robin(cells) else []
        return {row["a"]: figure_of(row, "win_score") for row in rows}

    def choices(self) -> list[str]:
        """The keys whose values can be compared: each has met the same field."""
        frame, labels = self.fights.frame, self.fights.labels

        def is_fair(key: str) -> bool:
            rest = frame.drop_duplicates([name for name in labels if name != key])
            return len(rest) * frame[key].nunique(dropna=False) == len(frame)

        keys = [key for key in self.varying if is_fair(key)]
        return [SETUP] * ({"a", "b"} <= set(self.varying) - set(keys) and not self.mirrored) + keys

    def parts(self, key: str) -> list[str]:
        return self.varying if key == SETUP else [key]

    def numeric(self, key: str) -> bool:
        return key != SETUP and self.fights.numeric(key)

    def _named(self, means: pd.DataFrame, keys: tuple[str, ...]) -> list[tuple[Any, Any]]:
        rows = means.to_dict("records")
        for row in rows if SETUP in keys else ():
            row[SETUP] = tuple(row[key] for key in self.varying)
        return [(tuple(row[k] for k in keys) if keys[1:] else row[keys[0]], row) for row in rows]

    def with_armor(self) -> Figures:
        """Add armor's worth to the rows. It takes further duels, so only when it is asked for."""
        if self._has_armor or not self.about_armor:
            return self
        self._has_armor, self._means = True, {}
        spots, table = self.fights.frame[self.fights.labels].drop_duplicates(), self.results._worn()
        if table.empty or spots.merge(table[list(spots)]).empty:
            return self
        worn = Cells.having(self.results, "endurance", self._where)
        frame = worn.frame.merge(spots)
        # Endurance is 1 where even the bare fighter outlasts the limit, and nothing can be said to
        # exceed a baseline that the limit cuts off. Such a case is left out under every variant.
        case = [frame[key] for key in (*worn.labels[1:], "wearer")]
        endless, cut = (
            flags.groupby(case, dropna=False).transform("any")
            for flags in (
                frame["notes"].str.contains(EVEN_BARE),
                frame["endurance_lower_bound"] & (frame["variant"] == self.variants[0]),
            )
        )
        if len(self.variants) > 1 and not (endless | cut).all():
            endless |= cut
        worn.frame = frame[~endless & frame["endurance"].notna()]
        self.worn, self.endless = worn if len(worn.frame) else None, bool(endless.any())
        return self


def _with_shares(frame: pd.DataFrame) -> pd.DataFrame:
    """With the shares that the summary implies, and intervals for those that lack one."""
    shares = {"stalemate": frame["stalemate"]}
    shares["win_score"] = (1 + frame["win_a"] - frame["win_b"]) / 2
    columns: dict[str, Any] = {}
    for stat, share in shares.items():
        value = low = high = share.to_numpy(float)
        if frame["duels"].notna().all():
            low, high = wilson(value, frame["duels"].to_numpy(float))
        columns |= {stat: value, f"{stat}_low": low, f"{stat}_high": high}
    return frame.assign(**columns)


def figure_of(row: Mapping[Any, Any], stat: str, at_least: bool = False) -> Figure:
    margin = max(row[f"{stat}_high"] - row[stat], row[stat] - row[f"{stat}_low"])
    return Figure(stat, row[stat], margin if isfinite(margin) else row[stat], bool(at_least))
