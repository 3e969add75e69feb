"""Each rule of a shipped book is one block: without it the book still runs."""

from dataclasses import replace

import pytest
from helpers import damage, mean

import sim
from sim import systems
from sim.errors import Problem
from sim.input.toml import dotted
from sim.rulebook.blocks import under
from sim.rulebook.book import BLOCKS, Layer
from sim.rulebook.check import check
from sim.systems.book import rulebooks, text

approx = pytest.approx
pytestmark = pytest.mark.filterwarnings("ignore::sim.SimWarning")
OPTIONS = {"armor_model": "hybrid", "penetration": "universal", "spillover": True}
FIGHTS = {"d20": ("skeleton", "orc", OPTIONS), "5e": ("ogre", "orc", OPTIONS)}
MOST_BOOKS = 40


def optional(table):
    """All but the actions that others extend, and the conditions that others give."""
    needed = {action.get("extends") for action in table.get("actions", {}).values()}
    kinds = ("features", "actions")
    return [(kind, name) for kind in kinds for name in table.get(kind, ()) if name not in needed]


def without(table, blocks):
    return table | {
        kind: {name: own for name, own in table.get(kind, {}).items() if (kind, name) not in blocks}
        for kind in BLOCKS
    }


@pytest.mark.parametrize("system", sorted(systems.books().keys() - {"blank"}))
def test_a_book_runs_without_any_one_of_its_blocks(system, monkeypatch):
    whole, blank, table = *map(rulebooks.shipped, (system, "blank")), text.layers(system)[-1]
    a, b, rules = FIGHTS.get(system) or (*list(whole.system().creatures)[:2], {})
    fight = {"system": system, "max_rounds": 1, "matchups": [{"a": a, "b": b}]}
    blocks = optional(table)
    # A book with very many loses every seventh at once, so that neighbours never go together.
    books = len(blocks) if len(blocks) <= MOST_BOOKS else 7
    for gone in (blocks[first::books] for first in range(books)):
        layer = Layer(without(table, gone), lambda path: Problem("", dotted(path)), shipped=True)
        cut = replace(whole, book=under(blank.book, layer))
        vars(cut)["models"] = whole.models
        check(cut.book, cut.models.known, Problem(""))
        monkeypatch.setattr(rulebooks, "shipped", lambda _, cut=cut: cut)
        summary = sim.run(fight | {"variants": {"v": rules}}, duels=1, jobs=1).summary
        assert summary.rounds_mean[0] == 1, gone


STRONG = {"hp": 9, "str": 18, "weapon": "greatsword"}  # +4, 2d6+6
PAIRED = {"hp": 9, "bab": 4, "weapon": "club", "off_hand": "club"}  # -2 and -6, 1d6
NO_CRITICALS = {"hp": 99, "traits": ["no criticals"]} | {"weapon": "club"}  # Defense 10


@pytest.mark.parametrize(
    ("a", "rules", "expected"),
    [
        (STRONG, {}, 0.75 * 13),
        (STRONG, {"features": {"strength damage": {"when": "false"}}}, 0.75 * 7),
        (STRONG, {"attack": {"strength_share": "2"}}, 0.75 * 15),
        ("ogre", {"attack": {"strength_share": "2"}}, 0.95 * 19),  # 2d8+7 as printed, Str 21
        (STRONG, {"attack": {"blow": "weapon.damage_bonus"}}, 0.75 * 6),
        (STRONG, {"attack": {"weapon": {"damage_bonus": "usual + 1"}}}, 0.75 * 14),
        (PAIRED, {}, (0.45 + 0.25) * 3.5),
        (PAIRED, {"attack": {"bonus": "weapon.attack_bonus"}}, (0.45 + 0.25) * 3.5),
        (PAIRED, {"attack": {"weapon": {"two_weapon_penalty": "-2"}}}, 2 * 0.65 * 3.5),
    ],
)
def test_strength_and_two_weapons_are_rules_of_the_book(a, rules, expected):
    assert mean(damage(a, NO_CRITICALS, rules, per="turn")) == approx(expected)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ({"damge_bonus": "1"}, 'Did you mean "damage_bonus"'),
        ({"damage_bonus": "weapon.damage_bonus + 1"}, "a circle"),
    ],
)
def test_a_wrong_line_for_the_weapon_is_named(line, message):
    with pytest.raises(sim.SimError, match=message):
        damage(STRONG, STRONG, {"attack": {"weapon": line}})


def test_a_changed_line_of_a_rule_that_is_off_gets_a_warning(recwarn):
    pierces = {"attack": {"own_penetration": "3"}}
    damage(STRONG, STRONG, pierces | {"penetration": "listed"})
    assert not [one for one in recwarn if "own_penetration" in str(one.message)]
    with pytest.warns(sim.SimWarning, match="own_penetration: has no effect: .* != 'none'"):
        damage(STRONG, STRONG, pierces)
