"""Write keys.md from the keys' own declarations: `make reference`."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from sim import systems
from sim.scenario.groups import GroupKeys
from sim.scenario.settings import Expect, Settings
from sim.systems.keys.model import Keys
from sim.systems.keys.reference import key_rows

PAGE = Path(__file__).with_name("keys.md")


def table(heading: str, model: type[Keys]) -> Iterator[str]:
    if rows := list(key_rows(model)):
        yield f"\n{heading}\n| key | default | meaning | source |\n|---|---|---|---|"
    for row in rows:
        choices = f" ({row['choices']})" * bool(row["choices"])
        default = f"`{row['default']}`{choices}"
        yield f"| `{row['key']}` | {default} | {row['meaning']} | {row['source']} |"


def lines() -> Iterator[str]:
    yield "# Every key"
    yield "`make reference` writes this page; `sim list rules` and `sim list keys` print it."
    yield "An *assumption* is something that the source leaves open."
    yield from table("## Scenario", Settings)
    yield from table("### `[[expect]]`", Expect)
    yield from table("### `[groups.NAME]`", GroupKeys)
    for system in map(systems.load, systems.names()):
        yield f"\n## {system.name}"
        tables = {"[variants.NAME]": system.rules, "[fighters.NAME]": system.fighter}
        tables["[[matchups]]"] = system.matchup
        tables |= {f"[{name}.NAME]": shelf.item for name, shelf in system.shelves.items()}
        for heading, model in tables.items():
            yield from table(f"### {system.name}: `{heading}`", model)


if __name__ == "__main__":
    PAGE.write_text("\n".join(lines()) + "\n", "utf-8")
