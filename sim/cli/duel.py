"""`sim duel`, and the flags that `sim fight` shares with it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from sim.cli import options
from sim.errors import Problem, SimError, suggest

if TYPE_CHECKING:
    from sim.scenario.scenario import Scenario
    from sim.systems.base import System

Flags = list[tuple[str, str | None]]


def shared_options(command: options.Command) -> options.Command:
    """These become the keywords of `asked`."""
    file = click.option(
        "--file",
        "--scenario",
        metavar="FILE",
        help="Take fighters, groups, gear and variants from this scenario, or fighters from this "
        "sheet.",
    )
    variant = click.option(
        "--variant", metavar="NAME", help="The file's variant. [default: its first]"
    )
    return file(variant(options.system(options.running(command))))


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("words", nargs=-1, type=click.UNPROCESSED, metavar="A B [--KEY VALUE]...")
@shared_options
def duel(words: tuple[str, ...], **how: Any) -> None:
    """Tell one duel blow by blow, then give the odds.

    A and B are creatures, a class and level, or a file's fighters. Any rule or matchup key is a
    flag, and so is a fighter's after `a.` or `b.`, and a line of `sim rules` after its section:

    \b
      sim duel ogre "fighter 5" --armor-model protection --penetration universal --spillover
      sim duel "fighter 3" goblin --count 4 --a.weapon "heavy pick" --seed 2
      sim duel my-stat-block.txt ogre
      sim duel ogre troll --attack.bonus "usual + 2 if hp <= max_hp / 2 else usual"
    """
    from sim.cli.output import say
    from sim.cli.results_text import print_assumptions
    from sim.plots._cells import weapons_only
    from sim.results.results import run
    from sim.stats.display import figure

    scenario, how = asked("duel", words, _two, **how)
    results = run(scenario, **how)
    print(results.narrate(), end="\n\n")
    row = results.summary.iloc[0].to_dict()
    for warning in weapons_only(results._about):
        say(warning)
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


def _two(names: list[str]) -> dict[str, Any]:
    if len(names) != 2:
        raise click.UsageError('Name two fighters, as in: sim duel ogre "fighter 5"')
    return dict(zip("ab", names, strict=True))


def asked(
    command: str,
    words: Sequence[str],
    sides: Callable[[list[str]], dict[str, Any]],
    file: str | None,
    variant: str | None,
    system: str | None,
    **how: Any,
) -> tuple[Scenario, dict[str, Any]]:
    """The one cell that a command's words ask for, and the keywords that are left for running it.

    `sides` makes a matchup of its names.
    """
    from sim.cli.pasted import with_blocks
    from sim.scenario.scenario import Scenario
    from sim.scenario.settings import BLOCK_SUFFIXES, SHEET_SUFFIXES

    if file and not file.casefold().endswith(SHEET_SUFFIXES + BLOCK_SUFFIXES):
        base = Scenario.load(file, allow_plugins=how["allow_plugins"])
    else:
        base = Scenario(roster=file)
        base._file = f"sim {command}"
    if system:  # a file named here is looked for here, not beside the scenario
        beside = base._text and system.casefold().endswith(".toml")
        base = base.vary(system=Path(system).absolute() if beside else system)
        base._flags = {("system",): "--system"}
    base, words = with_blocks(base, words)
    game = base._system()
    names, flags = _split(words, game)
    return _one_cell(base, game, sides(names), flags, variant), how


def _split(words: Sequence[str], system: System) -> tuple[list[str], Flags]:
    """The fighters' names, and each flag with the word after it."""
    names: list[str] = []
    flags: Flags = []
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
        if len(names) < 2 and after and after not in ("true", "false") and _is_switch(flag, system):
            names.insert(0, after)
            flags[place] = (flag, None)
    return names, flags


def _is_switch(flag: str, system: System) -> bool:
    name = flag.removeprefix("no-").replace("-", "_")
    keys = (*system.rules._keys(), *system.matchup._keys())
    return name in ("weapons_only", *(key.name for key in keys if key.choices == (False, True)))


def _values(flags: Flags) -> Iterator[tuple[list[str], Any]]:
    from sim.input.toml import value_of
    from sim.rulebook.book import SECTIONS

    seen: set[tuple[str, ...]] = set()
    for flag, word in flags:
        path = flag.removeprefix("no-").replace("-", "_").split(".")
        if (key := tuple(map(str.casefold, path))) in seen:
            raise SimError(Problem("is given twice. Keep one.", f"--{flag}"))
        seen.add(key)
        is_line = path[0] in SECTIONS and len(path) > 1
        if is_line and word is None:
            fix = f'needs a formula. Write it like --{flag} "usual + 2".'
            raise SimError(Problem(fix, f"--{flag}"))
        value = not flag.startswith("no-") if word is None else value_of(word)
        yield path, word if is_line and not isinstance(value, int) else value


def _one_cell(
    base: Scenario, system: System, matchup: dict[str, Any], flags: Flags, variant: str | None
) -> Scenario:
    from sim.input.toml import deepened
    from sim.rulebook.book import SECTIONS
    from sim.systems.keys.model import fold

    data = base.to_dict()
    variants = data.get("variants") if isinstance(data.get("variants"), dict) else None
    variants = variants or {"base": {}}
    chosen = next(
        (name for name in variants if variant is None or fold(name) == fold(variant)), None
    )
    if chosen is None:
        fix = suggest(variant, variants) if base._text else "Name its scenario with --file."
        raise SimError(Problem(f'there is no variant "{variant}". {fix}', "--variant", base._file))
    changes: dict[str, Any] = {"sweep": {}}
    rules: dict[str, Any] = {}
    if base._text and any(path[0] in SECTIONS and path[1:] for path, _ in _values(flags)):
        # A variant of its own, so that `usual` is the line as the file has it.
        rules, chosen = {"extends": chosen} if data.get("variants") else {}, f"{chosen}, changed"
    typed = base._flags | {("sweep",): "", ("matchups",): ""}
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
        elif path[0] in system.matchup.model_fields:
            matchup[path[0]] = value
            typed["matchups", 0, path[0]] = f"--{flag}"
        elif path in (["max_rounds"], ["weapons_only"]):
            changes[path[0]] = value
            typed[path[0],] = f"--{flag}"
        else:
            rules = deepened(rules, path, value)
            for depth in range(len(path)):
                typed["variants", chosen, *path[: depth + 1]] = f"--{flag}"
    one = base.vary(sweep=None, expect=None).vary(
        changes, matchups=[matchup], variants={chosen: rules}
    )
    one._only, one._flags = chosen, typed
    return one
