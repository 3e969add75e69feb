"""A fighter's actions as they are settled before the fight, most wanted first."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

from sim import limits
from sim.engine.fight import AIMS, ALL, ENEMY, EVENTS
from sim.engine.rule import ME
from sim.errors import RuleError, suggest
from sim.rulebook.book import OWN, WrittenAction, block_key, history
from sim.rulebook.scope import Scope
from sim.rulebook.sheet import SETTLED, Sheet, per_sheet
from sim.rulebook.terms import CONST, const, sound
from sim.rulebook.values import Table, is_list, told


class Choice(NamedTuple):
    """An action, or with `each` one item's."""

    name: str
    action: WrittenAction
    item: Table | None
    after: str = ""
    on: str = ENEMY
    takes: int = 1
    repeats: bool = False
    fallen: bool = False
    any_rank: bool = False
    uses: int = 0
    verb: str = "uses"
    picky: bool = False

    @property
    def used(self) -> str:
        """The state that counts its uses."""
        return f"used {block_key(self.name)}"


def offered(sheet: Sheet) -> dict[str, list[tuple[WrittenAction, Table | None]]]:
    """What each name that their priorities may hold stands for."""
    book, found = sheet.book, {}
    for action in filter(lambda one: sheet.owns(one.key), book.actions_with("each")):
        items = _settled(sheet, action, None, "each", ())
        if not is_list(items) or not all(type(i) is Table and i.get("name") for i in items):
            fix = "must be a list of items that have names, like a fighter's weapons."
            raise RuleError(action.lines["=each"].place._replace(message=fix))
        found[action.key.partition(OWN)[0]] = [(action, item) for item in items]
        for item in items:
            found.setdefault(block_key(item["name"]), []).append((action, item))
    return found


def _plain(sheet: Sheet, key: str) -> list[tuple[WrittenAction, Table | None]]:
    keys = (f"{key}{OWN}{sheet.key(OWN)}", key)
    own = next((one for one in keys if ("actions", one) in sheet.book.blocks), None)
    return [(sheet.book.action(own), None)] if own else []


def knows(sheet: Sheet, name: str) -> bool:
    return block_key(name) in offered(sheet) or bool(_plain(sheet, block_key(name)))


def names(sheet: Sheet) -> list[str]:
    actions = sheet.book.of_kind("actions")
    items = (item["name"] for own in offered(sheet).values() for _, item in own if item)
    return [*(block.name for key, block in actions.items() if sheet.owns(key)), *items]


@per_sheet
def priorities(sheet: Sheet) -> tuple[Choice, ...]:
    book, items = sheet.book, offered(sheet)
    line = book.engine_lines["fight", "priorities"]
    term = Scope(book, "fight", sheet.view(SETTLED, ME).actor()).result("priorities")
    declared = "priorities" in book.keys["fighter"] or book.takes("priorities")
    written = () if declared and line.default else sound(term.data) if term.kind == CONST else None
    if not is_list(written) or not all(isinstance(name, str) for name in written or ()):
        fix = "must be a list of actions that is known before the fight, like ['drink'] + usual."
        raise RuleError(line.place._replace(message=fix))
    wanted = []
    for name in written or ():
        wanted += (own := items.get(block_key(name)) or _plain(sheet, block_key(name)))
        for one in () if own or block_key(name) in items else history(line):
            if one in book.own and name in str(one.text):
                fix = f'there is no action "{name}". {suggest(name, names(sheet))}'
                raise RuleError(one.place._replace(message=fix))
    wanted = [*(one for one in _listed(sheet, items) if one not in wanted), *wanted]
    wanted = list(dict.fromkeys([*wanted, *_plain(sheet, "attack")]))
    wanted = [(action, item) for action, item in wanted if item or "=each" not in action.lines]
    if len(wanted) > limits.PRIORITIES:
        fix = f"gives one fighter {len(wanted):,} actions, past the limit of {limits.PRIORITIES}."
        places = (one.block.place for one, _ in wanted[::-1] if not one.block.shipped)
        raise RuleError(next(places, line.place)._replace(message=f"{fix} List fewer."))
    # What the key lists keeps the key's order, wherever a line has put it.
    key = () if declared else sheet.key("priorities") or ()
    listed = (one for name in map(block_key, key) for one in items.get(name) or _plain(sheet, name))
    order = [one for one in dict.fromkeys(listed) if one in wanted]
    turns = iter(order)
    return tuple(_choice(sheet, *(next(turns) if one in order else one)) for one in wanted)


def _listed(sheet: Sheet, items: dict[str, Any]) -> Iterator[tuple[WrittenAction, Table | None]]:
    book, mark = sheet.book, sheet.key(OWN)
    own = (
        [book.action(key) for key in book.of_kind("actions") if key.endswith(f"{OWN}{mark}")]
        if mark
        else []
    )
    for action in dict.fromkeys([*own, *book.actions_with("listed")]):
        name = action.key.partition(OWN)[0]
        if name != "attack" and _plain(sheet, name) == [(action, None)]:
            for _, item in items[name] if "=each" in action.lines else [(action, None)]:
                if _settled(sheet, action, item, "listed", True):
                    yield action, item


def _settled(sheet: Sheet, action: WrittenAction, item: Table | None, part: str, usual: Any) -> Any:
    line = action.lines.get(f"={part}")
    if line is None:
        return usual
    supposed = {"item": const(item)} if item else None
    me = sheet.view(SETTLED, ME)
    term = Scope(sheet.book, "action", me.actor(), None, supposed, action=action).read(line)
    if term.kind != CONST:
        fix = "is settled before the fight, so it cannot roll dice or read the round. Use `when`."
        raise RuleError(line.place._replace(message=fix))
    return sound(term.data)


def _choice(sheet: Sheet, action: WrittenAction, item: Table | None) -> Choice:
    parts = {}
    if performs := _settled(sheet, action, item, "performs", ""):
        if not _plain(sheet, block_key(performs)):
            fix = f'there is no action "{told(performs)}". {suggest(told(performs), names(sheet))}'
            raise RuleError(action.lines["=performs"].place._replace(message=fix))
        action = sheet.book.action(action.key, _plain(sheet, block_key(performs))[0][0].key)
    for part, usual in Choice._field_defaults.items():
        if f"={part}" not in action.lines:
            continue
        value = parts[part] = _settled(sheet, action, item, part, usual)
        words = {"on": AIMS, "after": EVENTS}.get(part)
        fix = ""
        if type(usual) is bool or (part == "after" and not value):
            parts[part] = type(usual)(value or usual)
        elif words and value not in words:
            fix = f"is {told(value)}, which is not a choice here. {suggest(value, words)}"
        elif type(usual) is int and not (
            isinstance(value, int) and -limits.ATTACKS <= value <= ALL
        ):
            fix = f"is {told(value)}. It must be a whole number, of {limits.ATTACKS} at most."
        if fix:
            raise RuleError(action.lines[f"={part}"].place._replace(message=fix))
    plain = action.key == "attack" and "verb" not in parts  # its attacks tell themselves
    return Choice(
        item["name"] if item else action.block.name,
        action,
        item,
        **parts | {"verb": ""} if plain else parts,
    )
