"""The few figures that a report judges by, and when one of them is more or less than another."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum
from math import floor, hypot, isfinite, log, log10
from typing import Any

import pandas as pd

from sim.plots._cells import Cells, Where, is_mirrored, is_round_robin, ranked
from sim.plots._words import key_name, plain
from sim.results.results import Results
from sim.stats import noise
from sim.stats.armor import EVEN_BARE
from sim.stats.average import shared_cells
from sim.stats.display import is_share
from sim.stats.intervals import wilson

# The least change that is worth a word: of a share, and of a length as a part of itself.
SMALL_SHARE, SMALL_RATIO = 0.02, 0.05
FEWEST_DUELS = 100  # with fewer, the far tails of an interval cannot be trusted
MATCHUP = "matchup"  # a key for A and B together
_OF_FIGHTS = (
    "rounds_mean",
    "win_a",
    "win_score",
    "wipe_a",
    "any_down_a",
    "first_round_kill",
    "stalemate",
)


class Verdict(Enum):
    MORE = "more"
    LESS = "less"
    SAME = "same"
    UNCLEAR = "unclear"


@dataclass(frozen=True)
class Figure:
    stat: str
    value: float
    margin: float  # 95%
    at_least: bool = False  # the round limit holds it down

    @property
    def text(self) -> str:
        """To two figures or a whole percent, and never finer than the sample supports."""
        share = is_share(self.stat)
        value, margin = (part * (100 if share else 1) for part in (self.value, self.margin))
        if share:
            power = -1 if 0 < value < 0.95 else 0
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
        margin = noise.doubt(margin, among)
        if abs(change) >= 1 and abs(change) > margin and self.text != other.text:
            lower = other if change > 0 else self
            if not lower.at_least:
                return Verdict.MORE if change > 0 else Verdict.LESS
        if self.at_least or other.at_least:
            return Verdict.UNCLEAR
        return Verdict.SAME if abs(change) + margin < 2 else Verdict.UNCLEAR

    def exceeds(self, other: Figure, among: int) -> bool:
        """Surely, by however little."""
        change, margin = self.change_from(other)
        return not other.at_least and bool(noise.sign(change, margin, among) > 0)


Row = dict[str, Figure]


class Figures:
    """A run's figures, averaged over the cells that all its variants share."""

    def __init__(self, results: Results, where: Where = None, stalemates: bool = True) -> None:
        """Without `stalemates`, a cell that has them is left out under every variant."""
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

    def by(self, *keys: str) -> dict[Any, Row]:
        """A row for each value of one key, or for each tuple of values of several."""
        if keys not in self._means:
            columns = [part for key in keys for part in ("ab" if key == MATCHUP else [key])]
            stats = [stat for stat in _OF_FIGHTS if stat in self.fights.frame]
            if self.mirrored and not {"a", "b"} & set(keys):
                stats = [stat for stat in stats if not stat.startswith(("win_", "wipe_", "any_"))]
            rows: dict[Any, Row] = {}
            for name, mean in _named(self.fights.mean(columns, *stats), keys):
                cut = mean["stalemate"] * self.facts["max_rounds"] / mean["rounds_mean"]
                rows[name] = {
                    stat: _figure(mean, stat, stat == "rounds_mean" and cut >= SMALL_RATIO)
                    for stat in stats
                }
            if self.worn:
                means = self.worn.mean(columns, "endurance", "rounds_armored", "rounds_bare")
                for name, mean in _named(means, keys):
                    worth = _figure(mean, "endurance", mean["endurance_lower_bound"])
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

    def standings(self, variant: str) -> dict[Any, Figure]:
        """In a round robin, each fighter's score against the others. Otherwise empty."""
        cells = Cells(self.results, "summary", {"variant": variant})
        rows = ranked(cells).to_dict("records") if self.mirrored and is_round_robin(cells) else []
        return {row["a"]: _figure(row, "win_score") for row in rows}

    def choices(self) -> list[str]:
        """The keys whose values can be compared: each has met the same field."""
        frame, labels = self.fights.frame, self.fights.labels

        def is_fair(*keys: str) -> bool:
            rest = frame.drop_duplicates([name for name in labels if name not in keys])
            return len(rest) * len(frame.drop_duplicates(list(keys))) == len(frame)

        varying = self.fights.varying()
        keys = [key for key in varying if is_fair(key)]
        paired = {"a", "b"} <= set(varying) - set(keys) and not self.mirrored and is_fair("a", "b")
        return [MATCHUP] * paired + keys

    def numeric(self, key: str) -> bool:
        return key != MATCHUP and self.fights.numeric(key)

    def side(self, side: str = "a") -> str:
        """The fighter's name, if that tells the sides apart."""
        own, other = (self.fights.values(s) for s in (side, "b" if side == "a" else "a"))
        return plain(own[0]) if len(own) == 1 and own[0] not in other else f"side {side.upper()}"

    def key_name(self, key: str) -> str:
        return key_name(key, self.side("a"), self.side("b"))

    def with_armor(self) -> Figures:
        """Add armor's worth to the rows. It takes further duels, so only when it is asked for."""
        if self._has_armor:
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


def _named(means: pd.DataFrame, keys: tuple[str, ...]) -> list[tuple[Any, Mapping[Any, Any]]]:
    if MATCHUP in keys:
        means = means.assign(**{MATCHUP: means["a"] + " against " + means["b"]})
    rows = means.to_dict("records")
    return [(tuple(row[k] for k in keys) if keys[1:] else row[keys[0]], row) for row in rows]


def _figure(row: Mapping[Any, Any], stat: str, at_least: bool = False) -> Figure:
    margin = max(row[f"{stat}_high"] - row[stat], row[stat] - row[f"{stat}_low"])
    return Figure(stat, row[stat], margin if isfinite(margin) else row[stat], bool(at_least))
