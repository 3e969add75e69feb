"""A whole small system: roll a pool of d6, count successes, and let armor soak them."""

from dataclasses import dataclass

from sim import rules
from sim.rules import HEALTH, Effect, Gauge, Gauges, Roll, Step, hit, key, miss


class Rules(rules.Keys):
    success: int = key(5, "the lowest face that is a success", least=2, most=6)
    rolled_soak: bool = key(True, "armor is a pool to roll; if not, a third of it always soaks")


class Fighter(rules.Fighter):
    hp: int = key(..., "wounds that the fighter can take", least=1, most=100)
    pool: int = key(5, "attack dice", least=1, most=20)
    weapon: int = key(2, "damage added to the successes", least=0, most=20)
    armor: int = key(0, "soak dice", least=0, most=20)


def successes(roll: Roll, dice: int, success: int) -> int:
    if dice == 0:
        return 0
    # `part` merges equal counts, so twenty dice make 21 branches and not a million.
    return roll.part(successes, dice - 1, success) + (roll.dice(1, 6) >= success)


def attack(roll: Roll, duel: "Duel", side: int) -> Effect:
    scored = roll.part(successes, duel.pools[side], duel.success)
    roll.say("{} rolls {} dice: {} successes", roll.name(side), duel.pools[side], scored)
    if scored == 0:
        return miss(side)
    armor = duel.armors[1 - side]
    soaked = roll.part(successes, armor, duel.success) if duel.rolled_soak else armor // 3
    roll.say("  {} + weapon {} - soak {}", scored, duel.weapons[side], soaked)
    return hit(side, scored + duel.weapons[side] - soaked)


@dataclass(frozen=True)
class Duel(rules.Game):
    hp: tuple[int, int]
    pools: tuple[int, int]
    weapons: tuple[int, int]
    armors: tuple[int, int]
    success: int
    rolled_soak: bool

    def gauges(self) -> list[Gauge]:
        return [Gauge(HEALTH[side], side, self.hp[side]) for side in (0, 1)]

    def start(self, roll: Roll) -> tuple[int, int]:
        first = roll.dice(1, 2) - 1
        return first, first  # the mode: who opens each round, and whose turn it is

    def step(self, roll: Roll, mode: tuple[int, int], gauges: Gauges) -> Step:
        first, side = mode
        return Step((first, 1 - side), roll.effect(attack, self, side), ends_round=side != first)


def duel(a: Fighter, b: Fighter, variant: Rules, matchup: rules.Keys) -> Duel:
    pairs = (a.hp, b.hp), (a.pool, b.pool), (a.weapon, b.weapon), (a.armor, b.armor)
    return Duel(*pairs, variant.success, variant.rolled_soak)


SYSTEM = rules.System("dice-pool", fighter=Fighter, game=duel, rules=Rules)
