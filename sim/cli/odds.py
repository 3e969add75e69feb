"""`sim odds`."""

from __future__ import annotations

import re
from typing import Any

import click

from sim.cli import options
from sim.errors import Problem, SimError

_SIDE = re.compile(r"([0-9]{1,3})|([^:]*[^\W\d][^:]*):([0-9]{1,3})(?::([0-5]))?")
_HEADINGS = {
    "success": "passes",
    "exceptional": "  exceptionally",
    "failure": "fails",
    "fumble": "  with a fumble",
    "first_wins": "the first side wins",
    "second_wins": "the second side wins",
    "first_fails": "  because the first fails",
    "second_resists": "  by passing in spite of the margin",
}


@click.command()
@click.argument("first")
@click.argument("second", required=False)
@click.option(
    "--difficulty",
    type=click.IntRange(1, 7),
    default=4,
    metavar="1..7",
    help="Adds +50, +30, +10, 0, -10, -30 or -50 to each test. [default: 4]",
)
@click.option("--natural-1-100", "natural", is_flag=True, help="1 always passes, 100 always fails.")
@click.option(
    "--rolled",
    type=click.IntRange(1, 100),
    metavar="1..100",
    help="The first side's roll in an opposed test, if it has been made.",
)
@options.data_format
def odds(
    first: str,
    second: str | None,
    difficulty: int,
    natural: bool,
    rolled: int | None,
    data_format: str,
) -> None:
    """Give the odds of a d100 test outside combat.

    A side is a value, or SKILL:TRAIT:LEVEL; leave the level out for the untrained. Two sides make
    an opposed test, in which the first side's margin comes off the second's value.

    \b
      sim odds 56 --difficulty 5
      sim odds listening:26
      sim odds intimidation:11:3 composure:32:1 --rolled 20
    """
    from sim.cli.output import print_data
    from sim.systems.games.d100.odds import (
        DIFFICULTY,
        Result,
        margin,
        opposed_test,
        passes,
        plain_test,
    )

    if rolled and second is None:
        raise click.UsageError("--rolled is for an opposed test. Name both sides: sim odds 41 42")
    modifier = DIFFICULTY[difficulty]
    value, said = _read_side(first, modifier)
    row: dict[str, Any]
    if second is None:
        lines, chance = [f"Test of {said}"], plain_test(value, natural)
        row = {
            "value": value,
            "success": round(chance[Result.SUCCESS] + chance[Result.EXCEPTIONAL], 2),
            "exceptional": chance[Result.EXCEPTIONAL],
            "failure": round(chance[Result.FAILURE] + chance[Result.FUMBLE], 2),
            "fumble": chance[Result.FUMBLE],
        }
    else:
        other, other_said = _read_side(second, modifier)
        lines = [f"First side: {said}", f"Second side: {other_said}"]
        row = {"first": value, "second": other}
        if rolled and passes(rolled, value, natural):
            lead = margin(rolled, value)
            row["second_left"] = other - lead
            lines.append(f"A roll of {rolled} passes by {lead}, and leaves {other - lead}")
        elif rolled:
            row["second_left"] = None
            lines.append(f"A roll of {rolled} fails")
        contest = opposed_test(value, other, natural, rolled)
        row |= {"second_wins": round(1 - contest.first_wins, 4), **contest._asdict()}

    if data_format != "table":
        import pandas as pd

        return print_data(pd.DataFrame([row]), data_format)
    lines += [f"  {words:<37}{row[name]:8.2%}" for name, words in _HEADINGS.items() if name in row]
    return print("\n".join(lines))


def _read_side(written: str, modifier: int) -> tuple[int, str]:
    """The value to roll against, and how it was reached."""
    from sim.systems.games.d100.odds import lookalike, skill

    found = _SIDE.fullmatch(written.strip())
    if not found:
        fix = (
            "Write a value up to 999, like 56, or a skill, its trait and a level of 0 to 5, like "
            "singing:26:3."
        )
        raise SimError(Problem(f'cannot read "{written[:60]}". {fix}', "sim odds"))
    difficulty = f", difficulty {modifier:+}" * bool(modifier)
    if found[1]:
        value = int(found[1]) + modifier
        return value, f"{value} ({found[1]}{difficulty})" if modifier else str(value)
    name = found[2].strip()
    known = skill(name, int(found[3]), int(found[4] or 0))
    if known.value is None:
        fix = f"Give it a level, like {name}:{found[3]}:1."
        raise SimError(Problem(f'"{name}" {known.how}. {fix}', "sim odds"))
    # A slip of the pen would otherwise get the wrong rule without a word.
    if not int(found[4] or 0) and (near := lookalike(name)):
        click.echo(
            f'warning: "{name}" is tested at half its trait. If you mean "{near}", write that: '
            "it has a rule of its own.",
            err=True,
        )
    return known.value + modifier, f"{name} {known.value + modifier} ({known.how}{difficulty})"
