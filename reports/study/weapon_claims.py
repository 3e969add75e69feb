"""Claims 1 to 3: the dice, and what penetration does to weapons."""

from __future__ import annotations

from matplotlib.ticker import PercentFormatter

from reports.study import drawing, verdicts
from reports.study.duels import HEAVY, LIGHT, WEAPONS, Duels
from reports.study.evidence import (
    field_mean,
    gains,
    listed_gain,
    ratio,
    standings,
    typical_gap,
    verdict,
)
from reports.study.running import LEVELS, LISTED, SHOWN_LEVEL
from reports.study.verdicts import in_words
from reports.study.words import Section, blocks, change, points, share, signed, span, table


def rolls(duels: Duels) -> Section:
    said = verdict(duels, "1")
    fields = {level: duels.at(level).equipped for level in LEVELS}

    def both(level: int, stat: str) -> str:
        before, after = (field_mean(fields[level], rules, stat) for rules in ("ac", "protection"))
        limited = stat == "dice" and fields[level]["round_limited"].any()
        return f"{before:.1f} → {'≥' * bool(limited)}{after:.1f} ({change(after / before)})"

    def hits(level: int, rules: str) -> str:
        missed = [field_mean(fields[level], rules, f"missed_{side}") for side in "ab"]
        return share(1 - sum(missed) / 2)

    def changes(stat: str) -> str:
        return span((ratio(own, stat, "protection", "ac") for own in fields.values()), change)

    return Section(
        "1. Does Protection need more rolls?",
        f"The claim that it does not **{in_words(said)}**. Dice per round change by "
        f"{changes('dice_per_round')}, and dice per duel by {changes('dice')}.",
        blocks(
            "The author is right about the procedure: an attack is still one roll to hit and one "
            "for damage. But armor no longer turns hits into misses, and every hit has its damage "
            "rolled, even one that the armor then stops. The table goes from Armor Class to "
            "Protection, averaged over the six pairings of the three classes. Each die counts, so "
            "2d6 is two.",
            table(
                ["level", "attacks that hit", "dice per round", "dice per duel", "verdict"],
                [
                    [
                        level,
                        f"{hits(level, 'ac')} → {hits(level, 'protection')}",
                        both(level, "dice_per_round"),
                        both(level, "dice"),
                        said[level],
                    ]
                    for level in LEVELS
                ],
            ),
            f"*The bar: dice per round rise by no more than {share(verdicts.NO_MORE_DICE)}.*",
        ),
    )


def balance(duels: Duels) -> Section:
    said = {claim: verdict(duels, claim) for claim in ("2a", "2b")}
    found = {
        rules: {level: gains(duels.at(level), rules) for level in LEVELS}
        for rules in ("listed", "universal")
    }
    largest = {rules: [one.max() for one in own.values()] for rules, own in found.items()}

    def gaps(rules: str) -> str:
        return span((typical_gap(duels.at(level), rules) for level in LEVELS), points)

    def most(rules: str, level: int) -> str:
        return f"{found[rules][level].idxmax()} {signed(found[rules][level].max())}"

    return Section(
        "2. Does penetration upset the weapons?",
        f"That listed penetration makes a few weapons much stronger **{in_words(said['2a'])}**: "
        f"the largest gain is {span(largest['listed'], points)} points. That universal "
        f"penetration evens this out **{in_words(said['2b'])}**: the largest gain is then "
        f"{span(largest['universal'], points)} points.",
        blocks(
            f"A fighter tries {len(WEAPONS)} weapons against a twin with a longsword. Neither has "
            f"a shield, and both wear a {LIGHT}, then {HEAVY}. A weapon's **standing** is its "
            "share of those duels won, with a draw as half a win. Its gain is counted in "
            "percentage points from its standing under Protection with no penetration. Bows and "
            "crossbows shoot at arm's length, so their range earns them nothing.",
            _rack(duels.at(SHOWN_LEVEL)),
            table(
                ["level", "largest gain, listed", "verdict", "largest gain, universal", "verdict"],
                [
                    [n, most("listed", n), said["2a"][n], most("universal", n), said["2b"][n]]
                    for n in LEVELS
                ],
            ),
            "Those gains leave out what Protection itself does. The typical gap (root mean "
            f"square) from a weapon's standing in the printed game is {gaps('protection')} points "
            f"under Protection alone, {gaps('listed')} with the list, and {gaps('universal')} with "
            "universal penetration.",
            f"*The bars: much stronger is a gain of {points(verdicts.MUCH_STRONGER)} points. "
            "Evened out means that no weapon still gains that much; partly, that the largest gain "
            f"has shrunk by {share(verdicts.NARROWED)} or more.*",
        ),
    )


def _rack(duels: Duels) -> str:
    figure, (ax,) = drawing.canvas(
        "How often does each weapon beat a longsword?",
        f"Twin level {SHOWN_LEVEL} fighters, averaged over {LIGHT} and {HEAVY}; solved exactly. "
        "A star marks the weapons on the article's list.",
        4.4,
        grid="x",
    )
    order = standings(duels, "ac").sort_values().index
    shown = ("ac", "protection", "listed", "universal")
    names = [name + " *" * (name in LISTED) for name in order]
    drawing.dots(ax, names, {rules: standings(duels, rules)[order].tolist() for rules in shown})
    ax.set(xlim=(0, 1), xlabel="duels won, with a draw as half")
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    drawing.legend(figure, ax)
    return drawing.save(figure, "weapons", "Each weapon's standing under four sets of rules")


def pairing(duels: Duels) -> Section:
    said = verdict(duels, "3")
    ac = {n: listed_gain(duels.at(n), "ac-listed", "ac") for n in LEVELS}
    protection = {n: listed_gain(duels.at(n), "listed", "protection") for n in LEVELS}
    count = len(set(WEAPONS) & set(LISTED))
    return Section(
        "3. Does penetration work better with Protection?",
        f"The claim **{in_words(said)}**. The listed weapons gain {span(ac.values(), points)} "
        f"points with Armor Class, and {span(protection.values(), points)} with Protection.",
        blocks(
            "The author means partly that it portrays a pick better, which no duel can judge. We "
            "test the part that can be counted: whether penetration decides more fights. These "
            f"are the mean gains in standing of the {count} listed weapons above, when the list is "
            "added to each kind of armor.",
            table(
                ["level", "with Armor Class", "with Protection", "verdict"],
                [[n, signed(ac[n]), signed(protection[n]), said[n]] for n in LEVELS],
            ),
            f"*The bar: the gain is at least {points(verdicts.BETTER)} points larger with "
            "Protection.*",
        ),
    )
