"""A fighter's turn and attacks against one target, as terms."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import NamedTuple

from sim.engine.combat import HP, ME, TARGET, Fact
from sim.engine.game import Outcome
from sim.errors import Problem
from sim.rulebook import lists, terms
from sim.rulebook.book import Line
from sim.rulebook.reading import Read
from sim.rulebook.scope import Scope, View, recall
from sim.rulebook.terms import AND, FALSE, NONE, OR, TRUE, Term, call, const, either, joined
from sim.rulebook.values import Table

Named = tuple[tuple[str, Term], ...]
Weigh = Callable[[Read, Mapping[str, Term], Line], Term]
RULED_DAMAGE, RULED_OUT = Fact("ruling", "damage"), Fact("ruling", "deflected")
_FOLLOWING = {"hit": TRUE, "deflected": FALSE, "critical": FALSE, "follow_up": NONE}
_MISSED, _DEFLECTED, _, _WOUNDED, _CRITICAL = (const(int(outcome)) for outcome in Outcome)


class Write(NamedTuple):
    """A change of state: its new value, with hit points as formulas see them."""

    fact: Fact
    term: Term
    place: Problem | None


class TurnTerms(NamedTuple):
    attacks: Term
    lines: Named  # that its attacks may read
    writes: tuple[Write, ...]


class AttackTerms(NamedTuple):
    made: Term
    outcome: Term
    damage: Term
    follow_up: Term
    writes: tuple[Write, ...]
    targets: int


def turn(
    me: View, target: View, supposed: Named, weigh: Weigh
) -> tuple[TurnTerms, tuple[Table, ...]]:
    """With the weapons that its attacks are numbered by."""

    def work(read: Read) -> tuple[TurnTerms, tuple[Table, ...]]:
        scope = Scope("turn", me, read, None, dict(supposed), lambda *how: weigh(read, *how))
        weapons: list[Table] = []
        routine, count = (scope.lines[name].place for name in ("routine", "attacks"))
        slots = lists.numbered(scope.result("routine"), weapons, 0, routine)
        attacks = call("attacks", [slots, scope.result("attacks")], count)
        remembered = scope.book.remembered if attacks.data != () else ()
        lines = tuple((name, scope.read(name)) for name in remembered)
        found = TurnTerms(attacks, lines, writes(scope))
        return found, tuple(weapons) if attacks.data != () else ()

    return recall(me.steps.setdefault(supposed, {}), target.read, work)


def attack_scope(me: View, target: Read, weapon: Table, lines: Named, following: bool) -> Scope:
    given = {"weapon": const(weapon), "following": const(following), **dict(lines)}
    return Scope("attack", me, target, given, _FOLLOWING if following else None)


def attack(
    me: View, target: View, weapon: Table, lines: Named, following: bool, first: int, ruled: bool
) -> tuple[AttackTerms, tuple[Table, ...]]:
    """With the weapons that may follow it, which are numbered from `first`."""

    def work(read: Read) -> tuple[AttackTerms, tuple[Table, ...]]:
        scope = attack_scope(me, read, weapon, lines, following)
        made, damage = scope.result("made"), scope.read("damage")
        landed = either(scope.result("critical"), _CRITICAL, _WOUNDED)
        landed = either(scope.result("deflected"), _DEFLECTED, landed)
        outcome = either(scope.result("hit"), landed, _MISSED)
        if ruled:  # what comes after reads the damage as a house rule leaves it
            ruling = {"damage": terms.fact(RULED_DAMAGE), "deflected": terms.fact(RULED_OUT)}
            scope = Scope("attack", me, read, scope.given, {**scope.supposed, **ruling})
        weapons: list[Table] = []
        place = scope.lines["follow_up"].place
        follow_up = lists.numbered(scope.result("follow_up"), weapons, first, place)
        changes = writes(scope)
        if uses := me.sheet.uses.get(weapon):
            splash, used = scope.read("^splash"), me.state(uses)
            made = joined(AND, joined(OR, splash, scope.uses_left(weapon)), made)
            spent = either(splash, used, terms.total([(1, used)], None, 1))
            changes += (Write(Fact(ME, uses), spent, None),)
        targets = weapon.get("targets", 1)
        return AttackTerms(made, outcome, damage, follow_up, changes, targets), tuple(weapons)

    memory = me.steps.setdefault((weapon, lines, following, first, ruled), {})
    return recall(memory, target.read, work)


def writes(scope: Scope) -> tuple[Write, ...]:
    found = []
    for line in scope.book.changes[scope.section]:
        owner, _, name = line.name.partition(".")
        term = scope.read(line)
        term = terms.anew(term, line.site) if term.kind == terms.HELD else term
        if term is scope.read(f"^{line.name}"):
            continue
        read = scope.me.read if owner == ME else scope.target
        assert read
        for bound, hold in (("least", "max"), ("most", "min")):
            if name == HP and bound == "most":
                term = call(hold, [term, read("max_hp")], line.place)
            elif f"{name}.{bound}" in scope.book.lines["state"]:
                term = call(hold, [term, read(f"{name} {bound}")], line.place)
        if term is not scope.read(f"^{line.name}"):
            found.append(Write(Fact(ME if owner == ME else TARGET, name), term, line.place))
    return tuple(found)
