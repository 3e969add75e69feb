"""Sentences about the figures: the same for the page, the terminal and the workbench."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from itertools import takewhile
from math import hypot
from typing import Any, NamedTuple

from sim.plots._cells import Cells
from sim.plots._words import listed, plain
from sim.report.figures import (
    LESS,
    MORE,
    SAME,
    SETUP,
    UNCLEAR,
    Figure,
    Figures,
    Row,
    Verdict,
    figure_of,
    judged,
)
from sim.report.wording import (
    WORDING,
    amount,
    on_average,
    quoted,
    said,
    sentence,
    subject,
    under,
    with_value,
    wording,
)
from sim.stats import difficulty, noise
from sim.stats.display import counted, supplies

_NOT_CLEAR = "it is not clear whether"


class Sentence(NamedTuple):
    text: str
    size: float = 0  # of the effect, in units of the least change that is worth a word
    stat: str = ""
    key: str = "variant"  # what it compares
    reverses: str = ""  # the variant, if it tells of one that moves set-ups opposite ways


def column(rows: Mapping[Any, Row], stat: str) -> dict[Any, Figure]:
    return {name: row[stat] for name, row in rows.items() if stat in row}


def of_variants(figures: Figures, stat: str) -> list[Sentence]:
    """What the variants do to one figure. One that moves set-ups opposite ways is not averaged."""
    if stat == "endurance":
        figures.with_armor()
    base, *others = figures.variants
    if stat not in figures.by("variant")[base]:
        return []
    mixed = [name for name in others if figures.is_mixed(name, stat)]
    steady = _against_baseline(figures, stat, mixed)
    reversal = largest(depending_on(figures, name, figures.setup, stat) for name in mixed)
    if not (steady and steady.size and reversal):
        return list(filter(None, [reversal or steady]))
    first = figures.groups or reversal.size > steady.size
    return [reversal, steady] if first else [steady, reversal]


def _against_baseline(figures: Figures, stat: str, mixed: Sequence[str]) -> Sentence | None:
    """Of many variants, it names the two ends."""
    rows, baseline, words = figures.by("variant"), figures.variants[0], wording(figures, stat)
    field, among, who = column(rows, stat), figures.among, subject(figures, stat)
    base = field.pop(baseline)
    if not (own := {name: figure for name, figure in field.items() if name not in mixed}):
        return None
    verdicts = {name: judged(rows[name], rows[baseline], stat, among) for name in own}
    moved = {name: own[name] for name in own if verdicts[name] in (MORE, LESS)}
    groups: dict[str, list[str]] = {}
    if len(own) > 2 and moved:
        for verdict in (LESS, MORE) if stat == "rounds_mean" else (MORE, LESS):
            if alike := {name: own[name] for name in moved if verdicts[name] is verdict}:
                name, alone = _end(alike, verdict, among, field)
                utmost = words.most if verdict is MORE else words.least
                groups[utmost if alone and len(alike) + len(mixed) > 1 else words.of(verdict)] = [
                    name
                ]
    elif len(own) > 2:
        text = f"{_NOT_CLEAR} {who} {words.unclear} under any variant"
        if set(verdicts.values()) == {SAME}:
            text = f"{who} {words.same} under every variant"
        text = f"{on_average(figures)}{text} ({amount(base)} under {quoted(baseline)})"
        return Sentence(sentence(text), 0, stat)
    else:
        for name in sorted(own, key=lambda name: (name not in moved, verdicts[name] is UNCLEAR)):
            groups.setdefault(words.of(verdicts[name]), []).append(name)
    # Each figure stands beside the baseline's, so that none can be read as the change.
    shown = {name: f"{said(figure)}, against {said(base)}" for name, figure in own.items()}
    first = next(iter(groups.values()))[0]
    shown[first] = f"{amount(own[first])}, against {said(base)} under {quoted(baseline)}"
    cases = {
        word: f"under {listed(f'{quoted(name)} ({shown[name]})' for name in names)}"
        for word, names in groups.items()
    }
    text = f"{_NOT_CLEAR} {who} {words.unclear} {(doubt := cases.pop(words.unclear, ''))}"
    if cases:
        text = f"{who} {' and '.join(f'{word} {case}' for word, case in cases.items())}"
        text += f", with no clear change {doubt}" * bool(doubt)
    size = max((_size(rows[name], rows[baseline], stat) for name in moved), default=0)
    return Sentence(sentence(on_average(figures) + text), size, stat)


def across(figures: Figures, variant: str, key: str, stat: str) -> Sentence | None:
    """The two ends of a sweep or a field, under one variant, if they differ."""
    rows, words = figures.within(variant, key), wording(figures, stat)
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
    first = f"{with_value(figures, stat, key, one, True)} ({amount(own[one])})"
    second = f"{with_value(figures, stat, key, other)} ({said(own[other])})"
    text = f"{more} {first} than {second}"
    if alone and len(own) > 2:
        text = (
            f"{utmost} {first}, against {said(own[other])} {with_value(figures, stat, key, other)}"
        )
        text = f"{utmost} {first} and {opposite} {second}" if other_alone else text
    if key != figures.setup and key != SETUP:
        each, place = column(figures.within(variant, SETUP), stat), figures.varying.index(key)
        pairs = [(at, (*at[:place], bottom, *at[place + 1 :])) for at in each if at[place] == top]
        against = [a for a, b in pairs if b in each and each[a].versus(each[b], len(each)) is LESS]
        flip = f", though in {len(against):,} of {len(pairs):,} like set-ups the two change places"
        text += flip * bool(against)
    text = f"{under(figures, variant)}{on_average(figures, key)}{subject(figures, stat)} {text}"
    return Sentence(sentence(text), _size(rows[top], rows[bottom], stat), stat, key)


def depending_on(figures: Figures, variant: str, key: str, stat: str) -> Sentence | None:
    """How a variant's effect differs along a sweep, if it surely does. It may even reverse."""
    verdicts, words = figures.moves(variant, stat, key), wording(figures, stat)
    before, after = (figures.within(name, key) for name in (figures.variants[0], variant))
    old, new = column(before, stat), column(after, stat)
    reverses = {MORE, LESS} <= set(verdicts.values())
    telling = (MORE, LESS) if reverses else (MORE, LESS, SAME)
    changes = {at: new[at].change_from(old[at]) for at in verdicts if verdicts[at] in telling}
    if len(changes) < 2:
        return None
    order = sorted(changes, key=lambda at: -changes[at][0])
    if -changes[order[-1]][0] > changes[order[0]][0]:
        order.reverse()
    (far, far_margin), (near, near_margin) = changes[order[0]], changes[order[-1]]
    margin = noise.doubt(hypot(far_margin, near_margin), len(new) ** 2 * len(figures.variants))
    way, last = verdicts[order[0]], verdicts[order[-1]]
    if not reverses and (way is SAME or abs(far - near) < max(margin, 1)):
        return None

    named = (key, stat) == ("a", "win_a")  # the fighters are then the sentence's subjects
    unit = {"rounds_mean": " rounds", "endurance": " times as long as bare"}.get(stat, "")

    def cases(values: Sequence[Any], first: bool = False) -> str:
        shown = values[: 2 if named and (reverses or values is leading) else 1]
        text = listed(
            f"{quoted(at) if named else with_value(figures, stat, key, at, first)} "
            f"(from {said(old[at])} to {said(new[at])}{unit * first})"
            for at in shown
        )
        more = (len(values) - len(shown)) * reverses
        others = counted(more, "other") if named else f"in {counted(more, 'other set-up')}"
        return text + f" and {others}" * bool(more)

    leading = [at for at in order[:-1] if verdicts[at] is way]
    rest = [at for at in order[::-1] if verdicts[at] is last]
    one, other = words.of(way), "by less" if last is way else words.of(last)
    text = f"{subject(figures, stat)} {one} {cases(leading, True)}, but {other} {cases(rest)}"
    if named:
        wins = "win" if leading[1:] else "wins"
        text = f"{cases(leading)} {wins} {one}, but {cases(rest)} {other}"
    size = min(abs(far - near), _size(after[order[0]], before[order[0]], stat) * 2)
    text = under(figures, variant) + on_average(figures, key) + text
    return Sentence(
        sentence(text), max(abs(near), 1) if reverses else size, stat, key, variant * reverses
    )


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
        if not steady or len(old) < 3 or verdicts[-1] not in (MORE, LESS):
            return None
        starts[variant] = (list(old)[still], verdicts[-1])
        size = max(size, *(abs(new[at].change_from(old[at])[0]) for at in old))
    if len({way for _, way in starts.values()}) != 1:
        return None
    (first, (at, way)), *others = starts.items()
    clauses = [f"under {quoted(first)} {with_value(figures, 'win_a', key, at, True)}"]
    clauses += [f"under {quoted(name)} at {plain(at)}" for name, (at, _) in others]
    text = f"{figures.fights.side('a')} starts to win {WORDING['win_a'].of(way)} {listed(clauses)}"
    return Sentence(sentence(on_average(figures, key) + text), size, "win_a", key)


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
    wiped = f"{subject(figures, 'wipe_a')} {'; '.join(parts)}"
    text = f"as {figures.fights.key_name(key)} grows, {wiped}"
    text = on_average(figures, key) + text + every
    return Sentence(sentence(text), 0, "wipe_a", key) if len(parts) <= 3 else None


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
            choice = with_value(figures, stat, key, value, True)
            wins = f"{subject(figures, stat)} {amount(figure)} {choice}"
        clauses.append(
            f"{under(figures, variant)}{wins}, {word} {quoted(rival)} ({said(own[rival])})"
        )
    return Sentence(sentence(on_average(figures, key) + "; ".join(clauses)), 0, stat, key)


