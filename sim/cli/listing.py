"""`sim list`."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click

from sim.cli import options
from sim.errors import Problem, SimError, suggest

if TYPE_CHECKING:
    from sim.systems.base import System

_SAME = {"options": "rules", "shields": "armor", "fighters": "creatures", "scenarios": "examples"}


@click.command("list")
@click.argument("what", required=False)
@options.system
@options.data_format
def list_(what: str | None, system: str | None, data_format: str) -> None:
    """List the weapons, armor, creatures, rules, keys, systems or examples."""
    from sim.cli.output import print_data, print_table, say

    game = options.system_named(system or "d20")
    lists = {
        **dict.fromkeys(game.shelves, f"the {game.name} catalogue"),
        "creatures": "ready fighters, for matchups and `extends`",
        "rules": "a variant's keys, with their meaning and source",
        "keys": "the keys of fighters, matchups and gear",
        "systems": "the rule systems, for --system",
        "examples": "shipped scenarios, for `sim run` and `sim new`",
    }
    if what is None:
        return print_table(["sim list", "shows"], lists.items(), 2)
    what = what.casefold()
    what = what if what in lists else _SAME.get(what, what)
    if what not in lists:
        raise SimError(Problem(f'there is no list "{what}". {suggest(what, lists)}', "sim list"))
    rows = list(_rows(what, game))
    if not rows and data_format == "table":
        return say(f"The {game.name} system has no ready {what}. Define your own in a scenario.")
    headings = list(dict.fromkeys(heading for row in rows for heading in row))
    if data_format != "table":
        import pandas as pd

        return print_data(pd.DataFrame(rows, columns=headings, dtype=object), data_format)
    if what in ("rules", "keys", "creatures"):
        for row in rows:
            _print_entry(what, row)
    else:
        text = [
            [
                ""
                if row.get(h) is None
                else f"{row[h]:g}"
                if isinstance(row[h], float)
                else str(row[h])
                for h in headings
            ]
            for row in rows
        ]
        print_table(headings, text, len(headings))
    if game.credit and what not in ("systems", "examples", "keys"):
        print()
        say(game.credit)
    return None


def _print_entry(what: str, row: dict[str, Any]) -> None:
    from sim.cli.output import say

    if what == "creatures":
        say(f"{row['name']}: {row['keys']}", "    ")
        if row["remarks"]:
            say(f"    {row['remarks']}", "    ")
        return
    others = f"   ({row['choices']})" * bool(row["choices"])
    say(
        f"{row['table'] + ': ' if what == 'keys' else ''}{row['key']} = {row['default']}{others}",
        "    ",
    )
    if about := (row["meaning"] + f" [{row['source']}]" * bool(row["source"])).strip():
        say(f"    {about}", "    ")


def _rows(what: str, system: System) -> Iterator[dict[str, Any]]:
    from sim import systems
    from sim.input import toml
    from sim.scenario import examples
    from sim.scenario.groups import GroupKeys
    from sim.systems.keys.armory import Armory
    from sim.systems.keys.model import shown
    from sim.systems.keys.reference import key_rows

    armory = Armory(system.shelves)
    if what == "rules":
        yield from key_rows(system.rules)
    elif what == "keys":
        tables = {"fighter": system.fighter, "matchup": system.matchup}
        tables |= {"group": GroupKeys} if system._fights else {}
        for table, model in (
            tables | {name: shelf.item for name, shelf in system.shelves.items()}
        ).items():
            yield from ({"table": table, **row} for row in key_rows(model))
    elif what == "systems":
        yield from ({"name": name, "title": systems.load(name).title} for name in systems.names())
    elif what == "examples":
        for name, file in examples.files().items():
            keys = toml.parse(file.read_text("utf-8"), file.name)
            yield {
                "name": name,
                "system": keys.get("system", "d20"),
                "title": keys.get("title", ""),
            }
    elif what == "creatures":
        model = system.fighter
        for name, written in system.creatures.items():
            fighter = model.model_validate(model.expand(model.inherit({}, written)), context=armory)
            hidden = {"left_out", *(key.name for key in model._keys() if key.about.internal)}
            said = ", ".join(f"{k} {shown(v)}" for k, v in written.items() if k not in hidden)
            yield {"name": name, "keys": said, "remarks": "; ".join(fighter.remarks())}
    else:
        for name, written in system.shelves[what].catalogue.items():
            plain = {key: shown(value).strip('"') for key, value in written.items()}
            yield {
                "name": name,
                **(system.describe(what, armory.item(what, name)) if system.describe else plain),
            }
