"""What the reader could not turn into keys, and whether that decides fights."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from sim.systems.games.fifth.wording.phrases import AMOUNT, dice_of

_ASIDE = re.compile(
    r"\b(if|unless|while|until|when|whenever|provided|as long as|against(?! this)|immune to"
    r"|isn't|can't be|no longer)\b[^,.]*"
)
_TAKES_OUT = re.compile(
    r"\b(be|is|are|becomes?|falls?|and) (also |magically |instead |then )*(paralyzed|petrified"
    r"|stunned|unconscious|asleep|incapacitated|charmed|swallowed|engulfed|possessed|banished"
    r"|dominated|confused|trapped|transformed|polymorphed|teleported to (a|the) \w+ plane)"
    r"|\bor dies?\b|\bdrops? to 0 hit points|score (is reduced|decreases)"
    r"|turns? to stone|(can't|cannot) take (any )?actions|(confusion|dominate \w+|polymorph) spell"
)
_BY_ITSELF = re.compile(
    r"rolls? a d[0-9]+ to determine (what|the (effect|condition))|\b(engulfs|ingests|swallows)\b"
    r"|\b(summons|animates)\b|can't be affected (or detected )?by spells|immune to (all )?spells"
    r"|\b(can|it) (innately )?casts? (?!a spell)[\w ]+ spells?\b|\beye rays\b"
)
_NOT_IN_A_FIGHT = re.compile(
    r"underwater|24 hours that|every (24 hours|[0-9]+ minutes)|sleeping|drinks|has 0 hit points"
    r"|making the attempt"
)


class Gap(NamedTuple):
    name: str
    text: str  # none if it cannot decide a fight
    share: float  # of the routine's damage that its own must pass, to decide them


@dataclass
class Unread:
    gaps: list[Gap] = field(default_factory=list)
    lacks: list[str] = field(default_factory=list)  # those that decide fights whatever they say
    guesses: list[str] = field(default_factory=list)

    def add(self, name: str, text: str = "", share: float = 0.5) -> None:
        self.gaps.append(Gap(name, text, share))

    def join(self, other: Unread) -> None:
        self.gaps += other.gaps
        self.lacks += other.lacks
        self.guesses += other.guesses

    def sorted(self, routine: float) -> tuple[list[str], list[str]]:
        """What decides fights, and the rest. `routine` is the damage of a turn that all hits."""
        lacks = dict.fromkeys([*self.lacks, *(g.name for g in self.gaps if decides(g, routine))])
        return [*lacks], [*dict.fromkeys(gap.name for gap in self.gaps if gap.name not in lacks)]


def decides(gap: Gap, routine: float) -> bool:
    if not gap.text or _NOT_IN_A_FIGHT.search(gap.text):
        return False
    aimed = re.search(r"\bdc ?[0-9]|\btarget\b", gap.text)
    if _BY_ITSELF.search(gap.text) or (aimed and _TAKES_OUT.search(_ASIDE.sub("", gap.text))):
        return True
    amounts = (dice_of(one).mean for one in AMOUNT.finditer(gap.text) if aimed and one["dice"])
    return max(amounts, default=0) > max(routine * gap.share, 5)