def best_weapons(figures: Figures) -> Sentence | None:
    """Side A's best weapon against each of a few armors of side B's."""
    rows, clauses = figures.by("b.armor", "a.weapon"), list[str]()
    for at in figures.fights.values("b.armor"):
        own = {choice: row["win_a"] for (foe, choice), row in rows.items() if foe == at}
        top, alone = _end(own, MORE, len(rows))
        foe = "no armor" if at == "none" else quoted(at)
        wins = said(own[top]) if clauses else f"winning {amount(own[top])}"
        clauses.append(
            f"{quoted(top)} against {foe} ({wins}{', with no clear lead' * (not alone)})"
        )
    text = f"the best weapon is {listed(clauses)}"
    return Sentence(sentence(text), 0, "win_a", SETUP) if len(clauses) <= 4 else None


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
    row = (figures if figures.groups else figures.with_armor()).by("variant")[variant]
    is_day = figures.groups and len(figures.results._frame("encounters")) > 0
    who, whole = figures.fights.side("a"), "the day's fighting" if is_day else "a fight"
    lasts = f"{whole} lasts {amount(row['rounds_mean'])}"
    lasts += " on average" * (not figures.varying)
    found = {"rounds_mean": lasts}
    if "wipe_a" in row:
        wipes = f"{subject(figures, 'wipe_a')} in {amount(row['wipe_a'])}"
        wipes += f", and wins {said(row['win_a'])}"
        found = {"wipe_a": wipes, "any_down_a": _losses(figures, variant, row), **found}
    elif "win_a" in row:
        found = {"win_a": f"{who} wins {amount(row['win_a'])}, and {lasts}"}
    if "endurance" in row:
        both = figures.worn and figures.worn.frame["wearer"].nunique() > 1
        found["endurance"] = "averaged over both sides, " * bool(both) + (
            f"armor keeps its wearer standing {said(row['endurance'])} times as long as bare"
        )
    first = next(iter(found))
    found[first] = under(figures, variant) + on_average(figures) + found[first]
    return [Sentence(sentence(text), 0, stat) for stat, text in found.items() if text]


