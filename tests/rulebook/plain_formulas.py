"""Formulas read the plain way: Python runs them, and every way that the dice can fall is tried.

Nothing here comes from `sim`.
"""

import ast
import re
from collections import defaultdict
from fractions import Fraction
from functools import cache
from math import ceil, floor

DICE = re.compile(r"\b(\d*)d(\d+)(?:k([hl])(\d+))?\b")
REPEATS = {"repeat": sum, "highest": max, "lowest": min}


class TooManyWays(Exception):
    pass


class Throws:
    """One way for the dice to fall: the given faces, then ones."""

    def __init__(self, faces):
        self.faces, self.sides = list(faces), []

    def face(self, sides):
        self.sides.append(sides)
        if len(self.faces) < len(self.sides):
            self.faces.append(1)
        return self.faces[len(self.sides) - 1]

    def total(self, count, sides, end, keep):
        faces = sorted((self.face(sides) for _ in range(count)), reverse=end == "h")
        return sum(faces[:keep])


def every_way(play, most=20_000):
    """{result: chance} of `play(throws)`, and the mean number of dice thrown."""
    chances, thrown, faces = defaultdict(float), 0.0, []
    for _ in range(most):
        throws, chance = Throws(faces), 1.0
        result = play(throws)
        for sides in throws.sides:
            chance /= sides
        chances[result] += chance
        thrown += chance * len(throws.sides)
        faces = throws.faces
        while faces and faces[-1] == throws.sides[len(faces) - 1]:
            faces.pop()
        if not faces:
            return dict(chances), thrown
        faces[-1] += 1
    raise TooManyWays


class _AsPython(ast.NodeTransformer):
    def visit_BinOp(self, node):
        self.generic_visit(node)
        if isinstance(node.op, ast.Div):
            node.left = ast.Call(ast.Name("Fraction", ast.Load()), [node.left], [])
        return node

    def visit_Call(self, node):
        self.generic_visit(node)
        if node.func.id in REPEATS:
            node.args[1] = ast.Lambda(ast.arguments([], [], None, [], [], None, []), node.args[1])
        return node


@cache
def _code(formula):
    def throw(dice):
        count = int(dice[1] or 1)
        return f"throw({count}, {dice[2]}, {dice[3]!r}, {dice[4] or count})"

    tree = _AsPython().visit(ast.parse(DICE.sub(throw, str(formula)), mode="eval"))
    return compile(ast.fix_missing_locations(tree), formula, "eval")


def _repeating(combine):
    return lambda times, roll: combine([roll() for _ in range(floor(times))] or [0])


_WORDS = {"true": True, "false": False, "none": None, "Fraction": Fraction}
_WORDS |= {word.__name__: word for word in (min, max, floor, ceil, abs, len, range)}
_WORDS |= {word.__name__: lambda items, word=word: word(list(items)) for word in (sum, any, all)}
_WORDS |= {name: _repeating(combine) for name, combine in REPEATS.items()}


class Step(dict):
    """The names of one step. A line is worked out when it is first named, and then kept."""

    def __init__(self, lines, names, throws, functions=None):
        super().__init__(_WORDS, throw=throws.total)
        self.lines, self.names = lines, names
        for heading, formula in (functions or {}).items():
            name, *arguments = re.findall(r"\w+", heading)
            self[name] = self.work_out(f"lambda {', '.join(arguments)}: {formula}")

    def work_out(self, formula):
        return eval(_code(str(formula)), self)

    def __missing__(self, name):
        if name not in self.lines:
            return self.names[name]
        self[name] = self.line(name)
        return self[name]

    def line(self, name):
        return self.work_out(self.lines[name])
