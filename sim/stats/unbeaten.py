"""The armors that no other beats, in a sweep over a wearer's armor.

One armor beats another if its wearer scores at least as well in it against every opponent, and
better against one. The score, wins plus half the draws, counts what armor costs in attack as well
as what it saves. Sampled scores differ only where their 95% intervals do not overlap.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from sim.engine.tally import Array
from sim.stats.average import averaged
from sim.stats.display import label

BARE = "none"
_EQUAL = 1e-9  # exact scores this close differ only by rounding
_MEANS = [f"{stat}{end}" for stat in ("score_gain", "endurance") for end in ("", "_low", "_high")]
_FIGURES = (*_MEANS, "endurance_lower_bound", "best_against", "within_noise", "armors", "opponents")


class Roles(NamedTuple):
    """What each label column says, from one wearer's side."""

    build: list[str]  # rows that differ in these are never compared
    armor: list[str]
    opponent: list[str]


class Scores(NamedTuple):
    """[armor, opponent] arrays, with bare skin last. A cell that was skipped is empty."""

    gain: Array
    margin: Array
    source: Array  # equal where two armors make the very same duel


def roles(labels: Sequence[str], wearer: str) -> Roles:
    other = "b" if wearer == "a" else "a"
    armor = [name for name in labels if name.split(".")[:2] == [wearer, "armor"]]
    opponent = [name for name in labels if name.split(".")[0] in (other, "matchup")]
    return Roles([name for name in labels if name not in (*armor, *opponent)], armor, opponent)


def applies(labels: Sequence[str]) -> bool:
    """Whether a wearer's armor is swept. `both.armor` is not that: the opponent changes too."""
    return any(roles(labels, wearer).armor for wearer in "ab")


def fact_columns(unbeaten: pd.DataFrame) -> list[str]:
    """The columns in which the system describes each armor."""
    names = list(map(str, unbeaten))
    return names[names.index("armor") + 1 : names.index("score_gain")]


def table(armor: pd.DataFrame, labels: Sequence[str]) -> pd.DataFrame:
    """From the armor table with its `_` columns: a row for each build and unbeaten armor."""
    rows: list[dict[str, Any]] = []
    facts: list[str] = []
    if len(armor):
        names = list(map(str, armor))
        facts = [n for n in names[len(labels) + 1 : names.index("endurance")] if n != "armor"]
        facts += ["price_gp"] * bool(armor["price_gp"].notna().any())
        for wearer in "ab":
            if (own := roles(labels, wearer)).armor:
                worn = armor[armor["wearer"] == wearer]
                for _, build in worn.groupby(own.build, sort=False, dropna=False):
                    rows += _unbeaten(build, own, facts)
    kept = [name for name in labels if any(name in row for row in rows)]
    found = pd.DataFrame(rows, columns=[*kept, "wearer", "armor", *facts, *_FIGURES])
    # Bare skin has no facts, and its gaps must not turn whole numbers into fractions.
    return found.astype({name: "Int64" for name in facts if armor[name].dtype.kind == "i"})


def _unbeaten(build: pd.DataFrame, own: Roles, facts: list[str]) -> list[dict[str, Any]]:
    which, against = _numbered(build, own.armor), _numbered(build, own.opponent)
    scores = _scores(build, which, against)
    beaten, doubtful = _compare(scores)
    # An armor is among the best against an opponent if none is surely ahead of it there.
    best = scores.gain + scores.margin >= np.nanmax(scores.gain - scores.margin, axis=0) - _EQUAL
    opponents = _opponent_names(_firsts(build, against), own.opponent)

    firsts = _firsts(build, which).to_dict("records")
    means = averaged(build, "armor", [*own.build, *own.armor, *own.opponent], own.armor)
    figures = means[[*_MEANS, "endurance_lower_bound"]].to_dict("records")
    shared = {name: firsts[0][name] for name in (*own.build, "wearer")}
    armors = [
        {name: first[name] for name in (*own.armor, *facts)}
        | {"armor": first.get("armor") or label(first[own.armor[0]])}
        | {str(name): value for name, value in mean.items()}
        for first, mean in zip(firsts, figures, strict=True)
    ]
    bare = {name: 0.0 if name.startswith("score") else 1.0 for name in _MEANS}
    named = dict.fromkeys(("armor", f"{shared['wearer']}.armor"), BARE)
    armors.append(bare | named | {"endurance_lower_bound": False})
    rows = [
        shared
        | armors[place]
        | {
            "best_against": "; ".join(opponents[at] for at in best[place].nonzero()[0]),
            "within_noise": bool(doubtful[place]),
            "armors": len(armors),
            "opponents": int(np.isfinite(scores.gain[place]).sum()),
        }
        for place in (~beaten).nonzero()[0]
    ]
    return sorted(rows, key=lambda row: -round(row["score_gain"], 9))


def _numbered(frame: pd.DataFrame, names: list[str]) -> Array:
    return frame.groupby(names, sort=False, dropna=False).ngroup().to_numpy()


def _firsts(frame: pd.DataFrame, numbers: Array) -> pd.DataFrame:
    return frame.iloc[np.unique(numbers, return_index=True)[1]]


def _opponent_names(opponents: pd.DataFrame, columns: list[str]) -> list[str]:
    """Each opponent by what sets them apart; a bare number needs its key to mean anything."""
    varied = [name for name in columns if opponents[name].nunique(dropna=False) > 1] or columns[:1]
    return [
        ", ".join(
            value if isinstance(value := row[name], str) else f"{name} {label(value)}"
            for name in varied
        )
        for row in opponents.to_dict("records")
    ]


def _scores(build: pd.DataFrame, which: Array, against: Array) -> Scores:
    shape = (which.max() + 2, against.max() + 1)
    scores = Scores(np.full(shape, np.nan), np.zeros(shape), np.full(shape, -1))
    gain, low, high, share = (
        build[name].to_numpy(float)
        for name in ("score_gain", "score_gain_low", "score_gain_high", "_score_gain_share")
    )
    # Every gain is over the same bare duels, so only the armored duels' error tells two apart.
    half = np.maximum(high - gain, gain - low)
    scores.gain[which, against], scores.gain[-1] = gain, 0
    scores.margin[which, against] = half * np.sqrt(share)
    np.maximum.at(scores.margin[-1], against, half * np.sqrt(1 - share))
    scores.source[which, against] = build["_source"].to_numpy()
    scores.source[-1, against] = build["_against"].to_numpy()
    as_bare = scores.source == scores.source[-1]
    return scores._replace(margin=np.where(as_bare, scores.margin[-1], scores.margin))


def _compare(scores: Scores) -> tuple[Array, Array]:
    """For each armor: whether another surely beats it, and whether one might."""
    beaten, doubtful = [], []
    for gain, margin, source in zip(*scores, strict=True):
        met = np.isfinite(gain)  # a rival must be known against all of these
        lead = scores.gain[:, met] - gain[met]
        same = scores.source[:, met] == source[met]
        noise = np.where(same, 0, scores.margin[:, met] + margin[met])
        beaten.append(_beats(lead - noise))
        doubtful.append(_beats(lead + noise))
    return np.array(beaten), np.array(doubtful)


def _beats(lead: Array) -> bool:
    """Whether some rival is behind against no opponent, and ahead against one."""
    return bool(((lead >= -_EQUAL).all(axis=1) & (lead > _EQUAL).any(axis=1)).any())
