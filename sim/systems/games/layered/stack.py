"""A stack of armor: which pieces go together, and what they add up to."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import combinations, product

from sim.systems.games.layered.gear import SLOTS, TYPES, Piece
from sim.systems.keys.model import fold

Stack = tuple[Piece, ...]  # from the skin outwards

SKILL_NEEDED = {None: 0, "light": 0, "medium": 2, "heavy": 4}


class IllegalStack(ValueError):
    """Pieces that cannot be worn together. The message names the rule."""


def stacked(pieces: Sequence[Piece]) -> Stack:
    """The pieces in the order that they are worn, whatever order they are given in."""
    for one, other in combinations(pieces, 2):
        if one.pattern and fold(one.pattern) == fold(other.pattern):
            raise IllegalStack(
                f"no piece can be worn twice, whatever its material, and this has {one.pattern} "
                "twice. Take one off, or give a piece of your own its own pattern."
            )
    if len(pieces) > len(SLOTS):
        raise IllegalStack(
            f"each of the three slots takes one piece, and this has {len(pieces)}. Take some off."
        )
    orders = list(_orders(pieces))
    if not orders:
        fits = "; ".join(
            f"{piece.name}: {' or '.join(SLOTS[place] for place in piece.places)}"
            for piece in pieces
        )
        raise IllegalStack(
            f"each slot takes one piece, and these cannot all have their own ({fits}). Take one "
            'off, or move one down with a light material and shift = "layer".'
        )
    for order in orders:
        if not any(piece.has("exclusive") for piece in order[:-1]):
            return order
    under = next(piece for piece in orders[0] if piece.has("exclusive"))
    raise IllegalStack(
        f"nothing goes over an Exclusive piece, and {orders[0][-1].name} would go over "
        f"{under.name}. Take one of them off."
    )


def _orders(pieces: Sequence[Piece]) -> Iterator[Stack]:
    """Every way of giving each piece a slot of its own."""
    for places in product(*(piece.places for piece in pieces)):
        if len(set(places)) == len(places):
            yield tuple(pieces[places.index(place)] for place in sorted(places))


def legal_stacks(pieces: Sequence[Piece]) -> Iterator[Stack]:
    """Every set of these pieces that can be worn, each once, starting with bare skin."""
    for count in range(len(SLOTS) + 1):
        for chosen in combinations(pieces, count):
            try:
                yield stacked(chosen)
            except IllegalStack:
                continue


def stack_name(stack: Stack) -> str:
    return " + ".join(piece.name for piece in stack) or "none"


def stack_type(stack: Stack) -> str | None:
    """The heaviest piece's type, or None for bare skin."""
    return TYPES[max(piece.weight for piece in stack)] if stack else None


def stack_dr(stack: Stack, damage_type: str) -> int:
    return sum(piece.dr(damage_type) for piece in stack)
