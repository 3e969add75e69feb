"""Checking a book before any fighter is known: its names, its circles, and its idle lines."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from sim.errors import Problem, SimError, suggest
from sim.input.spelling import tidy_key
from sim.rulebook.book import STEPS, TIES, Book, Line, history
from sim.rulebook.formula import Node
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
CROWD = ("allies", "enemies", "behind")
_OF_THE_FIGHT = ("round", *CROWD)
_OF_THE_ATTACK = ("number", "following", "splash")
_OF_EVERY_FIGHTER = ("hp", "max_hp", "weapon", "routine")
# The lines that the engine reads.
RESULTS = {
    "fight": ("initiative", "tiebreak", "each_round", "ties", "out", "dead", "raised_from_zero"),
    "turn": ("routine", "attacks"),
    "attack": ("made", "hit", "damage", "miss_damage", "critical", "deflected", "follow_up"),
}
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
        for name, line in lines.items():
            if name in RESULTS.get(section, ()) or "." in name or section in ("state", "refuse"):
                checker.root(line)
    used = {line for line, _ in checker.done}
    for line in book.own:
        if line not in used and line.section != "functions":
            checker.root(line)
    idle = {
        line: checker.doubts.get(line) or _idle(line, book, used, checker.states)
        for line in book.own
        if book.lines[line.section][line.name] is line or line in used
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


def _idle(line: Line, book: Book, used: set[Line], states: set[str]) -> str:
    if line.section == "state" and line.name in book.states and line.name not in states:
        changed = any(c.name.partition(".")[2] == line.name for s in STEPS for c in book.changes[s])
        if not (changed and book.states[line.name].milestone):
            return "nothing reads this state, so it has no effect."
    if line in used:
        return ""
    read = {*RESULTS.get(line.section, ())} | {
        name for name, other in book.lines[line.section].items() if other in used
    }
    elsewhere = [s for s in ("derived", *STEPS) if book.lines[s].get(line.name) in used]
    fix = f"The line of that name is in [{elsewhere[0]}]." if elsewhere else ""
    fix = fix or (suggest(line.name, sorted(read)) if read else "")
    return f"nothing reads this line, so it has no effect. {fix}".strip()


class _Checker:
    def __init__(self, book: Book, known: Known) -> None:
        self.book, self.known = book, known
        self.problems: dict[Problem, None] = {}
        self.done: set[tuple[Line, str]] = set()
        self.open: list[Line] = []
        self.circles: dict[Line, str] = {}  # the shortest that each line is blamed for
        self.states: set[str] = set()  # that are read
        self.doubts: dict[Line, str] = {}

    def wrong(self, line: Line, message: str) -> None:
        self.problems[line.place._replace(message=message)] = None
        if len(self.problems) >= _MOST_PROBLEMS:
            raise SimError(*self.problems)

    def root(self, line: Line) -> None:
        try:
            self.line(line, line.section)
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
        for line in (line for step in STEPS for line in book.changes[step]):
            if (name := line.name.partition(".")[2]) not in (changeable := ["hp", *book.states]):
                fix = f"Declare it under [state]. {suggest(name, changeable)}"
                self.wrong(line, f'only hp and state can change, and "{name}" is neither. {fix}')

    def line(self, line: Line, section: str) -> None:
        """`section` is the line's own, or for a function its caller's."""
        if line in self.open:
            circle = [*self.open[self.open.index(line) :], line]
            blamed = next((one for one in circle if one in self.book.own), line)
            fix = "Break it" + "; `usual` is a line as it stood before" * (len(circle) == 2)
            found = f"{' reads '.join(one.name for one in circle)}: a circle. {fix}."
            self.circles[blamed] = min(self.circles.get(blamed, found), found, key=len)
        elif len(self.open) > _LONGEST_CHAIN:
            fix = f"reads a chain of more than {_LONGEST_CHAIN} lines. Join some of them."
            raise SimError(self.open[0].place._replace(message=fix))
        elif (line, section) not in self.done:
            self.open.append(line)
            self.node(line.tree, line, section, line.parameters)
            self.open.pop()
            self.done.add((line, section))

    def node(self, node: Node, line: Line, section: str, local: tuple[str, ...]) -> None:
        args = list(node.args)
        if node.kind == "name" and node.data.partition(".")[0] not in local:
            self.name(node.data, line, section)
        elif node.kind == "compare":
            self.words(node, line)
        elif node.kind == "each":
            self.node(args.pop(0), line, section, local)
            local = (*local, node.data)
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
        lines = self.book.lines[section]
        if section == "attack" and node.kind == "name" and node.data in lines:
            self.done.add((lines[node.data], ""))
        else:
            self.wrong(line, "what best weighs must be the name of a line of [attack].")

    def call(self, node: Node, line: Line, section: str) -> None:
        (name, supposed), functions = node.data, self.book.lines["functions"]
        given = len(node.args) - len(supposed)
        if name in functions and name not in WORDS:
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
            if line.section not in ("turn", "attack"):
                return self.wrong(line, f"{name} weighs attacks. Use it in [turn] or [attack].")
            for one in supposed:
                if one not in (lines := self.book.lines[section]):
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
        other = line.before if name == "usual" else self.book.lines[section].get(name)
        if other and section in STEPS and not other.holds_dice and other.tree.kind != "value":
            self.doubts[line] = (
                f'{call} does not roll "{name}" again: a line has one value. Write its dice in the '
                f'brackets, as in {call}(2, d20), or hold that line as "dice(...)".'
            )

    def words(self, node: Node, line: Line) -> None:
        """A word that a key can never be is a misspelling."""
        for key, other in (node.args[:2], node.args[1::-1]):
            if key.kind != "name" or key.data in self.book.lines[line.section]:
                continue
            name = key.data.removeprefix("me.").removeprefix("target.")
            choices = self.known.choices.get(name, ())
            words = [one.data for one in (other, *other.args) if one.kind == "value"]
            for word in words if choices and other.kind in ("value", "list") else ():
                if isinstance(word, str) and tidy_key(word) not in map(tidy_key, choices):
                    self.wrong(line, f"{key.data} is never '{word}'. {suggest(word, choices)}")

    def name(self, path: str, line: Line, section: str) -> None:
        lines = self.book.lines
        head, _, rest = path.partition(".")
        own = lines[section] if section in STEPS else {}
        if head == "usual":
            if line.before:
                return self.line(line.before, section)
            head, _, rest = line.name.partition(".")
            own = {}
            if head not in ("me", "target") and (
                line.section not in STEPS or head not in self.outer(section)
            ):
                others = [name for name in lines[line.section] if name != head]
                fix = suggest(head, others) if others else "Write it without."
                return self.wrong(line, f'there is no earlier line "{head}" for `usual`. {fix}')
        if head == "target" and section not in ("turn", "attack", "refuse"):
            self.wrong(line, f"[{section}] has no target. Read it in [turn] or [attack].")
        elif head in ("me", "target"):
            self.fighters(rest, line, section, self.of_a_fighter(section))
        elif head in own:
            self.line(own[head], section)
            if section == "attack" and head == "damage":
                for name in ("hit", "deflected", "miss_damage"):
                    self.open.append(own[head])
                    self.line(own[name], section)
                    self.open.pop()
        elif section == "attack" and head in lines["turn"]:
            self.line(lines["turn"][head], "turn")
            if any(one.holds_dice for one in history(lines["turn"][head])):
                self.wrong(line, f'"{head}" holds dice in [turn]. Move that line to [attack].')
        elif head not in self.known.settings:
            self.fighters(path, line, section, [*own, *self.outer(section)])
        return None

    def of_a_fighter(self, section: str) -> list[str]:
        changing = section in STEPS
        return [
            *_OF_EVERY_FIGHTER,
            *self.known.fighter,
            *self.book.lines["derived"],
            *(self.book.states if changing else ()),
        ]

    def outer(self, section: str) -> list[str]:
        """What a bare name may be, besides a line of the step."""
        return [
            *self.known.settings,
            *self.of_a_fighter(section),
            *(_OF_THE_FIGHT if section in STEPS else ()),
            *((*self.book.lines["turn"], *_OF_THE_ATTACK) if section == "attack" else ()),
        ]

    def fighters(self, path: str, line: Line, section: str, names: list[str]) -> None:
        head, _, rest = path.partition(".")
        key, keys = rest.partition(".")[0], self.known.fighter.get(head)
        if not head:
            self.wrong(line, "me and target need a key, as in target.hp.")
        elif head not in names and (line.section, line.name, line.text) == ("fight", "ties", head):
            self.wrong(line, f"is not a choice here. {suggest(head, TIES)}")
        elif head not in names:
            self.wrong(line, f'there is no "{head}" here. {next(self.hints(head, section, names))}')
        elif head in self.book.lines["derived"]:
            self.line(self.book.lines["derived"][head], "derived")
        elif key and keys is not None and key not in keys:
            self.wrong(line, f'{head} has no key "{key}". {suggest(key, keys)}')
        elif head in self.book.states and not line.name.endswith(f".{head}"):
            self.states.add(head)

    def hints(self, name: str, section: str, names: list[str]) -> Iterator[str]:
        if section not in STEPS and (name in self.book.states or name in _OF_THE_FIGHT):
            yield f"[{section}] is worked out before the fight. Read it in [turn] or [attack]."
        for other in STEPS:
            if name in self.book.lines[other] and other != section:
                yield f"It is a line of [{other}], which cannot be read from here."
        for item, keys in self.known.fighter.items():
            if keys and name in keys:
                yield f'Did you mean "{item}.{name}"?'
        word = f" A word goes in single quotes: \"'{name}'\"." * (section == "state")
        yield suggest(name, [*names, "usual"]) + word
