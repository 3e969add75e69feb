"""Who acts first: at the start, and after someone seizes the initiative."""

from __future__ import annotations

from typing import NamedTuple

from sim.engine.game import A, B, Words
from sim.engine.roll import Roll


class Order(NamedTuple):
    first: int
    together: bool = False  # then `first` only says whose attacks are resolved first
    news: Words = Words("")

    def leads(self, side: int) -> bool:
        return side == self.first and not self.together

    def follows(self, side: int) -> bool:
        return side != self.first and not self.together

    def kept(self) -> Order:
        return Order(self.first, self.together)


def roll_order(roll: Roll, a_senses: int, b_senses: int) -> Order:
    roll.say("Senses: {} {}, {} {}", roll.name(A), a_senses, roll.name(B), b_senses)
    lead = a_senses - b_senses
    if not lead:
        a_die, b_die = roll.dice(1, 10), roll.dice(1, 10)
        roll.say("A tie: d10 {} against d10 {}", a_die, b_die)
        lead = a_die - b_die
    if lead:
        return Order(A if lead > 0 else B)
    roll.say("Tied again: they act together, and a coin says whose attacks are told first")
    return Order(roll.dice(1, 2) - 1, together=True)


def seized_by(side: int, before: Order) -> Order:
    return Order(side, news=Words("" if before.leads(side) else "seizes the initiative, and "))
