"""Checking a book before any fighter is known: its names and its circles."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from itertools import takewhile
from typing import NamedTuple

from sim.errors import Problem, SimError, suggest
from sim.input.spelling import tidy_key
from sim.rulebook import doubts
from sim.rulebook.book import (
    IN_HAND,
    RESULTS,
    STEPS,
    TIES,
    Book,
    Line,
    WrittenAction,
    history,
    replaces_attack,
)
from sim.rulebook.formula import Node
from sim.rulebook.sheet import OF_ANY_FIGHTER
from sim.rulebook.terms import TOO_DEEP

_REPEATS = ("repeat", "highest", "lowest")
# The least and the most arguments of each word of the language.
WORDS = {
    **dict.fromkeys(("min", "max"), (1, 100)),
    **dict.fromkeys(("floor", "ceil", "abs", "len", "sum", "any", "all"), (1, 1)),
    **dict.fromkeys((*_REPEATS, "reroll"), (2, 2)),
    **dict.fromkeys(("explode", "unexploded", "dice_of", "average", "most", "dice"), (1, 1)),
    "get": (3, 3),
    "range": (1, 2),
    "uses_left": (1, 1),
    "best": (1, 2),
    "mean_damage": (0, 0),
}
_OF_THE_FIGHT = ("round", *OF_ANY_FIGHTER)
_BEFORE = ("derived", "state", "refuse")  # sections that are worked out before the fight
_OF_THE_ATTACK = ("number", "following", "splash")
_OF_EVERY_FIGHTER = ("hp", "max_hp", "weapon", "routine")
_LONGEST_CHAIN = 60
_MOST_PROBLEMS = 30


class Known(NamedTuple):
    """The names that keys give to formulas."""

    settings: Collection[str]  # of a variant and a matchup
    fighter: Mapping[str, Collection[str] | None]  # with an item's own keys
    choices: Mapping[str, Collection[str]]  # by "key" or "weapon.key"


def check(book: Book, known: Known, place: Problem) -> dict[Problem, str]:
    """Raises SimError. Returns each of the user's lines, with its warning, if any."""
    checker = _Checker(book, known)
    checker.one_meaning()
    for section, lines in book.lines.items():
        results = ("result",) if section.startswith("steps.") else RESULTS.get(section, ())
        for name, line in lines.items() if not section.startswith("actions.") else ():
            if (
                name in results
                or "." in name
                or section in ("state", "refuse", "features", "while", "turns")
            ):
                checker.root(line)
    # An action that others extend may leave lines to them, so it is checked as part of each.
    actions = book.of_kind("actions")
    extended = {block.extends for block in actions.values() if block.extends != "attack"}
    whole = [book.action(key) for key in actions if key not in extended]
    shipped = [action for action in whole if book.own and not _is_touched(action, book)]
    for action in (action for action in whole if action not in shipped):
        checker.action_lines(action)
    used = {line.place for line, *_ in checker.done}
    # A shipped action is sound, but may be all that reads one of the user's lines.
    if any(doubts.idle(line, book, used, checker.states) for line in book.own):
        for action in shipped:
            checker.action_lines(action)
        used = {line.place for line, *_ in checker.done}
    for line in book.own:
        if (
            line.place not in used
            and line.section != "functions"
            and "actions." not in line.section
        ):
            checker.root(line)
    idle = {
        line: checker.doubts.get(line)
        or doubts.idle(line, book, used, checker.states)
        or doubts.wipes(line, book)
        for line in book.own
        if book.lines[line.section][line.name] is line or line.place in used or line.role
    }
    if "damage" not in book.lines["attack"]:
        stray = [line for line, warning in idle.items() if warning and line.section == "attack"]
        near = next((line for line in stray if '"damage"' in idle[line]), None)
        fix = 'the rulebook has no damage line. Under [attack], write damage = "weapon.dice".'
        problem = near.place._replace(message=idle[near]) if near else place._replace(message=fix)
        checker.problems[problem] = None
    for line, circle in checker.circles.items():
        checker.wrong(line, circle)
    if checker.problems:
        raise SimError(*checker.problems)
    return {line.place: warning for line, warning in idle.items()}


def _is_touched(action: WrittenAction, book: Book) -> bool:
    lines = (*action.lines.values(), *action.attack.values())
    return any(one.place in book.written for line in lines for one in history(line))


