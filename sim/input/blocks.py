"""Finding the stat blocks in pasted text: where each starts, its name, and whose game it is."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from pathlib import Path

from sim import limits
from sim.errors import Problem, SimError
from sim.input.grid import Grid, holds_block
from sim.input.paste import Line, plain_lines
from sim.input.records import is_json
from sim.input.sheets import read_grids

# The games whose blocks a shipped system reads, by that system's name.
GAMES = {"d20": "3.5 or Pathfinder", "5e": "5e"}
# What only one game prints. One mark of a game that nothing here reads is enough.
_MARKS = {
    "d20": r"\btouch:? -?\d|flat.?footed|\bbase (atk|attack)|\bfort:? [+-]\d|\bcm[bd] |\bbab\b"
    r"|full attack:|\d (melee|ranged) \(\d|^(melee|attack):? [^.:()]*[+-]\d+ \(\d+d",
    "5e": r"(weapon|spell)\sattack:|attack\sroll:|\d\sto\shit\b|passive\sperception|\bhit:\s\d"
    r"|^challenge:? [\d/]+ \(|\bpb \+\d|^multiattack\.|^actions$|^(damage|condition) immunities",
}
_OTHER_GAMES = {
    "Pathfinder second edition": r"\bstr [+-]\d+, dex [+-]\d+, con [+-]\d+, int [+-]\d+, wis"
    r"(?s:.{0,600}?)\bfort [+-]|\[(one|two|three).actions?\]|^melee .*, damage \d+d\d",
    "Starfinder": r"\b[ek]ac \d",
    "fourth edition": r"\bbloodied:? \d|\bfortitude \d+[,;] reflex \d",
    "an edition before the third": r"\bthac[0o]\b|\b(ac|armou?r class):? -?\d+ ?\[\d+\]"
    r"|\bno\. (of attacks|appearing)|\bsave as:",
}
_SIZE = "(?:fine|diminutive|tiny|small|medium|large|huge|gargantuan|colossal)"
_TYPES = (
    "aberration|animal|beast|celestial|construct|dragon|elemental|fey|fiend|giant|humanoid|"
    r"magical\sbeast|monstrosity|monstrous\shumanoid|ooze|outsider|plant|shapechanger|undead|vermin"
)
KIND = re.compile(
    rf"\b(?P<size>{_SIZE})(?:-size)?(?: or {_SIZE})?,? "
    rf"(?P<type>(?:swarm of (?:{_SIZE} )?\w+|swarm(?=,| \()|(?:{_TYPES})\b)"
    r"(?:\s?\([^()]{0,120}\))?)",
    re.IGNORECASE,
)
_ANCHOR = re.compile(
    rf"(?P<kind>{KIND.pattern})|(?<![a-z])(?:(?P<ac>ac|armou?r class)|(?P<hp>hp|hit points)"
    r"|(?P<hd>hd|hit dice))(?=[:=]?\s{0,4}\(?\d)",
    re.IGNORECASE,
)
_ANCHOR_WORD = re.compile(r"(?i)hp|hd|hit")
_RATED = re.compile(r"(.*?)[ ,;:(]*(?:CR|Challenge Rating):? ?[\d/]+(?![\d/]* \(XP)")
# What may stand between a name and the first of the numbers.
_BELOW_NAME = re.compile(
    r"((xp|source|init|initiative|senses|speed|size|type|size/type|alignment|aura|languages|cr|"
    r"challenge rating)\b.*|defenses?|(fe)?male .*|.* [a-z]+ \d+|\W*|"
    rf"({_TYPES}|{_SIZE} [\w -]+) ?(\(.*\) ?)?, (any|un|neutral|lawful|chaotic|typic).*|"
    r"(always |usually |often )?([lnc][gne]|n))",
    re.IGNORECASE,
)
_NO_NAME = re.compile(
    r".*([.,;:)]\s\S+\s\S+\s\S+\s\S+\s|[.,;:]$|[+:]|\dd\d)|[a-z]+ .* .* |"
    r"(Treasure|Advancement|Level [Aa]dj|Organization|Environment|Skills|Feats|Gear|SQ|Str)\w* "
)
_BRACKETS = re.compile(r"\([^()]{0,400}\)")


@dataclass
class Block:
    name: str  # none if it was pasted without one
    lines: list[Line]

    @cached_property
    def text(self) -> str:
        return "\n".join(line.text for line in self.lines)

    @cached_property
    def outside(self) -> str:
        """The text with whatever is in brackets blotted out: no label is found there."""
        text = self.text
        for _ in range(2):
            text = _BRACKETS.sub(lambda found: "~" * len(found[0]), text)
        return text

    @cached_property
    def _starts(self) -> list[int]:
        return [0, *accumulate(len(line.text) + 1 for line in self.lines)]

    def place(self, offset: int) -> int:
        """Which of its lines an offset in the text is in."""
        return min(bisect_right(self._starts, offset), len(self.lines)) - 1

    def line_at(self, offset: int) -> int:
        return self.lines[self.place(offset)].number

    @cached_property
    def game(self) -> str:
        """A key of GAMES, another game's title, or nothing if the block does not show."""
        text = self.text.lower()
        for game, marks in _OTHER_GAMES.items():
            if re.search(marks, text, re.MULTILINE):
                return game
        counts = {
            game: len(re.findall(marks, text, re.MULTILINE)) for game, marks in _MARKS.items()
        }
        most = [game for game, count in counts.items() if count == max(counts.values())]
        return "" if most[1:] else most[0]


