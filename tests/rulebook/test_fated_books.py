"""Random books without dice. A state, `luck`, stands in for them, so each fight has one course."""

from functools import reduce
from operator import add
from random import Random

import numpy as np
import pytest

import sim
from sim.engine.arrays.columns import StateColumns
from sim.engine.arrays.kernel import ArrayKernel
from sim.engine.play import real
from sim.runner.runner import Runner

pytestmark = pytest.mark.filterwarnings("ignore::sim.SimWarning")
ROUNDS, FIGHTS = 6, 12
UNTIL = ["turn starts", "turn ends", "source's turn starts", "source's turn ends", "hurt", "healed"]
EVENTS = [
    "my attack", "attacked", "ally attacked", "ally targeted", "enemy's action", "enemy's turn",
    "start", "falling", "dying", "round",
]  # fmt: skip
CONDITIONS = ("red", "green", "blue")
STATES = ("mana", "heat", "guard")


class Writer(Random):
    def pick(self, *options):
        return self.choice(options)

    def some(self, chance, **parts):
        return {name: part for name, part in parts.items() if self.random() < chance}

    def die(self, sides, who=""):
        return f"(1 + ({who}luck + {who}{self.pick('hp', 'mana', 'speed')}) % {sides})"

    def test(self, who="me."):
        own = self.pick(
            "hp * 2 <= @max_hp", "skill", self.choice(CONDITIONS), "allies > 0", "acted", "behind",
            "luck % 2", "mana > 0", "heat", "guard > 1", "enemies > 1", "mood == 'grim'",
            "place > 2",
        )  # fmt: skip
        own = f"{who}{own}".replace("@", who)
        others = "round % 2", f"any(f.{self.choice(CONDITIONS)} for f in {who}friends)"
        return self.pick(own, own, f"not {own}", f"not {own}", self.choice(others))

    def changes(self, who):
        state, condition = self.choice(STATES), self.choice(CONDITIONS)
        return self.pick(
            {state: f"{who}.{state} + {self.pick(1, -1)}"},
            {state: self.die(3, "me.")},
            {"hp": f"{who}.hp + {self.pick(-1, 1, 2, 0.5)}"},
            {"damage": f"{self.die(3, 'me.')} - 1"},
            {condition: f"{who}.{condition} - 1"},
            {"mood": f"'grim' if {self.test()} else 'calm'"},
        )

    def step(self, has_target=False):
        gift = {self.choice(CONDITIONS): self.pick(self.test(), f"{self.die(3, 'me.')} - 1")}
        found = self.some(0.5, me=self.changes("me")) | self.some(0.25, gains=gift)
        return found | self.some(0.4 * has_target, target=self.changes("target"), gives=gift)

    def amendments(self):
        blows = [{"bonus": "usual + 2"}, {"damage": "usual // 2"}, {"damage": "usual * 1.5"}]
        return self.some(
            0.25,
            attack=self.choice([*blows, self.step(True)]),
            attacked=self.choice([*blows, self.step(True)]),
            turn=self.pick(self.step(True), {"actions": "usual + 1"}, {"attacks": "usual + 1"}),
            turn_end=self.step(),
            saves={"result": "usual or mana > 1", "me": {"mana": "mana - 1"}},
            hurt=self.pick(
                {"lost": "usual - guard", "me": {"guard": "guard - damage"}},
                {"gains": {self.choice(CONDITIONS): "damage > 1"}},
            ),
        ) | self.some(
            0.15,
            fight=self.pick(
                {"can_act": self.test()},
                {"can_act": "false"},
                {"fled": "hp < 3"},
                {"out": "usual or (hp < 4 and not allies)"},
                {"out": "hp < -2"},
            ),
        )

    def condition(self, name):
        holds = self.pick("not source.out", self.test("source."), self.test(), "source != me")
        return (
            self.amendments()
            | self.some(0.6, until=self.pick(self.choice(UNTIL), [self.choice(UNTIL[:4]), "hurt"]))
            | self.some(0.3, turns=2, keeps_greater=True, **{"while": holds})
            | self.some(0.2, includes=[one for one in CONDITIONS if one > name][:1], lasts="fight")
            | self.some(0.2, turn_end={"me": {name: "not me.saves(source.skill + 3)"}})
            | self.some(0.2, ends={"me": {"mana": "mana + 1"}})
        )

    def action(self):
        on = self.pick("enemy", "enemy", "enemy", "ally", "ally", "self")
        own = {"listed": self.pick(True, "skill", "not skill"), "on": on, "uses": self.pick(2, 3)}
        own |= self.step(True) | {"once": {"force": self.die(3)}}
        if on == "enemy":
            harms = {"attacks": 2}, {"target": {"damage": "force"}}, {"attack": {"damage": "force"}}
            own |= self.choice(harms) | self.some(0.3, any_rank=True, picky=True)
        else:
            own |= self.some(0.7, target={"hp": "max(target.hp, 0) + force"}, fallen=True)
        own |= self.some(0.3, gives={self.choice(CONDITIONS): "not target.saves(4)"})
        own |= self.some(0.4, when=self.test("target."), costs={"mana": 1})
        own |= self.some(0.4, takes=self.pick(0, 0, -1, 2, "all"))
        own |= self.some(0.2, repeats=True, regains={"turn": self.test(), "short": "true"})
        if self.random() < 0.4:  # without `prefer`, further enemies are picked by lot
            own |= {"prefer": self.pick("target.hp", "-target.hp / target.max_hp", "0")}
            own |= self.some(0.7, targets=self.pick(2, "all", "1 + mana"))
        if self.random() < 0.5:
            own |= {"after": (event := self.choice(EVENTS))}
            own |= {"steps_in": self.test()} if event == "ally targeted" else {}
            own |= {"cancels": self.test()} if event == "enemy's action" else {}
            own |= self.some(0.5 * event.endswith(("attack", "attacked")), when="trigger.hit")
        return own

    def book(self):
        fight = {"initiative": "luck % 5 * 10 + speed - 50 * number", "dead": "hp < -2"}
        attack = {"bonus": "skill", "hit": f"{self.die(6)} + bonus + fury >= 2 + number"}
        return {
            "scale": self.pick(1, 1, 2),
            "keys": {"fighter": {"skill": 0, "speed": 0}},
            "state": {
                "luck": "speed",
                "mana": {"start": 2, "least": 0, "most": 4},
                "heat": {"start": 0, "lasts": self.pick("turn", "round", "bout")},
                "guard": {"start": "skill * 2", "least": 0, "most": 9},
                "mood": "'calm'",
            },
            "fight": fight
            | self.some(0.2, each_round=True, overtakes=self.test(), stays_ahead=False)
            | self.some(0.1, turns="1 + skill"),
            "turn": {
                "me": {"luck": "(luck * 5 + 3) % 17"},
                "fury": self.test(self.pick("me.", "target.")),
            },
            "down": self.some(0.4, me={"hp": f"hp + {self.die(3)} - 2"}),
            "round_end": self.pick({}, {}, self.step()),
            "rests": {"short": {"me": {"hp": "hp + 3", "mana": "2"}}},
            "attack": attack
            | {"damage": self.die(3)}
            | self.step(True)
            | self.some(0.2, made="not behind", miss_damage="skill", deflected="target.guard > 1")
            | self.some(0.2, follow_up="weapon if hit and luck % 3 == 0 else none"),
            "steps": {"saves(dc)": {"result": f"{self.die(6)} >= dc"}},
            "features": {f"trait {n}": {"when": self.test()} | self.amendments() for n in (0, 1)},
            "conditions": {name: self.condition(name) for name in CONDITIONS},
            "actions": {f"action {n}": self.action() for n in range(4)},
        }

    def group(self, names):
        return {
            "members": list(names[: self.randint(1, 3)]),
            "targeting": self.pick("focus", "weakest"),
            "front": self.pick(1, 2, 9, 9),
        }


