"""`sim fight`."""

from __future__ import annotations

from collections.abc import Iterator
from math import hypot, isnan
from typing import TYPE_CHECKING, Any

import click

from sim.cli import duel

if TYPE_CHECKING:
    from sim.results.results import Results


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("words", nargs=-1, type=click.UNPROCESSED, metavar="PARTY FOES... [--KEY VALUE]...")
@click.option("--narrate", is_flag=True, help="First tell one fight blow by blow.")
@duel.shared_options
def fight(words: tuple[str, ...], narrate: bool, **how: Any) -> None:
    """Give a party's odds against an encounter.

    Each side is names in marching order, with a number before any that has copies; or a file's
    group. Further foes come as waves. The flags are those of `sim duel`, and a group's keys:

    \b
      sim fight "fighter 3, rogue 3, 2 barbarian 3" "2 ogre" --armor-model protection
      sim fight "fighter 5, cleric 5, wizard 5" "8 orc" --a.front 2 --b.targeting weakest
      sim fight "4 fighter 2" "6 goblin" "ogre, 2 orc" --rest 0.25
    """
    from sim.cli.output import print_frame, say
    from sim.cli.results_text import print_assumptions
    from sim.stats.display import FLAGS, readable

    results = duel.run_asked("fight", words, _sides, **how)
    if narrate:
        print(results.narrate(), end="\n\n")
    row = results.summary.iloc[0].to_dict()
    say(f"{row['a']} against {row['b']} ({results.method.replace(' a cell', '')})")
    print()
    say(" ".join(_in_words(results)))
    print()
    kinds = results.table("members", "fighter")
    each, copies = readable(kinds, "members", []), kinds["cells"]
    each["fighter"] += [f" (each of {count})" * (count > 1) for count in copies]
    each.insert(0, "side", each.pop("side").map({"a": "party", "b": "foes"}))
    print_frame(each.drop(columns="dies") if isnan(row["any_dead_a"]) else each, 2)
    print()
    say(f"± {FLAGS['±']}. Hit points and damage are means for one fight.")
    if row["notes"]:
        say(f"Note: {row['notes']}.")
    print_assumptions(results, most=None)


def _sides(names: list[str]) -> dict[str, Any]:
    if len(names) < 2:
        example = 'sim fight "fighter 3, rogue 3" "2 ogre"'
        raise click.UsageError(f"Name a party and its foes, each in quotes, as in: {example}")
    return {"a": names[0], "waves": names[1:]}


def _in_words(results: Results) -> Iterator[str]:
    from sim.stats.display import figure

    row, members = results.summary.iloc[0].to_dict(), results.members
    yield (
        f"The party wins {figure(row, 'win_a')} of fights, "
        f"and is wiped out in {figure(row, 'wipe_a')}."
    )
    if row["stalemate"] > 0:
        yield f"In {figure(row, 'stalemate')} both sides outlast the round limit."
    dies = "" if isnan(row["any_dead_a"]) else f", and someone dies in {figure(row, 'any_dead_a')}"
    if (size := (members["side"] == "a").sum()) > 1 or row["any_down_a"] > row["wipe_a"]:
        yield f"Someone in it drops in {figure(row, 'any_down_a')}{dies}."
    elif dies:
        yield f"Its one member dies in {figure(row, 'any_dead_a')}."
    if size > 1 and row["any_down_a"] > 0:
        yield f"On average {figure(row, 'down_mean_a')} of the {size} drop."
        yield from _who_drops_most(results)
    length = "at least " * row["round_limited"] + figure(row, "rounds_mean").rstrip("*")
    # Past one stalemate in ten, that round is only the limit.
    over = f", and nine in ten are over by round {row['rounds_p90']}" * (row["stalemate"] <= 0.1)
    yield f"A fight lasts {length} rounds on average{over}."


def _who_drops_most(results: Results) -> Iterator[str]:
    from sim.stats import noise
    from sim.stats.display import figure

    kinds = results.table("members", "fighter")
    rows = kinds[kinds["side"] == "a"].sort_values("down", ascending=False).to_dict("records")
    margins = [row["down_high"] - row["down"] for row in rows]
    most = [
        row["fighter"]
        for row, margin in zip(rows, margins, strict=True)
        if not noise.sign(rows[0]["down"] - row["down"], hypot(margins[0], margin), len(rows))
    ]
    if len(most) == 1 < len(rows):
        yield f"The likeliest to drop is {most[0]}, in {figure(rows[0], 'down')} of fights."
    elif len(most) < len(rows):
        yield f"The likeliest to drop are {' and '.join(most)}, about equally."
    elif len(rows) > 1:
        yield "Each is about as likely to drop as the others."
