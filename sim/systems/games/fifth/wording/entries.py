"""Parting a stat block's section into its titled paragraphs."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from sim.input.spelling import plain
from sim.systems.games.fifth.wording.attack_line import LABEL
from sim.systems.games.fifth.wording.phrases import Table, worded

# A file that has its titles apart joins them with these, so that none has to be guessed.
ENTRY, TITLE = "\x1e", "\x1f"
_NAME = r"[^\W\d][\w'/+ -]{0,40}?(?: ?\([^()]{1,60}\))?"
_HEADING = re.compile(rf"(?:^|(?<=\n)|(?<=[.;] ))({_NAME}) ?([.:])(?=\s)")
_MARKUP = re.compile(r"(?m)^[ \t>#]+|[*_\xad\u200b\ufeff]|</?[a-z]{1,6} ?/?>")
_SMALL_WORDS = ("of", "the", "and", "or", "in", "with")
_SEVERAL = re.compile(r"one of the following (?!spells)[^.:]*[.:]?")


class Entry(NamedTuple):
    name: str  # none for a paragraph without a title
    text: str  # worded
    limit: Table  # an effect's recharge, uses or cost
    proviso: bool = False  # its title sets a further limit, such as "while bloodied"


def entries(section: str) -> Iterator[Entry]:
    shared: Table = {}  # by the breaths of a dragon who has several
    for heading, written in _paragraphs(section):
        heading, text = plain(heading).replace("’", "'"), worded(written)
        name = re.sub(r" ?\(.*", "", heading).strip(" .:")
        limit = _limit(heading)
        if limit and (several := _SEVERAL.search(text)) and several.end() == len(text):
            shared = limit | {"with_area": True}
        elif name != "none":
            shared = {} if limit or "to hit" in text or "attack roll:" in text else shared
            proviso = bool(re.search(r"\(.*\b(while|when|if|bloodied)\b", heading))
            yield Entry(name, text, limit or (shared if " dc " in text else {}), proviso)


def _limit(heading: str) -> Table:
    limit: Table = {}
    if found := re.search(r"recharges? (?:on )?([1-6])", heading):
        limit["recharge"] = int(found[1])
    elif found := re.search(r"([0-9]{1,2}) ?/ ?(day|(short|long) |rest)|recharges? \w", heading):
        limit["uses"] = int(found[1] or 1)
    if found := re.search(r"\b([2-9]) (?:legendary )?actions|\(([2-9])\)", heading):
        limit["cost"] = int(found[1] or found[2])
    return limit


def _paragraphs(section: str) -> Iterator[tuple[str, str]]:
    section = _MARKUP.sub("", section)
    if TITLE not in section:
        if re.search(r"[.:]\s+\S", section):
            yield from _guessed(section)
        else:  # a list of names
            yield from (
                (name, "") for name in re.split(r"[,;](?![^()]*\))", section) if name.strip()
            )
        return
    for paragraph in section.split(ENTRY):
        title, _, text = paragraph.partition(TITLE)
        if several := _SEVERAL.search(text):
            yield title, text[: several.end()]
            yield from _guessed(text[several.end() :])
        elif paragraph:
            yield title, text


def _guessed(text: str) -> list[tuple[str, str]]:
    text = re.sub(r"(?im)\A\s*actions\s*$", "", text.replace("’", "'"))
    text = re.sub(r"[^\S\n]+", " ", text).strip()
    headings = [found for found in _HEADING.finditer(text) if _is_heading(found)]
    # In "Multiattack. Three Hoofs.", the second is no title.
    following = {found.end() + 1 for found in headings if found[1].casefold() == "multiattack"}
    headings = [found for found in headings if found.start() not in following]
    ends = [*(found.start() for found in headings), len(text)]
    titled = [(h[1], text[h.end() : end]) for h, end in zip(headings, ends[1:], strict=True)]
    return [("", text[: ends[0]])] * bool(ends[0]) + titled


def _is_heading(found: re.Match[str]) -> bool:
    words = re.sub(r"\(.*", "", found[1]).split()
    following = plain(found.string[found.end() : found.end() + 40])
    if re.search(LABEL, plain(found[1])) or words[0] in ("Hit", "Failure", "Success"):
        return False
    if words[0].casefold() == "multiattack" or re.search(r"(?i)\(recharge|/day\)", found[1]):
        return True
    titled = (
        all(word[0].isupper() or word in _SMALL_WORDS for word in words) and words[0][0].isupper()
    )
    attacks = re.match(rf"{LABEL} ?[+-]|[+-][0-9]+ to hit", following)
    return bool(attacks and (titled or "damage" not in words)) or (titled and found[2] == ".")
