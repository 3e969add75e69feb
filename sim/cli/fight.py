"""`sim fight`."""

from __future__ import annotations

from typing import Any

import click

from sim.cli import duel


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
    from sim.cli.results_text import print_answer, print_assumptions
    from sim.results.results import run
    from sim.stats.display import FLAGS, leading, readable

    scenario, how = duel.asked("fight", words, _sides, **how)
    results = run(scenario, **how)
    if narrate:
        print(results.narrate(), end="\n\n")
    row = results.summary.iloc[0].to_dict()
    say(f"{row['a']} against {row['b']} ({results.method.replace(' a cell', '')})")
    print()
    print_answer(results)
    for table in ("encounters", "members", "actions"):
        frame = results.table(table, "fighter" if table == "members" else None)
        if len(frame):
            text = readable(frame, table, [])
            if table == "members":
                text["fighter"] += [f" (each of {n})" * (n > 1) for n in frame["cells"]]
            if "side" in text:
                text["side"] = text["side"].map({"a": "party", "b": "foes"})
            print()
            print_frame(text.loc[:, text.ne("").any()], text.shape[1] - len(leading(frame, table)))
    print()
    say(f"± {FLAGS['±']}. Hit points, damage and uses are means for one fight.")
    if row["notes"]:
        say(f"Note: {row['notes']}.")
    print_assumptions(results, most=None)


def _sides(names: list[str]) -> dict[str, Any]:
    if len(names) < 2:
        example = 'sim fight "fighter 3, rogue 3" "2 ogre"'
        raise click.UsageError(f"Name a party and its foes, each in quotes, as in: {example}")
    return {"a": names[0], "waves": names[1:]}