def fated_scenario(seed):
    """The keys of a scenario."""
    writer = Writer(seed)
    book, waves = writer.book(), ["more", {"rest": "short"}, "them"]
    matchup = writer.pick({"b": "them"}, {"b": "them"}, {"waves": waves, "rest": 0.2})
    if writer.random() < 0.2 or any(
        one.get("after") == "start" for one in book["actions"].values()
    ):
        matchup |= {"first": writer.choice("ab")}  # or a coin would say who starts
    return {
        "system": book,
        "max_rounds": ROUNDS,
        "fighters": {
            name: {"hp": writer.randint(5, 14), "skill": writer.randint(0, 1), "speed": speed}
            for speed, name in enumerate("stuvwxyz")
        },
        "groups": {
            "us": writer.group("stu"),
            "them": writer.group("vwx"),
            "more": writer.group("yz"),
        },
        "matchups": [{"a": "us"} | matchup],
    }


def game(keys, **more):
    return sim.Scenario(**keys | more)._plan().cells[0].game


def luckier(fight, by):
    def state(one):
        return one._replace(start=one.start + by) if one.name == "luck" else one

    kinds = (own._replace(state=tuple(map(state, own.state))) for own in fight.kinds)
    return fight._replace(kinds=tuple(kinds))


def sums(tally):
    own = vars(tally.detail) | tally.detail.deeds | {"events": tally.events}
    whole = {name: one.sum(axis=0) for name, one in own.items() if type(one) is np.ndarray}
    return {name: one for name, one in whole.items() if one.any()} | {"ends": tally.ends}


# The first of these each showed a fault. Any other seed will do as well.
@pytest.mark.parametrize("seed", [29, 50, 55, 94, 102, 136, 162, 196, 1, 2, 4, 5])
def test_the_array_kernel_follows_the_referee_blow_for_blow(seed, monkeypatch):
    """Each fight of the block starts with another luck, so that they soon fall out of step."""
    keys, starting = fated_scenario(seed), StateColumns.starting
    fight = (game(keys) if seed % 3 else game(keys, matchups=[{"a": "s", "b": "v"}])).fight

    def varied(self, name, starts):
        column = starting(self, name, starts)
        return column + np.arange(len(column)) % self.stride if name == "luck" else column

    monkeypatch.setattr(StateColumns, "starting", varied)
    played = reduce(add, (real.play(luckier(fight, by), ROUNDS, 1) for by in range(FIGHTS)))
    np.testing.assert_equal(sums(ArrayKernel(fight, ROUNDS, 1).sample((0,), FIGHTS)), sums(played))


@pytest.mark.parametrize("seed", [87, 3, 6])
def test_a_duel_is_solved_as_groups_of_one_are_played(seed):
    keys = fated_scenario(seed) | {"groups": {"one": {"members": ["s"]}}}
    duel, group = (game(keys, matchups=[{"a": a, "b": "v", "first": "a"}]) for a in ("s", "one"))
    (solved,), played = (
        Runner(ROUNDS, exact=True).tallies([duel]),
        real.play(group.fight, ROUNDS, 1),
    )
    np.testing.assert_allclose(solved.ends, played.ends)
    np.testing.assert_allclose(solved.events[0], played.events[0])
