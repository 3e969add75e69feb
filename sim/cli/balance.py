"""The balance commands that ask a question of a scenario."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, cast

import click

from sim.cli import options

if TYPE_CHECKING:
    from sim.balance.solver import How, Solver

MISSED = 1
_where = click.option("--where", multiple=True, metavar="COLUMN=VALUE", help="Only these cells.")
_by = click.option(
    "--by", multiple=True, metavar="COLUMNS", help="Keep these apart, and average over the rest."
)


def _solver(file: str, **how: Any) -> Solver:
    from sim.balance.solver import Solver

    return Solver(file, cast("How", how))


@click.command()
@click.argument("file")
@options.data_format
@options.everything
@options.best_play
@options.running
def check(file: str, data_format: str, everything: bool, best_play: bool, **how: Any) -> None:
    """Test a scenario's [[expect]] targets. Exits with 1 unless all are met."""
    from sim.balance import targets
    from sim.cli.balance_text import print_check, show

    found = targets.checked(solver := _solver(file, **how), best_play)
    show(solver, found, data_format, lambda: print_check(found, everything))
    if (found["verdict"] != "met").any():
        click.get_current_context().exit(MISSED)


@click.command()
@click.argument("file")
@click.option(
    "--vary",
    required=True,
    multiple=True,
    metavar="KEY",
    help="A sweep key, like b.hp. Several move together.",
)
@click.option(
    "--between",
    required=True,
    multiple=True,
    type=(float, float),
    metavar="LOW HIGH",
    help="The range to search: one for each key, or one for all.",
)
@click.option(
    "--until",
    required=True,
    metavar="STAT=TARGET",
    help="Like win_a=0.5, rating=8, difficulty=high, endurance=baseline, or another row: "
    "win_a=a.weapon=longsword.",
)
@_where
@options.data_format
@options.running
def tune(
    file: str,
    vary: tuple[str, ...],
    between: tuple[tuple[float, float], ...],
    until: str,
    where: tuple[str, ...],
    data_format: str,
    **how: Any,
) -> None:
    """Find the values of keys that bring a statistic, a rating or a difficulty to a target."""
    from sim.balance import tuning
    from sim.cli.balance_text import print_tuned, show, tuning_warnings
    from sim.stats import selection

    solver = tuning.solver_without(vary, file, cast("How", how))
    found = tuning.tuned(solver, vary, between, until, selection.typed(where))
    show(solver, found, data_format, lambda: print_tuned(found))
    for warning in tuning_warnings(found) * (data_format != "table"):
        click.echo(f"warning: {warning}", err=True)


@click.command()
@click.argument("file")
@click.option(
    "--vary",
    default="a.weapon.penetration",
    show_default=True,
    metavar="KEY",
    help="A key of the swept gear, like b.armor.bonus.",
)
@click.option(
    "--between",
    type=(int, int),
    default=(0, 10),
    metavar="LOW HIGH",
    help="The values to choose from.  [default: 0 10]",
)
@click.option("--variant", metavar="NAME", help="The variant to rebalance.  [default: the last]")
@options.data_format
@options.running
def rebalance(
    file: str,
    vary: str,
    between: tuple[int, int],
    variant: str | None,
    data_format: str,
    **how: Any,
) -> None:
    """Propose a table of gear that restores each piece's standing under the baseline."""
    from sim.balance import rebalancing
    from sim.cli import balance_gear, balance_text, output

    found = rebalancing.rebalanced(solver := _solver(file, **how), vary, between, variant)
    balance_text.show(
        solver, found.table, data_format, lambda: balance_gear.print_rebalanced(found, vary)
    )
    if data_format == "table":
        output.print_utf8(f"\n# Paste this at the end of the scenario.\n{found.variant}")
    else:
        click.echo(balance_gear.spread_text(found), err=True)


@click.command()
@click.argument("file")
@click.option(
    "--margin",
    type=float,
    default=0.05,
    show_default=True,
    help="The lead in the share of wins that counts.",
)
@options.data_format
@options.everything
@options.running
def outliers(file: str, margin: float, data_format: str, everything: bool, **how: Any) -> None:
    """List the gear that a variant makes dominant or pointless for its class and price."""
    from sim.balance.outliers import standings
    from sim.cli.balance_gear import print_outliers
    from sim.cli.balance_text import show

    found = standings(solver := _solver(file, **how), margin)
    show(solver, found, data_format, lambda: print_outliers(found, margin, everything))


@click.command()
@click.argument("file")
@click.option("--side", type=click.Choice(["a", "b"]), default="a", help="Who gains.  [default: a]")
@click.option("--points", type=int, default=1, metavar="N", help="Add N, and divide the gain by N.")
@click.option("--unit", metavar="STAT", help="The unit of the rates.  [default: hit points]")
@_by
@options.data_format
@options.running
def weights(
    file: str,
    side: str,
    points: int,
    unit: str | None,
    by: tuple[str, ...],
    data_format: str,
    **how: Any,
) -> None:
    """Show what a point of attack, damage, armor or health is worth in win chance."""
    from sim.balance.weights import weighed
    from sim.cli.balance_text import print_weights, show

    found = weighed(solver := _solver(file, **how), side, points, unit, by)
    show(solver, found, data_format, lambda: print_weights(found, side))


@click.command()
@click.argument("file")
@click.option(
    "--stats",
    default="win_a,rounds_mean,endurance",
    show_default=True,
    metavar="COLUMNS",
    help="The figures to compare.",
)
@_by
@click.option("--figures", is_flag=True, help="Print each reading's figures, not the findings.")
@options.data_format
@options.running
def sensitivity(
    file: str, stats: str, by: tuple[str, ...], figures: bool, data_format: str, **how: Any
) -> None:
    """Show which findings hold under every reading of the rules, and which depend on one."""
    from sim.balance.sensitivity import reread
    from sim.cli.balance_findings import print_figures, print_findings
    from sim.cli.balance_text import show

    found = reread(solver := _solver(file, **how), stats, by)
    groups = any(cell.is_group_fight for cell in solver.plan.cells)
    if figures:
        show(solver, found.figures, data_format, lambda: print_figures(found.figures))
    else:
        show(solver, found.findings, data_format, lambda: print_findings(found, groups))


@click.command()
@click.argument("file")
@click.option("--side", type=click.Choice(["a", "b"]), help="Only this side.  [default: both]")
@_where
@options.data_format
@options.running
def tactics(
    file: str, side: str | None, where: tuple[str, ...], data_format: str, **how: Any
) -> None:
    """Find each fighter's best priorities, and each side's best targeting."""
    from sim.balance.tactics import searched
    from sim.cli.balance_tactics import print_tactics
    from sim.cli.balance_text import show
    from sim.stats import selection

    found = searched(solver := _solver(file, **how), side, selection.typed(where))
    show(solver, found, data_format, lambda: print_tactics(found))


COMMANDS = (check, tune, tactics, rebalance, outliers, weights, sensitivity)
