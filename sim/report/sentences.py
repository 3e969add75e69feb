"""Sentences about the figures. Each verdict word is looked up by the verdict, never written out."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from itertools import takewhile
from math import hypot
from typing import Any, NamedTuple

from sim.plots._words import listed, plain
from sim.report.figures import MATCHUP, Figure, Figures, Row, Verdict
from sim.stats import noise

MORE, LESS, SAME, UNCLEAR = Verdict
_NOT_CLEAR = "it is not clear whether"


class Words(NamedTuple):
    subject: str  # {} is side A
    amount: str  # {} is the figure
    more: str = "more often"
    less: str = "less often"
    same: str = "about as often"
    most: str = "most often"
    least: str = "least often"
    unclear: str = "more or less often"  # after "it is not clear whether"
    weight: float = 1  # how much a change in it matters, beside as large a change in the others

    def of(self, verdict: Verdict) -> str:
        return {MORE: self.more, LESS: self.less, SAME: self.same, UNCLEAR: self.unclear}[verdict]


WORDS = {
    "rounds_mean": Words(
        "fights are",
        "{} rounds",
        "less deadly",
        "deadlier",
        "about as deadly",
        "longest",
        "deadliest",
        "longer or shorter",
    ),
    "win_a": Words("{} wins", "{} of fights"),
    "wipe_a": Words("{} is wiped out", "{} of fights", weight=1.5),
    "any_down_a": Words("someone in {} drops", "{} of fights"),
    "first_round_kill": Words("fights end in round 1", "{} of them"),
    "stalemate": Words("fights end in stalemate", "{} of them"),
    "endurance": Words(
        "armor is",
        "its wearer lasts {} times as long as bare",
        "worth more",
        "worth less",
        "worth about as much",
        "worth most",
        "worth least",
        "worth more or less",
    ),
}


class Sentence(NamedTuple):
    text: str
    size: float = 0  # of the effect, in units of the least change that is worth a word
    stat: str = ""
    key: str = "variant"  # what it compares


def words_for(figures: Figures, stat: str) -> Words:
    """For a party a short fight is as often an easy one, so it is not called deadly."""
    if figures.groups and stat == "rounds_mean":
        plainly = {
            "more": "longer",
            "less": "shorter",
            "same": "about as long",
            "least": "shortest",
        }
        return WORDS[stat]._replace(**plainly)  # type: ignore[arg-type]
    return WORDS[stat]


def quoted(name: Any) -> str:
    return f"“{plain(name)}”"


def sentence(text: str) -> str:
    return f"{text[0].upper()}{text[1:]}."


def said(figure: Figure) -> str:
    return "at least " * figure.at_least + figure.text.replace("<", "under ").replace(">", "over ")


def amount(figure: Figure) -> str:
    return WORDS[figure.stat].amount.format(said(figure))


def column(rows: Mapping[Any, Row], stat: str) -> dict[Any, Figure]:
    return {name: row[stat] for name, row in rows.items() if stat in row}


def judged(row: Row, base: Row, stat: str, among: int) -> Verdict:
    """As the figures say, but armor is not worth more merely because bare skin got worse."""
    verdict = row[stat].versus(base[stat], among)
    if stat == "endurance" and is_flattered(row, base, among):
        gains = row["rounds_armored"].versus(base["rounds_armored"], among) is MORE
        return MORE if gains else UNCLEAR
    return verdict


def is_flattered(row: Row, base: Row, among: int) -> bool:
    """Whether armor measures higher where the bare fighter that it is measured by falls sooner."""
    return all(
        stat in row and stat in base and row[stat].versus(base[stat], among) is way
        for stat, way in (("endurance", MORE), ("rounds_bare", LESS))
    )


def against_baseline(figures: Figures, stat: str) -> Sentence | None:
    """What the variants do to one figure. Of many variants, it names the two ends."""
    rows, baseline, words = figures.by("variant"), figures.variants[0], words_for(figures, stat)
    own = column(rows, stat)
    if baseline not in own or len(own) < 2:
        return None
    base, among = own.pop(baseline), (len(rows) - 1) * len(WORDS)
    verdicts = {name: judged(rows[name], rows[baseline], stat, among) for name in own}
    moved = {name: own[name] for name in own if verdicts[name] in (MORE, LESS)}
    subject, groups = words.subject.format(figures.side()), dict[str, list[str]]()
    if len(own) > 2 and moved:
        for verdict in (LESS, MORE) if stat == "rounds_mean" else (MORE, LESS):
            if alike := {name: own[name] for name in moved if verdicts[name] is verdict}:
                name, alone = _end(alike, verdict, among, own)
                utmost = words.most if verdict is MORE else words.least
                groups[utmost if alone and len(alike) > 1 else words.of(verdict)] = [name]
    elif len(own) > 2:
        text = f"{_NOT_CLEAR} {subject} {words.unclear} under any variant"
        if set(verdicts.values()) == {SAME}:
            text = f"{subject} {words.same} under every variant"
        return Sentence(sentence(f"{text} ({amount(base)} under {quoted(baseline)})"), 0, stat)
    else:
        for name in sorted(own, key=lambda name: (name not in moved, verdicts[name] is UNCLEAR)):
            groups.setdefault(words.of(verdicts[name]), []).append(name)
    first = next(iter(groups.values()))[0]
    shown = {name: said(figure) for name, figure in own.items()}
    shown[first] = f"{amount(own[first])}, against {said(base)} under {quoted(baseline)}"
    cases = {
        word: f"under {listed(f'{quoted(name)} ({shown[name]})' for name in names)}"
        for word, names in groups.items()
    }
    text = f"{_NOT_CLEAR} {subject} {words.unclear} {(doubt := cases.pop(words.unclear, ''))}"
    if cases:
        text = f"{subject} {' and '.join(f'{word} {case}' for word, case in cases.items())}"
        text += f", with no clear change {doubt}" * bool(doubt)
    size = max((_size(rows[name], rows[baseline], stat) for name in moved), default=0)
    return Sentence(sentence(text), size, stat)


def across(figures: Figures, variant: str, key: str, stat: str) -> Sentence | None:
    """The two ends of a sweep or a field, under one variant, if they differ."""
    rows, words = figures.within(variant, key), words_for(figures, stat)
    own = column(rows, stat)
    if len(own) < 2:
        return None
    among = len(own) * (len(own) - 1) // 2 * len(figures.variants)
    (top, top_alone), (bottom, bottom_alone) = (_end(own, way, among) for way in (MORE, LESS))
    if own[top].versus(own[bottom], among) is not MORE:
        return None
    ends = [
        (top, top_alone, words.most, words.more),
        (bottom, bottom_alone, words.least, words.less),
    ]
    (one, alone, utmost, more), (other, other_alone, opposite, _) = ends[
        :: -1 if stat == "rounds_mean" else 1
    ]
    first = f"{_with(figures, stat, key, one, True)} ({amount(own[one])})"
    second = f"{_with(figures, stat, key, other)} ({said(own[other])})"
    if alone and other_alone and len(own) > 2:
        text = f"{utmost} {first} and {opposite} {second}"
    elif alone and len(own) > 2:
        text = f"{utmost} {first}, and {words.more if more == words.less else words.less} {second}"
    else:
        text = f"{more} {first} than {second}"
    text = f"{under(figures, variant)}{words.subject.format(figures.side())} {text}"
    return Sentence(sentence(text), _size(rows[top], rows[bottom], stat), stat, key)


def depending_on(figures: Figures, variant: str, key: str, stat: str) -> Sentence | None:
    """How a variant's effect differs along a sweep, if it surely does."""
    before, after = (figures.within(name, key) for name in (figures.variants[0], variant))
    old, new, words = column(before, stat), column(after, stat), words_for(figures, stat)
    among = len(new) ** 2 * len(figures.variants)
    verdicts = {at: judged(after[at], before[at], stat, among) for at in new if at in old}
    changes = {at: new[at].change_from(old[at]) for at in verdicts if verdicts[at] is not UNCLEAR}
    if len(changes) < 2:
        return None
    order = sorted(changes, key=lambda at: -changes[at][0])
    if -changes[order[-1]][0] > changes[order[0]][0]:
        order.reverse()
    (far, far_margin), (near, near_margin) = changes[order[0]], changes[order[-1]]
    margin, way = noise.doubt(hypot(far_margin, near_margin), among), verdicts[order[0]]
    if way is SAME or abs(far - near) < max(margin, 1):
        return None

    named = (key, stat) == ("a", "win_a")  # the fighters are then the sentence's subjects

    def cases(values: Sequence[Any], first: bool = False) -> str:
        unit = " rounds" if stat == "rounds_mean" else " times as long" * (stat == "endurance")
        return listed(
            f"{quoted(at) if named else _with(figures, stat, key, at, first and not place)} "
            + (
                f"({said(new[at])})"
                if verdicts[at] is SAME
                else f"(from {said(old[at])} to {said(new[at])}{unit * (first and not place)})"
            )
            for place, at in enumerate(values)
        )

    last, most = verdicts[order[-1]], 2 if key == "a" else 1
    leading = [at for at in order[:-1] if verdicts[at] is way][:most]
    rest = [at for at in order[::-1] if verdicts[at] is last][: 1 if last is way else most]
    one, other = words.of(way), "less so" if last is way else words.of(last)
    if named:
        text = f"{cases(leading)} win{'s' * (len(leading) == 1)} {one}, but {cases(rest)} {other}"
    else:
        text = f"{one} {cases(leading, True)}, but {other} {cases(rest)}"
        text = f"{words.subject.format(figures.side())} {text}"
    text = under(figures, variant) + text
    size = min(abs(far - near), _size(after[order[0]], before[order[0]], stat) * 2)
    return Sentence(sentence(text), size, stat, key)


