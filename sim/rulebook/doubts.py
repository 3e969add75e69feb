"""Warnings of what is sound in a book, and is unlikely to do what its writer meant."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from sim.engine.fight import CLOCKS
from sim.errors import Problem, suggest
from sim.rulebook.blocks import ACTION_PARTS
from sim.rulebook.book import RESULTS, STEPS, Book, Line, history, replaces_attack


def idle(line: Line, book: Book, used: set[Problem], states: set[str]) -> str:
    kind = book.states.get(line.name) if line.section == "state" else None
    if kind and line.name not in states and not kind.condition:
        changes = (one for section in book.lines for one in book.changes(section))
        if not (kind.milestone and any(one.name.endswith(f".{line.name}") for one in changes)):
            return "nothing reads this state, so it has no effect."
    if line.section == "turns" and not set(book.conditions[line.name].until) & set(CLOCKS):
        return 'counts no turns without a turn in `until`. Add until = "turn ends".'
    if line.place in used:
        return ""

    def read_in(section: str) -> set[str]:
        return {name for name, other in book.lines[section].items() if other.place in used}

    read = {*RESULTS.get(line.section, ()), *read_in(line.section)}
    read |= {*ACTION_PARTS, "steps_in", "cancels"} if line.section.startswith("actions.") else set()
    read = read_in("attack") if replaces_attack(line.section) else read
    elsewhere = [s for s in ("derived", *STEPS) if line.name in read_in(s)]
    fix = f"The line of that name is in [{elsewhere[0]}]." if elsewhere else ""
    fix = fix or (suggest(line.name, sorted(one.lstrip("=") for one in read)) if read else "")
    return f"nothing reads this line, so it has no effect. {fix}".strip()


def wipes(line: Line, book: Book) -> str:
    """A plain line without `usual` undoes what blocks have done to it."""
    if line.block or "usual" in line.names or not line.before:
        return ""
    below = list(history(line.before))
    first = next(
        one
        for one in below
        if not one.role and (one.default or not one.before or "usual" not in one.names)
    )
    below = below[: below.index(first) + 1]
    blocks = [one.block for one in below if one.block and one.role]
    if blocks and first.text == "usual" and "usual" not in below[-2].names and "." not in line.name:
        blocks.pop()  # it only brought the line in, so replacing that is the way to change it
    for section, lines in book.lines.items():
        if replaces_attack(section) and line.section == "attack" and line.name in lines:
            own = next(one for one in history(lines[line.name]) if one.section == "attack")
            blocks += [lines[line.name].block] * (own.site in [one.site for one in below])  # type: ignore[list-item]
    if not blocks:
        return ""
    names = [f'"{book.blocks[block].name}"' for block in dict.fromkeys(blocks)]
    listed = ", ".join(names[:6]) + f" and {len(names) - 6} more" * (len(names) > 6)
    under = sorted(first.names & book.lines[line.section].keys() - {line.name})
    fix = f", or change {' or '.join(under[:4])}, which it is made of" * bool(under)
    return f"this wipes out what {listed} did to the line. Build on `usual`{fix}."


def never_given(books: Sequence[Book]) -> Iterator[Problem]:
    """The user's conditions that none of these books can bring about."""
    own = {
        block.place: (name, book)
        for book in books
        for name, block in book.conditions.items()
        if not block.shipped and book.lines["state"][name].text is False
    }
    given = {
        line.name.rpartition(".")[2]
        for book in (books if own else ())
        for section in book.lines
        for line in book.changes(section)
        if line.name.removeprefix("once.").startswith(("gives.", "gains."))
    }
    for place, (name, book) in own.items():
        if given.isdisjoint((name, *book.includers[name])):
            fix = f'Give it in an attack or an action, as in gives.{name} = "hit".'
            yield place._replace(message=f"has no effect: nothing in these fights gives it. {fix}")
