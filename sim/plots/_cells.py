"""Picking the rows that a plot shows, averaging them, and saying which they were."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import pandas as pd

from sim.errors import Problem, SimError, suggest
from sim.plots._words import capital, key_name, listed, plain
from sim.results.results import Results
from sim.stats.armor import EVEN_BARE
from sim.stats.average import averaged
from sim.stats.display import ARMOR_STATS, Stat, described
from sim.stats.rows import WITHIN_CELL
from sim.stats.selection import NoMatch, required
from sim.systems.base import STAND_IN

Where = Mapping[str, Any] | None
NO_GROUPS = 'no group fights in these cells. Add [groups.NAME], or a side like b = "4 orc".'
_EMPTY = {
    "members": NO_GROUPS,
    "armor": "nobody wears armor in these cells. Give a fighter some, or pick other cells.",
    "differences": "there is nothing to compare with the baseline. Add or pick a second variant.",
}
_FLAGS = ("round_limited", "endurance_lower_bound")
_MOST_REMARKS = 3


class Cells:
    """The rows of one table that `where` picks."""

    def __init__(self, results: Results, table: str, where: Where, stat: str = "") -> None:
        self.facts = checked(results)._about
        self.results, self.table = results, table
        self.labels: list[str] = list(self.facts["columns"])
        quick = table == "armor" and not stat.startswith("hp_equivalent")
        self.frame = self._whole = results._worn() if quick else results._frame(table)
        within = WITHIN_CELL[table] if table in ("armor", "members") else ()
        self.keys = [*self.labels, *(key for key in within if key in self.frame)]
        self.picked: list[str] = []
        if not isinstance(where, Mapping | None):
            fix = 'must be a dictionary. Write it like where={"variant": "base"}.'
            raise SimError(Problem(fix, "where"))
        self._require_rows()
        for key, value in (where or {}).items():
            self.pick(key, value)

    @classmethod
    def having(cls, results: Results, stat: str, where: Where, table: str | None = None) -> Cells:
        """The rows of the table that holds a statistic."""
        cells = cls(
            results, table or ("armor" if stat in ARMOR_STATS else "summary"), where, str(stat)
        )
        stats = [
            name
            for name, column in cells.frame.items()
            if isinstance(name, str) and column.dtype.kind in "if" and name not in cells.keys
            if not name.startswith("_") and not name.endswith(("_low", "_high", "duels"))
        ]
        if stat not in stats:
            near = suggest(stat, stats if table else [*stats, *ARMOR_STATS])
            raise SimError(Problem(f'there is no statistic "{stat}". {near}', "stat"))
        if cells.table == "armor":
            cells._pick_wearer()
        return cells

    def pick(self, key: str, value: Any) -> None:
        self.require(key, "where")
        whole = (self.results._frame("summary") if key in self.labels else self._whole)[key]
        try:  # here a list is always any of its values; a stack goes by its label
            any_of = tuple(value) if isinstance(value, list) else value
            wanted = required(key, any_of, whole.unique().tolist())
        except NoMatch as fault:
            raise SimError(Problem(str(fault), "where")) from None
        self.frame = self.frame[self.frame[key].isin(wanted)]
        self.picked.append(key)
        self._require_rows()

    def require(self, key: str, argument: str) -> None:
        if key not in self.keys:
            fix = f'there is no column "{key}". {suggest(key, self.keys)}'
            raise SimError(Problem(fix, argument))

    def _require_rows(self) -> None:
        if self.frame.empty:
            why = _EMPTY.get(self.table, "no cell has all of those values. Leave one out.")
            raise SimError(Problem(why, "where" if self.picked else "", self.facts["file"]))

    def _pick_wearer(self) -> None:
        """Where a sweep tries armor or weapons on one side, that side's armor is the question.

        Otherwise, in a group fight, it is the party's.
        """
        if not {"wearer", "armor"} & set(self.picked) and (
            self._changing("armor") or self._changing("weapon")
        ):
            defender = "b" if self.attacker() == "a" else "a"
            if defender in self.values("wearer"):
                self.pick("wearer", defender)
        elif (
            self.results._has_groups and "a" in self.values("wearer") and "armor" not in self.picked
        ):
            self.pick("wearer", "a")

    def values(self, key: str) -> list[Any]:
        return self.frame[key].unique().tolist()

    def varying(self) -> list[str]:
        """The columns, besides the variant, that tell these cells apart."""
        return [key for key in self.labels[1:] if self.frame[key].nunique(dropna=False) > 1]

    @cached_property
    def sides(self) -> tuple[str, str]:
        """What a reader calls A and B: by name, where one name will do."""
        a, b = (self.values(side) for side in "ab")
        lists = [name for name in self.facts["groups"] if re.search(r",|^\d+ |^party$", name)]
        one = plain(a[0]) if len(a) == 1 else "the party" if self.facts["groups"] else "the fighter"
        other = (
            plain(b[0]) if len(b) == 1 else "the enemy" if self.facts["groups"] else "the opponent"
        )
        if a[0] in lists:
            one = "the party"
        if b[0] in lists or ", then " in b[0]:
            other = "the enemy"
        return (one, other) if one != other else (f"the first {one}", f"the second {one}")

    def side(self, side: str) -> str:
        return self.sides[side == "b"]

    def written(self, side: str, name: str) -> str:
        """A side as the scenario has it, unless a sweep of its size makes "2 orc" untrue."""
        resized = any(key.startswith(f"{side}.members.") for key in self.labels)
        return self.side(side) if resized and len(self.values(side)) == 1 else plain(name)

    def wearers(self) -> list[str]:
        return [f"{self.side(side)}'s" for side in self.values("wearer")]

    def key_name(self, key: str) -> str:
        return key_name(key, *self.sides)

    def described(self, stat: str, *by: str) -> Stat:
        """With the sides' names, and with the keys that it is plotted `by` in its question."""
        words = described(stat, self.sides, self.results._routed)
        keys = f", by {listed(map(self.key_name, by))}?" if by else "?"
        return words._replace(question=words.question.removesuffix("?") + keys)

    def numeric(self, key: str) -> bool:
        return self.frame[key].dtype.kind in "if"

    def sizes(self) -> list[str]:
        """The sweep keys that say how many of a fighter are in a group."""
        return [
            key
            for key in self.varying()
            if key.split(".")[1:2] == ["members"] and self.numeric(key)
        ]

    def swept(self, gear: str) -> str | None:
        """The sweep key, if any, that changes a fighter's "weapon" or "armor"."""
        keys = [key for key in self.labels[3:] if key.split(".")[1:] == [gear]]
        return max(keys, key=lambda key: self.frame[key].nunique(), default=None)

    def _changing(self, gear: str) -> str:
        """As `swept`, but a key within the item will do, such as "b.armor.bonus"."""
        deeper = (key for key in self.labels[3:] if key.split(".")[1:2] == [gear])
        return self.swept(gear) or next(deeper, "")

    def attacker(self) -> str:
        """The side whose blows the scenario is about."""
        armor, weapon = self._changing("armor"), self._changing("weapon")
        if armor.startswith(("a.", "b.")):
            return "b" if armor.startswith("a.") else "a"
        return "b" if weapon.startswith("b.") else "a"

    def mean(self, by: Sequence[str], *stats: str) -> pd.DataFrame:
        """As `Results.table(by=...)`, over the picked rows; only `stats`, if any are named."""
        frame = self.frame
        if stats:
            own = [f"{stat}{end}" for stat in stats for end in ("", "_low", "_high", "_noise")]
            kept = {*self.keys, *own, *_FLAGS, "round"}
            frame = frame[[c for c in frame if c in kept or str(c).startswith("_")]]
        return averaged(frame, self.table, self.labels, list(by))

    def scope(self, shown: Sequence[str]) -> str:
        """Which cells these are, and what is averaged when only `shown` are told apart."""
        varying = self.varying()
        a, b = (self.written(side, self.frame[side].iloc[0]) for side in "ab")
        parts = [
            f"{a} against {b}" if not {"a", "b"} & set(varying) else "",
            f"against {b}" * ("a" in varying and "b" not in varying),
            f"for {self.side('a')}" * ("b" in varying and "a" not in varying),
        ]
        parts += [
            f"the armor is {listed(self.wearers())}"
            if key == "wearer"
            else f"{self.key_name(key)}: {listed(self.values(key))}"
            for key in self.keys
            if key not in shown and (key in (*self.picked, "wearer") or len(self.values(key)) == 1)
            if key not in ("a", "b", "variant", "side")
            and not (
                key == "armor"
                and key not in self.picked
                and (self.swept("armor") or self.facts["groups"])
            )
        ]
        said = capital("; ".join(filter(None, parts)))
        return f"{said}{'. ' * bool(said)}{self.averaged_over(shown)}".strip()

    def averaged_over(self, shown: Sequence[str]) -> str:
        hidden = [key for key in self.varying() if key not in shown]
        over = [
            f"{len(self.values(key)):,} {'choices of ' * (key not in ('a', 'b', 'matchup'))}"
            f"{self.key_name(key)}{'s' * (key in ('a', 'b', 'matchup'))}"
            for key in hidden
        ]
        if hidden[:2] == ["a", "b"]:
            over[:2] = [f"{len(self.frame[['a', 'b']].drop_duplicates()):,} pairings"]
        return f"Averaged over {listed(over, 9)}." if over else ""

    def uneven(self) -> bool:
        """Whether some variant lacks cells that another has."""
        spots = self.frame[self.labels].drop_duplicates()
        return len(spots) < spots["variant"].nunique() * len(
            spots[self.labels[1:]].drop_duplicates()
        )

    def footnotes(self, stat: str | None = None) -> list[str]:
        """What a reader must know, even if the plot is all that they see."""
        notes = []
        if self.uneven():
            notes.append(
                "Some set-ups are missing under some variants: compare averages with care."
            )
        if stat and (empty := int(self.frame[stat].isna().sum())):
            notes.append(f"Left out: {empty:,} of {len(self.frame):,} rows, which have no {stat}.")
        if stat == "endurance" and self.frame["notes"].str.contains(EVEN_BARE).any():
            notes.append("Where even the bare fighter outlasts the limit, endurance says little.")
        if stat in ("rounds_median", "rounds_p90") and self.varying():
            notes.append("An average is of each set-up's own percentile.")
        return [
            *weapons_only(self.facts),
            *notes,
            *map(capital, remarks(self.facts, _MOST_REMARKS)),
        ]

    def method(self, intervals: str) -> str:
        method = self.results.method.replace(" a cell", " of each set-up")
        return f"{method[0].upper()}{method[1:]}." + f" {intervals}" * (not self.facts["exact"])