def thresholds(figures: Figures, key: str) -> Sentence | None:
    """Where, along a sweep of numbers, each variant starts to change who wins."""
    old, starts, size = column(figures.within(figures.variants[0], key), "win_a"), {}, 0.0
    for variant in figures.variants[1:]:
        new = column(figures.within(variant, key), "win_a")
        among = len(old) * len(figures.variants)
        ways = [new[at].exceeds(old[at], among) - old[at].exceeds(new[at], among) for at in old]
        verdicts = [new[at].versus(old[at], among) for at in old]
        still = next((place for place, way in enumerate(ways) if way), 0)
        steady = set(verdicts[:still]) == {SAME} and len(set(ways[still:])) == 1
        if not steady or verdicts[-1] not in (MORE, LESS):
            return None
        starts[variant] = (plain(list(old)[still]), verdicts[-1])
        size = max(size, *(abs(new[at].change_from(old[at])[0]) for at in old))
    if len({way for _, way in starts.values()}) != 1:
        return None
    (first, (at, way)), *others = starts.items()
    clauses = [f"under {quoted(first)} once {_own(figures, key)} reaches {at}"]
    clauses += [f"under {quoted(name)} once it reaches {at}" for name, (at, _) in others]
    text = f"{figures.side()} starts to win {WORDS['win_a'].of(way)} {listed(clauses)}"
    return Sentence(sentence(text), size, "win_a", key)