def find_blocks(text: str, file: str = "") -> list[Block]:
    if not _ANCHOR_WORD.search(text):
        return []
    if text.count("\n") > limits.BLOCK_LINES:
        why = f"is past the limit of {limits.BLOCK_LINES:,} lines of stat blocks. Split it."
        raise SimError(Problem(why, file=file))
    whole = Block("", _without_tactics(plain_lines(text)))
    starts: list[tuple[int, str]] = []
    floor = 0
    for anchors in _groups(whole):
        if len(anchors) < 2:
            continue
        first = min(anchors.values())
        place = whole.place(first)
        before = whole.text[whole._starts[place] : first]
        if (
            len(anchors) < 3
            and "kind" in anchors
            and not _BELOW_NAME.fullmatch(before.strip()[:200])
        ):
            continue  # a sentence that speaks of a creature
        top, name = _name(whole.lines, place, before, floor)
        # Numbers with no name or type above them are a creature's other state, such as a rage.
        if name or "kind" in anchors or not starts:
            starts.append((top, name))
            floor = whole.place(max(anchors.values())) + 1
    ends = [*(top for top, _ in starts[1:]), len(whole.lines)]
    return [
        Block(name, whole.lines[top : max(end, top + 1)])
        for (top, name), end in zip(starts, ends, strict=False)
    ]


def block_column(grids: Sequence[Grid], file: str) -> tuple[Grid, int] | None:
    """The column of a sheet whose cells are whole stat blocks."""
    is_sheet = file.casefold().endswith((".csv", ".tsv"))
    counts = Counter(
        (at, column)
        for at, grid in enumerate(grids)
        for line in grid.lines[:200]
        for column, cell in enumerate(line.written)
        if (is_sheet or not grid.text or "\n" in cell) and holds_block(cell)
    )
    for (at, column), _ in counts.most_common():
        # A wrong separator leaves a row whole, its other cells included.
        if len(grids[at].lines[0].cells) == max(len(grids[n].lines[0].cells) for n, _ in counts):
            return grids[at], column
    return None


def system_for(grids: Sequence[Grid], file: str) -> str | None:
    """The shipped system of the first stat block that shows one."""
    text = grids[0].text if grids else ""
    if is_json(text, file):
        return "5e"
    if found := block_column(grids, file):
        texts = [cell for line in found[0].lines[:20] for cell in line.written[found[1] :][:1]]
    else:  # its start will do, and is quick
        texts = [] if file.casefold().endswith((".csv", ".tsv")) else [text[: limits.BLOCK_LINES]]
    return next((b.game for text in texts for b in find_blocks(text) if b.game in GAMES), None)


def system_in(files: Iterable[Path]) -> str | None:
    """The same for files. Whoever reads them next says what is wrong with one."""
    for file in files:
        with suppress(SimError):
            grids = [] if is_json("", file.name) else read_grids(file, "", lambda warning: None)
            if system := system_for(grids, file.name):
                return system
    return None


def _without_tactics(lines: list[Line]) -> list[Line]:
    """Pathfinder's tactics are prose, and may give every number again for another state."""
    kept: list[Line] = []
    start = None
    for line in lines:
        if (heading := line.text.casefold()) == "tactics" or (
            heading == "base statistics" and start is None
        ):
            start = len(kept)
        elif heading == "statistics" and start is not None:
            if not any(other.text.casefold() == "offense" for other in kept[start:]):
                del kept[start:]
            start = None
        kept.append(line)
    return kept


def _groups(whole: Block) -> list[dict[str, int]]:
    """Where each creature's size and type, Armor Class and hit points stand."""
    groups: list[dict[str, int]] = [{}]
    for found in _ANCHOR.finditer(whole.outside):
        what, at = str(found.lastgroup), found.start()
        again = what in groups[-1] and whole.outside[at - 1] == "\n"
        if what == "kind" or again:
            groups.append({})
        if what != "kind" or found[0][0].isupper() or whole.outside[at - 1] == "\n":
            groups[-1].setdefault(what, at)
    return groups


def _name(lines: list[Line], place: int, before: str, floor: int) -> tuple[int, str]:
    """The line that a block starts at, and its name. `before` leads up to its first number."""
    above = [(at, lines[at].text) for at in range(place - 1, max(floor, place - 24) - 1, -1)]
    above = [(at, text) for at, text in [(place, before.strip(" ,;:(-")), *above] if text]
    for at, text in above[:5]:
        if (rated := _RATED.match(text[:200])) and rated[1] and not _NO_NAME.match(rated[1]):
            return at, _titled(rated[1])
    top = place
    for at, text in above:
        text = re.sub(r"(?i)^(name|title): ?", "", text)
        numbered = re.fullmatch(r"(?!XP|CR|Source)([A-Z]\S* )+\d+", text[:200])  # "Town Guard 2"
        if _BELOW_NAME.fullmatch(text[:200]) and not numbered:
            top = at
        elif len(text) <= 80 and not _NO_NAME.match(text):
            return at, _titled(text)
        elif floor:  # above the first block there may be a description, and then its name
            break
    return top, ""


def _titled(name: str) -> str:
    return re.sub(r"(?<=[\w'])\w+", lambda rest: rest[0].lower(), name) if name.isupper() else name
