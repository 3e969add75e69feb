"""The odds of tests outside combat, counted over the hundred faces."""

from __future__ import annotations

from collections import Counter
from difflib import get_close_matches
from enum import IntEnum
from typing import NamedTuple

from sim.systems.keys.model import fold

FACES = range(1, 101)
DIFFICULTY = {1: 50, 2: 30, 3: 10, 4: 0, 5: -10, 6: -30, 7: -50}

# Each skill's English name, then its name in the text and any other that it goes by.
NEEDS_TRAINING = (
    ("swimming", "pływanie"),
    ("night vision", "widzenie w ciemności", "darkvision"),
    ("prayers", "modlitwy", "prayer"),
    ("magic", "magia"),
    ("witcher signs", "znaki wiedźmińskie", "signs"),
    ("alchemy", "alchemia"),
    ("astrology", "astrologia"),
    ("reading and writing", "czytanie i pisanie", "literacy", "reading", "writing"),
    ("languages", "języki"),
    ("healing", "uzdrawianie"),
    ("sailing", "żeglarstwo"),
)
WHOLE_TRAIT = (
    ("vigor", "wigor", "vigour"),
    ("listening", "nasłuchiwanie"),
    ("searching", "przeszukiwanie"),
    ("throwing", "rzucanie"),
    ("perception", "spostrzegawczość"),
    ("gathering information", "zbieranie informacji"),
    ("conversation", "rozmawianie"),
    ("concentration", "koncentracja"),
    ("composure", "zimna krew", "cold blood"),
)
_NO_ACCENTS = str.maketrans("ąćęłńóśźż", "acelnoszz")


def _among(skill: str, skills: tuple[tuple[str, ...], ...]) -> bool:
    wanted = fold(skill).translate(_NO_ACCENTS)
    return any(wanted == fold(name).translate(_NO_ACCENTS) for names in skills for name in names)


def lookalike(skill: str) -> str | None:
    """A listed skill that this unlisted one may be meant for."""
    if _among(skill, NEEDS_TRAINING + WHOLE_TRAIT):
        return None
    word = skill.casefold()
    listed = [name for names in NEEDS_TRAINING + WHOLE_TRAIT for name in names]
    near = get_close_matches(word, listed, cutoff=0.8)
    return next(iter(near + [name for name in listed if word in name and len(word) > 3]), None)


class Skill(NamedTuple):
    value: int | None  # None: it cannot be tested
    how: str


def skill(name: str, trait: int, level: int = 0) -> Skill:
    """A skill's value, by the rules for the untrained if its level is 0.

    >>> skill("singing", 26, 3).value, skill("singing", 26).value, skill("listening", 26).value
    (56, 13, 26)
    """
    if level:
        return Skill(trait + 10 * level, f"trait {trait}, level {level} +{10 * level}")
    if _among(name, NEEDS_TRAINING):
        return Skill(None, "cannot be tested untrained")
    if _among(name, WHOLE_TRAIT):
        return Skill(trait, f"untrained: all of trait {trait}")
    return Skill(trait // 2, f"untrained: half of trait {trait}")


class Result(IntEnum):
    FUMBLE = 0
    FAILURE = 1
    SUCCESS = 2
    EXCEPTIONAL = 3


def passes(face: int, value: int, natural: bool) -> bool:
    """`natural` is the optional rule that 1 always passes and 100 always fails."""
    return face == 1 if natural and face in (1, 100) else face <= value


def result(face: int, value: int, natural: bool) -> Result:
    full_ten = face % 10 == 0
    if passes(face, value, natural):
        return Result.EXCEPTIONAL if full_ten else Result.SUCCESS
    return Result.FUMBLE if full_ten else Result.FAILURE


def margin(face: int, value: int) -> int:
    """What the first side of an opposed test takes off the other's value."""
    return max(value - face, 0)


def plain_test(value: int, natural: bool = False) -> dict[Result, float]:
    """The chance of each result."""
    counts = Counter(result(face, value, natural) for face in FACES)
    return {kind: counts[kind] / 100 for kind in Result}


class Contest(NamedTuple):
    """The three ways in which an opposed test ends."""

    first_wins: float
    first_fails: float
    second_resists: float


def opposed_test(
    first: int, second: int, natural: bool = False, rolled: int | None = None
) -> Contest:
    """`rolled` is the first side's roll, if it has been made."""
    faces = FACES if rolled is None else [rolled]
    left = [second - margin(face, first) for face in faces if passes(face, first, natural)]
    resisted = sum(passes(face, value, natural) for value in left for face in FACES)
    ways, passed = 100 * len(faces), 100 * len(left)
    return Contest((passed - resisted) / ways, (ways - passed) / ways, resisted / ways)
