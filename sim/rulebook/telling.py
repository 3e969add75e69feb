"""Rules that narrate: a step is thrown, and its lines are read again with the dice that fell."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from sim.engine.roll import RealDice, Roll
from sim.engine.rule import TURN, Read, Result
from sim.rulebook import terms
from sim.rulebook.rules import Formula
from sim.rulebook.sheet import Actor
from sim.rulebook.story import Story
from sim.rulebook.terms import sound
from sim.rulebook.throwing import value


class Told(Formula):
    __hash__, __eq__ = object.__hash__, object.__eq__

    def thrown(self, roll: Roll, read: Read, who: Sequence[str]) -> Any:
        assert self.step.scope and isinstance(roll, RealDice)
        story = Story(self.step.scope, read, roll)
        result = sound(value(story.given(self.term), story.thrown, story.throw))
        is_judged = self.term.kind == terms.LATER
        for row in self.rows(story, result[0] if is_judged else result, who):
            roll.say("{}", row)
        return result

    def rows(self, story: Story, result: Result, who: Sequence[str]) -> list[str]:
        if "#told" in story.supposed:  # a line of the order
            line = story.supposed["#told"].data
            story.read(line)
            rolled = f"{line.capitalize()}, {who[0]}: {story.said[-1].words()}"
            return [] if self.step.values[0] is terms.ZERO else [rolled]
        if self.step.is_attack:
            return _attack(story, result, who) if result.values else []
        if story.section == TURN:
            book = story.book
            for name in ("routine", "attacks", *(n for n in book.told if n in book.remembered)):
                story.read(name)
            for write in self.step.writes:
                if write.fact.owner == TURN and write.term.rolls and write.fact.name in story.lines:
                    story.read(write.fact.name)
        lines = story.book.changes(story.section)
        if action := story.action:
            is_paid_for = not self.step.values
            lines = [o for o in action.lines.values() if o.name.startswith("once.") == is_paid_for]
            lines = [o for o in lines if "=" not in o.name and ("." in o.name or o.name in _STOPS)]
        changes = story.changes(lines, result.changes, who)
        # An action's step is its target's to roll against, unless it stops what they do.
        is_aimed = bool(action and self.step.values and action.lines.keys().isdisjoint(_STOPS))
        rows = [f"{who[is_aimed]}: {row}" for row in story.rows()] + changes
        return [f"{'  ' * bool(action)}{row}" for row in rows]


_STOPS = ("steps_in", "cancels")


def _attack(story: Story, result: Result, who: Sequence[str]) -> list[str]:
    if story.read("hit").data and not story.read("deflected").data:
        story.read("critical")
    story.read("damage")
    changes = story.changes(story.book.changes("attack"), result.changes, who)
    actor = story.actor
    assert isinstance(actor, Actor) and actor.weapon is not None
    is_armed = not story.action or not story.action.attack or "=routine" in story.action.lines
    name = actor.weapon.get("name") if is_armed or story.action.is_the_attack else None  # type: ignore[union-attr]
    verb = "follows up on" if actor.follows else "attacks"
    heading = f"{who[0]} {verb} {who[1]}" + f" with {name}" * bool(name)
    return [heading, *(f"  {row}" for row in (*story.rows(), *changes))]
