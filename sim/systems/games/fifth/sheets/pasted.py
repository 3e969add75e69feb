"""A printed 5e stat block, in its 2014 or 2024 layout, as the cells of a bestiary's row."""

from __future__ import annotations

import re

from sim.input.blocks import Block
from sim.input.labels import NUMBER, SIGNED, Entry, Label, Labels, joined, put, unread
from sim.input.paste import Line
from sim.input.rows import Row

LABELS = Labels(
    {
        "type": Label("Type", "(?!)"),
        "ac": Label("Armor Class, Armour Class, AC", NUMBER),
        "hp": Label("Hit Points, HP", NUMBER),
        "initiative": Label("Initiative", SIGNED),
        "speed": Label("Speed"),
        "saves": Label("Saving Throws, Saves"),
        "resistances": Label("Damage Resistances, Damage Resistance, Resistances", lines=True),
        "immunities": Label("Damage Immunities, Damage Immunity, Immunities", lines=True),
        "vulnerabilities": Label(
            "Damage Vulnerabilities, Damage Vulnerability, Vulnerabilities", lines=True
        ),
        "condition_immunities": Label("Condition Immunities", lines=True),
        "gear": Label("Gear", lines=True),
        "challenge": Label("Challenge, Challenge Rating, CR", r"\d"),
        "proficiency": Label("Proficiency Bonus, Proficiency, PB", SIGNED),
        "idle": Label(
            "Skills, Senses, Languages, Size, Alignment, Source, Habitat, Treasure, XP",
            lines=True,
        ),
    }
)
_SECTIONS = {
    **dict.fromkeys(
        ("traits", "special traits", "special abilities", "special features"), "traits"
    ),
    "actions": "actions",
    "bonus actions": "bonus_actions",
    "reactions": "reactions",
    **{f"{kind} actions": f"{kind}_actions" for kind in ("legendary", "mythic", "lair")},
    **dict.fromkeys(("regional effects", "description"), ""),
}
_SPELLINGS = "|".join(f"{name.title()}|{name.upper()}" for name in _SECTIONS)
_TITLE = r"[A-Z][\w'/-]*(?:\s(?:[A-Z][\w'/-]*|of|the|and|in|with)){0,5}(?:\s\([^()]{1,80}\))?"
# A heading has a line of its own, unless the paste has lost its line ends.
_SECTION = re.compile(
    rf"^(?i:({'|'.join(_SECTIONS)})):?$|(?:^|(?<=[.)\d] ))({_SPELLINGS}):? (?=[A-Z])"
    rf"|(?<= )({_SPELLINGS}) (?={_TITLE}\. )",
    re.MULTILINE,
)
_ENTRY = re.compile(
    rf"(?:^|(?<=XP\) )|(?<=\+\d\) )){_TITLE}(?:\.\s+[A-Z+]|: [A-Z+])"
    r"|^[^.:\n]{1,40}[.:]\s(?i:melee|ranged|\+\d+ to hit)",
    re.MULTILINE,
)
_ACTION = re.compile(
    r"(?:^|(?<=\. ))(?:(?i:multiattack)|[^.:\n]{1,80}[.:] (?i:melee|ranged|\+\d+ to hit))",
    re.MULTILINE,
)
_OPEN_END = re.compile(r"(,|\b(of|with|uses?|using|casts?|or|and|the|its|an?|to|one|two))$")
_BARE_TITLE = re.compile(rf"(?:\A|(?<=\.\n))({_TITLE})(?=\n(?:The|Melee|Ranged|If|While|Each) )")
_ATTACK = re.compile(rf"{_TITLE}(?:\.\s(?:Melee|Ranged)\s|\s\((?:Recharge|\d/Day))")
_RUNNING_HEAD = re.compile(r"(?<=[a-z]{3}\.\n)([A-Z\d :]+\n){1,3}(?=[A-Z])")
_SPELL_LIST = re.compile(r"(?i)(at will|/day|each|slots?)\)?:")
# An attack or a magic trait starts a paragraph even where the one before has lost its full stop.
_UNSTOPPED = re.compile(rf"(\s(?!with)[a-z]{{4,}})\s(?={_ATTACK.pattern}|Magic\s\w+\.\s)")


def read_block(block: Block, row: Row) -> None:
    start = _body(block)
    top = block.text[:start].split("\n")
    head = Block(
        block.name, [Line(old.number, new) for old, new in zip(block.lines, top, strict=False)]
    )
    for entry in LABELS.entries(head):
        if not entry.column and "ac" in row.cells:
            if re.sub(r"(?i)ability|score|mod|save|\W", "", entry.text):
                unread(row, head, entry)
        elif entry.column not in ("", "idle"):
            put(row, head, entry)
    marks = [("traits", start, start)] + [
        (_SECTIONS[found[found.lastindex or 0].lower()], found.start(), found.end())
        for found in _SECTION.finditer(block.text, start)
    ]
    if all(mark[0] != "actions" for mark in marks) and (first := _ACTION.search(block.text, start)):
        marks.append(("actions", first.start(), first.start()))
    marks.sort(key=lambda mark: mark[1])
    ends = [*(mark[1] for mark in marks[1:]), len(block.text)]
    for (column, at, after), end in zip(marks, ends, strict=True):
        column = column or ("" if "actions" in row.cells else "traits")
        if column and not (column == "actions" and column in row.cells):
            put(row, block, Entry(column, "", _paragraphs(block.text[after:end]), at), "\n")
    if "actions" in row.lines:
        row.lines["attacks"] = row.lines["actions"]
        stray = re.search(r"(?i)\bmultiattack\b", block.text)
        if stray and not re.search(r"(?im)(^|\. )multiattack", row.cells["actions"]):
            row.lines["Multiattack"] = block.line_at(stray.start())
            row.faults.append(
                'Multiattack: is not among its actions. Start one with "Multiattack."'
            )


def _body(block: Block) -> int:
    """Where the labelled numbers end, and the traits and actions start."""
    numbers = re.search(r"(?i)\b(hit points|hp)\W{0,4}\d", block.text)
    after = numbers.end() if numbers else 0
    entries = (e for e in _ENTRY.finditer(block.text, after) if not LABELS.starts(e[0]))
    first = (_SECTION.search(block.text, after), next(entries, None))
    return min((found.start() for found in first if found), default=len(block.text))


def _paragraphs(text: str) -> str:
    """The text with a line for each trait or action."""
    text = _BARE_TITLE.sub(r"\1.", re.sub(r"\n+", "\n", text.strip()))
    text = _UNSTOPPED.sub(r"\1.\n", _RUNNING_HEAD.sub("", text))
    start, paragraphs = 0, []
    for found in re.finditer(r"\n", text):
        before = text[max(start, found.start() - 500) : found.start()]
        listed = _SPELL_LIST.search(before) and not _OPEN_END.search(before)
        # A page's number or running head may stand before an attack.
        attack = _ATTACK.match(text, found.end()) and not re.search(r"\. [A-Z]\w*$", before)
        ended = before.endswith((".", ":", ")")) or listed or attack
        if ended and _ENTRY.match(text, found.end()):
            paragraphs.append(text[start : found.start()])
            start = found.end()
    return "\n".join(map(joined, [*paragraphs, text[start:]]))
