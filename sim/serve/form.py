"""The page's form: what it shows of a scenario, and the one way by which it changes it.

The text is the only state, and no change is made that would put a mistake into it.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import PurePosixPath
from typing import Any

from pydantic import validate_call

from sim import systems
from sim.errors import SimError
from sim.input.toml import value_of
from sim.scenario.groups import GroupKeys
from sim.scenario.settings import Settings, tidy
from sim.serve import book, characters, lineups, sheet, variants
from sim.serve.asked import Job, OwnBook
from sim.serve.desk import Desk
from sim.serve.folder import Folder
from sim.serve.rewriting import rewritten, typed

_checked: Any = validate_call(config={"arbitrary_types_allowed": True})
_SETTINGS = ("duels", "seed", "max_rounds", "weapons_only")
_MOST_SUMMED_UP = 40  # fighters


def _set_key(desk: Desk, key: str, typed: str, of_matchup: bool = False) -> None:
    table = desk.matchups[0] if of_matchup else desk.data
    table[key] = typed if key == "title" else value_of(typed)
    if not typed:
        del table[key]


_CHANGES: dict[str, Callable[..., None]] = {
    change.__name__.lstrip("_"): _checked(change)
    for change in (
        _set_key,
        *(
            lineups.set_side,
            lineups.set_range,
            lineups.keep_count,
            variants.set_rule,
            variants.name_variant,
        ),
        *(characters.seat_fighter, characters.new_fighter, characters.edit_fighter),
        *(characters.name_fighter, characters.copy_fighter, characters.delete_fighter),
        *(characters.add_block, characters.add_party, book.set_line, book.add_rule),
    )
}


def outline(job: Job) -> dict[str, Any]:
    desk = Desk(job)
    system, sides = desk.system, {side: lineups.read_side(desk, side) for side in lineups.SIDES}
    lines = system._fights.book.lines if system._fights else ()
    members = (name for side in sides.values() for one in side.lineups for name, _ in one.members)
    return {
        "title": str(desk.data.get("title", "")),
        "system": system.name,
        "exact": desk.data.get("exact") is True,
        "are_duels": _are_duels(sides),
        "own_game": system.name == "blank" or system.name not in systems.names(),
        "rates": bool(system._fights and system._fights.book.party),
        "rests": [one[6:] for one in lines if one.startswith("rests.")],
        "has_groups": system._fights is not None,
        "sides": {letter: side.model_dump() for letter, side in sides.items()},
        "fighters": {
            name: sheet.summary(desk, name)
            for name in list(dict.fromkeys(members))[:_MOST_SUMMED_UP]
        },
        "targeting": next(k.about.explained for k in GroupKeys._keys() if k.name == "targeting"),
        "matchups": len(desk.matchups),
        "matchup": sheet.fields(system.matchup, desk.matchups[0]),
        "settings": [one for one in sheet.fields(Settings, desk.data) if one["key"] in _SETTINGS],
        "rules": sheet.fields(system.rules, {}),
        "sweep": [
            {"key": key, "who": lineups.swept_member(desk, key), "typed": typed(points)}
            | {"range": points if isinstance(points, dict) else None}
            for key, points in lineups.sweep_of(desk).items()
        ],
        "variants": [
            {
                "name": name,
                "extends": str(desk.table("variants", name).get("extends", "")),
                "rules": [
                    {"path": path, "typed": typed(value)}
                    for path, value in variants.rules_of(desk.table("variants", name)).items()
                ],
            }
            for name in desk.table("variants")
        ],
    }


def change(job: Job) -> dict[str, Any]:
    """The new text and its outline. Raises SimError with any mistake that the change would make."""
    asked = dict(job.asked)
    if asked.get("do") == "set_line" and not job.book:
        job = _with_own_book(job)
    desk = Desk(job)
    if asked.pop("weapons_only", False):
        desk.data["weapons_only"] = True
    if after := asked.pop("encounter_after", None):
        asked["seat"] = characters.next_encounter(desk, after.get("rest"))
    try:
        _CHANGES[asked.pop("do")](desk, **asked)
    except (LookupError, ValueError):
        raise SimError("The scenario no longer has what this would change.") from None
    changed = _with(desk, job)
    try:
        plan = changed.scenario()._plan(quiet=True)
    except SimError as fault:
        _refuse_if_new(fault, job)
    else:
        if plan.settings.exact and any(cell.is_group_fight for cell in plan.cells):
            del desk.data["exact"]
            desk.notes.append("Only a duel can be solved exactly, so these fights are sampled.")
            changed = _with(desk, job)
    shown = changed.model_dump(include={"text", "book"})
    return shown | {"outline": outline(changed), "notes": desk.notes}


def _with_own_book(job: Job) -> Job:
    named = job.scenario()._data.get("system")
    if not isinstance(named, str) or not named.casefold().endswith(".toml"):
        return job
    file = Folder(job.folder).open(str(PurePosixPath(job.name).parent / named))
    return job.model_copy(update={"book": OwnBook(**file, clean=file["text"])})


def _with(desk: Desk, job: Job) -> Job:
    data, own = desk.data, job.book
    if own:
        own = own.model_copy(update={"text": rewritten(own.text, data["system"])})
        data = data | {"system": job.model_copy(update={"book": None}).scenario()._data["system"]}
    text = rewritten(job.text, data, partial(tidy, problems=desk.problems))
    return job.model_copy(update={"text": text, "book": own})


def _are_duels(sides: Mapping[lineups.Letter, lineups.Side]) -> bool:
    return not sides["b"].day and all(
        sum(count for _, count in one.members) == 1 and not one.name
        for side in sides.values()
        for one in side.lineups
    )


def _refuse_if_new(fault: SimError, before: Job) -> None:
    """Mending one mistake may bring others to light, which are not the change's doing."""
    now = {(problem.key, problem.message): problem for problem in fault.problems}
    try:
        before.scenario()._plan(quiet=True)
    except SimError as earlier:
        known = {(problem.key, problem.message) for problem in earlier.problems}
        if known < now.keys():
            raise SimError(*(now[key] for key in now if key not in known)) from None
    else:
        raise fault
