"""Write keys.md from the keys' own declarations: `make reference`."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from sim import systems
from sim.scenario.groups import GroupKeys
from sim.scenario.settings import Expect, Settings
from sim.systems.keys.model import Keys
from sim.systems.keys.reference import key_rows

PAGE = Path(__file__).with_name("keys.md")
EVERY = "blank"
LONG = "d20", "5e", "d100", "layered"  # a short book is read more easily than a table of its keys


def rows(model: type[Keys]) -> dict[str, str]:
    found = {}
    for row in key_rows(model):
        default = f"`{row['default']}`" + f" ({row['choices']})" * bool(row["choices"])
        found[row["key"]] = f"| `{row['key']}` | {default} | {row['meaning']} | {row['source']} |"
    return found


def section(name: str, tables: dict[str, type[Keys]], told: dict[str, str]) -> Iterator[str]:
    """`told` has the section in which each row of each table was first given."""
    yield f"\n## {name}\n| key | default | meaning | source |\n|---|---|---|---|"
    for heading, model in tables.items():
        own, elsewhere = [], defaultdict(list)
        for key, row in rows(model).items():
            if (first := told.setdefault(heading + row, name)) == name:
                own.append(row)
            elif first != EVERY:
                elsewhere[first].append(f"`{key}`")
        also = [f"{', '.join(keys)} as in [{at}](#{at})" for at, keys in elsewhere.items()]
        given = (row.split("`")[3] for row, at in told.items() if at == EVERY and heading in row)
        also += [f"no `{key}`" for key in given if key not in rows(model)]
        if own or also:
            yield f"| **{heading}** | | {'; '.join(also)} | |"
            yield from own


def lines() -> Iterator[str]:
    yield "# Every key"
    yield "`make reference` writes this page; `sim list rules` and `sim list keys` print it."
    yield "An *assumption* is something that the source leaves open. Every system has the keys of"
    yield f"[{EVERY}](#{EVERY}), the empty rulebook, and lists one again only where it differs."
    yield "A [short book](../systems/short-books.md) begins with its own keys."
    told: dict[str, str] = {}
    tables = {"at the top": Settings, "`[[expect]]`": Expect, "`[groups.NAME]`": GroupKeys}
    yield from section("Scenario", tables, told)
    for system in map(systems.load, (EVERY, *LONG)):
        tables = {"`[variants.NAME]`": system.rules, "`[fighters.NAME]`": system.fighter}
        tables["`[[matchups]]`"] = system.matchup
        tables |= {f"`[{name}.NAME]`": kind.item for name, kind in system.shelves.items()}
        yield from section(system.name, tables, told)


if __name__ == "__main__":
    PAGE.write_text("\n".join(lines()) + "\n", "utf-8")
