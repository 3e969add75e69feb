"""Reading a Multiattack: "makes three attacks: one with its bite and two with its claws"."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from sim.dice import Dice
from sim.systems.games.character import MOST_ATTACKS, NUMBER_WORDS

_NUMBER = rf"\b(?:{'|'.join(NUMBER_WORDS)}|[0-9]{{1,3}}(?:d[0-9]{{1,2}})?)\b"
_FILLER = re.compile(
    r"\b(attacks?|with|its|his|her|their|the|an?|and|or|either|to|using|in|any|combination|of|melee"
    r"|ranged|weapons?|spell|makes?|can|also|it|he|she|they|then|each)\b|[^\w]"
)
_ASIDE = re.compile(
    rf",? (?:and,? )?(?:if it can,? )?(?:can )?(?:uses?|casts?) (?:(?! and | or ).)*?"
    rf"(?=,|$| and | or (?={_NUMBER}|it |makes ))"
    r"|,? (?:each|one|any) of which .*replace.*|,? in any combination| \(.*?\)"
)
_ONLY_ONE = re.compile(r",? only one of which (.*)")
_EACH_DIFFERENT = re.compile(r",? each (one )?with a different weapon")
_ANOTHER_WAY = re.compile(r"or\b|alternatively|in \w+ form")
_EXAMPLE = 'Write it like "The bear makes two attacks: one with its bite and one with its claws."'


class Choice(NamedTuple):
    """An attack that a routine may include."""

    mean: float  # 0 if it deals no damage, or cannot be made at will
    melee: bool
    ranged: bool


class Part(NamedTuple):
    """So many attacks, each any of these."""

    number: int
    names: tuple[str, ...]
    once: tuple[str, ...] = ()  # those that may be used only once


def read_multiattack(
    text: str, choices: Mapping[str, Choice], left_out: list[str]
) -> list[list[Part]]:
    """Each way of making it. `text` is in lower case. Raises ValueError."""
    ways: list[list[Part]] = []
    for sentence in re.split(r"\. ?", text):
        sentence = _counted(sentence)
        made = re.search(rf"\bmakes? (?:either |up to )?(?={_NUMBER})|^(?={_NUMBER})", sentence)
        if re.search(r"can(no|')t make both", sentence):
            left_out.append("Multiattack, which needs two targets")
            return []
        if re.match(r"if (?!.* drawn,)", sentence) or (ways and not made):
            if re.search(r"attack|in place|instead", sentence) and not sentence.startswith("in "):
                left_out.append("Multiattack's swaps and conditional attacks")
        elif made:
            found = list(_ways(sentence[made.end() :], choices, left_out))
            if ways and not _ANOTHER_WAY.match(sentence):
                if not re.search(r"\b(also|then)\b", sentence) or not found:
                    left_out.append("Multiattack's swaps and conditional attacks")
                    continue
                found, ways = [way + more for way in ways for more in found][:MOST_ATTACKS], []
            ways += found
    if not ways:
        known = ", ".join(choices) or "none"
        raise ValueError(
            f'cannot read the Multiattack "{text[:80]}", given its attacks ({known}). {_EXAMPLE}'
        )
    return ways


def best_routine(
    ways: list[list[Part]], choices: Mapping[str, Choice], allowed: Callable[[str], bool]
) -> Counter[str]:
    """The most damaging of these ways, or one attack alone if that deals more."""

    def filled(way: list[Part]) -> Counter[str]:
        made: Counter[str] = Counter()
        for number, names, once in way:
            for _ in range(number):
                free = [n for n in names if allowed(n) and not (n in once and made[n])]
                if (name := max(free, key=mean, default=None)) and mean(name):
                    made[name] += 1
        return made

    def mean(name: str) -> float:
        return choices[name].mean

    routines = map(filled, [*ways, [Part(1, tuple(choices))]])
    return max(routines, key=lambda made: sum(map(mean, made.elements())))


def _counted(sentence: str) -> str:
    """The sentence with every number of attacks written before their name."""
    sentence = re.sub(r"\b(makes?|and) an? (?=[\w ]*attack)", r"\1 one ", sentence)
    for word, number in (("once", "one"), ("twice", "two"), ("three times", "three")):
        sentence = re.sub(rf"\battacks {word}\b", f"makes {number} attacks", sentence)
        sentence = re.sub(
            rf"\buses? ((?:(?! and | or )[\w ])+?) {word}\b", rf"makes {number} \1", sentence
        )
    return sentence


def _ways(text: str, choices: Mapping[str, Choice], left_out: list[str]) -> Iterator[list[Part]]:
    once: tuple[str, ...] = ()
    if limit := _ONLY_ONE.search(text):
        text, once = text[: limit.start()], _named(limit[1], choices)[0]
    if limit := _EACH_DIFFERENT.search(text):
        text, once = text[: limit.start()], tuple(choices)
    text = _ASIDE.sub("", re.sub(r"^[^:]*?attacks ?(:|--?) ?", "", text))
    for way in re.split(
        rf"\bor (?:(?:it|he|she|the \w+) )?(?:can )?(?:makes? )?(?={_NUMBER})", text
    ):
        parts = []
        for number, words in re.findall(rf"({_NUMBER})(.*?)(?={_NUMBER}|$)", way):
            names, rest = _named(words, choices)
            if not names and _FILLER.sub("", rest):
                break  # it names an attack that this creature, or this form of it, lacks
            kinds = {"melee", "ranged"} & set(words.split()) or {"melee", "ranged"}
            names = names or tuple(
                n for n, c in choices.items() if any(getattr(c, k) for k in kinds)
            )
            parts.append(Part(_number(number, left_out), names, once))
        else:
            yield parts


def _named(words: str, choices: Mapping[str, Choice]) -> tuple[tuple[str, ...], str]:
    """The attacks that these words name, and the words that are left."""
    found = []
    whole = [(name, name) for name in sorted(choices, key=len, reverse=True)]
    parts = [(name, word) for name in choices for word in name.split() if _FILLER.sub("", word)]
    for name, spelling in whole + parts:
        stem = re.escape(spelling.removesuffix("s"))
        words, count = re.subn(rf"\b{stem}(s|es)?\b", "", words)
        found += [name] * bool(count)
    return tuple(found), words


def _number(written: str, left_out: list[str]) -> int:
    if written in NUMBER_WORDS:
        return NUMBER_WORDS.index(written) + 1
    number = int(Dice.parse(written).mean)
    if "d" in written:
        left_out.append(f"its {written} attacks, taken as {number}")
    if number > MOST_ATTACKS:
        raise ValueError(f"has more than {MOST_ATTACKS} attacks, the limit. Use fewer.")
    return number
