"""The grammar of "one bite and two claws". A word that it cannot place is an error."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from itertools import product
from typing import NamedTuple

from sim.dice import Dice
from sim.systems.games.character import MOST_ATTACKS
from sim.systems.games.fifth.wording.phrases import NUMBER, number
from sim.systems.games.fifth.wording.unread import Unread

SPELL = "spellcasting"
# Each word becomes a letter: number, times, action, kind, attack, verb, and, or. A filler has none.
_LETTERS = {
    word: letter
    for letter, words in {
        "t": "once twice thrice",
        "k": "melee ranged weapon spell",
        "x": "attack strike",
        "v": "make use take throw cast fire hurl shoot perform",
        "&": "and , then plus also",
        "|": "or",
        ";": ";",
        ":": ":",
        "": "it he she they its his her their the with using to either can may up of those these "
        "action ability option any other additional more available different both from time",
    }.items()
    for word in words.split()
}
TIMES = {"once": 1, "twice": 2, "thrice": 3}
_PART = re.compile(r"[vx]*[nt]?k*x?v?k*a?k?x?t?")


class Choice(NamedTuple):
    """An action that a routine may include."""

    worth: float  # 0 unless it is an attack that can be made at will
    melee: bool = False
    ranged: bool = False
    reach: bool = False


class Part(NamedTuple):
    """So many uses, each of any of these."""

    number: int
    names: tuple[str, ...]
    in_melee: bool = False  # so a spear is not thrown


Way = tuple[Part, ...]


class Unplaced(ValueError):
    """Words that the grammar has no place for."""


Token = tuple[str, str]  # a letter, and its word; for an action, each name that it may mean


class _Piece(NamedTuple):
    joint: str
    letters: str
    tokens: list[Token]

    @property
    def is_other(self) -> bool:
        return bool({"|", ";"} & set(self.joint))


class Grammar:
    def __init__(self, choices: Mapping[str, Choice], unread: Unread) -> None:
        self.choices, self.unread = choices, unread
        self._words = {
            name: tuple(_stems(re.sub(r"(?<=.) attack$", "", name))) for name in (*choices, SPELL)
        }

    def read_ways(self, text: str, lenient: bool = False) -> list[Way]:
        """`lenient` drops a way that names what this form of a shapechanger lacks."""
        tokens = list(self._tokens(text))
        only = [name for name, choice in self.choices.items() if choice.melee or choice.ranged]
        if len(only) == 1 and not lenient and "".join(one[0] for one in tokens) == "vn?x":
            self.unread.guesses.append(f'its Multiattack\'s "{tokens[2][1]}" is taken as {only[0]}')
            tokens[2] = "a", only[0]
        if not lenient and (odd := next((word for letter, word in tokens if letter == "?"), None)):
            raise Unplaced(f'"{odd}" is none of its actions')
        letters = "".join(letter for letter, _ in tokens)
        for found in reversed([*re.finditer(r"nk*ax?(?=nk*a)", letters)]):  # a lost comma
            tokens.insert(found.end(), ("&", ","))
        tokens, letters = _merged(tokens)
        total = None
        if header := re.search(r"v*x?nk*x?:", letters):
            total = int(tokens[letters.index("n", header.start())][1])
            lead = self._listed(tokens[: header.start()], None, text) or [()]
            rest = self._listed(tokens[header.end() :], total, text)
            return [one + other for one in lead for other in rest]
        return self._listed(tokens, None, text)

    def _listed(self, tokens: list[Token], total: int | None, text: str) -> list[Way]:
        """An "or" parts whole ways, or only its neighbours: the stated total decides which."""
        letters = "".join(letter for letter, _ in tokens)
        pieces = [
            _Piece(found[1], found[2], tokens[found.start(2) : found.end(2)])
            for found in re.finditer(r"([&|;:]*)([^&|;:]+)", letters)
        ]
        parts = [self._part(piece) for piece in pieces]
        _spread(pieces, parts, " any" in text)
        forks = [at for at, piece in enumerate(pieces) if at and piece.is_other][:6]
        usual = tuple(_is_local(pieces, parts, at) for at in forks)
        for local in (usual, *product((False, True), repeat=len(forks))):
            ways = _ways(pieces, {at for at, near in zip(forks, local, strict=True) if near})
            ways = [way for way in ways if all("?" not in pieces[at].letters for at in way)]
            if total is None or all(_adds_up(way, pieces, parts, total) for way in ways):
                return [tuple(parts[at] for at in way) for way in ways]
        raise Unplaced(f"its parts do not add up to {total}")

    def _part(self, piece: _Piece) -> Part:
        if "?" in piece.letters:
            return Part(1, ())
        if not _PART.fullmatch(piece.letters) or not re.search("[akx]", piece.letters):
            raise Unplaced("its words are in an order that is not understood")
        counts = [int(word) for letter, word in piece.tokens if letter in "nt"]
        if counts[1:] and min(counts) > 1:
            raise Unplaced("it has two numbers for one attack")
        if (count := max(counts, default=1)) > MOST_ATTACKS:
            raise ValueError(f"has more than {MOST_ATTACKS} attacks, the limit. Use fewer.")
        kinds = {word for letter, word in piece.tokens if letter == "k"} & {"melee", "ranged"}
        named = next((word.split("\n") for letter, word in piece.tokens if letter == "a"), None)
        names = named or [
            name
            for name, choice in self.choices.items()
            if any(getattr(choice, kind) for kind in kinds or ("melee", "ranged"))
        ]
        if not names:
            raise Unplaced("it has no such attack")
        return Part(count, tuple(names), kinds == {"melee"})

    def _tokens(self, text: str) -> Iterator[Token]:
        words = re.findall(r"[\w'-]+|[,;:]", text)
        words = [w for word in words for w in ([word] if word.endswith("-times") else _split(word))]
        stems, at = [_stem(word) for word in words], 0
        while at < len(words):
            word, stem = words[at], stems[at]
            whole = [n for n, own in self._words.items() if tuple(stems[at : at + len(own)]) == own]
            letter = _LETTERS.get(word, _LETTERS.get(stem))
            size = max((len(self._words[name]) for name in whole), default=0)
            partly = [name for name, own in self._words.items() if stem in own]
            if size > 1 or (size and letter in (None, "v")):
                yield "a", "\n".join(name for name in whole if len(self._words[name]) == size)
                at += size - 1
            elif found := re.fullmatch(rf"({NUMBER})(-times)?", word):
                yield "t" if found[2] else "n", str(number(found[1]))
            elif re.fullmatch(r"[0-9]{1,2}d[0-9]{1,2}", word):
                self.unread.guesses.append(f"its {word} attacks are taken at their mean")
                yield "n", str(int(Dice.parse(word).mean))
            elif letter is None:
                yield ("a", "\n".join(partly)) if partly else ("?", word)
            elif letter:
                yield letter, str(TIMES.get(word, word))
            at += 1


def _split(word: str) -> list[str]:
    return [part for part in word.removesuffix("'s").split("-") if part]


def _stem(word: str) -> str:
    word = re.sub(r"ves$|fe$", "f", word)
    return re.sub(
        r"(?<=[^aeiou])y$|ies$", "i", re.sub(r"(?:(?<=[hx])|(?<=ss))es$|(?<![si])s$", "", word)
    )


def _stems(name: str) -> Iterator[str]:
    return (_stem(part) for word in re.findall(r"[\w'-]+", name) for part in _split(word))


def _merged(tokens: list[Token]) -> tuple[list[Token], str]:
    """With "claw or bite" and "claw, bite, or tail" as one action that is any of them."""
    while True:
        letters = "".join(letter for letter, _ in tokens)
        if found := re.search(r"a(?:&a)*(?:\||(?<=&a);)a(?!t)|ax\|a(?=x)|(?<=a)a|k\|k", letters):
            start = found.start() - (found[0] == "a")
            kind = found[0][0]
            each = [
                word.split("\n") for letter, word in tokens[start : found.end()] if letter == kind
            ]
            names = [name for own in each for name in own]
            if found[0] == "a" and not (names := [name for name in each[0] if name in each[1]]):
                raise Unplaced("two of its actions stand side by side")
            tokens = [
                *tokens[:start],
                (kind, "\n".join(dict.fromkeys(names))),
                *tokens[found.end() :],
            ]
        else:
            return tokens, letters


def _spread(pieces: list[_Piece], parts: list[Part], freely: bool) -> None:
    """In "two attacks with its claw and its bite", the number is for them all."""
    for at in reversed(range(len(pieces))):
        count = parts[at].number
        if count == 1 or not re.fullmatch(r"v*nk*xv?a|xta", pieces[at].letters):
            continue
        end = at + 1
        while end < len(pieces) and pieces[end].letters == "a" and not pieces[end].is_other:
            end += 1
        if end - at > 1 and freely:
            parts[at:end] = [Part(count, sum((part.names for part in parts[at:end]), ()))]
            del pieces[at + 1 : end]
        elif end - at == count:
            parts[at] = parts[at]._replace(number=1)
        elif end - at > 1:
            raise Unplaced("it does not say how many there are of each")


def _is_local(pieces: list[_Piece], parts: list[Part], at: int) -> bool:
    """As in "one bite and one claw or one tail"."""
    is_last = at + 1 == len(pieces) or pieces[at + 1].is_other
    alike = parts[at].number == parts[at - 1].number
    both_uses = pieces[at].letters == pieces[at - 1].letters == "va"
    return is_last and alike and (";" not in pieces[at].joint or both_uses)


def _ways(pieces: list[_Piece], local: set[int]) -> list[tuple[int, ...]]:
    ways: list[list[list[int]]] = []
    for at, piece in enumerate(pieces):
        if at in local:
            ways[-1][-1].append(at)
        elif piece.is_other or not ways:
            ways.append([[at]])
        else:
            ways[-1].append([at])
    return [way for slots in ways for way in product(*slots)]


def _adds_up(way: tuple[int, ...], pieces: list[_Piece], parts: list[Part], total: int) -> bool:
    """A way with a verb or "attacks" of its own is not one of those that the total is for."""
    counted = sum(parts[at].number for at in way if "v" not in pieces[at].letters)
    every = sum(parts[at].number for at in way)
    return total in (counted, every) or bool(way[0] and re.search("[vx]", pieces[way[0]].letters))
