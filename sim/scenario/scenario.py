"""A scenario, from a file or from Python."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from copy import deepcopy
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sim.errors import Problem, SimError, suggest
from sim.input import toml
from sim.input.text import read_text
from sim.scenario import examples
from sim.scenario.plan import Each, Plan, make_plan
from sim.scenario.problems import Problems
from sim.scenario.settings import (
    BLOCK_SUFFIXES,
    SHEET_SUFFIXES,
    SHEETS,
    file_names,
    is_rulebook,
    tidy,
)
from sim.scenario.system import commented_out, read_system, written_out

if TYPE_CHECKING:
    from sim.scenario.imports import Imports
    from sim.systems.base import System


class Scenario:
    """Variants, fighters and matchups. The keys are those of a scenario file.

    `plugins` may hold house rules and systems defined in Python. Files among them are run only
    with `allow_plugins`. A scenario never changes; `vary` returns a new one.

    >>> duel = Scenario(matchups=[{"a": "ogre", "b": "troll"}])
    >>> duel.vary(seed=7).to_dict()["seed"]
    7
    """

    def __init__(
        self, keys: Mapping[str, Any] | None = None, /, *, allow_plugins: bool = False, **more: Any
    ) -> None:
        self._file, self._text, self._folder = "scenario", "", Path()
        self._allow_plugins = allow_plugins
        self._objects: tuple[Any, ...] = ()
        self._data: dict[str, Any] = {}
        self._only: str | None = None  # the one variant to run, for a single duel
        self._unmade = False  # its fights are compiled only if they are looked at
        self._flags: dict[toml.KeyPath, str] = {}  # the keys that a command's flags set
        self._imports: Imports | None = None  # its sheets, as they were when it was last run
        self._game: System | None = None  # and its rulebook
        self._merge({**(keys or {}), **more})

    @classmethod
    def load(cls, path: str | os.PathLike[str], *, allow_plugins: bool = False) -> Scenario:
        """Read a TOML file, or the shipped example of that name."""
        path = Path(path)
        if not os.path.lexists(path) and not path.suffix and len(path.parts) == 1:
            shipped = examples.files()
            if path.name not in shipped:
                fix = f"no such file or example. {suggest(path.name, shipped)}"
                raise SimError(Problem(fix, file=str(path)))
            path = shipped[path.name]
        if path.suffix.casefold() in SHEET_SUFFIXES:
            fix = f'is a sheet, not a scenario. Name it in one, with roster = "{path.name}".'
            raise SimError(Problem(fix, file=str(path)))
        text = read_text(path)
        try:
            return cls._of_text(text, str(path), path.absolute().parent, allow_plugins)
        except SimError:
            if path.suffix.casefold() not in BLOCK_SUFFIXES:
                raise
            from sim.input.blocks import find_blocks  # slow to load

            if not find_blocks(text, str(path)):
                raise
        fix = (
            f'is a stat block, not a scenario. Fight it with `sim duel "{path}" ogre`, see its '
            f'keys with `sim import "{path}"`, or name it in a scenario: roster = "{path.name}".'
        )
        raise SimError(Problem(fix, file=str(path)))

    @classmethod
    def _of_text(cls, text: str, file: str, folder: Path, allow_plugins: bool) -> Scenario:
        scenario = cls(allow_plugins=allow_plugins)
        scenario._file, scenario._text, scenario._folder = file, text, folder
        if is_rulebook(keys := toml.parse(text, file)):
            fix = f'is a rulebook, not a scenario. Write one with: sim new --system "{file}"'
            raise SimError(Problem(fix, file=file))
        scenario._merge(keys)
        return scenario

    def vary(self, keys: Mapping[str, Any] | None = None, /, **more: Any) -> Scenario:
        """A copy with these keys merged in, table by table. A value of None removes a key."""
        varied = Scenario(allow_plugins=self._allow_plugins)
        vars(varied).update(vars(self))
        varied._merge({**(keys or {}), **more})
        return varied

    def to_dict(self) -> dict[str, Any]:
        return deepcopy(self._data)

    def to_toml(self) -> str:
        """The scenario as a file's text: the original, unless it has been varied.

        The rows of rosters and gear tables are written out, and so is a rulebook that has a file
        of its own, so that it runs without them.
        """
        text, data = self._text, self._data
        if any(data.get(key) for key in SHEETS):
            text, data = self._with_rows()
        if isinstance(named := data.get("system"), Mapping) or str(named).casefold().endswith(
            ".toml"
        ):
            system = self._game or read_system(data, self._folder, (), self._problems())
            text, data = written_out(system, text, data)
        if text and self._says(text, data):
            return text
        return toml.write(data)

    def _with_rows(self) -> tuple[str, dict[str, Any]]:
        imports = self._imports or self._plan(quiet=True).imports
        assert imports
        sections = {section: imports.tables(section) for section in SHEETS.values()}
        rows = {section: tables for section, tables in sections.items() if tables}
        data = toml.merged(self._data, {**dict.fromkeys(SHEETS), **rows})
        text = commented_out(self._text, "|".join(SHEETS))
        if "system" not in data and (system := imports.system.name) != "d20":
            text, data = f'system = "{system}"\n{text}', {"system": system, **data}
        heading = "# The rows of the sheets named above, as they were read."
        return f"{text.rstrip()}\n\n{heading}\n\n{imports.as_toml()}", data

    def _says(self, text: str, data: Mapping[str, Any]) -> bool:
        try:
            return tidy(toml.parse(text, self._file), self._problems()) == data
        except SimError:
            return False

    def __repr__(self) -> str:
        return f"<Scenario {self._data.get('title') or self._file!r}>"

    def _problems(self) -> Problems:
        problems = Problems(self._file, self._text)
        problems.flags = self._flags
        return problems

    def _merge(self, changes: dict[str, Any]) -> None:
        plugins = changes.get("plugins")
        if isinstance(plugins, list | tuple) and any(hasattr(plugin, "name") for plugin in plugins):
            files = [str(plugin) for plugin in plugins if isinstance(plugin, str | os.PathLike)]
            self._objects = tuple(p for p in plugins if not isinstance(p, str | os.PathLike))
            changes["plugins"] = files or None
        problems, self._imports, self._game = self._problems(), None, None
        self._data = toml.merged(self._data, tidy(changes, problems))
        problems.raise_any()

    def _system(self) -> System:
        """Without its house rules."""
        problems = self._problems()
        plugins = [*self._load_plugins(problems), *self._objects]
        return read_system(self._data, self._folder, plugins, problems)

    def _plan(self, quiet: bool = False, each: Each | None = None) -> Plan:
        problems = self._problems()
        plan = make_plan(
            self._data,
            self._folder,
            [*self._load_plugins(problems), *self._objects],
            problems,
            self._only,
            quiet,
            self._unmade,
            each,
        )
        self._imports, self._game = plan.imports, plan.system
        if not quiet:
            problems.show_warnings()
        return plan

    def _load_plugins(self, problems: Problems) -> Sequence[Any]:
        if not (files := file_names(self._data.get("plugins"))):
            return ()
        if not self._allow_plugins:
            problems.add(
                ("plugins",),
                f"loading {', '.join(files)} runs its code, which can do anything that you can. If "
                "you trust it, add --allow-plugins (allow_plugins=True in Python).",
            )
            problems.raise_any()
        from sim.scenario.plugins import load_plugin

        return [
            found for file in files for found in load_plugin(self._folder / file.replace("\\", "/"))
        ]


Source = str | os.PathLike[str] | Mapping[str, Any] | Scenario


def as_scenario(source: Source, allow_plugins: bool = False) -> Scenario:
    if isinstance(source, Scenario):
        source = source.vary()
        source._allow_plugins |= allow_plugins
        return source
    if isinstance(source, Mapping):
        return Scenario(source, allow_plugins=allow_plugins)
    return Scenario.load(source, allow_plugins=allow_plugins)
