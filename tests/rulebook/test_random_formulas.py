"""Random formulas against Python's own reading of them, and the parser against noise."""

from collections import defaultdict
from fractions import Fraction
from random import Random
from types import SimpleNamespace

import numpy as np
import pytest
from plain_formulas import Step, TooManyWays, every_way

from sim.dice import Dice
from sim.engine.arrays.pools import Pools
from sim.engine.arrays.values import split
from sim.engine.roll import RealDice
from sim.errors import Problem
from sim.rulebook import terms
from sim.rulebook.blocks import under
from sim.rulebook.book import Layer
from sim.rulebook.changes import StepTerms
from sim.rulebook.formula import parse
from sim.rulebook.many import Program
from sim.rulebook.odds import odds
from sim.rulebook.scope import Scope
from sim.rulebook.sheet import Sheet
from sim.rulebook.terms import Fault
from sim.rulebook.throwing import value
from sim.rulebook.values import Wrong
from sim.systems.book.rulebooks import shipped

KEYS = {"hp": 5, "skill": 2, "idle": 0}
FAULT = "divides by zero"
SHAPES = [
    "{} + {}", "{} - {}", "{} * {}", "{} / {}", "{} // {}", "{} % {}", "-{}", "{} + {} - {}",
    "{} < {}", "{} >= {}", "{} == {}", "{} != {}", "{} < {} <= {}", "not {}",
    "{} and {}", "{} or {}", "{} and {} or {}", "{} if {} else {}", "{} if {} > 1 else {}",
    "min({}, {})", "max({}, {}, {})", "floor({} / 2)", "ceil({} / 3)", "abs({})",
    "repeat({}, {})", "repeat(2, {})", "highest(2, {})", "lowest(3, {})", "highest({}, {})",
    "{} in [1, {}]", "{} not in [2, 3]", "sum([{}, {}])", "any([{}, {}])", "all([{}, {}])",
    "sum(n * {} for n in [1, 2])", "len([n for n in range(3) if n < {}])", "max([{}, {}])",
    "sum({} for n in range(2) if {})", "[3, 5, 8][floor({}) % 3]",
]  # fmt: skip
OPPOSED = [
    "{} > {}", "{} + {n} >= {} + {}", "{} > {n}", "{} == {} or {} == 1", "not {} < {}",
    "max({}, {}) - {}", "min({}, {n}) != {}", "{} // 2 >= {}", "{} / 2 < {}", "{} * {} > {n}",
    "{} - 2 * {}", "{} > 1 and {}", "repeat(2, d2) > {}", "{} > 1 and 6 // ({} - 1) > {}",
]  # fmt: skip
LEAVES = ["0", "1", "2", "3", "true", "false", "skill", "idle", "hp", "d2", "d2", "d3", "d4"]
LEAVES += ["2d2", "2d3kh1", "3d2kl2"]


def formula(random, names, depth, calls=()):
    if not depth or random.random() < 0.15:
        return random.choice(random.choice((LEAVES, names or LEAVES)))
    shape = random.choice([*SHAPES, *calls * 3])
    parts = [formula(random, names, depth - 1, calls) for _ in range(shape.count("{}"))]
    return f"({shape.format(*parts)})"


def random_lines(seed):
    random, lines = Random(seed), {}
    functions = {"twice(x)": f"x + x * {formula(random, ['x'], 1)}"}
    for name in ("first", "second", "result"):
        lines[name] = formula(random, list(lines), 1 + (name != "first"), ("twice({})",))
    return lines, functions


def opposed_lines(seed):
    """Several dice decide something, and a further roll reads what they showed."""
    random, lines = Random(seed), {"swing": "d4", "guard": "d3", "luck": "d2"}
    dice = list(lines)

    def test():
        one, other, third = random.sample(dice, 3)
        return random.choice(OPPOSED).format(one, other, third, n=random.randint(0, 4))

    lines["parry"] = f"guard + {random.randint(0, 2)} if {test()} else none"
    lines["hit"] = f"({test()}) {random.choice(('and', 'or'))} ({test()})"
    lines["turned"] = "parry != none and parry > swing"
    lines["margin"] = test()
    head = "(0 if turned else 1 + margin) if hit else 2"
    yes, no = (formula(random, [*dice, "hit", "turned", "margin"], 1) for _ in range(2))
    lines["result"] = f"d2 + {yes} if ({head}) == 1 else {no}"
    return lines, {}