def breaking_points(figures: Figures, key: str) -> Sentence | None:
    """How large an encounter side A can take, under each variant."""
    alike: dict[tuple[str, ...], list[str]] = {}
    for variant in figures.variants:
        wipes = column(figures.within(variant, key), "wipe_a")
        rare, even = (Figure("wipe_a", share, 0) for share in (0.05, 0.5))
        among = len(wipes) * len(figures.variants)
        safe = [*takewhile(lambda at: rare.exceeds(wipes[at], among), wipes)]  # noqa: B023
        lost = [*takewhile(lambda at: wipes[at].exceeds(even, among), reversed(wipes))]  # noqa: B023
        clauses = [f"in under 5% of fights up to {at}" for at in safe[-1:]]
        clauses += [f"in most fights from {at}" for at in lost[-1:]]
        if not clauses:
            return None
        alike.setdefault(tuple(clauses), []).append(quoted(variant))
    parts = [
        " and ".join(clauses) + f" under {listed(names)}" * (len(alike) > 1)
        for clauses, names in alike.items()
    ]
    every = ", under every variant" * (len(alike) == 1 < len(figures.variants))
    text = f"as {figures.key_name(key)} grows, {figures.side()} is wiped out {'; '.join(parts)}"
    return Sentence(sentence(text + every), 0, "wipe_a", key) if len(parts) <= 3 else None


def against_rivals(figures: Figures, key: str, value: Any) -> Sentence:
    """One choice against the best of the others, under the baseline and the last variants."""
    words = {
        MORE: "ahead of",
        LESS: "behind",
        SAME: "level with",
        UNCLEAR: "not clearly apart from",
    }
    stat, clauses = "win_a", list[str]()
    for variant in dict.fromkeys([figures.variants[0], *figures.variants[-2:]]):
        own = column(figures.within(variant, key), stat)
        figure = own.pop(value)
        rival = max(own, key=lambda name: own[name].value)
        word = words[figure.versus(own[rival], len(own) * len(figures.variants))]
        wins = said(figure)
        if not clauses:
            wins = (
                f"{figures.side()} wins {amount(figure)} {_with(figures, stat, key, value, True)}"
            )
        clauses.append(
            f"{under(figures, variant)}{wins}, {word} {quoted(rival)} ({said(own[rival])})"
        )
    return Sentence(sentence("; ".join(clauses)), 0, stat, key)


