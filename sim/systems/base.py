"""What a rule system is made of."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self

from sim.engine.game import Game
from sim.systems.keys.armory import Armory, GearKind
from sim.systems.keys.model import Keys, Raw

if TYPE_CHECKING:
    from sim.systems.book.rulebooks import Fights
    from sim.systems.sheets import SheetReader


STAND_IN = "stand-in"  # a remark with this word marks every row that the fighter is in
WEAPONS_ONLY = "fights with weapons only"
STANDARD_BUILD = "the class's standard build and gear are assumptions"


class Impossible(ValueError):
    """Keys that cannot go together. An error if written by hand; a sweep skips the cell."""

    def __init__(self, key: str, why: str) -> None:
        super().__init__(why)
        self.key = key


class PutAway(NamedTuple):
    """An item that a fighter has no hand for."""

    key: str
    why: str


class Fighter(Keys):
    """A fighter's keys. The defaults here suit a system with the keys `hp` and `armor`."""

    health_key: ClassVar[str] = "hp"
    slots: ClassVar[Mapping[str, str]] = {}  # the keys that hold gear, and the shelf of each

    @classmethod
    def from_name(cls, name: str) -> Raw | None:
        """The keys of a fighter whom a name is enough to build, such as "fighter 3"."""
        return None

    @classmethod
    def inherit(cls, parent: Raw, child: Raw) -> dict[str, Any]:
        """The keys of a fighter who extends or changes another."""
        return {**parent, **child}

    @classmethod
    def expand(cls, keys: Raw) -> dict[str, Any]:
        """The keys with shorthand, such as a class and level, written out."""
        return dict(keys)

    @classmethod
    def choices(cls, key: str, words: str, armory: Armory) -> list[Any]:
        """What "all", or the name of a group, stands for when `key` is swept."""
        return armory.group(cls.slots[key], words) if key in cls.slots else []

    def put_away(self) -> PutAway | None:
        """An item that cannot be used with the rest of the kit."""
        return None

    def bare(self) -> Self | None:
        """The same fighter without worn armor, or None if they wear none."""
        if not getattr(self, "armor", None):
            return None
        return self.model_copy(update={"armor": type(self).model_fields["armor"].default})

    def armor_facts(self) -> dict[str, Any]:
        """More columns for the armor table. `armor` is its name and `price_gp` its price."""
        return {}

    def remarks(self) -> tuple[str, ...]:
        """What a reader must know about this fighter: stand-in values, abilities left out."""
        return ()

    def lacking(self) -> tuple[str, ...]:
        """What decides this fighter's fights and is not played. It takes `weapons_only`."""
        return ()

    def health(self) -> int:
        return getattr(self, self.health_key)

    def with_health(self, health: int) -> Self:
        return self.model_copy(update={self.health_key: health})

    def boosts(self, points: int) -> dict[str, Self]:
        """This fighter with `points` more of each thing that the stat weights compare."""
        return {"hit point": self.with_health(self.health() + points)}

    def _with_bonuses(self, points: int, *stats: str) -> dict[str, Self]:
        """For each statistic, this fighter with `points` more in its key STAT_bonus."""
        return {
            stat: self.model_copy(update={f"{stat}_bonus": getattr(self, f"{stat}_bonus") + points})
            for stat in stats
        }


@dataclass(frozen=True, eq=False)
class System:
    """A set of rules that scenarios can name."""

    name: str
    fighter: type[Fighter]
    game: Callable[[Any, Any, Any, Any], Game]  # (a, b, rules, matchup); may raise Impossible
    rules: type[Keys] = Keys
    matchup: type[Keys] = Keys
    title: str = ""
    credit: str = ""
    shelves: Mapping[str, GearKind] = field(default_factory=dict)
    creatures: Mapping[str, Raw] = field(default_factory=dict)  # ready fighters
    simplifications: tuple[str, ...] = ()  # what is not modelled; shown with the assumptions
    # More columns for an item in `sim list`, given the shelf's name and the item.
    describe: Callable[[str, Any], Mapping[str, Any]] | None = None
    # How to read published sheets of "fighters", or of a shelf. Called only when there is one.
    layouts: Callable[[], Mapping[str, SheetReader]] | None = None
    _fights: Fights | None = None  # for a rulebook
