"""Names of statistics, and users' labels made to fit."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterable
from typing import Any, NamedTuple

from sim.stats.display import label


class Stat(NamedTuple):
    question: str
    axis: str
    neutral: float | None = None  # the value that means "makes no difference"


ARMOR_STATS = {
    "endurance": Stat(
        "How much longer does armor keep its wearer standing?", "endurance (× as long as bare)", 1
    ),
    "toughness": Stat(
        "How many times less damage does armor let through?", "toughness (× bare)", 1
    ),
    "damage_prevented": Stat(
        "How much of the damage does armor stop?", "damage stopped (% of that suffered bare)", 0
    ),
    "win_gain": Stat("How many more duels does armor win?", "wins gained (percentage points)", 0),
    "score_gain": Stat(
        "How much does armor add to the score?", "score gained (points; a draw is half a win)", 0
    ),
    "hp_equivalent": Stat("How many hit points is armor worth?", "worth (hit points)", 0),
    "endurance_per_100gp": Stat("What endurance does gold buy?", "endurance gained per 100 gp", 0),
    "win_gain_per_100gp": Stat("What wins does gold buy?", "wins gained per 100 gp (points)", 0),
    "rounds_armored": Stat("How long does the wearer last in armor?", "mean time to drop (rounds)"),
    "rounds_bare": Stat("How long does the wearer last bare?", "mean time to drop (rounds)"),
}
_STATS = {
    **ARMOR_STATS,
    "draw": Stat("How often does nobody win?", "draws (% of duels)"),
    "stalemate": Stat("How often does a fight never end?", "stalemates (% of duels)"),
    "rounds_mean": Stat("How long do fights last?", "mean fight length (rounds)"),
    "rounds_median": Stat("How long is the middling fight?", "median fight length (rounds)"),
    "rounds_p90": Stat("How long are the long fights?", "90th percentile of length (rounds)"),
    "first_round_kill": Stat("How often is it over in round 1?", "round 1 kills (% of duels)"),
    "dice_per_round": Stat("How many dice does a round take?", "dice rolled per round"),
}
_OF_A_SIDE = {
    "win": Stat("How often does {} win?", "{} wins (% of duels)"),
    "damage_per_attack": Stat("How hard does {} hit?", "{}'s damage per attack (hit points)"),
    "damage_per_round": Stat(
        "How much damage does {} deal in a round?", "{}'s damage per round (hit points)"
    ),
    "missed": Stat("How often does {} miss?", "missed (% of {}'s attacks)"),
    "deflected": Stat("How often is {} deflected?", "deflected (% of {}'s attacks)"),
    "stopped": Stat("How often does {} hit for nothing?", "hit, no damage (% of {}'s attacks)"),
    "wounded": Stat("How often does {} wound?", "ordinary wounds (% of {}'s attacks)"),
    "critical": Stat("How often does {} land a critical?", "critical wounds (% of {}'s attacks)"),
    "one_blow": Stat("How often could one blow of {}'s end it?", "one-blow kills (% of attacks)"),
    "dead": Stat("How often does {} die?", "{} dead (% of duels)"),
    "hp_left": Stat("How hurt is {} after a win?", "{}'s health after a win (hit points)"),
}


def described(stat: str) -> Stat:
    stem, _, side = stat.rpartition("_")
    if side in ("a", "b") and stem in _OF_A_SIDE:
        question, axis, _ = _OF_A_SIDE[stem]
        return Stat(question.format(side.upper()), axis.format(side.upper()))
    return _STATS.get(stat, Stat(f"How does {stat} vary?", stat))


def plain(value: Any) -> str:
    """On one line, and without the control characters that an SVG cannot hold."""
    kept = (" " if unicodedata.category(c) in ("Cc", "Cs", "Cn") else c for c in label(value))
    return " ".join("".join(kept).split())


def listed(items: Iterable[Any], most: int = 4) -> str:
    names = [plain(item) for item in items]
    if len(names) > most:
        names[most - 1 :] = [f"{len(names) - most + 1:,} more"]
    return " and ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))


def inches(text: str, points: float) -> float:
    """About how wide a text is drawn. Sizes are needed before there is anything to draw on."""
    return max(sum(map(_ems, line)) for line in text.split("\n")) * points / 72


def _ems(letter: str) -> float:
    if letter in " iljtfr.,;:'()-ł":
        return 0.36
    if letter in "mwMW%жшщюмфыЖШЩЮМФЫ" or unicodedata.east_asian_width(letter) == "W":
        return 0.95
    return 0.74 if letter.isupper() else 0.63


def wrapped(value: Any, room: float, points: float, most: int = 99) -> str:
    """In lines of `room` inches. Past `most` lines the middle goes: names differ at their ends."""
    text = plain(value)
    keep = min(len(text), int(most * room * 72 / points / 0.36))
    while True:
        cut = f"{text[: keep // 2]}…{text[len(text) - keep // 2 :]}" if keep < len(text) else text
        lines = _lines(cut, room, points)
        if len(lines) <= most or keep <= 2:
            return "\n".join(lines)
        keep -= 2


def _lines(text: str, room: float, points: float) -> list[str]:
    lines, start, used, gap = [], 0, 0.0, 0
    for place, letter in enumerate(text):
        used += _ems(letter) * points / 72
        if used > room and letter != " " and place > start:
            end = gap if gap > start else place
            lines.append(text[start:end].rstrip())
            start, used = end, inches(text[end : place + 1], points)
        if letter in " -":
            gap = place + 1
    return [*lines, text[start:]]
