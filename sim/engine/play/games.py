"""A duel whose rules are in Python, played with real dice."""

from __future__ import annotations

import numpy as np

from sim.engine import tally
from sim.engine.game import HEALTH, Ending, Game, Gauges, moved
from sim.engine.roll import RealDice, ToldDice
from sim.engine.tally import Tally


class _Duels:
    """Where duels are played one after another, and their results noted."""

    def __init__(self, game: Game, max_rounds: int, roll: RealDice) -> None:
        self.game, self.max_rounds, self.roll = game, max_rounds, roll
        self.gauges = tuple(game.gauges())
        self.view = Gauges(self.gauges)
        self.bounds = [(gauge.floor, gauge.ceiling) for gauge in self.gauges]
        self.health = [self.view._place[name] for name in HEALTH]
        self.ends = np.zeros((tally.ENDS, max_rounds))
        self.health_left = np.zeros(2)
        self.milestones = {gauge.milestone: np.zeros(2) for gauge in self.gauges if gauge.milestone}

    def duel(self, events: list[float]) -> tuple[Ending | None, int]:
        game, roll, view = self.game, self.roll, self.view
        told = roll.lines if isinstance(roll, ToldDice) else None
        values = [gauge.start for gauge in self.gauges]
        bands, view._values = view._show(values), values
        roll._thrown = 0
        mode = game.start(roll)
        round_, ends_round = 0, True
        while (ending := game.over(mode, view)) is None:
            if ends_round:
                if round_ == self.max_rounds:
                    break
                round_ += 1
                if told is not None:
                    told.append(f"Round {round_}")
            said = len(told or ())
            mode, effect, ends_round = game.step(roll, mode, view)
            side = effect.by * tally.PER_SIDE
            if effect.outcome is not None:
                events[side + effect.outcome] += 1
                events[side + tally.ONE_BLOW] += (
                    effect.damage >= self.gauges[self.health[1 - effect.by]].start
                )
            if any(effect[2:]):
                events[side + tally.DAMAGE] += effect.damage
                events[tally.PER_SIDE - side + tally.DAMAGE] += effect.returned
                events[side + tally.ASIDE] += effect.aside
                events[tally.PER_SIDE - side + tally.ASIDE] += effect.returned
                after = moved(self.gauges, values, effect)
                if told is not None:
                    self.tell_health(values, after, "  " * (len(told) > said))
                values = view._values = [
                    min(max(v, lo), hi) for v, (lo, hi) in zip(after, self.bounds, strict=True)
                ]
                before, bands = bands, view._show(values)
                if bands != before:
                    for gauge, was, now in zip(self.gauges, before, bands, strict=True):
                        if gauge.milestone and gauge._short()[was] > gauge._short()[now]:
                            self.milestones[gauge.milestone] += (1, round_)
        round_ = max(round_, 1)
        events[tally.DICE] += roll._thrown
        events[tally.ROUNDS] += round_
        self.ends[tally.end_row(ending) if ending else tally.STALEMATE, round_ - 1] += 1
        if ending and ending.winner is not None:
            self.health_left[ending.winner] += values[self.health[ending.winner]]
        return ending, round_

    def tell_health(self, before: list[int], after: list[int], indent: str) -> None:
        for side, place in enumerate(self.health):
            reserve = self.game.reserve[side]
            was, now = before[place] - reserve, min(after[place], self.bounds[place][1]) - reserve
            if now != was:
                name, scale = self.roll.name(side), self.game.scale
                self.roll.say("{}{}: {:g} -> {:g} hp", indent, name, was / scale, now / scale)


def play(game: Game, max_rounds: int, duels: int, seed: int = 0) -> Tally:
    """Tally duels played one die at a time."""
    played = _Duels(game, max_rounds, RealDice(seed))
    events = [[0.0] * tally.EVENTS for _ in range(tally.BATCHES)]
    for duel in range(duels):
        played.duel(events[duel % tally.BATCHES])
    ends = tally.trimmed(played.ends)
    return Tally(duels, ends, np.array(events), played.health_left, played.milestones)


def narrate(game: Game, max_rounds: int, seed: int, names: tuple[str, str]) -> list[str]:
    """One duel, told blow by blow."""
    roll = ToldDice(seed, names)
    ending, round_ = _Duels(game._told(), max_rounds, roll).duel([0.0] * tally.EVENTS)
    return [*roll.lines, verdict(ending, round_, names)]


def verdict(ending: Ending | None, round_: int, names: tuple[str, str]) -> str:
    if ending is None:
        return f"Stalemate: both still stand after {round_} rounds."
    if ending.winner is None:
        return f"Both fall in round {round_}: a draw."
    fate = "dead" if ending.dead else "down"
    return f"{names[ending.winner]} wins in round {round_}; {names[1 - ending.winner]} is {fate}."
