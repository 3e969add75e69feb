"""The order of play for one fight: waves, rounds and turns. `actions.py` has what a turn holds.

Each function is a step. It does a little, and pushes what must follow onto the field's list, so
that a duel can be stopped after any step and enumerated.
"""

from __future__ import annotations

from sim.engine.fight import ENDS, ENEMYS_TURN, LAST_TURN, START, STARTS
from sim.engine.game import A, B
from sim.engine.play import actions
from sim.engine.play.actions import decide, settle
from sim.engine.play.field import FREE, ORDER, PRESENT, ROLLED, WAVE, Field, Pending
from sim.engine.rule import (
    ACTED,
    ACTING,
    DOWN,
    HP,
    MEMORY,
    NUMBER,
    PLACE,
    ROUND,
    STANDING,
    STATUS,
    Rule,
)


def begin_wave(field: Field) -> None:
    field.witness("wave")
    ready = [[who for who in field.present(s) if field.own[who].answers(START)] for s in (A, B)]
    first = field.fight.first
    if first is None:
        first = field.coin() if all(ready) else A
    starts = [(actions.react, who, START) for who in ready[first] + ready[1 - first]]
    field.then((settle,), *starts, (roll_initiative,), (begin_round,), (end_wave,))


def roll_initiative(field: Field) -> None:
    places = [(who, turn) for who in field.here() for turn in range(field.own[who].turns)]
    if (first := field.fight.first) is None:
        field[ORDER] = field.rank(places)
    else:
        places.sort(key=lambda place: (place[1], field.side(place[0]) != first))
        field[ORDER] = tuple((who,) for who, _ in places)


def begin_round(field: Field) -> None:
    steps: list[Pending] = [(take_places, tied) for tied in field[ORDER]]
    if field.lineup.brief or PLACE in field.lineup.read:
        steps.insert(0, (start_afresh,))
    if LAST_TURN in field.lineup.events:
        order = dict.fromkeys(who for tied in field[ORDER] for who in tied)
        steps += [(actions.react, who, LAST_TURN) for who in order]
    if field.begin_round():
        field.then(*steps, (end_round,))
    else:
        field.todo.clear()
    if field.fight.each_round and PLACE not in field.lineup.read:
        field[ORDER] = 0


def take_places(field: Field, tied: tuple[int, ...]) -> None:
    if field.fight.together and len(tied) > 1:  # whoever stands now takes a whole turn
        field[FREE] = (-1, *(who for who in sorted(tied) if not field[who, STATUS]))
        field.then((part,))
    field.then(*((take_place, who) for who in tied))


def part(field: Field) -> None:
    field[FREE] = 0
    decide(field)


def take_place(field: Field, me: int) -> None:
    field.witness("place", me)
    field.note((me, ACTING), True)
    stood = actions.is_up(field, me)
    field.then(*_clocks(field, me, STARTS), (take_turn, me, stood), *_after_turn(field, me, stood))


def _after_turn(field: Field, me: int, stood: bool) -> list[Pending]:
    steps = [(stop_acting, me), *_clocks(field, me, ENDS), (pass_turn, me, stood)]
    if stood and ENEMYS_TURN in field.lineup.events:
        steps += [(actions.react, who, ENEMYS_TURN) for who in field.present(1 - field.side(me))]
        steps.append((pass_turn, me, stood))
    return steps


def _clocks(field: Field, me: int, when: int) -> list[Pending]:
    given = [(field.own[who].clocks[when + 1], who) for who in field.here()]
    ticking = [(field.own[me].clocks[when], me), *given]
    steps = [(run, rule, who, me) for rule, who in ticking if rule]
    return [*steps, (settle,)] if steps else []


def run(field: Field, rule: Rule, me: int, target: int) -> None:
    field.do(rule, me, target)


def take_turn(field: Field, me: int, stood: bool) -> None:
    own = field.own[me]
    if actions.is_up(field, me):
        # Among those who act together, a turn may start with no enemy left.
        target = actions.present_target(field, me)
        target = field.present(1 - field.side(me))[0] if target is None else target
        (count,) = field.do(own.turn, me, target)
        field.then((settle,), (actions.choose, me, count, ()), (end_turn, me))
    elif own.down and not stood and field[me, STATUS] == DOWN:
        field.then((run, own.down, me, me), (actions.judge_again, me), (settle,))


def end_turn(field: Field, me: int) -> None:
    field.forget(*MEMORY)
    field[NUMBER] = field[PRESENT] = 0
    if (rule := field.own[me].turn_end) and actions.is_up(field, me):
        field.then((run, rule, me, me), (settle,))


def stop_acting(field: Field, me: int) -> None:
    field.note((me, ACTING), False)


def pass_turn(field: Field, me: int, stood: bool) -> None:
    field.note((me, ACTED), stood or field[me, ACTED])
    start_afresh(field)


def start_afresh(field: Field) -> None:
    for key in field.lineup.brief:
        field.notes.pop(key, None)
    field.then((settle,))


def end_round(field: Field) -> None:
    standing = field.standing(A) + field.standing(B)
    ahead = [w for w in standing if (rule := field.own[w].overtakes) and field.ask(rule, w, w)]
    field.do_at_once([(rule, who) for who in standing if (rule := field.own[who].round_end)])
    if ROUND.name in field.lineup.read:
        field[ROUND] = field.fight.next_round(field[ROUND])
    for who in field.here():
        field.note((who, ACTED), False)
    moves: list[Pending] = [(overtake, tuple(ahead))] * bool(ahead or field[ROLLED])
    if field.fight.each_round:
        field.then((settle,), (close_round,), (roll_initiative,), *moves, (begin_round,))
    else:
        field.then((settle,), *moves, (close_round,), (begin_round,))


def overtake(field: Field, ahead: tuple[int, ...]) -> None:
    """They go before everyone else. Among them, and among the others, the order is kept."""
    was, rolled = field[ORDER], field[ROLLED] or field[ORDER]
    parts = (
        tuple(who for who in tied if (who in ahead) == moves)
        for moves in (True, False)
        for tied in rolled
    )
    field[ORDER] = order = tuple(filter(None, parts))
    goes_back = order != rolled and not (field.fight.stays_ahead or field.fight.each_round)
    field[ROLLED] = rolled if goes_back else 0
    if order != was:
        field.witness("overtakes", ahead)


def close_round(field: Field) -> None:
    field.end_round()


def end_wave(field: Field) -> None:
    field.witness("wave ends")
    wave = field[WAVE] + 1
    if wave == len(field.fight.groups) or not field.standing(A):
        return
    field.notes = {key: value for key, value in field.notes.items() if type(key) is tuple}
    field[WAVE] = wave
    for who in field.present(B):
        field[who, STATUS] = STANDING
    steps: list[Pending] = []
    for who in field.present(A):
        own = field.own[who]
        for name in (ACTED, ACTING, *(state.name for state in own.state if state.lasts != "fight")):
            field.notes.pop((who, name), None)
        if not field[who, STATUS]:
            field[who, HP] = min(field[who, HP] + field.fight.regained(own.max_hp), own.max_hp)
    for name in field.fight.groups[wave].rests:
        steps += [(rest, name, who) for who in field.present(A)]
    field.then(*steps, (begin_wave,))


def rest(field: Field, name: str, who: int) -> None:
    if field[who, STATUS] <= DOWN and (rule := dict(field.own[who].rests).get(name)):
        field.witness("rests", who, name)
        field.do(rule, who, who, "")
        actions.judge_again(field, who)
