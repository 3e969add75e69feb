"""The order of play within a turn: actions, their attacks, reactions, and who is out after each."""

from __future__ import annotations

from typing import Any

from sim import limits
from sim.engine import fight
from sim.engine.fight import ALL, ENEMY, SELF, Action
from sim.engine.play.field import ENGAGED_WITH, FREE, PRESENT, Field, Pending
from sim.engine.rule import ACTION, DEAD, DOWN, NUMBER, SPLASH, STATUS, TRIGGER, TURN

STOPPED = "stopped"  # a note: the reaction under way has stepped in, or cancelled its trigger
_LAST_WORDS = (fight.FALLING, fight.DYING)


def is_up(field: Field, me: int) -> bool:
    return not field[me, STATUS] or me in (field[FREE] or ())


def goes_on(field: Field, me: int, action: Action | None = None) -> bool:
    if action and action.after in _LAST_WORDS:
        return True
    # Those who act together finish their turns, but only the standing react.
    if field[me, STATUS] if action and action.after else not is_up(field, me):
        return False
    can_act = field.own[me].can_act
    return bool(field.standing(1 - field.side(me))) and (not can_act or field.ask(can_act, me, me))


# Targets


def present_target(field: Field, me: int) -> int | None:
    side = field.side(me)
    front, how = field.front(1 - side), field.fight.groups[field.group(side)].targeting
    if not front or len(field.present(1 - side)) == 1:
        return front[0] if front else None
    if not field[PRESENT] or field[field[PRESENT] - 1, STATUS]:
        if how == fight.FOCUS:
            picked = front[0]
        elif how == fight.WEAKEST:
            picked = min(front, key=lambda who: field[who, "hp"])
        elif how == fight.RANDOM or (picked := field[me, ENGAGED_WITH] - 1) not in front:
            picked = field.shuffled(front)[0]
            field[me, ENGAGED_WITH] = picked + 1
        field[PRESENT] = picked + 1
    return field[PRESENT] - 1


def _within_reach(field: Field, me: int, action: Action, further: bool = False) -> list[int]:
    side = field.side(me)
    if action.on == ENEMY:
        return (field.standing if further or action.any_rank else field.front)(1 - side)
    worst = DOWN if action.fallen else 0
    return (
        [me] if action.on == SELF else [w for w in field.present(side) if field[w, STATUS] <= worst]
    )


def _fitting(field: Field, me: int, action: Action, members: list[int]) -> list[int]:
    """The most preferred first."""
    fits, prefer = action.fits, action.prefer
    members = [who for who in members if not fits or field.ask(fits, me, who)]
    if prefer and len(members) > 1:
        members.sort(key=lambda who: -field.ask(prefer, me, who))
    return members


def aim(field: Field, me: int, action: Action, given: int | None = None) -> int | None:
    """Its first target, if it is open. A reaction may be `given` one."""
    if action.ready and not field.ask(action.ready, me, me):
        return None
    if given is None or action.on == SELF:
        members = _within_reach(field, me, action)
    else:
        members = [given] * (field[given, STATUS] <= (action.fallen and action.on != ENEMY))
    if not (members := _fitting(field, me, action, members)):
        return None
    if given is None and action.on == ENEMY and not action.prefer:
        present = present_target(field, me)
        return present if present in members else members[0]
    return members[0]


# Actions


def choose(field: Field, me: int, left: int, taken: tuple[int, ...]) -> None:
    for at, action in enumerate(field.own[me].actions):
        takes = max(left, 1) if action.takes == ALL else action.takes
        if action.after or takes > max(left, 0) or (at in taken and not action.repeats):
            continue
        if not goes_on(field, me):
            return
        if (target := aim(field, me, action)) is not None:
            if len(taken) - len(set(taken)) >= limits.ATTACKS:
                raise field.fight.places.endless(action)
            after = (choose, me, left - takes, tuple(sorted((*taken, at))))
            field.then((begin, me, action, target), after)
            return


