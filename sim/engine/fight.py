"""What a rulebook gives the engine: fighters whose steps are rules, in groups.

A rule says what a step does. Whose step is next is the engine's business, and is written twice:
for one fight in `play/referee.py`, and for many in `arrays/turns.py` and `arrays/rounds.py`.
Fights in which nobody has anything to decide take a quicker way, `arrays/plain.py`.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from sim import limits
from sim.engine.game import A, B
from sim.engine.rule import Rule
from sim.errors import Problem, RuleError

ENGAGED, FOCUS, WEAKEST, RANDOM = TARGETING = ("engaged", "focus", "weakest", "random")
ENEMY, ALLY, SELF = AIMS = ("enemy", "ally", "self")
EVENTS = (
    "my attack", "attacked", "ally attacked", "ally targeted", "enemy's action", "enemy's turn",
    "start", "falling", "dying", "round",
)  # fmt: skip
MY_ATTACK, ATTACKED, ALLY_ATTACKED, ALLY_TARGETED, ENEMYS_ACTION, ENEMYS_TURN = EVENTS[:6]
START, FALLING, DYING, LAST_TURN = EVENTS[6:]
CLOCKS = ("turn starts", "source's turn starts", "turn ends", "source's turn ends")
STARTS, ENDS = 0, 2  # in CLOCKS, each followed by its source's
ALL = 1_000  # as a number of targets, or of the turn's actions


class State(NamedTuple):
    """Something about a fighter that a fight changes.

    In a duel, one with `thresholds` is a whole number that rules read alike from just above one
    threshold up to the next, so any value of that band will do for the fact.
    """

    name: str
    start: Any
    thresholds: tuple[int, ...] | None = None
    least: int = 0
    most: int = 0
    lasts: str = "fight"  # or until the "bout" ends, or until any fighter's "turn" does
    typical: tuple[Any, Any] | None = None  # in the damage table: as attacker, and as target
    milestone: tuple[str, int] | None = None  # a column's name, and the value to rise above


class Action(NamedTuple):
    name: str
    after: str  # the event that it answers, if it is a reaction
    on: str
    takes: int
    repeats: bool
    fallen: bool
    any_rank: bool
    single: bool  # it never has a second target
    verb: str
    ready: Rule | None  # whether it is open, whoever the target
    fits: Rule | None  # whether it may fall on this target
    prefer: Rule | None
    targets: Rule
    begin: Rule | None  # pays for it
    effect: Rule  # on one target: gives the swings that follow, and whether it stops its trigger
    first: int = 0  # its swings are numbered from here
    picky: bool = False  # its later attacks are aimed like the first


class Swing(NamedTuple):
    """An attack with one weapon."""

    rule: Rule  # gives an Outcome and the swing that follows up. Its first wound is its damage
    targets: int = 1
    before: Rule | None = None  # whether it will be made, if someone may step in


class Combatant(NamedTuple):
    """One kind of fighter. A step that does nothing is None."""

    swings: tuple[Swing, ...]
    state: tuple[State, ...]  # hit points first
    out_at: int | None  # in a duel: they are out at these hit points, if nothing else puts them out
    turns: int  # places in the order
    actions: tuple[Action, ...]  # most wanted first
    rests: tuple[tuple[str, Rule | None], ...]
    clocks: tuple[Rule | None, ...]  # for each of CLOCKS; the target is whose turn it is
    initiative: Rule
    tiebreak: Rule
    status: Rule
    turn: Rule  # gives the number of actions
    can_act: Rule | None
    lapse: Rule | None  # ends the conditions that no longer hold
    turn_end: Rule | None
    down: Rule | None
    round_end: Rule | None
    overtakes: Rule | None  # whether they move up the order as a round ends
    safe_above: int | None = None  # hit points at which damage cannot change their status

    @property
    def max_hp(self) -> int:
        return self.state[0].most

    @property
    def one_blow(self) -> int:
        """The damage that puts them out from full health."""
        return self.max_hp - (self.out_at or 0)

    def habit(self, count: Any) -> Action | None:
        """What they do, once, with a turn of so many actions, if there is nothing to decide."""
        actions = [action for action in self.actions if not action.after]
        if len(actions) != 1 or self.can_act:
            return None
        (only,) = actions
        is_once = count >= max(only.takes, 1) and not (only.repeats and count >= 2 * only.takes)
        is_open = only.on == ENEMY and not (only.ready or only.fits or only.prefer)
        return only if is_once and is_open else None

    def rules(self, of_type: Any = Rule) -> Iterator[Any]:
        parts = (*self.swings, *self.actions, *self.rests, self.clocks, self)
        return (one for part in parts for one in part if isinstance(one, of_type))

    def answers(self, *events: str) -> bool:
        return any(action.after in events for action in self.actions)


class Group(NamedTuple):
    members: tuple[int, ...]  # their kinds, in marching order
    front: int | None = None  # only so many of those who stand can be picked
    targeting: str = ENGAGED  # how its members pick
    rests: tuple[str, ...] = ()  # that A takes before this wave


class Member(NamedTuple):
    side: int
    group: int
    kind: int


@lru_cache(maxsize=256)
def members_of(groups: tuple[Group, ...]) -> tuple[Member, ...]:
    """Everyone, as rules and tallies number them."""
    return tuple(
        Member(B if at else A, at, kind) for at, own in enumerate(groups) for kind in own.members
    )


@lru_cache(maxsize=256)
def _reserve(groups: tuple[Group, ...], *out_at: int) -> tuple[int, int]:
    sides = ([-out_at[one.kind] for one in members_of(groups) if one.side == s] for s in (A, B))
    a, b = (sum(max(depth, 0) for depth in own) if own[1:] else own[0] for own in sides)
    return a, b


class Places(dict[str, Problem]):
    """Where each state and action is written, for errors. It never tells two fights apart."""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Places)

    def __hash__(self) -> int:  # type: ignore[override]
        return 0

    def blame(self, name: str, message: str) -> Problem:
        return self.get(name, Problem(""))._replace(message=message)

    def endless(self, action: Action) -> RuleError:
        fix = (
            f'"{action.name}" is taken more than {limits.ATTACKS} times in one turn: it repeats '
            "for ever. Let it take an action, or give it costs."
        )
        return RuleError(self.blame(f"action {action.name}", fix))


DUEL = Group((0,)), Group((1,))


class Fight(NamedTuple):
    kinds: tuple[Combatant, ...]
    groups: tuple[Group, ...] = DUEL  # A, then the waves that A meets in turn
    first: int | None = None  # a side that acts first, whatever the initiative
    each_round: bool = False  # initiative is rolled anew
    together: bool = False  # those who tie each take a whole turn
    scale: int = 1  # units in a hit point
    has_death: bool = False
    stays_ahead: bool = True  # one who overtakes does so for good, not for one round
    rest: int = 0  # the millionths of their hit points that A's regain between waves
    conditions: tuple[str, ...] = ()  # the states that are
    rounds: tuple[int, int] = (0, 0)  # after the first of these, rules see the second again
    places: Places = Places()

    def next_round(self, round_: int) -> int:
        return self.rounds[1] if round_ == self.rounds[0] else round_ + 1

    def regained(self, max_hp: Any) -> Any:
        return max_hp * self.rest // 1_000_000

    def reserve(self) -> tuple[int, int]:
        """Added to each side's hit points, so that a side which stands has more than none."""
        return _reserve(self.groups, *[own.out_at or 0 for own in self.kinds])

    def reads(self) -> set[str]:
        """The names of all the facts that a rule reads."""
        return {fact.name for kind in self.kinds for rule in kind.rules() for fact in rule.reads}

    def milestones(self) -> list[str]:
        """Their columns. A side reaches one when the first of its members does."""
        named = (
            f"{state.milestone[0]}_{'ab'[member.side]}"
            for member in members_of(self.groups)
            for state in self.kinds[member.kind].state
            if state.milestone
        )
        return list(dict.fromkeys(named))
