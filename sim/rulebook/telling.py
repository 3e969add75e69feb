"""Rules that narrate: a step is thrown, and its lines are read again with the dice that fell."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from sim.engine import combat
from sim.engine.combat import ME, TARGET, TURN, Combatant, Fact, Fight, Rule
from sim.engine.roll import RealDice
from sim.rulebook import steps, terms
from sim.rulebook.rules import Formula
from sim.rulebook.scope import Scope, Weigh
from sim.rulebook.sheet import Actor, View
from sim.rulebook.story import Story
from sim.rulebook.terms import ZERO, sound
from sim.rulebook.throwing import value

Arms = tuple[Sequence[Actor], View]  # a fighter with each of their weapons, and the target
_OF_THE_FIGHT = (combat.ROUND, combat.ALLIES, combat.ENEMIES, combat.BEHIND)


def told_fight(
    fight: Fight, views: Sequence[View], arms: Sequence[Sequence[Arms]], weigh: Weigh
) -> Fight:
    """The same fight, narrated. `views` and `arms` are by kind, and `arms` then by enemy."""
    each = zip(views, arms, strict=True)
    a, b = (
        tuple(_told(own, fight.sides[1 - side], *next(each), weigh) for own in fight.sides[side])
        for side in range(2)
    )
    return fight._replace(sides=(a, b))


def _told(
    own: Combatant, enemies: Sequence[Combatant], me: View, arms: Sequence[Arms], weigh: Weigh
) -> Combatant:
    book, actor = me.sheet.book, me.actor()
    mine = (*_OF_THE_FIGHT, *(Fact(ME, state.name) for state in own.state))
    against = []
    for tactics, enemy, (actors, target) in zip(own.against, enemies, arms, strict=True):
        both = (*mine, *(Fact(TARGET, state.name) for state in enemy.state))
        memory = {fact for rule in tactics.attacks for fact in rule.reads if fact.owner == TURN}
        seen = (*both, combat.NUMBER, combat.SPLASH, *sorted(memory))
        attacks = tuple(
            _Attack(rule, seen, steps.attack_scope(armed, target))
            for rule, armed in zip(tactics.attacks, actors, strict=True)
        )
        turn = _Turn(tactics.turn, both, Scope(book, TURN, actor, target, weigh=weigh))
        against.append(tactics._replace(turn=turn, attacks=attacks))
    fight = Scope(book, "fight", actor)
    return own._replace(
        against=tuple(against),
        initiative=_Order(own.initiative, mine, fight, "initiative"),
        tiebreak=_Order(own.tiebreak, mine, fight, "tiebreak"),
        round_end=own.round_end and _Turn(own.round_end, mine, Scope(book, "round_end", actor)),
    )


class _Told(Formula):
    __slots__ = ("line", "scope")
    __hash__, __eq__ = object.__hash__, object.__eq__

    def __init__(self, rule: Rule, reads: tuple[Fact, ...], scope: Scope, line: str = "") -> None:
        assert isinstance(rule, Formula)
        super().__init__(rule.term, rule.scale)
        self.reads, self.scope, self.line = reads, scope, line

    def throw(self, roll: RealDice, values: tuple[Any, ...], who: Sequence[str] = ()) -> Any:
        story = Story(self.scope, dict(zip(self.reads, values, strict=True)), roll)
        result = sound(value(terms.given(self.term, story.facts), story.thrown, story.throw))
        for row in self.rows(story, result, who):
            roll.say("{}", row)
        return result

    def rows(self, story: Story, result: Any, who: Sequence[str]) -> list[str]:
        raise NotImplementedError


class _Order(_Told):
    __slots__ = ()

    def rows(self, story: Story, result: Any, who: Sequence[str]) -> list[str]:
        if self.term is ZERO:
            return []
        story.read(self.line)
        return [f"{self.line.capitalize()}, {who[0]}: {story.said[-1].words()}"]


class _Turn(_Told):
    __slots__ = ()

    def rows(self, story: Story, result: combat.Turn, who: Sequence[str]) -> list[str]:
        if story.section == TURN:
            for name in ("routine", "attacks", *dict(result.memory)):
                story.read(name)
            for name in story.book.told:
                if name in story.book.remembered and result.attacks:
                    story.read(name)
        changes = story.changes(result.changes, who)
        return [f"{who[0]}: {row}" for row in story.rows()] + changes


class _Attack(_Told):
    __slots__ = ()

    def rows(self, story: Story, result: Any, who: Sequence[str]) -> list[str]:
        if result[0] is None:
            return []
        if story.read("hit").data and not story.read("deflected").data:
            story.read("critical")
        story.read("damage")
        changes = story.changes(result.changes, who) if isinstance(result, combat.Attack) else []
        actor = story.actor
        assert isinstance(actor, Actor) and actor.weapon is not None
        name = actor.weapon.get("name")
        verb = "follows up on" if actor.follows else "attacks"
        heading = f"{who[0]} {verb} {who[1]}" + f" with {name}" * bool(name)
        return [heading, *(f"  {row}" for row in (*story.rows(), *changes))]
