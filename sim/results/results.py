"""The results of a run, as pandas tables."""

from __future__ import annotations

import os
from collections.abc import Sequence
from functools import cached_property
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sim.errors import Problem, SimError, suggest
from sim.folders import replacing
from sim.results.about import about, versions
from sim.runner.idle import warn_of_idle_actions
from sim.runner.study import Study
from sim.scenario.scenario import Source
from sim.table_names import TABLES

if TYPE_CHECKING:
    import pandas as pd

    from sim.stats.armor import Worn

SAVED = "results.json"  # marks a folder of saved results, and is what loads back


class Results:
    """What `sim.run` and `sim.load` return. A table is worked out when it is first read."""

    def __init__(
        self, study: Study | None, facts: dict[str, Any], frames: dict[str, pd.DataFrame]
    ) -> None:
        self._study, self._about, self._frames = study, facts, frames
        self._wearers: tuple[int, ...] = (0, 1)  # the sides whose armor is measured

    @property
    def summary(self) -> pd.DataFrame:
        """One row for each cell: who wins, how soon, and how attacks end."""
        return self.table("summary")

    @property
    def armor(self) -> pd.DataFrame:
        """One row for each cell and wearer: what their armor is worth."""
        return self.table("armor")

    @property
    def differences(self) -> pd.DataFrame:
        """Each cell less the same cell under the first variant."""
        return self.table("differences")

    @property
    def survival(self) -> pd.DataFrame:
        """For each cell and round, the share of duels still going and of each side down."""
        return self.table("survival")

    @property
    def damage(self) -> pd.DataFrame:
        """For each cell and side, the exact chance of each amount of damage."""
        return self.table("damage")

    @property
    def members(self) -> pd.DataFrame:
        """One row for each member of each group fight: who drops, and who does the damage."""
        return self.table("members")

    @property
    def actions(self) -> pd.DataFrame:
        """One row for each fighter and action or condition: how often, and what it did."""
        return self.table("actions")

    @property
    def encounters(self) -> pd.DataFrame:
        """One row for each wave of a day: how often it is reached, lost, and what is left."""
        return self.table("encounters")

    @property
    def unbeaten(self) -> pd.DataFrame:
        """In a sweep over a wearer's armor, the armors that no other beats. Otherwise empty."""
        return self.table("unbeaten")

    @property
    def assumptions(self) -> pd.DataFrame:
        """The keys in play that the source leaves open, and the value that each was given."""
        import pandas as pd

        return pd.DataFrame(
            self._about["assumptions"], columns=["key", "value", "meaning", "variants"]
        )

    @property
    def title(self) -> str:
        return self._about["title"]

    @property
    def method(self) -> str:
        """How the numbers were found, in words."""
        facts = self._about
        if facts["exact"]:
            return "solved exactly"
        each = (
            f"to within {facts['precision']:g}"
            if facts["precision"]
            else f"{facts['duels']:,} {'fights' if self._has_groups else 'duels'} a cell"
        )
        return f"sampled, {each}, seed {facts['seed']}"

    @property
    def _has_groups(self) -> bool:
        return bool(self._about["group_fights"])

    @cached_property
    def _routed(self) -> str:
        """The sides, "a" and "b", of which someone ever flees."""
        if not self._has_groups or "fled" not in (members := self._frame("members")):
            return ""
        return "".join(members["side"][members["fled"] > 0].unique())

    def table(self, name: str = "summary", by: str | Sequence[str] | None = None) -> pd.DataFrame:
        """A table by name; with `by`, averaged over every cell that shares those columns."""
        if name == "unbeaten" and by is not None:
            fix = "the unbeaten table already spans the opponents. Leave this out."
            raise SimError(Problem(fix, "by"))
        frame = self._frame(name)
        if by is not None:
            from sim.stats.average import averaged

            frame = averaged(frame, name, self._about["columns"], by)
        return frame[[column for column in frame if not str(column).startswith("_")]].copy()

    def narrate(self, row: int = 0, seed: int | None = None) -> str:
        """One fight of that row of the summary, told blow by blow."""
        if self._study is None:
            raise SimError("saved results cannot tell a new duel. Run their scenario.toml again.")
        cell, runner = self._study.plan.cells[row], self._study.runner
        from sim.runner.narration import narrate

        return "\n".join(narrate(cell, runner.max_rounds, runner.seed if seed is None else seed))

    def save(self, folder: str | os.PathLike[str]) -> Path:
        """Write every table, the scenario and the versions, for `sim.load`."""
        from sim.results.storage import dumps

        facts = {"versions": versions()} | self._about | {"scenario": self._scenario_text()}
        data = dumps(facts, {name: self._frame(name) for name in TABLES})
        with replacing(Path(folder)) as draft:
            self._write_tables(draft, TABLES)
            (draft / SAVED).write_bytes(data)
            (draft / "scenario.toml").write_bytes(self._scenario_text().encode())
        return Path(folder)

    def _write_tables(self, folder: Path, names: Sequence[str]) -> None:
        """As CSV. The five that every run has are written even when they are empty."""
        from sim.results.export import write_csv

        for name in names:
            if name in TABLES[:5] or len(self._frame(name)):
                write_csv(self.table(name), folder / f"{name}.csv")

    def _frame(self, name: str) -> pd.DataFrame:
        if name not in (known := (*TABLES, "unbeaten")):
            raise SimError(Problem(f'there is no table "{name}". {suggest(name, known)}', "table"))
        if name not in self._frames:
            if name == "unbeaten":
                self._frames[name] = self._unbeaten()
            else:
                from sim.stats.tables import BUILDERS

                assert self._study
                plan, runner = self._study.plan, self._study.runner
                self._frames[name] = (
                    self._armor.whole(runner)
                    if name == "armor"
                    else BUILDERS[name](plan.cells, plan.columns, runner)
                )
        return self._frames[name]

    def _unbeaten(self) -> pd.DataFrame:
        """Read off the armor table, so that saved results have it too."""
        import pandas as pd

        from sim.stats import unbeaten

        labels = self._about["columns"]
        return unbeaten.table(self._worn() if unbeaten.applies(labels) else pd.DataFrame(), labels)

    def _worn(self) -> pd.DataFrame:
        """The armor table, without the slow search for hp_equivalent unless that is done."""
        known = self._frames.get("armor")
        return self._armor.frame if known is None else known

    @cached_property
    def _armor(self) -> Worn:
        from sim.stats.armor import worn

        assert self._study
        plan = self._study.plan
        return worn(plan.cells, plan.columns, self._study.runner, self._wearers)

    def _of_side_a(self) -> Results:
        """The same results, but with only A's armor to measure: B's would take as long again."""
        if self._wearers == (0,) or "armor" in self._frames or "_armor" in vars(self):
            return self
        own = Results(self._study, self._about, dict(self._frames))
        own._wearers = (0,)
        return own

    def _scenario_text(self) -> str:
        return self._study.scenario.to_toml() if self._study else self._about["scenario"]

    def __repr__(self) -> str:
        count = len(self._frame("summary"))
        return f"<Results of {self.title!r}: {count:,} cell{'s' * (count != 1)}, {self.method}>"

    def _repr_html_(self) -> str:
        from sim.stats.display import readable

        table = readable(
            self._frame("summary"), "summary", self._about["columns"], "AB", self._routed
        )
        notes = "".join(f"<li>{escape(remark)}</li>" for remark in self._about["remarks"][:10])
        rows = table.to_html(index=False, max_rows=24)
        page = f"<p><b>{escape(self.title)}</b> ({self.method})</p>{rows}"
        return f'<div class="tex2jax_ignore mathjax_ignore">{page}<ul>{notes}</ul></div>'