def weapons_only(facts: Mapping[str, Any]) -> list[str]:
    """A sentence, if any creature fights without something that decides fights."""
    lacking = facts.get("weapons_only") or {}
    lacks = listed(dict.fromkeys(what for own in lacking.values() for what in own), 6)
    who = f"{capital(listed(lacking))} fight{'s' * (len(lacking) == 1)}"
    return [f"{who} with weapons only here, without {lacks}."] * bool(lacking)


def remarks(facts: Mapping[str, Any], most: int | None) -> list[str]:
    """What is assumed of the fighters, stand-ins first. Of the rest, only whom they are about."""
    every = sorted(facts["remarks"], key=lambda remark: STAND_IN not in remark)
    rest = every[most:] if most else []
    whom = listed(dict.fromkeys(remark.partition(": ")[0] for remark in rest))
    more = [f"The report says what else is assumed of {whom}."] * bool(rest)
    return [f"{remark}." for remark in every[:most]] + more


def is_mirrored(cells: Cells) -> bool:
    """Whether the same several fighters take both sides, so that "A wins" means nothing."""
    same = len(cells.values("a")) > 1 and set(cells.values("a")) == set(cells.values("b"))
    pairs = set(zip(cells.frame["a"], cells.frame["b"], strict=True))
    lopsided = any(key.startswith(("a.", "b.")) for key in cells.labels)
    return same and not lopsided and all((b, a) in pairs for a, b in pairs)


