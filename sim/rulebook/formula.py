"""Parsing a formula into a tree. Python's parser reads it, and nothing ever executes it."""

from __future__ import annotations

import ast
import re
import warnings
from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache
from typing import Any, NamedTuple

from sim import limits
from sim.dice import Dice
from sim.rulebook.values import Wrong, exact

_GRAMMAR = ("and", "or", "not", "if", "else", "in", "for")
LITERALS = {"true": True, "false": False, "none": None}
RESERVED = (*_GRAMMAR, *LITERALS, "me", "target", "usual")
DICE = r"(?:[0-9]*d(?:[0-9]+|%(?! ?[\w(]))|[0-9]+[kкд][0-9]+)(?:k[hl][0-9]*|!(?!=)){0,2}(?!\w)"
_TOKEN = re.compile(
    rf"""(?P<word>'[^'\\]*'|"[^"\\]*")|(?P<note>\#[^\n]*)|(?P<dice>{DICE})"""
    r"|(?P<number>[0-9][0-9_]*\.?[0-9]*|\.[0-9]+)|(?P<dot>\.\s*)?(?P<name>[^\W\d]\w*)|\s+",
    re.IGNORECASE,
)
_AS_TYPED = str.maketrans(
    {"−": "-", "–": "-", "×": "*", "÷": "/", "≥": ">=", "≤": "<=", "≠": "!="}
    | dict.fromkeys("‘’", "'")
    | dict.fromkeys("“”", '"')
)
_SIGNS: dict[type, str] = {
    ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.FloorDiv: "//", ast.Mod: "%",
    ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "==", ast.NotEq: "!=",
    ast.In: "in", ast.NotIn: "not in",
}  # fmt: skip
_HINTS = (
    (r"\*\*|\^", "Formulas have no powers: multiply instead."),
    (r"&&|\|\||[&|]|!(?!=)(?<![0-9]!)", "Write and, or and not as words."),
    (r"\bthen\b|\?|^\s*if\b", "Write a choice as: x if condition else y."),
    (r"\bif\b(?!.*\belse\b)", "Every if needs its else, as in: 2 if critical else 1."),
    (r"=[<>]", "Write >= or <=."),
    (r"(?<![<>!=])=(?!=)", "Compare with ==."),
    (r"[\w)]\s*d[(\s]|\)d[0-9]", "For a number of dice that varies, write repeat(n, d6)."),
    (r"[0-9]\s*x\s*[0-9(]", "Multiply with *."),
    (r"[0-9]%", "Write a share as a fraction, like 30 / 100."),
)
_EXAMPLE = 'Write it like "d20 + skill >= 15" or "2 if critical else 1".'


class Node(NamedTuple):
    """A part of a formula. `site` tells it from the others, and names the dice that it rolls."""

    kind: str
    data: Any
    args: tuple[Node, ...]
    site: int

    def walk(self) -> Iterator[Node]:
        yield self
        for arg in self.args:
            yield from arg.walk()


def literal(value: Any) -> Node:
    return Node("value", value, (), 0)


@lru_cache(maxsize=4096)
def parse(written: str) -> Node:
    """Raises Wrong, with the fix."""
    if len(written) > limits.FORMULA_LETTERS:
        raise Wrong(
            f"is past the limit of {limits.FORMULA_LETTERS:,} letters. Split it into several lines."
        )
    text = written.translate(_AS_TYPED).strip()
    if not text:
        raise Wrong(f"is empty. {_EXAMPLE}")
    reader = _Reader()
    marked = _TOKEN.sub(reader.mark, text).strip()
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return reader.node(ast.parse(marked, mode="eval").body, 0)
    except (RecursionError, MemoryError):
        raise Wrong(_TOO_DEEP) from None
    except (SyntaxError, ValueError) as fault:
        if "too many nested" in str(fault):
            raise Wrong(_TOO_DEEP) from None
        hints = (hint for sign, hint in _HINTS if re.search(sign, text))
        unbalanced = any(text.count(a) != text.count(b) for a, b in ("()", "[]"))
        hint = "Its brackets do not match." if unbalanced else next(hints, _EXAMPLE)
        raise Wrong(
            f'cannot read "{" ".join(written.split())[:60]}" as a formula. {hint}'
        ) from None


_TOO_DEEP = f"is nested more than {limits.NESTING} deep. Split it into several lines."