def begin(field: Field, me: int, action: Action, first: int) -> None:
    targets = [first]
    if not action.single:
        others = [who for who in _within_reach(field, me, action, further=True) if who != first]
        others = _fitting(field, me, action, others)
        others = field.shuffled(others) if action.on == ENEMY and not action.prefer else others
        targets += others[: max(int(field.ask(action.targets, me, first)) - 1, 0)]
    field.witness("acts", me, action, targets)
    steps: list[Pending] = []
    if action.begin:
        field.do(action.begin, me, first, action.name)
        steps.append((settle,))
    if not action.after and fight.ENEMYS_ACTION in field.lineup.events:
        foes = tuple(field.present(1 - field.side(me)))
        steps += [(interrupt, foes, fight.ENEMYS_ACTION, me, me), (forget, TRIGGER)]
    field.then(*steps, (affect, me, action, tuple(targets)), (forget, ACTION))


def forget(field: Field, owner: str) -> None:
    field.forget(owner)


def affect(field: Field, me: int, action: Action, targets: tuple[int, ...]) -> None:
    if not action.after and field.notes.pop(STOPPED, None):
        return
    target, *others = targets
    steps: list[Pending] = []
    if not goes_on(field, me, action):
        return
    if field[target, STATUS] <= (action.on != ENEMY) or action.on == SELF:
        swings, stops = field.do(action.effect, me, target, action.name)
        if stops:
            field[STOPPED] = me + 1
        steps = [(judge_again, target)] * (action.on != ENEMY) + [(settle,)]
        steps += [(attack, me, action, swing, target, bool(at)) for at, swing in enumerate(swings)]
    field.then(*steps, *[(affect, me, action, tuple(others))] * bool(others))


def attack(field: Field, me: int, action: Action, swing: int, target: int, later: bool) -> None:
    if not goes_on(field, me, action):
        return
    anew = action.single and not action.after and (later or field[target, STATUS])
    if anew and action.picky:
        if (found := aim(field, me, action._replace(ready=None))) is None:
            return
        target = found
    elif anew:
        preferred = _fitting(
            field, me, action._replace(fits=None), _within_reach(field, me, action)
        )
        target = preferred[0] if action.prefer else present_target(field, me)  # type: ignore[assignment]
    if not field[target, STATUS]:
        field.note(NUMBER, field[NUMBER] + 1)
        field.then((threaten, me, action, action.first + swing, target, ()), (let_go,))


def let_go(field: Field) -> None:
    field[PRESENT] = field[SPLASH] = 0


def threaten(
    field: Field, me: int, action: Action, swing: int, target: int, struck: tuple[int, ...]
) -> None:
    before = field.own[me].swings[swing].before
    field.note(SPLASH, bool(struck))
    steps: list[Pending] = [(strike, me, action, swing, target, struck)]
    if before and field.do(before, me, target)[0]:
        allies = tuple(who for who in field.present(field.side(target)) if who != target)
        steps.insert(0, (interrupt, allies, fight.ALLY_TARGETED, me, target))
    field.then(*steps)


def strike(
    field: Field, me: int, action: Action, swing: int, aimed_at: int, struck: tuple[int, ...]
) -> None:
    guard = 0 if action.after else field[STOPPED]
    target = guard - 1 if guard else aimed_at
    able = goes_on(field, me, action) and not field[target, STATUS]
    made = able and field.strike(swing, me, target, action.name, True)
    if guard:
        field[STOPPED] = 0
    field[SPLASH] = 0
    steps: list[Pending] = [(settle,)]
    if made:
        steps.append((follow_up, me, action, made[0], target))
    if made and not action.after:
        allies = [who for who in field.present(field.side(target)) if who != target]
        events = [(me, fight.MY_ATTACK), (target, fight.ATTACKED)]
        events += [(who, fight.ALLY_ATTACKED) for who in allies]
        steps += [(react, w, e, me, target) for w, e in events if field.own[w].answers(e)]
    steps += [(forget, TRIGGER)] * (not action.after)
    if (made or struck) and len(struck) + 1 < field.own[me].swings[swing].targets:
        steps.append((splash, me, action, swing, (*struck, aimed_at)))
    field.then(*steps)