def _name(book: Book, line: Line) -> str:
    return book.blocks[line.block].name if line.block else ""


def _has_target(section: str) -> bool:
    return section in ("turn", "attack", "action", "refuse")


class _Checker:
    def __init__(self, book: Book, known: Known) -> None:
        self.book, self.known = book, known
        self.problems: dict[Problem, None] = {}
        self.done: set[tuple[Line, str, WrittenAction | None]] = set()
        self.action: WrittenAction | None = None  # whose lines are being read
        self.open: list[Line] = []
        self.circles: dict[Line, str] = {}  # the shortest that each line is blamed for
        self.states: set[str] = set()  # that are read
        self.doubts: dict[Line, str] = {}
        self.outers: dict[tuple[str, str], list[str]] = {}
        reactions = book.actions_with("after")
        self.triggers = {path.partition(".")[0] for one in reactions for path in one.triggers}

    def wrong(self, line: Line, message: str) -> None:
        self.problems[line.place._replace(message=message)] = None
        if len(self.problems) >= _MOST_PROBLEMS:
            raise SimError(*self.problems)

    def action_lines(self, action: WrittenAction) -> None:
        self.action = action
        for name, line in action.lines.items():
            if "." in name or name[0] == "=" or name in ("steps_in", "cancels"):
                self.root(line, "action")
        for line in action.attack.values():
            replaced = self.book.lines["attack"][line.name]
            if any(one[0] is replaced for one in self.done) or line.name in self.named_by(action):
                self.root(line, "attack")
        self.action = None

    def named_by(self, action: WrittenAction) -> set[str]:
        named = {name for line in action.attack.values() for name in line.names}
        return named | self.triggers

    def root(self, line: Line, section: str = "") -> None:
        try:
            self.line(line, section or line.section)
        except RecursionError:
            raise SimError(line.place._replace(message=TOO_DEEP)) from None

    def one_meaning(self) -> None:
        book, known = self.book, self.known
        meanings = dict.fromkeys(_OF_EVERY_FIGHTER, "every fighter's")
        meanings |= dict.fromkeys(known.fighter, "a fighter's key")
        for table in ("variant", "matchup"):
            for name, declared in book.keys[table].items():
                if name in meanings:
                    fix = f'"{name}" is {meanings[name]} already. Rename one of them.'
                    self.problems[declared.place._replace(message=fix)] = None
                meanings[name] = f"a {table}'s key"
        for section, what in (("derived", "a derived value"), ("state", "a state")):
            for name, line in book.lines[section].items():
                if name in meanings:
                    self.wrong(line, f'"{name}" is {meanings[name]} already. Rename one of them.')
                meanings[name] = what
        for name, line in book.lines["functions"].items():
            if name in WORDS:
                self.wrong(line, f'"{name}" is a word of the formulas already. Rename it.')
        for section, lines in book.lines.items():
            for line in lines.values() if section not in ("state", "refuse", "features") else ():
                self.changeable(line)
                brought = [one for one in history(line) if not one.default]
                first = brought[-1] if brought else line
                for other in (
                    brought if first.role and "." not in line.name and first.before else ()
                ):
                    is_new = (
                        first.before
                        and first.before.text == "usual"
                        and line.name not in self.outer(section, first)
                    )
                    if (
                        is_new
                        and other.role
                        and "usual" not in other.names
                        and _name(book, other) != _name(book, first)
                    ):
                        fix = f'"{_name(book, first)}" brings in this line already. Rename one.'
                        self.wrong(other, fix)

    def changeable(self, line: Line) -> None:
        how, dot, name = line.name.removeprefix("once.").partition(".")
        if not dot or name.startswith("damage "):
            return
        if line.name.startswith(IN_HAND):
            self.fighters(line.name, line, "attack", ["weapon"])
        elif how == "=regains":
            rests = [s.partition(".")[2] for s in self.book.lines if s.startswith("rests.")]
            if name not in ("turn", *rests):
                self.wrong(line, f'there is no rest "{name}". {suggest(name, ["turn", *rests])}')
        elif how in ("gives", "gains") and name not in self.book.conditions:
            self.wrong(
                line, f'there is no condition "{name}". {suggest(name, self.book.conditions)}'
            )
        elif name not in (changeable := ["hp"] * (how != "=costs") + [*self.book.states]):
            fix = f"Declare it under [state]. {suggest(name, changeable)}"
            what = "only state can be spent" if how == "=costs" else "only hp and state can change"
            self.wrong(
                line, f'{what}, and "{name}" is {"not" if how == "=costs" else "neither"}. {fix}'
            )
        elif how == "=costs":
            self.states.add(name)

    def line(self, line: Line, section: str) -> None:
        """`section` is the line's own, or for a function its caller's."""
        action = self.action if section == "action" or replaces_attack(line.section) else None
        if line in self.open:
            circle = [*self.open[self.open.index(line) :], line]
            blamed = next((one for one in circle if one.place in self.book.written), line)
            fix = "Break it" + "; `usual` is a line as it stood before" * (len(circle) == 2)
            found = f"{' reads '.join(one.name.lstrip('=') for one in circle)}: a circle. {fix}."
            self.circles[blamed] = min(self.circles.get(blamed, found), found, key=len)
        elif len({one.name for one in self.open}) > _LONGEST_CHAIN:
            fix = f"reads a chain of more than {_LONGEST_CHAIN} lines. Join some of them."
            raise SimError(self.open[0].place._replace(message=fix))
        elif (line, section, action) not in self.done:
            # Blocks' lines are read from the lowest up, so that a long stack of them is not deep.
            for under in list(takewhile(lambda one: one.role, history(line)))[::-1]:
                if under.before and (under.before, section, None) not in self.done:
                    self.line(under.before, section)
            self.open.append(line)
            if (
                line.role
                and line.block
                and (when := self.book.lines["features"].get(line.block.key))
            ):
                self.line(when, "features")
            if not (line.default and line.text == "usual"):
                self.node(line.tree, line, section, line.parameters)
            self.open.pop()
            self.done.add((line, section, action))

    def node(self, node: Node, line: Line, section: str, local: tuple[str, ...]) -> None:
        args = list(node.args)
        if node.kind == "name" and node.data.partition(".")[0] not in local:
            self.name(node.data, line, section)
        elif node.kind == "compare":
            self.words(node, line)
        elif node.kind == "each":
            self.node(args.pop(0), line, section, local)
            local = (*local, node.data)
            if node.args[0].kind == "name" and node.args[0].data.endswith(("friends", "foes")):
                for part in (part for arg in args for part in arg.walk() if part.kind == "name"):
                    if part.data.startswith(f"{node.data}."):
                        self.fighters(
                            part.data.partition(".")[2], line, section, self.of_a_fighter(section)
                        )
        elif node.kind == "call":
            self.call(node, line, section)
            name, supposed = node.data
            second = args[1] if len(args) - len(supposed) == 2 else None
            if second and name == "best":
                self.goal(args.pop(1), line, section)
            elif second and name in _REPEATS and second.kind == "name" and second.data not in local:
                self.rolled_again(name, second.data, line, section)
        for arg in args:
            self.node(arg, line, section, local)

    def goal(self, node: Node, line: Line, section: str) -> None:
        lines = self.lines(section)
        if section == "attack" and node.kind == "name" and node.data in lines:
            self.done.add((lines[node.data], "", None))
        else:
            self.wrong(line, "what best weighs must be the name of a line of [attack].")

    def call(self, node: Node, line: Line, section: str) -> None:
        (name, supposed), functions = node.data, self.book.lines["functions"]
        given = len(node.args) - len(supposed)
        role, dot, step = name.partition(".")
        if dot:
            if role not in ("me", "target") or step not in self.book.steps:
                fix = f"Call one on me or target. {suggest(step, self.book.steps)}"
                return self.wrong(line, f'there is no step "{name}". {fix}')
            if section in _BEFORE or (role == "target" and not _has_target(section)):
                return self.wrong(
                    line, f"cannot be called in [{section}]. Call it in [turn] or [attack]."
                )
            least = most = len(self.book.steps[step])
            for key, own in self.book.lines.get(f"steps.{step}", {}).items():
                if key == "result" or "." in key:
                    self.line(own, own.section)
        elif name in functions and name not in WORDS:
            least = most = len(functions[name].parameters)
            self.line(functions[name], section)
        elif name in WORDS:
            least, most = WORDS[name]
        else:
            fix = suggest(name, [*functions, *WORDS])
            return self.wrong(line, f'there is no function "{name}". {fix}')
        if not least <= given <= most:
            wanted = least if least == most else f"{least} to {most}"
            self.wrong(line, f"{name} takes {wanted} in its brackets, and is given {given}.")
        if name in ("best", "mean_damage"):
            if section not in ("turn", "attack") or line.section == "functions":
                return self.wrong(line, f"{name} weighs attacks. Use it in [turn] or [attack].")
            for one in supposed:
                if one not in (lines := self.lines(section)):
                    self.wrong(line, f'there is no line "{one}" to suppose. {suggest(one, lines)}')
        elif supposed:
            self.wrong(line, f"{name} takes no names in its brackets. Compare with ==.")
        elif name == "dice" and not any(node is one for one in self.holders(line)):
            fix = "Put it around all of the line, or all of an argument of your own function."
            self.wrong(line, f"dice(...) holds a whole line unrolled. {fix}")
        return None

    def holders(self, line: Line) -> Iterator[Node]:
        """The parts of a line that may hold dice unrolled."""
        yield line.tree
        for node in line.tree.walk():
            if node.kind == "call" and node.data[0] not in WORDS:
                yield from node.args

    def rolled_again(self, call: str, name: str, line: Line, section: str) -> None:
        """`highest(2, natural)` looks like advantage, and is the same roll twice."""
        other = line.before if name == "usual" else self.lines(section).get(name)
        if other and section not in _BEFORE and not other.holds_dice and other.tree.kind != "value":
            self.doubts[line] = (
                f'{call} does not roll "{name}" again: a line has one value. Write its dice in the '
                f'brackets, as in {call}(2, d20), or hold that line as "dice(...)".'
            )

    def words(self, node: Node, line: Line) -> None:
        """A word that a key can never be is a misspelling."""
        for key, other in (node.args[:2], node.args[1::-1]):
            if key.kind != "name" or key.data in self.book.lines[line.section] or self.action:
                continue
            name = key.data.removeprefix("me.").removeprefix("target.")
            choices = self.known.choices.get(name, ())
            words = [one.data for one in (other, *other.args) if one.kind == "value"]
            for word in words if choices and other.kind in ("value", "list") else ():
                if isinstance(word, str) and tidy_key(word) not in map(tidy_key, choices):
                    self.wrong(line, f"{key.data} is never '{word}'. {suggest(word, choices)}")

    def lines(self, section: str) -> Mapping[str, Line]:
        return (
            self.action.lines if self.action and section == "action" else self.book.visible(section)
        )

    def name(self, path: str, line: Line, section: str) -> None:
        (head, _, rest), own, action = path.partition("."), self.lines(section), self.action
        is_an_actions = action and (section == "action" or replaces_attack(line.section))
        if head == "usual":
            if line.before:
                return self.line(line.before, section)
            head, _, rest = line.usual[1:].partition(".")
            own = {}
            if head in ("gives", "gains") or rest.startswith("damage "):
                return None
            if head not in ("me", "target") and (
                section in _BEFORE
                or line.section == "functions"
                or head not in self.outer(section, line)
            ):
                others = [name for name in self.book.lines[line.section] if name != head]
                fix = suggest(head, others) if others else "Write it without."
                return self.wrong(line, f'there is no earlier line "{head}" for `usual`. {fix}')
            path = f"{head}.{rest}".rstrip(".")
        elif action and is_an_actions and action.has(head):
            return self.line(action.lines[head], "action") if head in action.lines else None
        elif action and is_an_actions and head == "trigger":
            return self.trigger(rest.partition(".")[0], line, action)
        is_a_source = head == "source" and line.block and line.block.kind == "conditions"
        if head == "target" and not _has_target(section):
            self.wrong(line, f"[{section}] has no target. Read it in [turn] or [attack].")
        elif head in ("me", "target") or is_a_source:
            self.fighters(rest, line, section, self.of_a_fighter(section))
        elif path in own and path.startswith(IN_HAND):
            self.line(own[path], section)
        elif head in own:
            self.line(own[head], section)
            if section == "attack" and head == "damage":
                for name in ("hit", "deflected", "miss_damage"):
                    self.open.append(own[head])
                    self.line(own[name], section)
                    self.open.pop()
        elif section in ("attack", "action") and head in (turn := self.lines("turn")):
            self.line(turn[head], "turn")
            if any(one.holds_dice for one in history(turn[head])):
                self.wrong(line, f'"{head}" holds dice in [turn]. Move that line to [attack].')
        elif head not in (*self.known.settings, *self.given(section)):
            if line.role == "target" and head != "weapon" and head in self.of_a_fighter(section):
                self.wrong(
                    line,
                    f"in `attacked`, say whose it is: me.{head} (the attacker's) or target.{head}.",
                )
            self.fighters(path, line, section, [*own, *self.outer(section, line)])
        return None

    def trigger(self, name: str, line: Line, action: WrittenAction) -> None:
        if "=after" not in action.lines:
            return self.wrong(
                line, 'only a reaction has a trigger. Give it one, like after = "attacked".'
            )
        if name in (attack := self.lines("attack")):
            return self.line(attack[name], "attack")
        known = {"name", "item", *attack, *self.outer("attack", line)}
        for key in self.book.of_kind("actions"):
            known.update(lines := self.book.action(key).lines)
            self.done.update([(lines[name], "", None)] if name in lines else [])
        if name not in known:
            self.wrong(line, f'the trigger has no line "{name}". {suggest(name, attack)}')
        return None

    def given(self, section: str) -> tuple[str, ...]:
        """A called step's arguments."""
        if section.startswith("steps."):
            return self.book.steps[section.partition(".")[2]]
        return ("damage", "critical") if section == "hurt" else ()

    def of_a_fighter(self, section: str) -> list[str]:
        changing = (*self.book.states, *OF_ANY_FIGHTER, *self.book.lines["fight"])
        return [
            *_OF_EVERY_FIGHTER,
            "side",
            *self.known.fighter,
            *self.book.lines["derived"],
            *(changing if section not in _BEFORE else ()),
        ]

    def outer(self, section: str, line: Line) -> list[str]:
        """What a bare name may be, besides a line of the step."""
        key = section, line.name if section == "fight" else ""
        if key not in self.outers:
            self.outers[key] = self.outer_names(section, line)
        return self.outers[key]

    def outer_names(self, section: str, line: Line) -> list[str]:
        in_a_turn = section in ("attack", "action")
        return [
            *self.known.settings,
            *(
                name
                for name in self.of_a_fighter(section)
                if section != "fight" or name != line.name or name in self.known.fighter
            ),
            *self.given(section),
            *(("round", "number") if section not in _BEFORE else ()),
            *((*self.lines("turn"), *_OF_THE_ATTACK) if in_a_turn else ()),
        ]

    def fighters(self, path: str, line: Line, section: str, names: list[str]) -> None:
        (head, _, rest), book = path.partition("."), self.book
        key, keys = rest.partition(".")[0], self.known.fighter.get(head)
        if not head:
            pass  # the fighter themself, to compare with another
        elif head not in names and (line.section, line.name, line.text) == ("fight", "ties", head):
            self.wrong(line, f"is not a choice here. {suggest(head, TIES)}")
        elif head not in names:
            self.wrong(line, f'there is no "{head}" here. {next(self.hints(head, section, names))}')
        elif head in book.lines["derived"]:
            self.line(book.lines["derived"][head], "derived")
        elif key and keys is not None and key not in keys:
            self.wrong(line, f'{head} has no key "{key}". {suggest(key, keys)}')
        elif head in book.conditions and key == "source":
            self.fighters(rest.partition(".")[2], line, section, self.of_a_fighter(section))
        elif head in book.states:
            self.states.update([head] * (not line.name.endswith(f".{head}")))
        elif head in book.lines["fight"] and head not in (
            *self.known.fighter,
            "out",
            "dead",
            "fled",
        ):
            self.line(book.lines["fight"][head], "fight")

    def hints(self, name: str, section: str, names: list[str]) -> Iterator[str]:
        if section in _BEFORE and (name in self.book.states or name in _OF_THE_FIGHT):
            yield f"[{section}] is worked out before the fight. Read it in [turn] or [attack]."
        for other in STEPS:
            if name in self.book.lines[other] and other != section:
                yield f"It is a line of [{other}], which cannot be read from here."
        for item, keys in self.known.fighter.items():
            if keys and name in keys:
                yield f'Did you mean "{item}.{name}"?'
        word = f" A word goes in single quotes: \"'{name}'\"." * (section == "state")
        yield suggest(name, [*names, "usual"]) + word
