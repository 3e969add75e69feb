"""Reading what a fighter wears and holds, as a scenario writes it."""

from __future__ import annotations

import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from pydantic_core.core_schema import ValidationInfo

from sim.errors import suggest
from sim.systems.base import Impossible
from sim.systems.games.layered.gear import DAMAGE_TYPES, TYPES, Piece, Shield, Weapon
from sim.systems.games.layered.stack import IllegalStack, Stack, legal_stacks, stack_type, stacked
from sim.systems.keys.armory import NONE, Armory, is_none
from sim.systems.keys.model import fold, shown

_SHIFT = re.compile(r"(.*\S)\s*\(\s*(layer|type)\s*\)", re.IGNORECASE)


class _Swept(list[str]):
    """A stack that nobody wrote by hand: a variant that forbids it only skips its cells."""


def read_stack(written: Any, info: ValidationInfo) -> Stack:
    armory = info.context
    assert isinstance(armory, Armory)
    pieces = [_piece(armory, one) for one in _listed(armory, written) if not is_none(one)]
    try:
        return stacked(pieces)
    except IllegalStack as fault:
        if isinstance(written, _Swept):
            raise Impossible("armor", str(fault)) from None
        raise


def _listed(armory: Armory, written: Any) -> list[Any]:
    if isinstance(written, list | tuple):
        return list(written)
    if isinstance(written, str) and not armory.find("armor", written):
        return [name.strip() for name in written.split("+")]
    if isinstance(written, Mapping) and "extends" in written:
        # A sweep key such as a.armor.material arrives as a table that extends the whole stack.
        pieces = _listed(armory, written["extends"])
        if len(pieces) > 1:
            raise ValueError(
                "this changes one piece, and the stack has several. List whole stacks instead, "
                'like [["gambeson", "plate"], ["gambeson", "mithril plate (type)"]].'
            )
        changes = {key: value for key, value in written.items() if key != "extends"}
        tables = (_spelled_out(armory, "armor", piece) for piece in pieces)
        return [(dict(t) if isinstance(t, Mapping) else {"extends": t}) | changes for t in tables]
    return [written]


def _piece(armory: Armory, written: Any) -> Piece:
    written = _spelled_out(armory, "armor", written)
    piece: Piece = armory.item("armor", written)
    pattern = piece.pattern or _first_ancestor(armory, written)
    return piece.model_copy(update={"name": _name(piece, written, "own piece"), "pattern": pattern})


def _spelled_out(armory: Armory, shelf: str, written: Any) -> Any:
    """A name like "mithril chainmail (layer)" as the table that it stands for."""
    if not isinstance(written, str) or armory.find(shelf, written):
        return written
    shifted = _SHIFT.fullmatch(written.strip())
    words = (shifted[1] if shifted else written).split()
    keys = {"shift": shifted[2].casefold()} if shifted else {}
    for cut in range(len(words) - 1, 0, -1):
        if material := armory.find("materials", " ".join(words[:cut])):
            return {"extends": " ".join(words[cut:]), "material": material, **keys}
    return {"extends": " ".join(words), **keys} if keys else written


def _first_ancestor(armory: Armory, written: Any) -> str:
    """The piece that this one is a version of, through every `extends`."""
    names: list[str] = []
    while True:
        if isinstance(written, Mapping):
            if "extends" not in written:
                return names[-1] if names else written.get("name", "")
            written = written["extends"]
        elif isinstance(written, str) and (name := armory.find("armor", written)) not in names:
            assert name
            names.append(name)
            written = armory._own["armor"].get(name, {})
        else:
            return names[-1] if names else ""


def _name(item: Piece | Shield, written: Any, otherwise: str) -> str:
    """The item's name, with whatever was changed on the spot."""
    name = item.name or otherwise
    if not isinstance(written, Mapping) or "name" in written or "extends" not in written:
        return name
    if "material" in written and item.material:
        name = f"{item.material.name or 'rare'} {name}"
    changes = [
        str(value) if key == "shift" else f"{key} {shown(value)}"
        for key, value in written.items()
        if key not in ("extends", "material") and value != NONE
    ]
    return f"{name} ({', '.join(changes)})" if changes else name


def stack_choices(words: str, armory: Armory) -> list[Any]:
    """What a sweep over armor means by "all", by a type, or by one stack written as text."""
    if fold(words) not in ("all", *TYPES):
        as_text = "+" in words or _spelled_out(armory, "armor", words) != words
        return [words] if as_text else []
    pieces = []
    for name in armory.names("armor"):
        with suppress(ValueError):  # a faulty piece is reported where it is defined
            pieces.append(_piece(armory, name).model_copy(update={"name": name}))
    return [
        _Swept(piece.name for piece in stack)
        for stack in legal_stacks(pieces)
        if fold(words) in ("all", stack_type(stack))
    ]


def read_off_hand(written: Any, info: ValidationInfo) -> Shield | Weapon | None:
    armory = info.context
    assert isinstance(armory, Armory)
    if is_none(written):
        return None
    written = base = _spelled_out(armory, "shields", written)
    while isinstance(base, Mapping) and "extends" in base:
        base = base["extends"]
    if isinstance(base, Mapping):
        is_shield = not base.keys() & {*DAMAGE_TYPES, "auxiliary"}
    else:
        is_shield = armory.find("shields", str(base)) is not None
        if not is_shield and not armory.find("weapons", str(base)):
            raise ValueError(
                f"{shown(base)} is neither a shield nor an auxiliary weapon. "
                f"{suggest(base, off_hand_choices('all', armory))}"
            )
    if is_shield:
        shield: Shield = armory.item("shields", written)
        return shield.model_copy(update={"name": _name(shield, written, "shield")})
    if isinstance(written, Mapping) and written.keys() & {"deflecting", "cover", "material"}:
        raise ValueError(
            "only a shield has deflecting, cover and material. For what an off-hand weapon adds "
            "to Block, set a variant's auxiliary_passive."
        )
    weapon: Weapon = armory.item("weapons", written)
    if not weapon.auxiliary:
        raise ValueError(
            f"the off hand takes a shield or an auxiliary weapon, and {weapon.name or 'this'} is "
            f"neither. Choose from: {', '.join(off_hand_choices('all', armory))}."
        )
    return weapon


def off_hand_choices(words: str, armory: Armory) -> list[str]:
    """What a sweep over the off hand means by "all", "shields" or "auxiliary"."""
    shields, auxiliary = armory.names("shields"), []
    for name in armory.names("weapons"):
        with suppress(ValueError):
            auxiliary += [name] * armory.item("weapons", name).auxiliary
    groups = {"all": [NONE, *auxiliary, *shields], "shields": shields, "auxiliary": auxiliary}
    return groups.get(fold(words), [words])