def plainly(lines, functions):
    def play(throws):
        try:
            return Fraction(Step(lines, KEYS, throws, functions)["result"])
        except ZeroDivisionError:
            return FAULT

    return every_way(play, most=1500)


def compiled(lines, functions):
    layer = Layer({"fight": lines, "functions": functions}, lambda key: Problem("", key[-1]))
    sheet = Sheet(under(shipped("blank").book, layer), {}, KEYS)
    return Scope(sheet.book, "fight", sheet.view(frozenset(), "me").actor()).result("result")


def named(result):
    return result.problem.message[: len(FAULT)] if isinstance(result, Fault) else result


def compare(lines, functions):
    expected, thrown = plainly(lines, functions)
    term, found = compiled(lines, functions), defaultdict(float)
    chances, dice = odds(term)
    for result, chance in chances.items():
        found[named(result)] += chance
    if FAULT in expected:  # one is enough to stop a run
        assert FAULT in found, (lines, functions)
        return
    assert found == pytest.approx(expected), (lines, functions)
    assert dice == pytest.approx(thrown), (lines, functions)

    def throw(throws):
        roll = RealDice()
        roll._face = throws.face
        return value(term, {}, lambda _, dice: roll.total(dice))

    rolled, dice = every_way(throw)
    assert (rolled, dice) == (pytest.approx(expected), pytest.approx(thrown)), (lines, functions)

    count, columns = 4000, SimpleNamespace(pools=Pools(np.random.PCG64(1), {}))
    many = Program(StepTerms((term,)), 1).on(columns)(range(count), None)
    found = {one: np.ones(count)[index].sum() / count for one, index in split(many.values[0])}
    assert set(found) <= set(expected), (lines, functions)
    assert {one: found.get(one, 0) for one in expected} == pytest.approx(expected, abs=0.04)
    assert np.mean(many.dice) == pytest.approx(thrown, rel=0.05, abs=0.05), (lines, functions)


@pytest.mark.parametrize("written", [random_lines, opposed_lines])
def test_values_and_dice_thrown_are_pythons(written):
    compared = 0
    for seed in range(200):
        try:
            compare(*written(seed))
        except TooManyWays:
            continue
        compared += 1
    assert compared > 150


PIECES = [
    *"()[],.:+-*/%<>=!'\"#_\\\n\0 {}@~−×é٣²", "d", "d6", "2d", "d%", "kh", "kl1", "1", "0",
    "1_", "9" * 30,
    "1e9", "0x1", "1j", "if", "else", "for", "in", "not", "and", "is", "lambda", "None", "me", "x",
    "min", "usual", "**", ":=", "...", "f'", "b''",
]  # fmt: skip


def test_noise_is_parsed_or_refused():
    random, refused = Random(0), 0
    for _ in range(5000):
        glue = random.choice(("", " "))
        try:
            parse(glue.join(random.choices(PIECES, k=random.randint(1, 6))))
        except Wrong as wrong:
            assert str(wrong).endswith(".")
            refused += 1
    assert 2500 < refused < 4900


def test_a_formula_is_still_itself_after_many_others_are_forgotten():
    held = compiled({"result": "max(d6 - skill, 0)"}, {})
    die = terms.roll("any", terms.const(Dice.parse("d6")), None)
    before = len(terms._TERMS)
    for flat in range(1, 1001):
        terms.total([(1, die)], None, flat)
    terms._sweep()
    assert len(terms._TERMS) <= before
    assert terms.make(held.kind, held.data, held.place, held.args) is held