def run(
    scenario: Source,
    exact: bool = False,
    jobs: int | None = None,
    *,
    duels: int | None = None,
    precision: float | None = None,
    seed: int | None = None,
    cluster: str | None = None,
    allow_plugins: bool = False,
) -> Results:
    """Run a scenario: a file's path, a `Scenario`, or a dictionary of its keys.

    `jobs` is the number of workers; by default every core is used if the job is large enough to
    gain. `cluster` is a Dask scheduler's address. Neither changes any number.
    """
    study = Study.of(
        scenario,
        exact=exact,
        duels=duels,
        precision=precision,
        seed=seed,
        jobs=jobs,
        cluster=cluster,
        allow_plugins=allow_plugins,
        at_once=True,
    )
    warn_of_idle_actions(study)
    return Results(study, about(study), {})


def load(folder: str | os.PathLike[str]) -> Results:
    """Results that `Results.save` or `sim run --save` wrote."""
    from sim.results.storage import loads

    file = Path(folder) if Path(folder).name == SAVED else Path(folder) / SAVED
    try:
        results = Results(None, *loads(file.read_bytes(), str(file)))
        [results._frames[name] for name in TABLES], repr(results)  # all of it must be there
    except OSError as fault:
        fix = f"cannot be read ({fault.strerror}). Name a folder that `sim run --save` wrote."
        raise SimError(Problem(fix, file=str(file))) from None
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        fix = "is damaged, or is not sim's results. Run the scenario.toml beside it again."
        raise SimError(Problem(fix, file=str(file))) from None
    return results
