"""Random books with random blocks: the referee and the array kernel agree, and favour no side."""

from dataclasses import replace
from random import Random

import pytest

import sim
from sim.rules import check_contract
from sim.runner.contract import disagreement
from sim.runner.study import Study

pytestmark = pytest.mark.filterwarnings("ignore::sim.SimWarning")
UNTIL = ["turn starts", "turn ends", "source's turn starts", "source's turn ends", "hurt", "healed"]
EVENTS = [
    "my attack", "attacked", "ally attacked", "ally targeted", "enemy's action", "enemy's turn",
    "start", "falling", "dying",
]  # fmt: skip
CONDITIONS = ("red", "green", "blue")


def random_book(random):
    pick = random.choice

    def some(chance, **parts):
        return {name: part for name, part in parts.items() if random.random() < chance}

    def test(who=""):
        facts = [f"{who}hp < {who}max_hp", f"{who}skill", f"not {who}{pick(CONDITIONS)}"]
        return pick(
            [*facts, f"{who}allies > 0", "round % 2", f"not {who}acted", f"not {who}behind"]
        )

    def amendments():
        return some(
            0.3,
            attack=pick(
                [{"bonus": "usual + 2"}, {"damage": "usual + d2"}, {"me": {"damage": "1"}}]
            ),
            attacked=pick(
                [{"bonus": "usual - 1"}, {"me": {"damage": "hit"}}, {"damage": "usual // 2"}]
            ),
            turn=pick(
                [{"me": {"damage": "d2"}}, {"me": {"hp": "usual + 1"}}, {"actions": "usual + 1"}]
            ),
            saves={"result": "usual or mana > 1", "me": {"mana": "max(mana - 1, 0)"}},
            hurt=pick([{"lost": "usual - 1"}, {"me": {pick(CONDITIONS): "d2 == 1"}}]),
        ) | some(0.1, fight=pick([{"can_act": "false"}, {"fled": "hp < 3"}]))

    def condition(name):
        others = [one for one in CONDITIONS if one > name]
        holds = pick(
            ["not source.out", "source.mana > 0", f"not source.{pick(CONDITIONS)} or hp > 4"]
        )
        return (
            amendments()
            | some(0.6, until=pick(UNTIL))
            | some(0.3, turns=2, keeps_greater=True, includes=others[:1], **{"while": holds})
            | some(0.3, turn_end={"me": {name: "not me.saves(source.skill + 3)"}})
            | some(0.15, ends={"me": {"mana": "mana + 1"}})
        )

    def action():
        on = pick(["enemy", "enemy", "enemy", "ally", "self"])
        harms = [
            {"attacks": pick([1, 2])},
            {"target": {"damage": "force"}},
            {"attack": {"damage": "force"}},
        ]
        own = {"listed": pick([True, "skill", "not skill"]), "on": on, "once": {"force": "d3"}}
        own |= pick(harms) if on == "enemy" else {"target": {"hp": "max(target.hp, 0) + force"}}
        own |= some(0.6, gives={pick(CONDITIONS): pick(["not target.saves(4)", "d3 - 1"])})
        own |= some(0.4, when=test("target."), costs={"mana": 1}, uses=2, takes=0)
        own |= some(
            0.3, prefer=pick(["target.hp", "-target.hp"]), targets=pick([2, "all"]), fallen=True
        )
        own |= some(
            0.2, any_rank=True, gains={pick(CONDITIONS): "true"}, regains={"turn": "d3 == 1"}
        )
        if random.random() < 0.5:
            own |= {"after": (event := pick(EVENTS)), "uses": 2}
            own |= {"steps_in": "d2 == 1"} if event == "ally targeted" else {}
            own |= {"cancels": "d2 == 1"} if event == "enemy's action" else {}
            own |= {"when": "trigger.hit"} if event.endswith(("attack", "attacked")) else {}
        return own

    return {
        "keys": {"fighter": {"skill": 0}},
        "state": {"mana": 2},
        "fight": {"initiative": pick(["d2", "d3 + skill", "0"]), "dead": "hp < -1"}
        | some(0.3, ties="together", each_round=True)
        | some(0.1, turns="1 + skill"),
        "down": some(0.3, me={"hp": "hp + d3 - 1"}),
        "round_end": some(0.2, me={"mana": "min(mana + 1, 2)"}),
        "rests": {"short": {"me": {"hp": "hp + d4", "mana": "2"}}},
        "attack": {"bonus": "skill", "hit": "d6 + bonus >= 3", "damage": "d3"}
        | some(0.5, gives={pick(CONDITIONS): "hit and d2 == 1"}, made="not behind"),
        "steps": {"saves(dc)": {"result": "d6 >= dc"}},
        "features": {f"feature {n}": {"when": test()} | amendments() for n in range(2)},
        "conditions": {name: condition(name) for name in CONDITIONS},
        "actions": {f"action {n}": action() for n in range(3)},
    }


def random_scenario(seed, matchups):
    random = Random(seed)
    fighters = {
        name: {"hp": random.randint(4, 9), "skill": at % 2} for at, name in enumerate("wxyz")
    }

    def group():
        return {
            "members": random.choices("wxyz", k=random.randint(2, 3)),
            "targeting": random.choice(["engaged", "focus", "weakest", "random"]),
            "front": random.choice([1, 2, 9]),
        }

    return sim.Scenario(
        system=random_book(random),
        max_rounds=5,
        fighters=fighters,
        groups={"us": group(), "them": group()},
        matchups=matchups,
    )


FIGHTS = [{"b": "them"}, {"a": "w", "b": "x"}, {"waves": ["y", {"rest": "short"}, "them"]}]


@pytest.mark.parametrize("seed", [0, 1, 2, 4, 7])
def test_the_referee_and_the_kernels_agree(seed):
    check_contract(random_scenario(seed, [{"a": "us"} | FIGHTS[seed % 3]]), duels=96)


@pytest.mark.parametrize("seed", [46, 51])
def test_the_array_kernel_and_the_exact_solver_agree(seed):
    study = Study.of(random_scenario(seed, [{"a": "w", "b": "x"}]), duels=20_000, jobs=1)
    (cell,), runner = study.plan.cells, study.runner
    (solved,) = replace(runner, exact=True).tallies([cell.game])
    assert not disagreement(runner.tallies([cell.game._in_full()])[0], solved)


@pytest.mark.parametrize("seed", range(100, 104))
def test_a_mirror_match_is_even_and_swapping_sides_swaps_the_result(seed):
    one, other = ("us", "them") if seed % 2 else ("w", "x")
    pairs = [{"a": one, "b": one}, {"a": one, "b": other}, {"a": other, "b": one}]
    mirror, there, back = sim.run(
        random_scenario(seed, pairs), duels=8000, jobs=1
    ).summary.itertuples()
    assert mirror.win_a == pytest.approx(mirror.win_b, abs=0.045)
    assert (there.win_a, there.win_b) == pytest.approx((back.win_b, back.win_a), abs=0.032)


@pytest.mark.parametrize(("a", "made"), [("p", "true"), ("ranks", "not behind")])
def test_acting_together_favours_no_side(a, made):
    hit = "d20 - 4 * (hp <= max_hp / 2) >= 11"
    book = {"fight": {"ties": "together"}, "attack": {"made": made, "hit": hit, "damage": "d6"}}
    keys = {"fighters": {"p": {"hp": 10}}, "groups": {"ranks": {"members": ["3 p"], "front": 1}}}
    row = sim.run(sim.Scenario(system=book, matchups=[{"a": a, "b": a}], **keys)).summary.iloc[0]
    assert row.win_a == pytest.approx(row.win_b, abs=0.035)
