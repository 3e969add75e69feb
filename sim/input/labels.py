"""A stat block's labelled entries, as the cells of a sheet's row."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from sim.input.blocks import KIND, Block
from sim.input.cells import is_blank
from sim.input.rows import Row
from sim.input.spelling import quoted

NUMBER = r"\(?[+-]? ?\d"
SIGNED = r"[+-] ?\d"
_ABILITY = (
    r"(?:s ?tr(?:ength)?|d ?ex(?:terity)?|c ?on(?:stitution)?|i ?nt(?:elligence)?|w ?is(?:dom)?"
    r"|c ?ha(?:risma)?)(?:(?![a-z])|(?=dex|con|int|wis|cha))"
)
_SCORE = r"(\d{1,3}(?![\dd])|-+(?!\d))(?:\s?\([^()]{0,20}\)|\s{0,3}[+-]\d+){0,2}[\s,;]{0,6}"
# One name and its score, or a row of names above a row of scores.
_SCORES = re.compile(
    rf"(?<![a-z])(?P<names>(?:{_ABILITY}[\s:.]{{0,6}}){{1,6}})(?:score\s)?"
    rf"(?P<scores>(?:{_SCORE}){{1,6}})(?:(?:ability|score|mod|save)\s{{1,4}}){{0,12}}",
    re.IGNORECASE,
)
_PROSE = re.compile(r"\n[A-Z][a-z]*( [a-z]+){4}")  # a line that starts a sentence
_UNFINISHED = re.compile(r"([,+/-]|\b(and|or|plus))$")


class Label(NamedTuple):
    """How one entry of a stat block starts."""

    words: str  # its spellings, parted by commas; messages use the first
    value: str = ""  # a pattern for what must follow, where no colon shows it to be a label
    lines: bool = False  # it runs on over lines that start with a capital

    @property
    def title(self) -> str:
        return self.words.partition(",")[0]


class Entry(NamedTuple):
    column: str  # none for text that no label owns
    label: str  # as written
    text: str
    start: int  # in the block's text


class Labels:
    """One game's labels, by the column that each fills."""

    def __init__(self, labels: Mapping[str, Label]) -> None:
        self.labels = labels
        self._columns = {
            word.casefold(): column
            for column, label in labels.items()
            for word in label.words.split(", ")
        }
        words = "|".join(
            re.escape(word).replace(r"\ ", r"\s") for word in sorted(self._columns, key=len)[::-1]
        )
        self._pattern = re.compile(rf"(?<![^\W\d])(?i:({words}))(?![a-z])( ?[:=])?\s{{0,4}}")

    def starts(self, text: str) -> bool:
        return bool(self._pattern.match(text))

    def entries(self, block: Block) -> Iterator[Entry]:
        """In the order printed. The size and type are "kind", and the six scores "abilities"."""
        marks = [*self._marks(block)]
        if kind := KIND.search(block.text):
            marks.append((kind.start(), kind.start(), "kind", ""))
        scores, start, end = _abilities(block)
        if scores:
            marks = [mark for mark in marks if not start <= mark[0] < end]
            marks.append((start, end, "abilities", ""))
        marks.sort()
        follows = [*(mark[0] for mark in marks[1:]), len(block.text)]
        for (start, after, column, label), end in zip(marks, follows, strict=False):
            runs_on = column in self.labels and self.labels[column].lines
            stop = after if column == "abilities" else _end(block, after, end, runs_on)
            text = scores if column == "abilities" else joined(block.text[after:stop])
            yield Entry(column, label, text.strip(" ,;"), start)
            if rest := block.text[stop:end].lstrip(" .,;\n"):
                yield Entry("", "", rest.strip(), end - len(rest))

    def _marks(self, block: Block) -> Iterator[tuple[int, int, str, str]]:
        text = block.outside
        capitals = re.search(r"\bAC|Armou?r [Cc]lass|ARMOU?R CLASS", text)
        owned = block.place(kind.start()) if (kind := KIND.search(block.text)) else 0
        last = 0
        for found in self._pattern.finditer(text, len(block.name) * text.startswith(block.name)):
            word, at = " ".join(found[1].split()), found.start()
            if (column := self._columns.get(word.casefold())) is None:
                continue
            value, first = self.labels[column].value, not at or text[at - 1] == "\n"
            if word.islower() and word != "hp" and capitals and not (found[2] and first):
                continue
            if not found[2] and not re.compile(value).match(block.text, found.end()):
                continue
            if not first:
                # Within a line, a label follows another's entry, and is not one of a list.
                prose = block.place(at) > owned and _PROSE.search(text, last, min(at, last + 2000))
                listed = not value and not found[2] and text[at - 2 : at] == ", "
                if listed or prose:
                    continue
            last = found.end()
            yield at, found.end(), column, word


def joined(text: str) -> str:
    """Text without the line ends that a page's width put in it, or a page's number."""
    text = re.sub(r"([).,]|\band|\bor)\n+\d{1,3}(?=\n|$)", r"\1", text)
    text = re.sub(r"(?<=[a-z])(?<!two)(?<!\d..)-\n+(?=[a-z])(?!footed|light|like|hand)", "", text)
    return " ".join(re.sub(r"(?<=\w[-/])\n+", "", text).split())


def _end(block: Block, start: int, end: int, runs_on: bool) -> int:
    """Where an entry stops: at the first line that starts something else."""
    for gap in re.finditer(r"\n+", block.outside[start:end]):
        at = start + gap.start()
        following = block.text[start + gap.end() : min(start + gap.end() + 60, end)]
        if _UNFINISHED.search(block.text[max(start, at - 6) : at]) and at > start + 1:
            continue
        titled = re.match(r"[\w /'-]+(:|\((Ex|Su|Sp)\))", following)
        if following[:1].isupper() and (titled or not runs_on or _PROSE.match(f"\n{following}")):
            return at
    return end


def _abilities(block: Block) -> tuple[str, int, int]:
    """The ability scores as "str 16 (+3), dex 12 (+1)", and where they start and end."""
    scores: dict[str, str] = {}
    start = end = 0
    for found in _SCORES.finditer(block.text):
        names = [n.replace(" ", "")[:3] for n in re.findall(_ABILITY, found["names"].lower())]
        numbers = [joined(one[0]).strip(" ,;") for one in re.finditer(_SCORE, found["scores"])]
        if found.start() > end + 12 or names[0] in scores:
            if len(scores) > 2:
                break
            scores, start = {}, found.start()
        if len(names) in (1, len(numbers)):
            scores |= zip(names, numbers, strict=False)
            end = found.end()
    if len(scores) < 2:
        return "", 0, 0
    return ", ".join(f"{name} {score}" for name, score in scores.items()), start, end


def put(row: Row, block: Block, entry: Entry, joint: str = "") -> None:
    """Make an entry a cell. Without a `joint` to add it by, a second of its kind is not read."""
    column, text, line = entry.column, entry.text, block.line_at(entry.start)
    if is_blank(text):
        return
    if column == "kind" and (kind := KIND.match(text)):
        row.cells |= {"size": kind["size"], "type": kind["type"]}
    elif column not in row.cells:
        row.cells[column] = text
        row.lines[column] = line
    elif joint:
        row.cells[column] += joint + text
    elif text != row.cells[column]:
        unread(row, block, entry)


def unread(row: Row, block: Block, entry: Entry) -> None:
    text = joined(f"{entry.label} {entry.text}"[:200])
    row.guesses.append(f"line {block.line_at(entry.start)} is not read: {quoted(text[:50])}")
