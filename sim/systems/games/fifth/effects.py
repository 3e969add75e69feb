"""What a creature does beyond dealing damage with a weapon, as data for the rulebook to play."""

from __future__ import annotations

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from sim.input.spelling import plain
from sim.systems.games.fifth.gear import Ability, Riders
from sim.systems.keys.model import Bonus, Keys, key, some_of

SIZES = ("tiny", "small", "medium", "large", "huge", "gargantuan")
CREATURE_TYPES = (
    *("aberration", "beast", "celestial", "construct", "dragon", "elemental", "fey"),
    *("fiend", "giant", "humanoid", "monstrosity", "ooze", "plant", "undead"),
)
PRINTED_CONDITIONS = (
    *("blinded", "charmed", "deafened", "exhaustion", "frightened", "grappled", "incapacitated"),
    *("paralyzed", "petrified", "poisoned", "prone", "restrained", "stunned", "unconscious"),
)
# Stat blocks spell these out. "dying" is a drop to 0 hit points, and "unhealing" regains none.
CONDITIONS = (*PRINTED_CONDITIONS, "swallowed", "slowed", "weakened", "unhealing", "dying", "dead")
TAKE_OUT = frozenset(
    ("charmed", "incapacitated", "paralyzed", "petrified", "stunned", "unconscious")
) | {"swallowed", "dying", "dead"}

Size = Literal["tiny", "small", "medium", "large", "huge", "gargantuan"]
When = Literal[
    "hit", "second hit", "charge", "action", "multiattack", "routine", "bonus action",
    "legendary", "aura", "struck", "death",
]  # fmt: skip
Until = Literal["turn starts", "turn ends", "source's turn starts", "source's turn ends"]
Conditions = Annotated[frozenset[str], some_of(*CONDITIONS)]
CreatureTypes = Annotated[frozenset[str], some_of(*CREATURE_TYPES)]
_Count = Annotated[int, Field(ge=0, le=100)]
_Spell = Annotated[str, BeforeValidator(lambda name: plain(str(name)).replace("_", " "))]


def _none(meaning: str) -> Any:
    return key(frozenset(), meaning)


class Effect(Keys):
    """One shape for a rider, a breath, a gaze, an aura, a death burst or a legendary option."""

    name: str = key(..., "as the stat block calls it")
    when: When = key("action", 'what sets it off; "routine" is in place of one attack')
    attack: str = key("", "the attack that it rides on, or that the action makes")
    casts: str = key("", 'the spell that it casts, or "a cantrip" or "a spell"')
    times: int = key(1, "how often it is made in one use", least=1, most=20)
    cost: int = key(1, "in legendary actions", least=1, most=10)
    recharge: int = key(0, "is ready again on this d6; 1 is each round", least=0, most=6)
    uses: _Count = key(0, "times in a day; 0 is no limit")
    with_area: bool = key(False, "shares the recharge of the fighter's area")

    targets: int = key(1, "enemies that it catches", least=1, most=200)
    needs: Conditions = _none("the target must have one of these")
    largest: Size = key("gargantuan", "the largest target")
    spares: CreatureTypes = _none("types of creature that it does nothing to")
    only: CreatureTypes = _none("if any, the types that it works on")
    most_hp: int = key(0, "if above 0, the most hit points that a target may have", least=0)

    save: Ability | None = key(None, "the saving throw; without one, it always works")
    dc: int = key(0, "of that save", least=0, most=100)
    magical: bool = key(False, "Magic Resistance helps against it")
    once: bool = key(False, "one who saves, or shakes it off, is immune for the fight")
    damage: Riders = key((), 'like "2d6 fire"')
    half: bool = key(False, "a successful save takes half the damage, not none")
    drains: bool = key(False, "the hit point maximum falls by the damage")
    feeds: bool = key(False, "the creature regains as many hit points")
    follow_up: str = key("", "an attack that is then made on the target, if it works")

    conditions: Conditions = _none("what it gives")
    badly: Conditions = _none("and these, if the save fails by 5 or more")
    worsens: Conditions = _none("and these for the fight, if the first repeated save fails")
    ongoing: Riders = key((), "damage in each round that it lasts")
    until: Until | None = key(None, "when it ends; if left out, with the fight")
    turns: int = key(1, "how many of those turns", least=1, most=100)
    repeats: bool = key(False, "the save is repeated at the end of each of the target's turns")
    if_hurt: Literal["ends", "saves"] | None = key(None, "damage ends it, or repeats the save")
    escape: int = key(0, "the DC of the action that ends it", least=0, most=100)

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if bool(self.save) != bool(self.dc):
            raise ValueError('save and dc go together. Write both, like save = "con", dc = 13.')
        if self.when == "hit" and not self.attack:
            raise ValueError('needs the attack that it rides on. Name one, like attack = "bite".')
        return self

    @property
    def gives(self) -> frozenset[str]:
        return self.conditions | self.badly | self.worsens


class Casting(Keys):
    """A creature's Spellcasting and Innate Spellcasting."""

    ability: Ability = key("cha", "its spellcasting ability")
    dc: int | None = key(None, "8 + proficiency + ability if left out", least=1, most=100)
    attack: Bonus | None = key(None, "proficiency + ability if left out")
    level: int = key(1, "its level as a caster, for cantrips", least=1, most=30)
    slots: tuple[_Count, ...] = key((), "how many of each level from the first, like [4, 3, 2]")
    spells: tuple[_Spell, ...] = key((), "its cantrips, and the spells that it casts with slots")
    innate: dict[_Spell, _Count] = key(
        {}, "spells without slots, and their uses a day; 0 is at will"
    )


class Creature(Keys):
    """The keys that a stat block adds to a fighter."""

    size: Size = key("medium", "for what grapples or swallows only up to a size")
    creature_type: Annotated[frozenset[str], some_of(*CREATURE_TYPES)] = key(
        frozenset({"humanoid"}), "for what works only on some types"
    )
    condition_immunities: Conditions = _none("conditions that it cannot be given")
    save_advantage: Conditions = _none("conditions that it saves against with advantage")
    effects: tuple[Effect, ...] = key((), "riders, gazes, auras, legendary options and the like")
    casting: Casting | None = key(None, "a creature's spells")
    legendary_actions: int = key(0, "in each round", least=0, most=10)
    legendary_resistance: int = key(0, "failed saves that it turns in a day", least=0, most=10)
    parry: int = key(0, "Armor Class against one melee hit, as a reaction", least=0, most=20)
