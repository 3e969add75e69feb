"""A combat balance simulator for tabletop designers.

The names listed here, `sim.plots` and `sim.rules` are the public interface. Every other module is
private, and may change in any release.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from sim.version import __version__ as __version__

if TYPE_CHECKING:
    from sim import plots, rules
    from sim.balance.best_play import best_play
    from sim.balance.outliers import outliers
    from sim.balance.rating import rate
    from sim.balance.rebalancing import rebalance
    from sim.balance.sensitivity import sensitivity
    from sim.balance.tactics import tactics
    from sim.balance.targets import check
    from sim.balance.tuning import tune
    from sim.balance.weights import stat_weights
    from sim.errors import SimError, SimWarning
    from sim.report.site import write_report
    from sim.results.results import Results, load, run
    from sim.scenario.scenario import Scenario

# Imported on first use, so that `sim --help` and workers start quickly.
_HOMES = {
    "Results": "results.results",
    "Scenario": "scenario.scenario",
    "SimError": "errors",
    "SimWarning": "errors",
    "load": "results.results",
    "run": "results.results",
    "write_report": "report.site",
    "check": "balance.targets",
    "tune": "balance.tuning",
    "rate": "balance.rating",
    "tactics": "balance.tactics",
    "best_play": "balance.best_play",
    "rebalance": "balance.rebalancing",
    "outliers": "balance.outliers",
    "stat_weights": "balance.weights",
    "sensitivity": "balance.sensitivity",
}
__all__ = [
    "Results",
    "Scenario",
    "SimError",
    "SimWarning",
    "best_play",
    "check",
    "load",
    "outliers",
    "plots",
    "rate",
    "rebalance",
    "rules",
    "run",
    "sensitivity",
    "stat_weights",
    "tactics",
    "tune",
    "write_report",
]


def __getattr__(name: str) -> Any:
    if name in ("plots", "rules"):
        return import_module(f"sim.{name}")
    if name not in _HOMES:
        raise AttributeError(f"module 'sim' has no attribute {name!r}")
    return getattr(import_module(f"sim.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
