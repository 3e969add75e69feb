"""A Multiattack's sentences: its routines, what is added to them, their swaps and limits."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping
from itertools import product

from sim.systems.games.character import MOST_ATTACKS
from sim.systems.games.fifth.wording.phrases import NUMBER, number, sentences
from sim.systems.games.fifth.wording.routines import (
    SPELL,
    TIMES,
    Choice,
    Grammar,
    Part,
    Unplaced,
    Way,
)
from sim.systems.games.fifth.wording.unread import Unread

_VERB = r"(?:can|may|makes?|uses?|attacks|then|also|either|casts?|takes?|throws?|must|can't)\b"
_REWORDED = tuple(
    (re.compile(pattern), wording)
    for pattern, wording in (
        (r"\((?![^()]*\bform)[^()]*\)|,? if (it can|able|possible|available)\b,?", " "),
        (r",? if (it is|it's|that action is) (available|able|charged)\b,?", " "),
        (r"^(if it has .* drawn|when(ever)? .* is available),", ""),
        (r"(spellcasting to cast|(?<=\bcasts )(an?|one) (spell|cantrip)).*?(?= and | or |,|$)",
         SPELL),
        (r"\b(an?|one) use of\b", ""),
        (r",? in any (combination|order)\b", " any"),
        (rf"({NUMBER}) times\b", r"\1-times"),
        (r"\ba single\b|\ban?\b|\banother\b", "one"),
        (r"(?:,|--?| - ) ?or\b|\bor(?= (?:it )?(?:can |makes?|uses?|throws?|attacks ))", " ; "),
        (rf"(?<=attacks)(?: ?(?:[,;]|--?) ?| )(?={NUMBER} (?:with|using|to)\b)|--| - ", ":"),
        (r", (?=either|using|with)", " "),
    )
)  # fmt: skip
_SWAPS = (
    re.compile(r"(?:it )?(?:can|may) (?:replace|substitute|swap) (?P<old>.+?) with (?P<new>.+)"),
    re.compile(r"(?P<new>.+?) (?:in place of|instead of|in lieu of) (?P<old>.+)"),
    re.compile(r"(?:in place of|instead of) (?P<old>.+?)(?:,|(?= it )) (?P<new>.+)"),
    re.compile(r"(?P<old>.+?) of which (?:it can replace|can be(?: replaced)?) (?P<new>.+)"),
)
_CLAUSE = re.compile(
    r",? (?:but |and )?(?=(?:only|no more than) \w+ of which)|, (?=\w+ of which)|,? but "
    r"|,? (?=each (?:one )?with one diff)|,? and (?=(?:it )?can replace)"
)
_AT_MOST = re.compile(
    rf"(?:only|no more than) (?P<most>{NUMBER}) (?:of [\w ]+? )?(?:can|may) (?:be|use) "
    r"(?P<these>.+)|(?P<those>.+?) (?:only|no more than) (?P<times>once|twice)(?: each| per turn)?"
    r"|(?:it )?can only (?P<only>.+) once(?: each| per turn)?"
)
# What a creature is called: a few words, none of which says what it does.
_CALLED = (
    rf"(?!(?:if|when|while|in|{NUMBER}) )(?:(?!(?:up|its|moves|and|or|{_VERB}) )[\w'-]+ ){{1,7}}?"
)
_FORM = re.compile(r"(?:while )?in (?:its )?([\w ]+) form,? ?|\(([\w ]+) form(?: only)?\)")
_EXAMPLE = 'Write it like "The bear makes two attacks: one with its bite and one with its claws."'


class Multiattack:
    """Each way of making it. Raises ValueError."""

    def __init__(self, choices: Mapping[str, Choice], unread: Unread) -> None:
        self.choices, self.unread = choices, unread
        self._read_ways = Grammar(choices, unread).read_ways
        self.ways: list[Way] = []
        self.most: dict[str, int] = {}
        self.conditional = ""  # what follows from its hits, for the caller to read

    def read(self, text: str) -> None:
        parts = sentences(
            re.sub(r"attacks\. (?=\w+ with )", "attacks: ", text.replace("; it ", ". it "))
        )
        subject = re.search(rf"(?:^|, |\. )({_CALLED}){_VERB}", text)
        if subject and subject[1].strip() not in self.choices:
            called = subject[1].strip()
            short = re.escape(called.split()[-1])
            own = re.compile(rf"(?<!\w)(?:{re.escape(called)}|the {short})(?:'s)?(?![\w-])")
            parts = [own.sub("it", part) for part in parts]
        try:
            for at, sentence in enumerate(parts):
                if self.ways and re.match(r"if .*\bhits?\b", sentence):
                    self.conditional = ". ".join(parts[at:])
                    break
                self._sentence(re.sub(rf"(^|, )the {_CALLED}(?={_VERB})", r"\1it ", sentence))
            if not self.ways and not _FORM.search(text):
                raise Unplaced("it names no attacks")
        except Unplaced as fault:
            known = ", ".join(name for name, choice in self.choices.items() if any(choice[1:]))
            raise ValueError(
                f'cannot read the Multiattack "{text[:100]}": {fault}. Its attacks are '
                f"{known or 'none'}. {_EXAMPLE}"
            ) from None

    def best(self, from_behind: bool) -> Counter[str]:
        """The way that is worth most, or one attack alone if that is worth more."""

        def worth(name: str) -> tuple[float, bool]:
            choice = self.choices.get(name, Choice(0))
            return choice.worth, choice.melee

        def allowed(name: str, in_melee: bool) -> bool:
            one = self.choices.get(name, Choice(0))
            return not (from_behind and one.worth) or one.reach or (one.ranged and not in_melee)

        def filled(way: Way) -> Counter[str]:
            made: Counter[str] = Counter()
            for count, names, in_melee in sorted(way, key=lambda part: len(part.names)):
                usable = [name for name in names if allowed(name, in_melee)]
                for _ in range(count):
                    free = (n for n in usable if made[n] < self.most.get(n, MOST_ATTACKS))
                    made.update(filter(None, [max(free, key=worth, default=None)]))
            return Counter({name: made[name] for part in way for name in part.names if made[name]})

        def total(made: Counter[str]) -> tuple[float, int]:
            each = [worth(name) for name in made.elements()]
            return round(sum(one[0] for one in each), 6), sum(one[1] for one in each)

        alone = (Part(1, tuple(name for name in self.choices if worth(name)[0])),)
        return max(map(filled, [*self.ways, alone]), key=total)

    def _sentence(self, text: str) -> None:
        for pattern, wording in _REWORDED:
            text = pattern.sub(wording, text).strip()
        main, *clauses = _CLAUSE.split(" ".join(text.split()))
        another = re.match(r"(alternatively|or|otherwise|;),? ", main)
        main, in_form = _FORM.subn(" ", main[another.end() if another else 0 :])
        if re.match(r" ?it can attack like", main):
            main = main.partition(" ; ")[2]  # each form's way is already there
        holding = re.match(r"if it is grappling [^,]*,( it can (also )?use.*)", main)
        if holding and not self._attacks(self._read_ways(holding[1], lenient=True)):
            main = holding[1]  # what it uses then needs a grappled target anyway
        if re.match(r"(if|when|while|as long as|unless|for each)\b", main) and self.ways:
            grants = re.search(r"(additional|extra|more|another|makes? \w+) .*attack", main)
            if grants and not re.search("in place of|instead of", main):
                self.unread.lacks.append("Multiattack's further attacks")
            self.unread.add("Multiattack's conditional part")
            return
        if self.ways and re.match(r"it (can't|cannot|must)|(each|these|both|all) ", main):
            if re.search(r"both attacks against the same|different target", main):
                self.ways = [(part._replace(number=1),) for way in self.ways for part in way]
                self.unread.add("Multiattack, which needs two targets")
            else:
                self.unread.add("Multiattack's limits")
            return
        if main and not (self.ways and self._amends(main)):
            found = self._read_ways(main, lenient=bool(in_form))
            if self.ways and not (another or in_form):
                chained = re.search(r"\b(then|also|addition(al)?)\b", main)
                if not chained and self._attacks(found) and self._attacks(self.ways):
                    raise Unplaced(f'"{main[:40]}" may add to it or replace it')
                self.ways = [way + more for way in self.ways for more in found][:200]
            else:
                self.ways += found
        for clause in clauses:
            if not self._amends(clause):
                raise Unplaced(f'"{clause[:40]}" is not understood')

    def _attacks(self, ways: list[Way]) -> bool:
        names = (name for way in ways for part in way for name in part.names)
        return any(name in self.choices and self.choices[name].worth for name in names)

    def _amends(self, text: str) -> bool:
        """A limit on the ways so far, or a swap in them."""
        if re.fullmatch(r"each (one )?with one different weapon", text):
            self.most |= dict.fromkeys(self.choices, 1)
        elif found := _AT_MOST.fullmatch(text):
            most = number(found["most"]) if found["most"] else TIMES[found["times"] or "once"]
            ways = self._read_ways(found["these"] or found["those"] or found["only"], lenient=True)
            self.most |= {name: most for way in ways for part in way for name in part.names}
        elif found := next(filter(None, (swap.fullmatch(text) for swap in _SWAPS)), None):
            self._swap(found["old"], found["new"])
        else:
            return False
        return True

    def _swap(self, old: str, new: str) -> None:
        each = re.match(r"(any|each|all|either)\b(?! one)|one or (more|both)", old)
        whole = not each and not re.search(NUMBER, old) and old.endswith("attacks")
        old = re.sub(r"^(each|all|one or \w+)\b", "", old)
        old = (
            old
            if re.search(r"[a-z]{3}", re.sub(rf"{NUMBER}|any|either", "", old))
            else f"{old} attack"
        )
        gains, losses = self._read_ways(new), self._read_ways(old)
        if not gains or not losses:
            raise Unplaced("it does not say what replaces what")
        for way, gain, loss in product([*self.ways], gains, losses):
            if not self._attacks([gain]):
                self.unread.add(f"{' or '.join(gain[0].names)} in place of an attack")
                continue
            for times in range(1, 1 + (MOST_ATTACKS if each or whole else 1)):
                if (rest := _without(way, loss)) is None:
                    break
                way = rest
                if not whole or _without(way, loss) is None:
                    self.ways.append(way + gain * (1 if whole else times))
        del self.ways[200:]


def _without(way: Way, loss: Way) -> Way | None:
    """None if the way has too few of those attacks to give up."""
    left = list(way)
    for count, names, _ in loss:
        for _ in range(count):
            fitting = [
                at for at, part in enumerate(left) if part.number and {*part.names} & {*names}
            ]
            if not fitting:
                return None
            left[fitting[-1]] = left[fitting[-1]]._replace(number=left[fitting[-1]].number - 1)
    return tuple(part for part in left if part.number)