def _losses(figures: Figures, variant: str, row: Row) -> str:
    """How often someone in the party drops or dies, and who."""
    dead = said(row["any_dead_a"]) if "any_dead_a" in row else ""
    if "any_down_a" not in row:
        return dead and f"{figures.fights.side('a')} dies in {dead}"
    text = f"someone drops in {amount(row['any_down_a'])}"
    text += f", and someone dies in {dead}" * bool(dead)
    members = Cells(figures.results, "members", {"variant": variant, "side": "a"})
    kinds = members.mean(["fighter"], "down").to_dict("records")
    own = {kind["fighter"]: figure_of(kind, "down") for kind in kinds}
    top, among = max(own.values(), key=lambda one: one.value), len(own) * (len(own) - 1) // 2
    most = [f"{name} ({said(one)})" for name, one in own.items() if not top.exceeds(one, among)]
    likeliest = f"; the likeliest to drop {'are' if most[1:] else 'is'} {listed(most)}"
    return text + likeliest * (len(most) < len(own))


def how_hard(figures: Figures) -> list[str]:
    """The difficulty of a party's one fight or day, under each variant."""
    rows = figures.fights.frame.to_dict("records")
    if figures.varying or not figures.party or "difficulty" not in rows[0]:
        return []
    alike: dict[str, list[str]] = {}
    for row in rows:
        alike.setdefault(row["difficulty"], []).append(quoted(row["variant"]))
    each = "; ".join(f"{word} under {listed(names)}" for word, names in alike.items())
    if rows[1:]:
        return [f"Difficulty: {each}."]
    day = figures.results._frame("encounters").to_dict("records")
    lost = {(one["encounter"], one["foes"]): figure_of(one, "lost") for one in day}
    found = difficulty.in_words(rows[0], bool(day))
    if lost and (worst := _end(lost, MORE, len(lost)))[1]:
        (place, foes), share = worst[0], said(lost[worst[0]])
        found.append(
            f"The day is most often lost in encounter {place}, against {foes} ({share} of days)."
        )
    if day and day[-1]["reached"]:
        left = (
            f"{day[-1][stat]:.0%} of its {stat.removesuffix('_share').replace('_', ' ')}"
            for stat in supplies(day[-1])
        )
        whole = listed([f"{day[-1]['hp_share']:.0%} of its hit points", *left], most=12)
        found.append(f"On the days that reach the last encounter, it leaves the party {whole}.")
    return found


def largest(sentences: Iterable[Sentence | None]) -> Sentence | None:
    return max(filter(None, sentences), key=lambda one: one.size, default=None)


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
    return abs(row[measured].change_from(base[measured])[0]) * WORDING[stat].weight
