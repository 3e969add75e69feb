"""One fight, told blow by blow. The rules tell their own lines; this tells the rest."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from sim.engine.fight import SELF, Action, Fight
from sim.engine.game import A, B
from sim.engine.play.field import ORDER, WAVE, Lineup
from sim.engine.play.games import verdict
from sim.engine.play.real import RealField
from sim.engine.roll import ToldDice
from sim.engine.rule import HP, STATUS, Rule
from sim.engine.tally import Tally

_FATES = ("is back on their feet", "is down", "is dead", "flees")


def narrate(
    fight: Fight, max_rounds: int, seed: int, sides: tuple[str, str], names: Sequence[str]
) -> list[str]:
    """`names` has a different one for each member."""
    roll = ToldDice(seed, sides)
    field = _ToldField(Lineup(fight), roll, max_rounds, Tally.empty(fight, max_rounds), 0)
    field.names, field.lines = list(names), roll.lines
    ending, round_ = field.play(), max(field.rounds, 1)
    if len(names) == 2:
        return [*roll.lines, verdict(ending, round_, sides)]
    if ending is None:
        last = f"Stalemate: both sides still stand after {round_} rounds."
    elif ending.winner is None:
        last = f"Both sides fall in round {round_}: a draw."
    else:
        last = f"Victory for {sides[ending.winner]} in round {round_}."
    standing = field.standing(A) + field.standing(B)
    left = ", ".join(f"{names[who]} ({field[who, HP] / fight.scale:g} hp)" for who in standing)
    return [*roll.lines, last + f" Still standing: {left}." * bool(left)]


class _ToldField(RealField):
    lines: list[str]
    indent = ""

    def do(self, rule: Rule, me: int, target: int, deed: str = "") -> tuple[Any, ...]:
        self.indent = "  " * bool(deed)
        return super().do(rule, me, target, deed)

    def strike(self, swing: int, me: int, target: int, deed: str, counted: bool) -> tuple[Any, ...]:
        self.indent = "  "
        return super().strike(swing, me, target, deed, counted)

    def witness(self, event: str, *who: Any) -> None:
        super().witness(event, *who)
        names, is_a_duel = self.names, len(self.names) == 2
        if event == "round":
            self.lines.append(f"Round {self.rounds}")
        elif event == "wave" and len(self.fight.groups) > 2:
            self.lines.append(f"Wave {self[WAVE]}: {', '.join(names[w] for w in self.present(B))}")
        elif event == "rests" and who[0] == min(w for w in self.present(A) if self[w, STATUS] < 2):
            self.lines.append(f"A {who[1].replace('_', ' ')} rest")
        elif event == "order":
            self.say(self.order(who[0]))
        elif event == "overtakes":
            ahead = " and ".join(names[one] for one in who[0])
            order = [[one for one in tied if not self[one, STATUS]] for tied in self[ORDER]]
            moves = f"{ahead} move{'s' * (len(who[0]) == 1)} up. " * bool(ahead)
            self.say(moves + self.order([tied for tied in order if tied]))
        elif event == "acts" and who[1].verb:
            self.say(self.act(*who))
        elif event in ("falls", "rises") and not (is_a_duel and 0 < self[who[0], STATUS] < 3):
            self.say(f"{names[who[0]]} {_FATES[self[who[0], STATUS]]}")
        elif event == "changes":
            self.tell_change(*who)

    def say(self, words: str) -> None:
        self.roll.say("{}", words)

    def order(self, order: Sequence[Sequence[int]]) -> str:
        told = [" with ".join(self.names[who] for who in tied) for tied in order]
        if sum(map(len, order)) > 2:
            return f"Order: {', '.join(told)}"
        return f"{told[0]} acts first" if told[1:] else "They act together"

    def act(self, me: int, action: Action, targets: Sequence[int]) -> str:
        whom = ", ".join("themself" if who == me else self.names[who] for who in targets)
        return f"{self.names[me]} {action.verb} {action.name}" + f" on {whom}" * (action.on != SELF)

    def tell_change(self, who: int, name: str, was: Any) -> None:
        now, scale, whose = self[who, name], self.fight.scale, self.indent + self.names[who]
        if name == HP and now != was:
            self.say(f"{whose}: {was / scale:g} -> {now / scale:g} hp")
        elif name in self.fight.conditions:
            name = name.replace("_", " ")
            value = "" if now == 1 and not was else f" ({float(now):g})"
            self.say(f"{whose} is {name}{value}" if now else f"{whose} is no longer {name}")
