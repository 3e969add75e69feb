"""`sim duel`."""

from __future__ import annotations

import tomllib
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import click

from sim.cli import options
from sim.errors import Problem, SimError, suggest

if TYPE_CHECKING:
    from sim.scenario.scenario import Scenario


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("words", nargs=-1, type=click.UNPROCESSED, metavar="A B [--KEY VALUE]...")
@click.option(
    "--file",
    "--scenario",
    metavar="FILE",
    help="Take fighters, gear and variants from this scenario, or fighters from this sheet.",
)
@click.option("--variant", metavar="NAME", help="The file's variant. [default: its first]")
@click.option("--system", metavar="NAME", help="The rule system, without a file. [default: d20]")
@options.running
def duel(
    words: tuple[str, ...], file: str | None, variant: str | None, system: str | None, **how: Any
) -> None:
    """Tell one duel blow by blow, then give the odds.

    A and B are creatures, a class and level, or a file's fighters. Any rule or matchup key is a
    flag, and so is a fighter's after `a.` or `b.`:

    \b
      sim duel ogre "fighter 5" --armor-model protection --penetration universal --spillover
      sim duel "fighter 3" goblin --count 4 --a.weapon "heavy pick" --seed 2
    """
    from sim.cli.output import say
    from sim.cli.results_text import print_assumptions
    from sim.results.results import run
    from sim.scenario.scenario import Scenario
    from sim.scenario.settings import SHEET_SUFFIXES
    from sim.stats.display import figure

    names, flags = _split(words)
    if len(names) != 2:
        raise click.UsageError('Name two fighters, as in: sim duel ogre "fighter 5"')
    if file and not file.casefold().endswith(SHEET_SUFFIXES):
        base = Scenario.load(file, allow_plugins=how["allow_plugins"])
    else:
        base = Scenario(roster=file)
        base._file = "sim duel"
    results = run(
        _one_duel(base.vary(system=system) if system else base, names, flags, variant), **how
    )
    print(results.narrate(), end="\n\n")
    row = results.summary.iloc[0].to_dict()
    say(f"The odds ({results.method})")
    for side, stat in (("a", "win_a"), ("b", "win_b")):
        name = f"{row[side]} {side.upper()}" if row["a"] == row["b"] else row[side]
        print(f"  {name} wins {figure(row, stat)}")
    if row["draw"] > 0:
        print(f"  draws {figure(row, 'draw')}")
    cut = " (stalemates: the round limit cuts this short)" * row["round_limited"]
    print(f"  {figure(row, 'rounds_mean').rstrip('*')} rounds on average{cut}")
    if row["notes"] and not cut:
        say(f"Note: {row['notes']}.")
    print_assumptions(results)


def _split(words: Sequence[str]) -> tuple[list[str], list[tuple[str, str | None]]]:
    """The fighters' names, and each flag with the word after it."""
    names: list[str] = []
    flags: list[tuple[str, str | None]] = []
    for word in words:
        if word.startswith("--"):
            name, equals, value = word[2:].partition("=")
            flags.append((name, value if equals else None))
        elif flags and flags[-1][1] is None:
            flags[-1] = (flags[-1][0], word)
        else:
            names.append(word)
    # In `--spillover ogre troll`, the word after the flag was a name after all.
    for place in reversed(range(len(flags))):
        flag, after = flags[place]
        if len(names) < 2 and after and after not in ("true", "false") and _is_switch(flag):
            names.insert(0, after)
            flags[place] = (flag, None)
    return names, flags


def _is_switch(flag: str) -> bool:
    from sim import systems

    name = flag.removeprefix("no-").replace("-", "_")
    keys = (key for system in systems.names() for key in systems.load(system).rules._keys())
    return any(key.name == name and key.choices == (False, True) for key in keys)


def _values(flags: list[tuple[str, str | None]]) -> Iterator[tuple[list[str], Any]]:
    for flag, word in flags:
        value: Any = not flag.startswith("no-")
        if word is not None:
            try:
                value = tomllib.loads(f"value = {word}")["value"]
            except ValueError:
                value = word
        yield flag.removeprefix("no-").replace("-", "_").split("."), value


def _one_duel(
    base: Scenario, names: list[str], flags: list[tuple[str, str | None]], variant: str | None
) -> Scenario:
    from sim import systems
    from sim.input.toml import deepened
    from sim.systems.keys import fold

    data = base.to_dict()
    variants = data.get("variants") if isinstance(data.get("variants"), dict) else None
    variants = variants or {"base": {}}
    chosen = next(
        (name for name in variants if variant is None or fold(name) == fold(variant)), None
    )
    if chosen is None:
        fix = suggest(variant, variants) if base._text else "Name its scenario with --file."
        raise SimError(Problem(f'there is no variant "{variant}". {fix}', "--variant", base._file))
    system = fold(str(data.get("system", "d20")))
    matchup_keys = systems.load(system).matchup.model_fields if system in systems.names() else {}
    changes: dict[str, Any] = {"sweep": {}}
    matchup: dict[str, Any] = dict(zip("ab", names, strict=True))
    rules: dict[str, Any] = {}
    typed: dict[tuple[str | int, ...], str] = {("sweep",): "", ("matchups",): ""}
    if not base._text:
        typed["roster",] = "--file"
    for (flag, _), (path, value) in zip(flags, _values(flags), strict=True):
        if path[0] in ("a", "b", "both"):
            if not path[1:] or not all(path):
                raise SimError(
                    Problem(f"names no key. Write it like --{path[0]}.hp 30.", f"--{flag}")
                )
            changes["sweep"][".".join(path)] = [value]
            typed["sweep", ".".join(path)] = f"--{flag}"
        elif path[0] in matchup_keys:
            matchup[path[0]] = value
            typed["matchups", 0, path[0]] = f"--{flag}"
        elif path == ["max_rounds"]:
            changes["max_rounds"] = value
            typed["max_rounds",] = f"--{flag}"
        else:
            rules = deepened(rules, path, value)
            typed["variants", chosen, *path] = f"--{flag}"
    one = base.vary(sweep=None, expect=None).vary(
        changes, matchups=[matchup], variants={chosen: rules}
    )
    one._only, one._flags = chosen, typed
    return one
