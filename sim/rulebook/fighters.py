"""What a book says of one fighter, whoever they face: their state, initiative and fall."""

from __future__ import annotations

from typing import NamedTuple

from sim import limits
from sim.engine import fight
from sim.engine.rule import DEAD, DOWN, FLED, ME
from sim.errors import RuleError
from sim.rulebook import steps
from sim.rulebook.changes import StepTerms, without_dice
from sim.rulebook.scope import Scope
from sim.rulebook.sheet import SETTLED, Sheet, View, per_sheet
from sim.rulebook.state import Declared
from sim.rulebook.terms import CONST, ZERO, call, const, either, sound, truth, unmarked
from sim.rulebook.values import NUMBERS, told


class Opening(NamedTuple):
    """What is settled before the fight."""

    unsettled: frozenset[str]  # state that is followed even if no line changes it
    each_round: bool
    together: bool
    stays_ahead: bool
    turns: int


@per_sheet
def opening(sheet: Sheet) -> Opening:
    parts = sheet.book.lines["state"]
    marked = (
        declared(sheet, name)
        for name, kind in sheet.book.states.items()
        if kind.milestone or f"{name}.me" in parts or f"{name}.target" in parts
    )
    order = _order(sheet)
    return Opening(frozenset(o.name for o in marked if o.typical or o.past is not None), *order)


@per_sheet
def _order(sheet: Sheet) -> tuple[bool, bool, bool, int]:
    scope = Scope(sheet.book, "fight", sheet.view(SETTLED, ME).actor())
    turns = scope.result("turns")
    if turns.kind != CONST or sound(turns.data) not in range(1, limits.TURNS + 1):
        fix = f"must be a whole number from 1 to {limits.TURNS}, for the whole fight."
        raise RuleError(sheet.book.engine_lines["fight", "turns"].place._replace(message=fix))
    return (
        _setting(scope, "each_round", True, False),
        _setting(scope, "ties", "together", "lots"),
        _setting(scope, "stays_ahead", True, False),
        int(turns.data),
    )


def _setting(scope: Scope, name: str, on: object, off: object) -> bool:
    term = scope.read(name)
    if term.kind != CONST or sound(term.data) not in (on, off):
        fix = f"must be {told(on)} or {told(off)}, for the whole fight."
        raise RuleError(scope.lines[name].place._replace(message=fix))
    return term.data == on


@per_sheet
def declared(sheet: Sheet, name: str) -> Declared:
    states = sheet.book.states
    if name not in states:  # a count of uses, or a condition's source or clock
        condition = (
            states.get(name.partition(" ")[0]) if name.endswith((" source", " clock")) else None
        )
        return Declared(name, 0, condition) if condition else Declared(name, 0)

    def value(line: str, otherwise: object = None) -> object:
        term = sheet.declared(line)
        return sound(term.data) if term else otherwise

    def bound(part: str, otherwise: object = None) -> object:
        found = value(f"{name}.{part}", otherwise)
        if found is not None and type(found) not in NUMBERS:
            lines = sheet.book.lines["state"]
            line = lines.get(f"{name}.{part}") or lines[name]
            raise RuleError(line.place._replace(message="must be a number, or none."))
        return found

    start, kind = value(name), states[name]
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


class CommonTerms(NamedTuple):
    """The steps that a whole crowd may take at once."""

    initiative: StepTerms
    tiebreak: StepTerms
    status: StepTerms
    lapse: StepTerms
    round_end: StepTerms
    overtakes: StepTerms
    clocks: tuple[StepTerms, ...]


def common_terms(me: View, is_told: bool) -> CommonTerms:
    scope = Scope(me.book, "fight", me.actor())
    lines = me.book.lines["fight"]
    initiative, tiebreak = (
        StepTerms(
            (call("number", [unmarked(scope.result(name))], lines[name].place),),
            scope=Scope(me.book, "fight", me.actor(), supposed={"#told": const(name)})
            if is_told
            else None,
        )
        for name in ("initiative", "tiebreak")
    )
    out, dead, fled, overtakes = (
        without_dice(scope.result(name), lines[name])
        for name in ("out", "dead", "fled", "overtakes")
    )
    status = either(out, either(dead, const(DEAD), const(DOWN)), either(fled, const(FLED), ZERO))
    has_conditions = not me.changing.isdisjoint(me.book.conditions)
    return CommonTerms(
        initiative,
        tiebreak,
        StepTerms((status,)),
        steps.lapse(me) if has_conditions else StepTerms(),
        steps.alone(me, "round_end", is_told),
        StepTerms() if truth(overtakes).data is False else StepTerms((truth(overtakes),)),
        tuple([steps.clock(me, one) if has_conditions else StepTerms() for one in fight.CLOCKS]),
    )


def can_act(me: View) -> StepTerms:
    line = me.book.engine_lines["fight", "can_act"]
    term = truth(without_dice(Scope(me.book, "fight", me.actor()).result("can_act"), line))
    return StepTerms() if term.data is True else StepTerms((term,))
