"""A duel solved by following every number of every fighter. It knows nothing of `sim`."""

from collections import Counter, defaultdict
from fractions import Fraction
from functools import cache
from math import floor
from types import SimpleNamespace
from typing import NamedTuple

from plain_formulas import Step, TooManyWays, every_way

BLANK = {
    "fight": {"initiative": 0, "tiebreak": 0, "out": "hp <= 0", "dead": False},
    "turn": {"attacks": "len(routine)"},
    "attack": {"made": True, "hit": True, "miss_damage": 0, "critical": False, "deflected": False},
    "round_end": {},
}
OUTCOMES = ("missed", "deflected", "stopped", "wounded", "critical")


class World(NamedTuple):
    fighters: tuple  # A and B; each is the items of a dict
    round: int = 1
    first: str = ""  # "a" or "b", or "a together"; empty until it is rolled


class Attack(Step):
    def line(self, name):
        if name != "damage":
            return super().line(name)
        if not self["hit"]:
            raw = self["miss_damage"]
        else:
            raw = 0 if self["deflected"] else super().line(name)
        return self.rounded(max(raw, 0))


class PlainDuel:
    """`a` and `b` have their keys, with `weapon` a list of tables."""

    def __init__(self, book, a, b, matchup):
        self.book, self.matchup, self.sheets = book, matchup, (a, b)
        self.lines = {step: lines | book.get(step, {}) for step, lines in BLANK.items()}
        self.states = {
            name: kind if isinstance(kind, dict) else {"start": kind}
            for name, kind in book.get("state", {}).items()
        }
        self.totals = Counter()
        self.ways = cache(self.ways)
        self.holds = cache(self.holds)

    def solve(self, max_rounds, most_worlds=600):
        fighters = self.fresh(0), self.fresh(1)
        worlds, totals = {World(fighters): 1.0}, self.totals
        for _ in range(max_rounds):
            totals["rounds_mean"] += sum(worlds.values())
            worlds = self.play_round(worlds)
            if len(worlds) > most_worlds:
                raise TooManyWays
        totals["stalemate"] = sum(worlds.values())
        totals["draw"] += totals["stalemate"]
        found = {name: totals[name] for name in ("win_a", "win_b", "draw", "stalemate")}
        found["rounds_mean"] = totals["rounds_mean"]
        found["dice_per_round"] = totals["dice"] / totals["rounds_mean"]
        for side in "ab":
            if wins := totals[f"win_{side}"]:
                found[f"hp_left_{side}"] = totals[f"hp_{side}"] / wins
            attacks = sum(totals[f"{outcome}_{side}"] for outcome in OUTCOMES)
            found[f"damage_per_round_{side}"] = totals[f"damage_{side}"] / totals["rounds_mean"]
            for outcome in OUTCOMES if attacks else ():
                found[f"{outcome}_{side}"] = totals[f"{outcome}_{side}"] / attacks
            if "dead" in self.book.get("fight", {}):
                found[f"dead_{side}"] = totals[f"dead_{side}"]
        return found

    # Fighters

    def fresh(self, who):
        sheet = self.sheets[who > 0]
        own = {name: kind["start"] for name, kind in self.states.items()}
        own |= {f"used_{at}": 0 for at in range(len(sheet["weapon"]))}
        return tuple((own | {"hp": sheet["hp"], "is_out": False, "heals": 0}).items())

    def names(self, who, fighter):
        sheet = self.sheets[who > 0]
        routine = [SimpleNamespace(**weapon) for weapon in sheet["weapon"]]
        own = {"max_hp": sheet["hp"], "routine": routine, "weapon": routine[0]}
        return sheet | own | dict(fighter)

    def rounded(self, amount):
        scale = self.book.get("scale", 1)
        return Fraction(floor(amount * scale), scale) if scale > 1 else floor(amount)

    def step(self, section, throws, who, me, target=None, more=()):
        own = self.names(who, me)
        names = own | dict(more) | {"me": SimpleNamespace(**own)}
        if target:
            names["target"] = SimpleNamespace(**self.names(not who, target))
        kind = Attack if section == "attack" else Step
        step = kind(self.lines[section], names, throws, self.book.get("functions"))
        step.update({owner: names.get(owner) for owner in ("me", "target")})
        step.rounded = self.rounded
        return step

    def holds(self, line, who, fighter, round_):
        def play(throws):
            return bool(self.step("fight", throws, who, fighter, more={"round": round_})[line])

        return True in every_way(play)[0]

    def changed(self, world, who, changes, damage=0):
        fighter = dict(world.fighters[who])
        for name, value in changes:
            if name == "hp":
                value = min(self.rounded(value), self.sheets[who > 0]["hp"])
            kind = self.states.get(name, {})
            value = max(value, kind["least"]) if "least" in kind else value
            fighter[name] = min(value, kind["most"]) if "most" in kind else value
        fighter["hp"] -= damage
        fighter["is_out"] |= self.holds("out", who > 0, tuple(fighter.items()), world.round)
        fighters = list(world.fighters)
        fighters[who] = tuple(fighter.items())
        return world._replace(fighters=tuple(fighters))

    def standing(self, world, of_b):
        places = range(1, len(world.fighters)) if of_b else [0]
        return [who for who in places if not dict(world.fighters[who])["is_out"]]

    def is_over(self, world):
        return not self.standing(world, False) or not self.standing(world, True)

    # One step's dice

    def ways(self, section, who, me, target, more, slot=0, following=False):
        """As `every_way`. A result starts with the changes to the fighter and to the target."""

        def changes(step):
            return [
                tuple((name, step.work_out(formula)) for name, formula in written.items())
                for written in (step.lines.get("me", {}), step.lines.get("target", {}))
            ]

        def play(throws):
            step = self.step(section, throws, who, me, target, more)
            if section == "fight":
                return step["initiative"], step["tiebreak"]
            if section == "round_end":
                return changes(step)[0]
            if section == "turn":
                kept = tuple((name, step[name]) for name in step.lines.keys() - {"me", "target"})
                return *changes(step), floor(step["attacks"]), kept
            step.names |= {"weapon": step.names["routine"][slot], "following": following}
            if following:
                step.update(hit=True, deflected=False, critical=False, follow_up=None)
            if not step["made"]:
                return None
            follow_up = step.get("follow_up", step.lines.get("follow_up")) and step["follow_up"]
            follower = follow_up and [w is follow_up for w in step.names["routine"]].index(True) + 1
            return *changes(step), outcome(step), step["damage"], follower

        def outcome(step):
            if not step["hit"] or step["deflected"]:
                return "deflected" if step["hit"] else "missed"
            if not step["damage"]:
                return "stopped"
            return "critical" if step["critical"] else "wounded"

        return every_way(play)

    def throw(self, chance, *step):
        """A step's results, with its dice counted."""
        results, thrown = self.ways(*step)
        self.totals["dice"] += chance * thrown
        return results

    def seen(self, world, who):
        allies = [other for other in self.standing(world, who > 0) if other != who]
        enemies = self.standing(world, not who)
        return ("round", world.round), ("allies", len(allies)), ("enemies", len(enemies))

    # The order of play

    def play_round(self, worlds):
        worlds = spread(worlds, self.roll_initiative)
        after = defaultdict(float)
        for first in ("a", "b", "a together", "b together"):
            own = {world: chance for world, chance in worlds.items() if world.first == first}
            # Beside each world: who stood as the round began, if they act together.
            going = {}
            for world, chance in own.items():
                stood = (0, *self.standing(world, True)) if "together" in first else ()
                going[world, stood] = chance
            for who in (1, 0) if first[0] == "b" else (0, 1):
                going = spread(going, lambda pair, chance, who=who: self.turn(who, *pair, chance))
            ended = spread(going, lambda pair, chance: self.end_round(pair[0], chance))
            for world, chance in spread(ended, self.judge).items():
                after[world] += chance
        return after

    def roll_initiative(self, world, chance):
        if world.first or "first" in self.matchup:
            yield world._replace(first=world.first or self.matchup["first"]), chance
            return
        a, b = (
            self.throw(chance, "fight", who > 0, world.fighters[who], None, self.seen(world, who))
            for who in (0, self.standing(world, True)[0])
        )
        together = self.lines["fight"].get("ties") == "together"
        for own, p in a.items():
            for other, q in b.items():
                tied = ["a together", "b together"] if together else ["a", "b"]
                firsts = tied if own == other else ["a" if own > other else "b"]
                self.totals["dice"] += chance * p * q * (len(firsts) > 1)  # the coin
                for first in firsts:
                    yield world._replace(first=first), chance * p * q / len(firsts)

    def stops(self, world, who, stood):
        if stood:
            return who not in stood
        return self.is_over(world) or dict(world.fighters[who])["is_out"]

    def turn(self, who, world, stood, chance):
        if self.stops(world, who, stood):
            yield (world, stood), chance
            return
        sheet = self.sheets[who > 0]
        target = (self.standing(world, not who) or [0 if who else len(world.fighters) - 1])[0]
        heal, more = sheet.get("heal"), self.seen(world, who)
        starts = self.throw(
            chance, "turn", who > 0, world.fighters[who], world.fighters[target], more
        )
        for (own, theirs, attacks, kept), p in starts.items():
            begun = self.changed(self.changed(world, who, own), target, theirs)
            going = {begun: chance * p}
            now = dict(begun.fighters[who])
            hurt = heal and now["heals"] < heal["uses"] and now["hp"] < heal["below"] * sheet["hp"]
            if hurt and not self.stops(begun, who, stood) and self.standing(begun, not who):
                attacks = 0
                healed = [("hp", now["hp"] + heal["amount"]), ("heals", now["heals"] + 1)]
                going = {self.changed(begun, who, healed): chance * p}
            for number in range(1, attacks + 1):
                how = (who, stood, (*kept, ("number", number)), min(number, len(sheet["weapon"])))
                going = spread(going, lambda one, share, how=how: self.attack(one, share, *how))
            for after, share in going.items():
                goes_on = stood or not self.is_over(after)
                yield (self.renewed(after, ["turn"]) if goes_on else after, stood), share

    def attack(self, world, chance, who, stood, lines, place, followed=None):
        """`place` is the weapon's, from 1. `followed` is the target of the attack before."""
        targets = self.standing(world, not who)
        weapon, used = self.sheets[who > 0]["weapon"][place - 1], f"used_{place - 1}"
        spent = dict(world.fighters[who])[used]
        is_spent = weapon.get("uses") and spent >= weapon["uses"]
        is_gone = not targets or followed not in (None, targets[0])
        if self.stops(world, who, stood) or is_gone or is_spent:
            yield world, chance
            return
        target, side = targets[0], "ab"[who > 0]
        pair = world.fighters[who], world.fighters[target]
        more = lines + self.seen(world, who)
        ways = self.throw(chance, "attack", who > 0, *pair, more, place - 1, followed is not None)
        for result, p in ways.items():
            if result is None:
                yield world, chance * p
                continue
            own, theirs, outcome, damage, follower = result
            own += ((used, spent + 1),) if weapon.get("uses") else ()
            after = self.changed(self.changed(world, who, own), target, theirs, damage)
            self.totals[f"{outcome}_{side}"] += chance * p * (followed is None)
            self.totals[f"damage_{side}"] += chance * p * damage
            if follower:
                yield from self.attack(after, chance * p, who, stood, lines, follower, target)
            else:
                yield after, chance * p

    def renewed(self, world, spans):
        starts = [(n, k["start"]) for n, k in self.states.items() if k.get("lasts") in spans]
        for who in range(len(world.fighters)) if starts else ():
            world = self.changed(world, who, starts)
        return world

    def end_round(self, world, chance):
        going = {world: chance}
        everyone = self.standing(world, False) + self.standing(world, True)
        for who in everyone if not self.is_over(world) else ():
            ways = self.throw(
                chance, "round_end", who > 0, world.fighters[who], None, self.seen(world, who)
            )
            going = spread(
                going,
                lambda one, share, who=who, ways=ways: (
                    (self.changed(one, who, changes), share * p) for changes, p in ways.items()
                ),
            )
        return going.items()

    def judge(self, world, chance):
        a_stands, b_stands = (bool(self.standing(world, of_b)) for of_b in (False, True))
        if a_stands and b_stands:
            first = "" if self.lines["fight"].get("each_round") else world.first
            yield world._replace(round=world.round + 1, first=first), chance
        elif not a_stands and not b_stands:
            self.totals["draw"] += chance
        else:
            winner, loser, who = ("a", "b", -1) if a_stands else ("b", "a", 0)
            self.totals[f"win_{winner}"] += chance
            first = (
                world.fighters[self.standing(world, not a_stands)[0]]
                if a_stands or b_stands
                else ()
            )
            self.totals[f"hp_{winner}"] += chance * dict(first).get("hp", 0)
            is_dead = self.holds("dead", who != 0, world.fighters[who], world.round)
            self.totals[f"dead_{loser}"] += chance * is_dead


def spread(chances, step):
    """The chances after `step(one, chance)`, which yields what may come of each."""
    after = defaultdict(float)
    for one, chance in chances.items():
        for result, share in step(one, chance):
            after[result] += share
    return after
