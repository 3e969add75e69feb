"""Rebalanced tables and outliers in the terminal."""

from __future__ import annotations

from collections.abc import Callable

import pandas as pd

from sim.balance.outliers import FAIR
from sim.balance.rebalancing import KEPT, Rebalanced
from sim.balance.search import NO_EFFECT, OUT_OF_RANGE
from sim.cli.balance_text import Row, print_method, print_rows, starred
from sim.cli.output import say
from sim.stats.display import counted, with_margin
from sim.stats.noise import CLOSE

_STANDING = "A standing is the share of wins against the field, with a draw as half a win."
_STATUS = {
    OUT_OF_RANGE: "no value in the range restores the standing; this one comes closest",
    NO_EFFECT: "the value changes nothing for this piece, so it is left as it is",
    KEPT: "the field carries it too, so it stays as the yardstick",
}


def spread_text(found: Rebalanced) -> str:
    def said(row: Row) -> str:
        spread, widest = (
            f"{row[f'{name}_low'] * 100:.1f} to {row[f'{name}_high'] * 100:.1f}"
            for name in ("spread", "widest")
        )
        exact = f"widest {row['widest'] * 100:.1f}"
        details = f"{spread}; widest {widest}" if row["method"] == "sampled" else exact
        return f"{row['spread'] * 100:.1f} {row['table']} ({details})"

    stages = ", ".join(map(said, found.spread.to_dict("records")))
    return f"Spread from the baseline, in percentage points (root mean square): {stages}."


def print_rebalanced(found: Rebalanced, vary: str) -> None:
    table = found.table
    figures: dict[str, Callable[[Row], str]] = {
        "was": lambda row: "" if pd.isna(row["was"]) else str(row["was"]),
        "proposed": lambda row: "" if pd.isna(row["proposed"]) else str(row["proposed"]),
        "baseline": lambda row: with_margin(row, "baseline", "win_a"),
        "before": lambda row: with_margin(row, "before", "win_a"),
        "after": lambda row: starred(row, with_margin(row, "after", "win_a")),
    }
    say(f"New values of {vary}. {_STANDING}")
    print_rows(table, [], figures, [table.columns[0], "status"])
    print()
    for status, meaning in _STATUS.items():
        if (table["status"] == status).any():
            say(f"{status}: {meaning}.", "  ")
    print_method(table, any(table["round_limited"]))
    say(spread_text(found), "  ")


def print_outliers(found: pd.DataFrame, margin: float, everything: bool) -> None:
    first = found["variant"].iloc[0]
    figures: dict[str, Callable[[Row], str]] = {
        "gp": lambda row: "" if pd.isna(row["price_gp"]) else f"{row['price_gp']:,g}",
        "standing": lambda row: starred(row, with_margin(row, "standing", "win_a")),
        "change": lambda row: with_margin(row, "change", "win_a", signed=True),
        "lead": lambda row: with_margin(row, "lead", "win_a", signed=True),
    }
    flagged = False
    for (variant, key), rows in found.groupby(["variant", "key"], sort=False):
        odd = rows[rows["verdict"] != FAIR]
        new = odd if variant == first else odd[odd["verdict"] != odd["baseline_verdict"]]
        unsure = new[new["verdict"] == CLOSE]
        shown = rows if everything else new.drop(unsure.index)
        since = "" if variant == first else f" that {first} does not have"
        say(f"{variant}, {key}: {counted(len(new) - len(unsure), 'outlier')}{since}", "  ")
        if len(shown):
            shown = shown.sort_values(["class", "standing"], ascending=[True, False])
            own = {name: show for name, show in figures.items() if name != "change" or since}
            print_rows(shown, [], own, ["item", "class", "verdict", "rival"])
            flagged |= any(shown["round_limited"])
        if len(unsure) and not everything:
            say(f"Too close to call: {', '.join(unsure['item'])}.", "  ")
        print()
    say(
        f"{_STANDING} Pointless: a rival of its class that costs no more is over "
        f"{margin * 100:g} points ahead. Dominant: that far ahead of its whole class, without "
        "being the dearest."
    )
    if found["price_gp"].isna().any():
        say("Pieces without a price are compared only with each other, as if they cost the same.")
    print_method(found, flagged)