def is_round_robin(cells: Cells) -> bool:
    """A ranking is fair only if everyone has met the same field."""
    a, b = cells.values("a"), cells.values("b")
    met = set(zip(cells.frame["a"], cells.frame["b"], strict=True))
    same = set(a) == set(b)
    return min(len(a), len(b)) > 1 and all((x, y) in met or (same and x == y) for x in a for y in b)


def ranked(cells: Cells) -> pd.DataFrame:
    """Each A's mean `win_score`, best first. The cells gain that column and lose mirror fights."""
    frame = cells.frame
    if set(frame["a"]) == set(frame["b"]):
        frame = frame[frame["a"] != frame["b"]]
    # The two wins' errors are taken to add in full, which they do when there are no draws.
    cells.frame = frame.assign(
        win_score=(1 + frame["win_a"] - frame["win_b"]) / 2,
        win_score_low=(1 + frame["win_a_low"] - frame["win_b_high"]) / 2,
        win_score_high=(1 + frame["win_a_high"] - frame["win_b_low"]) / 2,
    )
    means = cells.mean(["a"], "win_score")
    return means.sort_values("win_score", ascending=False, kind="stable", ignore_index=True)


def checked(results: object) -> Results:
    if not isinstance(results, Results):
        fix = f"a plot takes what sim.run or sim.load returns, not a {type(results).__name__}."
        raise SimError(Problem(f"{fix} Pick cells with where=.", "results"))
    return results


def limit_note(cells: Cells, stat: str) -> str:
    limit = f"the limit of {cells.facts['max_rounds']:,} rounds"
    if cells.table == "differences":
        return f"stalemates, so the change depends on {limit}."
    if stat.startswith("endurance"):
        return f"a lower bound, since some wearers outlast {limit}."
    return f"includes stalemates, cut short at {limit}."
