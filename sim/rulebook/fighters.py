"""What a book says of one fighter, whoever they face: their state, initiative and fall."""

from __future__ import annotations

from typing import NamedTuple

from sim.dice import Dice
from sim.engine.combat import HP, ME, Heal
from sim.errors import RuleError
from sim.rulebook import steps
from sim.rulebook.assemble import Terms
from sim.rulebook.scope import Scope
from sim.rulebook.sheet import SETTLED, Sheet, View
from sim.rulebook.state import Declared
from sim.rulebook.terms import CONST, ZERO, call, const, either, sound
from sim.rulebook.values import NUMBERS, told


class Opening(NamedTuple):
    """What is settled before the fight."""

    states: tuple[Declared, ...]
    unsettled: frozenset[str]  # state that is followed even if no line changes it
    each_round: bool
    together: bool
    raised_from_zero: bool


def opening(sheet: Sheet) -> Opening:
    if Opening not in sheet.memory:
        states = [_declared(sheet, name) for name in sheet.book.states]
        states += [Declared(name, 0) for name in sheet.uses.values()]
        scope = Scope(sheet.book, "fight", sheet.view(SETTLED, ME).actor())
        sheet.memory[Opening] = Opening(
            tuple(states),
            frozenset(state.name for state in states if state.typical or state.past is not None),
            _setting(scope, "each_round", True, False),
            _setting(scope, "ties", "together", "lots"),
            _setting(scope, "raised_from_zero", True, False),
        )
    return sheet.memory[Opening]


def _setting(scope: Scope, name: str, on: object, off: object) -> bool:
    term = scope.read(name)
    if term.kind != CONST or sound(term.data) not in (on, off):
        fix = f"must be {told(on)} or {told(off)}, for the whole fight."
        raise RuleError(scope.lines[name].place._replace(message=fix))
    return term.data == on


def _declared(sheet: Sheet, name: str) -> Declared:
    def value(line: str, otherwise: object = None) -> object:
        term = sheet.declared(line)
        return sound(term.data) if term else otherwise

    def bound(part: str, otherwise: object = None) -> object:
        found = value(f"{name}.{part}", otherwise)
        if found is not None and type(found) not in NUMBERS:
            line = (
                sheet.book.lines["state"].get(f"{name}.{part}") or sheet.book.lines["state"][name]
            )
            raise RuleError(line.place._replace(message="must be a number, or none."))
        return found

    start, kind = value(name), sheet.book.states[name]
    typical = value(f"{name}.me", start), value(f"{name}.target", start)
    return Declared(
        name,
        start,
        kind,
        bound("least"),
        bound("most"),
        bound("past", start) if kind.milestone else None,
        None if typical == (start, start) else typical,
    )


def own_terms(me: View) -> Terms:
    """Without what they do to an enemy."""
    if Terms not in me.memory:
        me.memory[Terms] = _own_terms(me)
    return me.memory[Terms]


def _own_terms(me: View) -> Terms:
    sheet = me.sheet
    scope = Scope(sheet.book, "fight", me.actor())
    initiative, tiebreak = (
        call("number", [scope.result(name)], scope.lines[name].place)
        for name in ("initiative", "tiebreak")
    )
    for name in ("out", "dead"):
        if scope.result(name).rolls:
            fix = "cannot roll dice. Roll in [attack], keep the result as state, and read that."
            raise RuleError(scope.lines[name].place._replace(message=fix))
    heal = None
    if written := sheet.keys.get("heal"):
        amount = written["amount"]
        dice = amount if isinstance(amount, Dice) else Dice((), amount)
        heal = Heal(dice, written["uses"], round(written["below"] * 1_000_000))
    return Terms(
        sheet.max_hp if HP in me.changing else None,
        tuple(state for state in opening(sheet).states if state.name in me.changing),
        initiative,
        tiebreak,
        either(scope.result("out"), either(scope.result("dead"), const(2), const(1)), ZERO),
        steps.writes(Scope(sheet.book, "round_end", me.actor())),
        heal,
    )
