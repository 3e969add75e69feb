"""Every set-up's scorecard, as data for the page's controls. Its script judges nothing."""

from __future__ import annotations

from typing import Any

from sim.plots._looks import style
from sim.plots._words import plain
from sim.report.figures import SETUP, Figures
from sim.report.scorecard import columns, scores_at
from sim.stats.display import is_share

MOST_CELLS = 12_000  # about 1.5 MB of the page


def chooser(figures: Figures, lead: str) -> dict[str, Any] | None:
    """`lead` is the statistic that its chart starts with. None if there is only one set-up."""
    if not figures.varying:
        return None
    fights, variants, rows = figures.fights, figures.variants, figures.by("variant", figures.setup)
    stats, every = columns(figures, rows.values()), list(dict.fromkeys(at for _, at in rows))
    values: list[dict[str, int]] = [{} for _ in figures.varying]
    scores: dict[tuple[str, ...], int] = {}  # each distinct one once: a sweep repeats most

    def entries(variant: str, at: Any) -> list[list[float]]:
        """For each statistic: its score's place, and for the chart its value and margin."""
        row = rows.get((variant, at), {})
        return [
            [scores.setdefault(score, len(scores))]
            + (
                [float(f"{row[stat].value:.3g}"), float(f"{row[stat].margin:.2g}")]
                if score.text
                else []
            )
            for stat, score in zip(stats, scores_at(figures, variant, at, stats), strict=True)
        ]

    def change(at: Any) -> float:
        """The controls start where the variants differ most, or where a lone one is highest."""
        own = [rows[name, at][lead].value for name in variants if lead in rows.get((name, at), ())]
        return max(own, default=0) - min(own, default=0) * bool(variants[1:])

    lead = lead if lead in stats else next(iter(stats))
    setups = [
        [
            [
                known.setdefault(plain(value), len(known))
                for known, value in zip(values, at if figures.setup == SETUP else [at], strict=True)
            ],
            [entries(variant, at) for variant in variants],
        ]
        for at in every[: MOST_CELLS // len(variants)]
    ]
    return {
        "keys": [
            {"key": key, "name": fights.key_name(key), "values": list(known)}
            for key, known in zip(figures.varying, values, strict=True)
        ],
        "variants": [[plain(name), style(fights, name)["color"]] for name in variants],
        "stats": [{"key": s, "name": name, "share": is_share(s)} for s, (name, _) in stats.items()],
        "lead": lead,
        "scores": list(scores),
        "setups": setups,
        "start": max(range(len(setups)), key=lambda place: change(every[place])),
        "total": len(every),
    }
