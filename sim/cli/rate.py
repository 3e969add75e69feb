"""`sim rate`."""

from __future__ import annotations

from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import click

from sim.cli import duel, options
from sim.errors import Problem, SimError

if TYPE_CHECKING:
    import pandas as pd

    from sim.balance.rating import Scale
    from sim.balance.solver import How

_MOST_ROWS = 20


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("words", nargs=-1, type=click.UNPROCESSED, metavar="CREATURE... [--KEY VALUE]...")
@click.option("--party", metavar="MEMBERS", help='In place of the standard: "4 fighter {level}".')
@click.option(
    "--plot",
    metavar="FILE",
    help="Draw measured against printed.  [default: ratings.png, for a long table]",
)
@options.everything
@options.data_format
@duel.shared_options
def rate(
    words: tuple[str, ...],
    party: str | None,
    plot: str | None,
    everything: bool,
    data_format: str,
    variant: str | None,
    **how: Any,
) -> None:
    """Measure the level at which a standard party finds each creature a fair fight.

    `creatures` is the whole bestiary, and `all` a file's own fighters. Each of a file's variants is
    compared with its first. The flags are those of `sim duel`, with the creature as `b`:

    \b
      sim rate ogre troll my-stat-block.txt --system 5e
      sim rate ogre --b.hp 80 --armor-model protection
      sim rate creatures --file armor-as-protection
    """
    from sim.balance import rating
    from sim.cli import balance_text

    scenario, how = duel.asked("rate", words, _named, variant=variant, **how)
    for flag in scenario._flags.values():
        if flag.startswith(("--a.", "--both.")):
            raise SimError(
                Problem("would change the standard party. Name yours with --party.", flag)
            )
    if variant is None and not any(path[0] == "variants" for path in scenario._flags):
        scenario._only = None
    names = scenario._data["matchups"][0]["b"]
    scale = rating.scale_for(scenario, names, party, cast("How", how))
    found = rating.rated(scale)
    long = found["fighter"].nunique() > _MOST_ROWS
    if plot is None and long and data_format == "table" and found["printed"].notna().any():
        names = (f"ratings{f'-{n}' * (n > 1)}.png" for n in count(1))
        plot = next(name for name in names if not Path(name).exists())
    short = long and not everything
    try:
        balance_text.show(scale.solver, found, data_format, lambda: _print(found, scale, short))
    finally:  # even if `| head` has read enough
        if plot:
            _draw(found, plot)


def _named(names: list[str]) -> dict[str, Any]:
    if not names:
        raise click.UsageError("Name a creature, as in: sim rate ogre troll --system 5e")
    return {"b": names if names[1:] else names[0]}


def _draw(found: pd.DataFrame, file: str) -> None:
    from sim import plots

    try:
        plots.ratings(found).savefig(file, dpi=150)
    except (OSError, ValueError) as fault:
        raise SimError(Problem(f"cannot be written: {fault}", "--plot", file)) from None
    click.echo(f"Plot: {file}", err=True)


def _print(found: pd.DataFrame, scale: Scale, shorten: bool) -> None:
    from sim.balance import answers, rating
    from sim.balance.answers import printed_text, rating_text
    from sim.cli.balance_text import STALEMATES, print_rows, starred
    from sim.cli.output import say

    for sentence in answers.of_ratings(found):
        say(sentence)
    figures = {
        "printed": lambda row: printed_text(row["printed"]),
        "was": lambda row: rating_text(row, "was"),
        "rating": lambda row: starred(row, rating_text(row, interval=True)),
    }
    later = answers.with_baseline(found)
    tables = [later[later["variant"] == name] for name in found["variant"].unique()[1:]]
    words = ["fighter", "verdict"] if tables else ["fighter"]
    if not tables:
        del figures["was"]
        tables = [answers.by_surprise(found) if shorten else found]
    for rows in tables:
        print()
        half = _MOST_ROWS // 2
        shown = (
            rows.iloc[[*range(half), *range(-half, 0)]]
            if shorten and len(rows) > _MOST_ROWS
            else rows
        )
        print_rows(shown, ["variant"] * ("was" in figures), figures, words)
        if len(shown) < len(rows):
            say(f"These are the {half} at each end of {len(rows):,}; --all prints them all.")
    print()
    party = scale.party.members.replace(" {level}", "").replace("{level}", "")
    say(
        f"A rating is the level at which a fight costs the party ({party}) {rating.FAIR:.0%} of "
        "its hit points; 0.25 is for four at once against level 1. In brackets is the 95% "
        f"interval, from {scale.solver.asked_duels:,} fights at each level tried."
        + f"  {STALEMATES}."
        * any(found["round_limited"])
    )