def follow_up(field: Field, me: int, action: Action, swing: int | None, target: int) -> None:
    if swing is None or field[target, STATUS] or not goes_on(field, me, action):
        return
    if made := field.strike(action.first + swing, me, target, action.name, False):
        field.then((follow_up, me, action, made[0], target))
    field.then((settle,))


def splash(field: Field, me: int, action: Action, swing: int, struck: tuple[int, ...]) -> None:
    others = [who for who in field.standing(1 - field.side(me)) if who not in struck]
    if others and goes_on(field, me, action):
        field.then((threaten, me, action, swing, field.shuffled(others)[0], struck))


# Reactions


def interrupt(field: Field, asked: tuple[int, ...], event: str, *parties: int) -> None:
    """Ask each in turn, until one stops what is about to happen."""
    asked = tuple(who for who in asked if field.own[who].answers(event))
    if asked and not field[STOPPED]:
        field.then((react, asked[0], event, *parties), (interrupt, asked[1:], event, *parties))


def react(
    field: Field, me: int, event: str, attacker: int = -1, victim: int = -1, start: int = 0
) -> None:
    for at, action in enumerate(field.own[me].actions[start:], start):
        if action.after != event or not goes_on(field, me, action):
            continue
        given = None
        if attacker >= 0 and event != fight.MY_ATTACK:
            given = attacker if action.on == ENEMY else victim if "ally" in event else None
        notes = [(key, field[key]) for key in (NUMBER, PRESENT, SPLASH)]
        is_a_group = len(field.present(1 - field.side(me))) > 1
        field[PRESENT] = victim + 1 if event == fight.MY_ATTACK and is_a_group else 0
        if (target := aim(field, me, action, given)) is None:
            field[PRESENT] = notes[1][1]
            continue
        field[NUMBER] = field[SPLASH] = 0
        more = [(react, me, event, attacker, victim, at + 1)] * (action.takes == 0)
        back = (recall, (*notes, *field.forget(TURN, ACTION)))
        field.then((begin, me, action, target), back, *more)
        return


def recall(field: Field, notes: tuple[tuple[Any, Any], ...]) -> None:
    field.forget(TURN, ACTION)
    for key, value in notes:
        field[key] = value


# After every step


def settle(field: Field) -> None:
    """Put out whoever should be, then end what no longer holds. One may lead to another."""
    if not field.unsettled():
        return
    judged = [(who, field.ask(field.own[who].status, who, who)) for who in field.here()]
    falls: list[Pending] = []
    worse = [(w, now) for w, now in judged if now and field[w, STATUS] in (0, DOWN * (now == DEAD))]
    for who, now in worse:
        events = [fight.FALLING] * (not field[who, STATUS] and now in (DOWN, DEAD))
        events += [fight.DYING] * (now == DEAD)
        falls += [(react, who, event) for event in events if field.own[who].answers(event)]
        field[who, STATUS] = now
        field.witness("falls", who)
    if not worse:
        field.then(*[(lapse,)] * any(own.lapse for own in field.own))
    else:
        again, last = (
            [(settle,)] * (not field.decided()),
            [(decide,)] * ((decide,) not in field.todo),
        )
        field.then(*again, *falls, *last)


def lapse(field: Field) -> None:
    """All at once, so that two conditions which end each other favour no side."""
    before = dict(field.notes)
    field.do_at_once([(rule, who) for who in field.here() if (rule := field.own[who].lapse)])
    if field.notes != before:
        field.then((settle,))


def judge_again(field: Field, who: int) -> None:
    if field[who, STATUS] == DOWN and (now := field.ask(field.own[who].status, who, who)) != DEAD:
        field[who, STATUS] = now
        if now != DOWN:
            field.witness("rises", who)


def decide(field: Field) -> None:
    if field.decided():
        del field.todo[1:]  # all but the wave's end
