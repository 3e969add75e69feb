"""Formulas on narrow arrays, at the ends of their types, against Python's own arithmetic."""

import math
import operator
import random
from fractions import Fraction
from types import SimpleNamespace

import numpy as np

from sim.engine.arrays.values import split
from sim.engine.rule import Fact
from sim.rulebook import terms
from sim.rulebook.changes import StepTerms
from sim.rulebook.many import Program

VALUES = {
    "?": [False, True],
    "i1": [-128, -3, 0, 1, 2, 100, 127],
    "i2": [-32768, -129, 0, 1, 128, 32767],
    "i8": [-70_000, -1, 0, 1, 40_000],
    "f8": [Fraction(-7, 2), 0, Fraction(1, 4), 1, 130],
}
CONSTANTS = [0, 0, 1, 1, -1, 2, 3, 127, 128, -128, 200, 32767, Fraction(1, 2)]
ON_ONE = {"not": operator.not_, "abs": abs, "floor": math.floor, "ceil": math.ceil}
ON_TWO = {
    "<": operator.lt, "<=": operator.le, ">": operator.gt, "==": operator.eq, "!=": operator.ne,
    "min": min, "max": max, "*": operator.mul, "//": operator.floordiv, "%": operator.mod,
    "/": lambda top, bottom: Fraction(top) / bottom,
}  # fmt: skip
COUNT = 40


def formula(rng, depth, made):
    """A term, and a function that works it out from the facts. Parts recur, as lines do."""
    if made and rng.random() < 0.15:
        return rng.choice(made)
    if not depth:
        if rng.random() < 0.35:
            number = rng.choice(CONSTANTS)
            return terms.const(number), lambda _: number
        name = rng.choice(["?", "?", "i1", "i1", *VALUES])
        return terms.fact(Fact("me", name)), lambda facts: facts[name]
    (a, of_a), (b, of_b), (c, of_c) = (formula(rng, rng.randrange(depth), made) for _ in range(3))
    kind = rng.choice([*ON_ONE, *ON_TWO, "and", "or", *["if", "sum"] * 4])
    one, other = rng.choice([1, -1, 2]), rng.choice([1, -1, 3])
    made.append(
        (terms.call(kind, [a], None), lambda f: ON_ONE[kind](of_a(f))) if kind in ON_ONE
        else (terms.call(kind, [a, b], None), lambda f: ON_TWO[kind](of_a(f), of_b(f)))
        if kind in ON_TWO
        else (terms.either(a, b, c), lambda f: of_b(f) if of_a(f) else of_c(f)) if kind == "if"
        else (terms.joined(kind, a, b), lambda f: of_a(f) and of_b(f)) if kind == "and"
        else (terms.joined(kind, a, b), lambda f: of_a(f) or of_b(f)) if kind == "or"
        else (terms.total([(one, a), (other, b)], None), lambda f: one * of_a(f) + other * of_b(f))
    )  # fmt: skip
    return made[-1]


def compare(seed):
    rng, made = random.Random(seed), []
    formulas = [formula(rng, 4, made) for _ in range(3)]
    fights = [{name: rng.choice(own) for name, own in VALUES.items()} for _ in range(COUNT)]
    if any(abs(work(facts)) > 10**9 for _, work in made for facts in fights):
        return 0
    arrays = {name: np.array([facts[name] for facts in fights], name) for name in VALUES}
    columns = SimpleNamespace(
        pools=None, column=lambda fact: (arrays[fact.name].dtype, arrays[fact.name].__getitem__)
    )
    many = Program(StepTerms(tuple(term for term, _ in formulas)), 1).on(columns)
    # Long arrays are merged otherwise, and in short ones some ways go untaken.
    for rows in (np.arange(COUNT).repeat(11), np.arange(1), np.arange(1, 3)):
        for values, (_, work) in zip(many(rows, None).values, formulas, strict=True):
            for value, index in split(values):
                for row in set(rows[index].tolist()):
                    assert abs(value - work(fights[row])) < 1e-6, seed
    return 1


def test_no_number_overflows_and_no_way_is_lost():
    compared = 0
    for seed in range(1000, 2000):
        try:
            compared += compare(seed)
        except ZeroDivisionError:
            continue
    assert compared > 100