class _Reader:
    def __init__(self) -> None:
        self.marks: list[tuple[str, Any]] = []
        self.sites = 0

    def mark(self, token: re.Match[str]) -> str:
        """Every name and value becomes a plain name, so Python sees only the grammar."""
        name = (token["name"] or "").casefold()
        if token["word"]:
            self.marks.append(("value", token["word"][1:-1]))
        elif token["dice"]:
            try:
                self.marks.append(("dice", Dice.parse(token["dice"])))
            except ValueError as fault:
                raise Wrong(str(fault)) from None
        elif token["number"]:
            number = token["number"].replace("_", "")
            self.marks.append(
                ("value", exact(int(number) if number.isdigit() else Fraction(number)))
            )
        elif not name:
            return " "
        elif name in _GRAMMAR and not token["dot"]:
            return f" {name} "
        elif name.startswith("_"):
            raise Wrong(
                f'"{name[:40]}" is not a name of the rulebook: none starts with _. Remove it.'
            )
        elif name in LITERALS and not token["dot"]:
            self.marks.append(("value", LITERALS[name]))
        else:
            self.marks.append(("name", name))
        return f"{'.' * bool(token['dot'])} _{len(self.marks) - 1} "

    def name(self, marked: str | None) -> str:
        kind, name = self.marks[int(marked[1:])] if marked else ("", "")
        if kind != "name":
            raise SyntaxError
        return name

    def node(self, tree: ast.expr | None, depth: int) -> Node:
        if depth > limits.NESTING:
            raise Wrong(_TOO_DEEP)
        kind, data, parts = ("value", None, []) if tree is None else self.parts(tree)
        args = tuple([self.node(part, depth + 1) for part in parts]) if parts else ()
        self.sites += 1
        if kind == "field" and args[0].kind == "name":
            kind, data, args = "name", f"{args[0].data}.{data}", ()
        return Node(kind, data, args, self.sites)

    def parts(self, tree: ast.expr) -> tuple[str, Any, list[Any]]:
        match tree:
            case ast.Name(id=marked):
                return *self.marks[int(marked[1:])], []
            case ast.Attribute(value=item, attr=marked):
                return "field", self.name(marked), [item]
            case ast.BinOp(op=ast.Add() | ast.Sub()):
                signs, parts = list[int](), list[ast.expr]()
                while isinstance(tree, ast.BinOp) and isinstance(tree.op, ast.Add | ast.Sub):
                    signs.append(1 if isinstance(tree.op, ast.Add) else -1)
                    parts.append(tree.right)
                    tree = tree.left
                return "sum", (1, *signs[::-1]), [tree, *parts[::-1]]
            case ast.BinOp(left=left, op=sign, right=right) if type(sign) in _SIGNS:
                return "operation", _SIGNS[type(sign)], [left, right]
            case ast.UnaryOp(op=ast.Not(), operand=part):
                return "operation", "not", [part]
            case ast.UnaryOp(op=ast.USub() | ast.UAdd() as sign, operand=part):
                return "sum", (-1 if isinstance(sign, ast.USub) else 1,), [part]
            case ast.BoolOp(op=word, values=parts):
                return "and" if isinstance(word, ast.And) else "or", None, parts
            case ast.Compare(left=left, ops=tests) if all(type(test) in _SIGNS for test in tests):
                return "compare", tuple(_SIGNS[type(t)] for t in tests), [left, *tree.comparators]
            case ast.IfExp(test=test, body=yes, orelse=no):
                return "if", None, [test, yes, no]
            case ast.List(elts=parts) | ast.Tuple(elts=parts):
                return "list", None, parts
            case ast.Subscript(value=whole, slice=ast.Slice(lower=start, upper=stop, step=step)):
                return "operation", "slice", [whole, start, stop, step]
            case ast.Subscript(value=whole, slice=at):
                return "index", None, [whole, at]
            case ast.ListComp(generators=[each]) | ast.GeneratorExp(generators=[each]) if (
                isinstance(each.target, ast.Name)
            ):
                return "each", self.name(each.target.id), [each.iter, tree.elt, *each.ifs]
            case ast.Call(func=ast.Name(id=marked), args=parts, keywords=named):
                supposed = tuple(self.name(one.arg) for one in named)
                return "call", (self.name(marked), supposed), [*parts, *(k.value for k in named)]
            case ast.Call(func=ast.Attribute(value=ast.Name(id=who), attr=marked), keywords=[]):
                return "call", (f"{self.name(who)}.{self.name(marked)}", ()), tree.args
        raise SyntaxError


@lru_cache(maxsize=4096)
def is_name(name: str) -> bool:
    """Whether a formula could read this. Python's own reserved words are good names."""
    return (
        name.isidentifier()
        and name not in RESERVED
        and not name.startswith("_")
        and not re.fullmatch(DICE, name)
    )