def standings(figures: Figures, variant: str) -> Sentence | None:
    """The top and the bottom of a round robin."""
    if not (own := figures.standings(variant)):
        return None
    among = len(own) * (len(own) - 1) // 2 * len(figures.variants)
    (top, alone), (bottom, _) = (_end(own, way, among) for way in (MORE, LESS))
    text, size = "no fighter stands out from the rest", 0.0
    if own[top].versus(own[bottom], among) is MORE:
        size = own[top].change_from(own[bottom])[0]
        text = (
            f"{quoted(top)} is {'the strongest' if alone else 'among the strongest'}, scoring "
            f"{said(own[top])} against the others, where {quoted(bottom)} "
            f"scores {said(own[bottom])}"
        )
    return Sentence(sentence(under(figures, variant) + text), size, "win_score", "a")


def as_it_stands(figures: Figures, variant: str) -> list[Sentence]:
    """One variant's figures, compared with nothing."""
    row = figures.with_armor().by("variant")[variant]
    text = f"a fight lasts {amount(row['rounds_mean'])} on average"
    if "win_a" in row:
        wiped = f" and is wiped out in {said(row['wipe_a'])}" if "wipe_a" in row else ""
        text = f"{figures.side()} wins {amount(row['win_a'])}{wiped}, and {text}"
    found = [
        Sentence(
            sentence(under(figures, variant) + text),
            0,
            "win_a" if "win_a" in row else "rounds_mean",
        )
    ]
    if "endurance" in row:
        worth = f"armor keeps its wearer standing {said(row['endurance'])} times as long as bare"
        if figures.worn and figures.worn.frame["wearer"].nunique() > 1:
            worth = f"averaged over both sides, {worth}"
        found.append(Sentence(sentence(worth), 0, "endurance"))
    return found


def under(figures: Figures, variant: str) -> str:
    return f"under {quoted(variant)}, " if len(figures.variants) > 1 else ""


def largest(sentences: Iterable[Sentence | None]) -> Sentence | None:
    return max(filter(None, sentences), key=lambda one: one.size, default=None)


def _own(figures: Figures, key: str) -> str:
    """A key's name in a sentence that is already about side A."""
    return figures.key_name(key).removeprefix(f"{figures.side()}'s ")


def _with(figures: Figures, stat: str, key: str, value: Any, first: bool = False) -> str:
    """The words for one value of a key. Its first mention says what the key is."""
    about_a = "{}" in WORDS[stat].subject
    if key == MATCHUP:
        return f"in {quoted(value)}"
    if key in ("a", "b"):
        return f"{'against' if key == 'b' else 'as' if about_a else 'with'} {quoted(value)}"
    name = _own(figures, key) if about_a else figures.key_name(key)
    if isinstance(value, bool):
        return f"with {name if first else 'it'} {'on' if value else 'off'}"
    if not isinstance(value, str):
        return f"{f'with {name} ' * first}at {plain(value)}"
    # Whose it is goes without saying, unless it is the opponent's.
    whose = first and key.startswith(("b.", "rules."))
    if value == "none" and not whose:
        return f"with no {key.rpartition('.')[2].replace('_', ' ')}"
    return f"with {quoted(value)}{f' as {name}' * whose}"


def _end(
    own: Mapping[Any, Figure], way: Verdict, among: int, field: Mapping[Any, Figure] | None = None
) -> tuple[Any, bool]:
    """The highest or the lowest, and whether it is surely so in the whole field."""
    name = (max if way is MORE else min)(own, key=lambda name: own[name].value)
    pairs = [(own[name], other) for rival, other in (field or own).items() if rival != name]
    return name, all(
        one.exceeds(other, among) if way is MORE else other.exceeds(one, among)
        for one, other in pairs
    )


def _size(row: Row, base: Row, stat: str) -> float:
    # Wins that only turn into draws favour nobody.
    measured = "win_score" if stat == "win_a" else stat
    return abs(row[measured].change_from(base[measured])[0]) * WORDS[stat].weight
