"""Narration: a step is thrown, and then its lines are read again with the dice that fell."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from sim.dice import Dice
from sim.engine import combat
from sim.engine.combat import HP, ME, TARGET, TURN, Combatant, Fact, Fight, Rule
from sim.engine.roll import RealDice
from sim.rulebook import steps, terms
from sim.rulebook.book import Line
from sim.rulebook.check import RESULTS
from sim.rulebook.odds import value
from sim.rulebook.reading import read_line
from sim.rulebook.rules import Formula, sound
from sim.rulebook.scope import Scope
from sim.rulebook.terms import CONST, Term, const
from sim.rulebook.values import NUMBERS, Table, told

if TYPE_CHECKING:
    from sim.rulebook.compile import Armed

_OF_THE_FIGHT = (combat.ROUND, combat.ALLIES, combat.ENEMIES, combat.BEHIND)


def told_fight(fight: Fight, armed: Sequence[Sequence[Armed]]) -> Fight:
    """The same fight, with rules that narrate. `armed` is by kind, then by kind of enemy."""
    each = iter(armed)
    a, b = (
        tuple(_told(own, fight.sides[1 - side], next(each)) for own in fight.sides[side])
        for side in range(2)
    )
    return fight._replace(sides=(a, b))


def _told(own: Combatant, enemies: Sequence[Combatant], armed: Sequence[Armed]) -> Combatant:
    mine = (*_OF_THE_FIGHT, *(Fact(ME, state.name) for state in own.state))
    against = []
    for tactics, enemy, arms in zip(own.against, enemies, armed, strict=True):
        both = (*mine, *(Fact(TARGET, state.name) for state in enemy.state))
        remembered = {fact for rule in tactics.attacks for fact in rule.reads if fact.owner == TURN}
        seen = (*both, combat.NUMBER, combat.SPLASH, *sorted(remembered))
        attacks = tuple(
            _Told(rule, seen, arms, "attack", swing)
            for rule, swing in zip(tactics.attacks, arms.weapons, strict=True)
        )
        against.append(
            tactics._replace(turn=_Told(tactics.turn, both, arms, "turn"), attacks=attacks)
        )
    return own._replace(
        against=tuple(against),
        initiative=_Told(own.initiative, mine, armed[0], "fight", "initiative"),
        tiebreak=_Told(own.tiebreak, mine, armed[0], "fight", "tiebreak"),
        round_end=own.round_end and _Told(own.round_end, mine, armed[0], "round_end"),
    )


class _Told(Formula):
    __slots__ = ("arms", "section", "subject")
    __hash__, __eq__ = object.__hash__, object.__eq__  # type: ignore[assignment]

    def __init__(
        self, rule: Rule, reads: tuple[Fact, ...], arms: Armed, section: str, subject: Any = None
    ) -> None:
        assert isinstance(rule, Formula)
        super().__init__(rule.term, rule.scale)
        self.reads, self.arms, self.section, self.subject = reads, arms, section, subject

    def throw(self, roll: RealDice, values: tuple[Any, ...], who: Sequence[str] = ()) -> Any:
        facts = dict(zip(self.reads, values, strict=True))
        me, target = self.arms.me, self.arms.target.read
        plain = Scope(self.section, me, target, weigh=lambda *_: terms.ZERO)
        if self.section == "attack":
            plain = steps.attack_scope(
                me, target, self.subject[0], self.arms.lines, self.subject[1]
            )
        story = _Story(plain, facts, roll, self.arms.lines if self.section == TURN else ())
        result = sound(value(terms.given(self.term, facts), story.thrown, story.throw))
        if self.section == "fight":
            if self.term.kind != CONST or self.term.data:
                story.read(self.subject)
                roll.say("{}, {}: {}", self.subject.capitalize(), who[0], story.said[-1][2])
            return result
        if self.section == "attack":
            rows = self.attack(story, result, who)
        else:
            story.known |= {name: const(kept) for name, kept in result.memory}
            rows = self.turn(story, result, who)
        for row in rows:
            roll.say("{}", row)
        return result

    def turn(self, story: _Story, turn: combat.Turn, who: Sequence[str]) -> list[str]:
        for name, _ in turn.memory:
            story.work_out(story.lines[name])
        for name in RESULTS.get(self.section, ()):
            story.read(name)
        changes = story.changes(turn.changes, who)
        rows = [f"{who[0]}: {row}" for row in story.rows(every_truth=True)] + changes
        return rows or [f"{who[0]} makes no attack"] * (
            self.section == TURN and not turn.attacks and bool(self.arms.weapons)
        )

    def attack(self, story: _Story, result: Any, who: Sequence[str]) -> list[str]:
        if not story.read("made").data or result[0] is None:
            return []
        weapon, following = self.subject
        hit = story.read("hit").data
        if hit and not story.read("deflected").data:
            story.read("critical")
        story.read("damage")
        changes = story.changes(result.changes, who) if isinstance(result, combat.Attack) else []
        verb = "follows up on" if following else "attacks"
        name = weapon.get("name")
        heading = f"{who[0]} {verb} {who[1]}" + f" with {name}" * bool(name)
        return [heading, *(f"  {row}" for row in (*story.rows(), *changes))]


class _Story(Scope):
    """A step in which every line has a value."""

    def __init__(
        self, plain: Scope, facts: Mapping[Fact, Any], roll: RealDice, settled: steps.Named
    ) -> None:
        super().__init__(plain.section, plain.me, plain.target, plain.given, plain.supposed)
        self.plain, self.facts, self.roll, self.settled = plain, facts, roll, dict(settled)
        self.thrown: dict[Any, Any] = {}
        self.dice: list[tuple[str, Dice, Sequence[int]]] = []
        self.said: list[tuple[Line, Any, str, dict[Any, Any]]] = []
        self.chancy: set[Any] = set()  # the lines, and their names, that depend on dice

    def throw(self, name: str, dice: Dice) -> int:
        total = self.roll.total(dice)
        self.dice.append((name, dice, self.roll._last))
        return total

    def read(self, name: Any) -> Any:
        found = super().read(name)
        if isinstance(found, Term) and found.kind != terms.HELD:
            return terms.given(found, self.facts)
        return found

    def decide(self, term: Term) -> Term:
        term = terms.given(term, self.facts)
        return term if term.facts else const(value(term, self.thrown, self.throw))

    def work_out(self, line: Line) -> Term:
        seen: dict[Any, Any] = {}

        def noting(name: Any) -> Any:
            seen[name] = self.read(name)
            return seen[name]

        if line.weighs:
            term = self.settled.get(line.name) if self.section == TURN else self.plain.read(line)
            if term is None or (term.facts and line.name not in self.known):
                return self.decide(self.plain.read(line))
            term = self.known.get(line.name, term)
        else:
            term = read_line(line, noting, self)
        if term.kind == terms.HELD:
            return term
        term = self.decide(term)
        dice = [one for one in self.dice if one[0].startswith(f"{line.site}/")]
        if dice or not self.chancy.isdisjoint(seen):
            self.chancy |= {line, line.name}
        if term.kind == CONST and not terms.is_fault(term):
            self.said.append((line, term.data, _worded(line, term.data, dice, seen), seen))
        return term

    def dealt(self, raw: Term) -> Term:
        self.chancy.add("damage")
        return self.decide(super().dealt(raw))

    def _find(self, name: Any) -> Any:
        if name == "damage" and self.section == "attack" and name not in self.supposed:
            landed = self.read("hit").data and not self.read("deflected").data
            raw = self.work_out(self.lines[name]) if landed else terms.ZERO
            self.known.setdefault("miss_damage", terms.ZERO) if self.read("hit").data else None
            self.known.setdefault("deflected", terms.FALSE)
            return self.dealt(raw)
        return super()._find(name)

    def changes(self, changes: Sequence[combat.Change], who: Sequence[str]) -> list[str]:
        rows = []
        for owner, name, adds, amount in changes:
            line = self.lines.get(f"{owner}.{name}")
            if line is None:
                continue
            self.read(line)
            was, kind = self.facts[Fact(owner, name)], self.book.states.get(name)
            now = was + amount if adds else amount
            quiet = (
                name == HP or (kind and kind.lasts == "turn") or (self.section == TURN and not now)
            )
            if now != was and not quiet:
                change = "" if now is True else f" {told(was)} -> {told(now)}"
                rows.append(f"{who[owner == TARGET]}: {_spaced(name)}{change}")
        return rows

    def rows(self, every_truth: bool = False) -> list[str]:
        """The lines worth telling: rolls, what they were compared with, and what came of them."""
        feeds = {name for line, _, _, seen in self.said if line in self.chancy for name in seen}
        rows, shown = [], set()
        for line, result, words, seen in self.said:
            name, rolled = line.name, any(d[0].startswith(f"{line.site}/") for d in self.dice)
            last = self.lines.get(name) is line
            asked = name in self.book.told or (line in self.book.own and "." not in name)
            echoes = any(
                type(v) is Term and v.data == result and k in shown for k, v in seen.items()
            )
            if rolled or (name == "damage" and last):
                worth = True
            elif name == "hit" and last:
                worth = line in self.chancy
            elif not result or "." in name or isinstance(result, tuple | Table) or not last:
                worth = False
            elif result is True:
                worth = (
                    asked or name in ("critical", "deflected") or (every_truth and name != "made")
                )
            else:
                worth = asked or (
                    not echoes
                    and name not in RESULTS["turn"]
                    and (line in self.chancy or name in feeds)
                )
            if worth or echoes:
                shown |= {name, line}
            if worth and (row := _row(name, result, words, last)) not in rows:
                rows.append(row)
        return rows


def _spaced(name: str) -> str:
    return name.rpartition(".")[2].replace("_", " ")


def _row(name: str, result: Any, words: str, last: bool) -> str:
    name = ("" if last else "usual ") + _spaced(name)
    if not isinstance(result, bool):
        return f"{name}: {words}"
    verdict = name if result else "miss" if name == "hit" else f"not {name}"
    return verdict + (f": {words.rpartition(', so ')[0]}" if ", so " in words else "")


def _worded(
    line: Line, result: Any, dice: Sequence[tuple[str, Dice, Sequence[int]]], seen: dict[Any, Any]
) -> str:
    """A line's value, with its dice or the parts of its sum."""
    if dice:
        throws: dict[Dice, list[str]] = {}
        for _, own, faces in dice:
            throws.setdefault(own, []).append("+".join(map(str, faces)).replace("+-", "-"))
        rolls = " and ".join(
            f"{str(own._replace(flat=0)).removeprefix('1') if str(own).startswith('1d') else own._replace(flat=0)} rolls {', '.join(faces)}"
            for own, faces in throws.items()
        )
        return (
            rolls
            if rolls.endswith(f" rolls {told(result)}") and len(dice) == 1
            else f"{rolls}, so {told(result)}"
        )
    parts = []
    if line.tree.kind == "sum" and type(result) in NUMBERS:
        rest = result
        for sign, node in zip(line.tree.data, line.tree.args, strict=True):
            term = (
                seen.get(line.before if node.data == "usual" else node.data)
                if node.kind == "name"
                else None
            )
            if (
                isinstance(term, Term)
                and term.kind == CONST
                and type(term.data) in NUMBERS
                and term.data
            ):
                rest -= sign * term.data
                parts.append(f"{_spaced(node.data)} {told(sign * term.data + 0)}")
        parts[:0] = [told(rest)] * bool(rest and parts)
    return told(result) + f" ({', '.join(parts)})" * (len(parts) > 1)
