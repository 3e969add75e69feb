"""The array kernel, against duels, arithmetic and real dice."""

import gc
import random
import tomllib

import numpy as np
import pytest

import sim
from sim.engine import tally
from sim.engine.arrays import aiming, field
from sim.engine.arrays.kernel import ArrayKernel
from sim.engine.play import real
from sim.engine.tally import DEAD, DEALT, DOWN, HP_LEFT, TAKEN
from sim.errors import SimError
from sim.rules import check_contract
from sim.runner.contract import disagreement
from sim.runner.runner import Runner

pytestmark = pytest.mark.filterwarnings("ignore:.*has no effect")

BLANK = """
system = "blank"
max_rounds = 12
[rulebook]
keys.weapon.dice = 0
attack.damage = "weapon.dice"
"""


def scenario(*texts, **top):
    keys = tomllib.loads("\n".join(texts))
    return sim.Scenario(**keys | top)


def game(*texts, **top):
    return scenario(*texts, **top)._plan().cells[0].game


def both_ways(*texts, rounds=12, is_plain=False, **top):
    """The tally of a fight without chance, which the kernels and real dice must agree on."""
    one = game(*texts, **top)
    kernel, played = ArrayKernel(one.fight, rounds, 1), real.play(one.fight, rounds, 1)
    assert kernel.blows or not is_plain
    for blows in {kernel.blows, None}:
        kernel.blows = blows
        sampled = kernel.sample((0,), 1, 0)
        np.testing.assert_equal(counts(sampled), counts(played))
    return sampled


def counts(found):
    deeds = {name: own for name, own in found.detail.deeds.items() if own.any()}
    return vars(found) | {"detail": vars(found.detail) | {"deeds": deeds}}


def each(found, measure):
    return (found.detail.members.sum(axis=0)[:, measure] / found.duels).tolist()


def sample(one, fights=20_000, **how):
    return Runner(12, duels=fights, **{"jobs": 1} | how).tallies([one])[0]


# Against arithmetic


def test_a_healer_raises_the_fallen_from_their_true_hit_points():
    found = both_ways(
        BLANK,
        """
        fight.dead = "hp <= -10"
        [fighters]
        knight = { hp = 10, weapon = { dice = 1 } }
        priest = { hp = 30, weapon = { dice = 2 }, heal = { amount = 9, uses = 2, below = 0.25 } }
        ogre = { hp = 100, weapon = { dice = 13 } }
        [groups]
        party = { members = ["priest", "knight"] }
        ogres = { members = ["ogre"], targeting = "weakest" }
        [[matchups]]
        a = "party"
        b = "ogres"
        first = "b"
        """,
        is_plain=True,
    )
    # The knight: -3, healed to 6, -7, healed to 2, dead at -11. Then the priest: 17, 4, -9.
    assert found.detail.health.sum(axis=0)[0].tolist() == [40, 36, 32, 30, 17, 4, 0]
    assert each(found, DEALT) == [3 * 2, 2 * 1, 6 * 13]
    assert each(found, TAKEN) == [39, 39, 8]
    assert (each(found, DOWN), each(found, DEAD)) == ([1, 1, 0], [0, 1, 0])


def test_healing_goes_to_the_lowest_share_and_stops_at_full():
    found = both_ways(
        BLANK,
        """
        [fighters]
        big = { hp = 12 }
        small = { hp = 10 }
        priest = { hp = 40, heal = { amount = 50, uses = 1, below = 0.5 } }
        drake = { hp = 5, weapon = { dice = 8, targets = 3, uses = 1 } }
        [groups.party]
        members = ["big", "small", "priest"]
        [[matchups]]
        a = "party"
        b = "drake"
        first = "b"
        """,
    )
    assert each(found, HP_LEFT) == [4, 10, 32, 5]
    assert found.ends[tally.STALEMATE, 11] == 1


def test_an_area_attack_takes_others_at_random_from_any_rank():
    found = sample(
        game(
            BLANK,
            """
            [fighters]
            wizard = { hp = 5, weapon = { dice = 3, targets = 3, uses = 2 } }
            post = { hp = 100 }
            [groups.posts]
            members = { post = 6 }
            front = 1
            [[matchups]]
            a = "wizard"
            b = "posts"
            """,
        )
    )
    assert each(found, DEALT)[0] == 2 * 3 * 3
    assert each(found, TAKEN)[1] == 2 * 3
    assert each(found, TAKEN)[2:] == pytest.approx([2 * 3 * 2 / 5] * 5, abs=0.07)
    assert found.events[:, : tally.DAMAGE].sum() == 6 * found.duels


def test_waves_carry_wounds_and_uses_over_and_start_a_bout_again():
    found = both_ways(
        """
        system = "blank"
        [rulebook]
        keys.weapon.dice = 0
        state.fresh = { start = true, lasts = "bout" }
        attack.damage = "weapon.dice + 4 * fresh"
        attack.me.fresh = "false"
        [fighters]
        hero = { hp = 30, weapon = [{ dice = 2 }, { dice = 10, uses = 1 }] }
        orc = { hp = 18, weapon = { dice = 1 } }
        rat = { hp = 9, weapon = { dice = 2 } }
        [[matchups]]
        a = "hero"
        waves = ["orc", "rat"]
        rest = 0.1
        first = "b"
        """
    )
    # The orc deals 5 and 1, and takes 6 + 10, then 2. After 3 back, the rat deals 6, 2 and 2.
    assert found.detail.health.sum(axis=0).tolist() == [
        [30, 25, 24, 21, 19, 17],
        [27, 11, 9, 3, 1, 0],
    ]
    assert found.ends[tally.A_WINS, 4] == 1


def test_a_fall_spreads_when_nerve_fails():
    found = both_ways(
        BLANK,
        """
        keys.fighter.needs = 0
        fight.out = "hp <= 0 or allies < needs"
        [fighters]
        hero = { hp = 9, weapon = { dice = 5 } }
        chief = { hp = 5 }
        runt = { hp = 5, needs = 3 }
        thug = { hp = 5, needs = 2 }
        brute = { hp = 10 }
        [groups]
        heroes = { members = ["hero"], targeting = "focus" }
        gang = { members = ["chief", "runt", "thug", "brute"] }
        [[matchups]]
        a = "heroes"
        b = "gang"
        first = "a"
        """,
    )
    assert found.detail.health.sum(axis=0)[1].tolist() == [25, 10, 5, 0]


def test_damage_past_32_bits_is_counted():
    found = both_ways(
        """
        system = "blank"
        [rulebook]
        scale = 100
        fight.out = "false"
        turn.attacks = "10"
        attack.damage = "100000"
        [fighters.titan]
        hp = 1
        [groups.one]
        members = ["titan"]
        [[matchups]]
        a = "one"
        b = "one"
        first = "a"
        """,
        rounds=25,
    )
    assert each(found, TAKEN) == [25 * 10 * 10_000_000] * 2


def test_state_that_grows_for_ever_is_an_error():
    with pytest.raises(SimError, match=r"rage.*grows past the limit"):
        sim.run(
            scenario(
                """
                system = "blank"
                [rulebook]
                state.rage = 0
                attack.damage = "rage % 2"
                attack.me.rage = "2 * rage + d20"
                [fighters.orc]
                hp = 500
                [groups.orcs]
                members = { orc = 2 }
                [[matchups]]
                a = "orcs"
                b = "orcs"
                """
            ),
            duels=20,
        )


# Against duels and real dice

EVERYTHING = """
system = "blank"
max_rounds = 8
[rulebook]
keys.fighter = { skill = 0, regrows = 0, nerve = 0 }
keys.weapon = { dice = "d3", reach = false, rends = false }
keys.armor.points = 0
fight.initiative = "d3 + skill"
fight.out = "hp <= 0 or allies < nerve"
fight.dead = "hp <= -3"
turn.fury = "d2 == 2"
turn.me.wary = "true"
attack.made = "weapon.reach or not behind"
attack.hit = "d6 + skill + fury + (allies > enemies) - number + (not target.wary) >= 3"
attack.damage = "weapon.dice + marks + (round % 2) - (target.plate > 0) + (hp * 2 <= max_hp)"
attack.follow_up = "weapon if hit and weapon.rends else none"
attack.me.marks = "min(marks + hit, 1)"
attack.me.hp = "hp - (not hit)"
attack.target.plate = "target.plate - damage"
round_end.me.hp = "hp + regrows - (d4 == 1)"
[rulebook.state]
wary = { start = false, lasts = "bout" }
marks = { start = 0, lasts = "turn" }
plate = { start = "armor.points", least = 0, most = "armor.points" }

[variants]
lots = {}
together = { fight = { ties = "together", tiebreak = "d2" } }
anew = { fight = { each_round = true, ties = "together", initiative = "d2 + (hp > 4)" } }

[fighters]
knight = { hp = 12, skill = 1, armor = { points = 12 }, weapon = [{ rends = true }, {}] }
priest = { hp = 8, heal = { amount = "d6+2", uses = 2, below = 0.4 } }
mage = { hp = 6, weapon = [{ targets = 3, uses = 1, reach = true }, { reach = true }] }
troll = { hp = 11, regrows = 1, weapon = { dice = "d4", targets = 2 } }
runt = { hp = 5, skill = 1, nerve = 1 }
shaman = { hp = 4, heal = { amount = "d4", uses = 1, below = 0.5 } }
"""
PARTY = """
[groups]
party = { members = ["knight", "priest", "mage"], front = 2, targeting = "weakest" }
runts = { members = { runt = 3, shaman = 1 }, targeting = "random" }
trolls = { members = ["troll", "runt", "troll"], front = 2 }
[[matchups]]
a = "party"
waves = ["runts", "trolls"]
rest = 0.25
"""


WITHOUT_DICE = """
system = "blank"
[rulebook]
keys.fighter = { speed = 0, regrows = 0, nerve = 0 }
keys.weapon = { dice = 1, reach = false, rends = false }
fight.initiative = "speed + 20 * (hp > 6)"
fight.dead = "hp <= -4"
attack.made = "weapon.reach or not behind"
attack.damage = "weapon.dice + (allies > enemies) + marks + (round % 2) + number - target.wary"
attack.follow_up = "weapon if weapon.rends else none"
attack.me.marks = "1"
turn.me.wary = "true"
turn.me.hp = "hp - (regrows < 0)"
round_end.me.hp = "hp + regrows"
state = { wary = { start = false, lasts = "bout" }, marks = { start = 0, lasts = "turn" } }
"""


@pytest.mark.parametrize("seed", range(6))
def test_fights_without_chance_go_alike_blow_for_blow(seed):
    pick = random.Random(seed).choice

    speeds = random.Random(seed).sample(range(11), 11)  # a tie would be settled by lot
    names = [f"number {speed}" for speed in speeds]

    def fighter(speed):
        weapon = {"dice": pick(range(3)), "reach": pick([True, False]), "rends": not pick(range(4))}
        heal = {"amount": pick([3, 9]), "uses": pick([1, 3]), "below": 0.5}
        return {
            "hp": pick(range(4, 30)),
            "speed": speed,
            "regrows": pick([0, 0, 1, -1]),
            "nerve": pick([0, 0, 0, 1]),
            "weapon": [weapon] * pick([1, 2]),
        } | pick([{}, {"heal": heal}])

    def group(members):
        return {"members": members, "targeting": pick(["focus", "weakest"]), "front": pick([2, 9])}

    out = pick(["hp <= 0", "hp <= 0 or allies < nerve"])
    both_ways(
        WITHOUT_DICE,
        f'fight.out = "{out}"\nfight.each_round = {pick(["true", "false"])}',
        fighters=dict(zip(names, map(fighter, speeds), strict=True)),
        groups={"party": group(names[:5]), "few": group(names[5:7]), "more": group(names[7:])},
        matchups=[{"a": "party", "waves": ["few", "more"], "rest": 0.2}],
    )


def test_ranks_healing_areas_and_waves_agree_with_real_dice():
    check_contract(scenario(EVERYTHING, PARTY), duels=96)


def test_the_contract_notices_a_kernel_that_always_picks_the_first(monkeypatch):
    best = aiming.Aiming._best
    monkeypatch.setattr(aiming.Aiming, "_best", lambda *given: best(*given[:3]))
    with pytest.raises(AssertionError, match="the kernel gives"):
        check_contract(scenario(EVERYTHING, PARTY), cells=1, duels=160)


D20 = """
variants.worn = { armor_model = "protection", wear = true, shield_model = "deflect" }
groups.party = { members = ["fighter 3", "rogue 3"], targeting = "focus" }
groups.foes = { members = { troll = 1, goblin = 2 }, front = 2 }
matchups = [{ a = "party", b = "foes", distance = 60 }]
"""


def test_d20_agrees_with_real_dice():
    check_contract(scenario(D20), duels=160)


@pytest.mark.parametrize(
    ("text", "a", "b"),
    [
        (EVERYTHING, "knight", "troll"),
        (EVERYTHING, "priest", "shaman"),
        (D20, "troll", "fighter 5"),
        ('system = "layered"\nmax_rounds = 30', "knight", "knight"),
    ],
    ids=["follow-ups", "healers", "d20", "layered"],
)
def test_groups_of_one_agree_with_duels(text, a, b):
    keys = {"groups": {"one": {"members": [a]}}, "matchups": [{"a": [a, "one"], "b": b}]}
    plan = scenario(text, **keys)._plan()
    runner = Runner(plan.settings.max_rounds, duels=16_000, jobs=1)
    found = runner.tallies(cell.game for cell in plan.cells)
    for duel, group in zip(found[::2], found[1::2], strict=True):
        assert group.detail and not duel.detail
        shares = [one.ends.sum(axis=1) / one.duels for one in (duel, group)]
        np.testing.assert_allclose(*shares, atol=0.025)
        error = np.hypot(duel.events.std(axis=0), group.events.std(axis=0)) / 4
        gap = np.abs(duel.events.mean(axis=0) - group.events.mean(axis=0))
        assert np.all(gap <= 5 * error + 0.01), gap / error
        for name, sums in duel.milestones.items():
            assert group.milestones[name] == pytest.approx(sums, rel=0.1, abs=50)


# Initiative


@pytest.mark.parametrize("rats", [3, 20])
def test_a_tie_for_initiative_goes_by_an_even_lot(rats):
    found = sample(
        game(
            BLANK,
            f"""
            fight.initiative = "d2"
            [fighters]
            hero = {{ hp = 1, weapon = {{ dice = 1 }} }}
            rat = {{ hp = 9, weapon = {{ dice = 1 }} }}
            [groups.rats]
            members = {{ rat = {rats} }}
            [[matchups]]
            a = "hero"
            b = "rats"
            """,
        )
    )
    # Whoever is first of all strikes, and each is as likely to be.
    assert each(found, DEALT)[0] == pytest.approx(1 / (rats + 1), abs=0.01)
    assert each(found, DEALT)[1:] == pytest.approx([1 / rats] * rats, abs=0.012)


# Attacks that read no state

PLAIN = """
system = "blank"
max_rounds = 8
[rulebook]
keys.fighter = { speed = 0, hide = 0, skill = 0 }
keys.weapon.dice = "d3"
"""
FLAGS = ["true", "false"]
MELEE = """
fight.initiative = "d3 + skill"
fight.dead = "hp <= -2"
attack.hit = "d6 + skill >= 2 + number"
attack.damage = "max(weapon.dice - target.hide, 0)"
[fighters]
knight = { hp = 12, skill = 1, hide = 1, weapon = [{ dice = "d6" }, {}] }
squire = { hp = 6, weapon = {} }
troll = { hp = 11, hide = 2, weapon = [{ dice = "d4" }, {}, {}] }
runt = { hp = 3, skill = 1, weapon = {} }
"""


def sides(a, b, ours="engaged", theirs="engaged", **matchup):
    groups = {"us": {"members": a, "targeting": ours}, "them": {"members": b, "targeting": theirs}}
    return {"groups": groups, "matchups": [{"a": "us", "b": "them", **matchup}]}


@pytest.mark.parametrize("seed", range(14))
def test_plain_fights_without_chance_go_alike_blow_for_blow(seed):
    dice = random.Random(seed)
    pick, size = dice.choice, [2, 5, 11, 13, 16, 17, 33, 64][seed % 8]
    kinds = min(size, 11)
    unit, split = pick([1, 1, 14, 100]), pick(range(1, size))
    fighters = {
        f"number {speed}": {
            "hp": pick(range(3, 10)) * unit + 1,
            "speed": speed,
            "hide": pick([0, 0, 1]),
            "weapon": [{"dice": pick(range(10)) * unit} for _ in range(pick([1, 1, 1, 3]))],
        }
        for speed in dice.sample(range(kinds), kinds)
    }
    names = [*fighters, *dice.choices([*fighters], k=size - kinds)]
    rules = f"""
        fight = {{ initiative = "speed", out = "hp <= {pick([0, 2, -3])}", dead = "hp <= -5" }}
        attack.damage = "max(weapon.dice - target.hide, 0) + target.unready"
        state.unready = {pick(["true", "false"])}
        turn.me.unready = "false"
        """
    ways, first = (pick(["focus", "weakest"]) for _ in "ab"), pick([{}, {}, {"first": "b"}])
    first = first if size == kinds else {"first": pick("ab")}  # else they would draw lots
    top = sides(names[:split], names[split:], *ways, **first) | {"fighters": fighters}
    both_ways(PLAIN, rules, rounds=pick([1, 12, 12]), is_plain=True, **top)


@pytest.mark.parametrize("seed", range(9))
def test_plain_fights_with_healers_go_alike_blow_for_blow(seed):
    dice = random.Random(seed)
    pick, size = dice.choice, [4, 5, 7][seed % 3]
    fighters = {
        f"number {speed}": {
            "hp": pick([8, 8, 16]),  # so that shares tie
            "speed": speed,
            "weapon": [{"dice": pick([2, 4, 9])}] * pick([1, 1, 2]),
        }
        for speed in dice.sample(range(size), size)
    }
    for own in [*fighters.values()][1::2]:
        own["heal"] = {"amount": pick([2, 6, 30]), "uses": pick([1, 4]), "below": pick([0.6, 1])}
    rules = f"""
        fight = {{ initiative = "speed", dead = "hp <= -7", raised_from_zero = {pick(FLAGS)} }}
        attack.damage = "weapon.dice + 3 * target.unready"
        state.unready = true
        turn.me.unready = "false"
        actions.heal.fallen = {FLAGS[seed < 2]}
        """
    names, ways = [*fighters], (["focus", "weakest"][seed >> at & 1] for at in (0, 1))
    top = sides(names[: size // 2], names[size // 2 :], *ways) | {"fighters": fighters}
    assert both_ways(PLAIN, rules, is_plain=True, **top).detail.deed("heal").any()


RESCUE = """
attack.damage = "weapon.dice"
fight.initiative = "speed"
[fighters]
ogre = { hp = 99, speed = 2, weapon = { dice = 7 } }
priest = { hp = 9, speed = 1, heal = { amount = "2d4", uses = 1, below = 0.5 } }
page = { hp = 3, weapon = { dice = 1 } }
"""


def test_a_plain_healer_rolls_and_one_who_gets_up_strikes():
    one = game(PLAIN, RESCUE, **sides(["page", "priest"], ["ogre"], theirs="focus"))
    kernel = ArrayKernel(one.fight, 1, 1)
    found = kernel.sample((0,), 40_000)
    # From -4, 2d4 raises the page with 5 to 8, in 4, 3, 2 and 1 of 16 throws; 8 stops at 3.
    left = (4 * 1 + 3 * 2 + 2 * 3 + 1 * 3) / 16
    assert kernel.blows and each(found, DOWN) == [1, 0, 0]
    assert each(found, DEALT)[0] == pytest.approx(10 / 16, abs=0.01)
    assert each(found, HP_LEFT)[0] == each(found, tally.HEALING)[1] == pytest.approx(left, abs=0.02)
    assert each(found, TAKEN)[0] == 7 and found.events[:, tally.DICE].sum() == 2 * found.duels


@pytest.mark.parametrize(
    "line",
    [
        'actions.heal.when = "me.heal and target.hp < hp"',
        'actions.heal.amount = "-2"',
        "actions.heal.takes = 0",
        "actions.heal.targets = 2",
        'state.tired = 0\nactions.heal.me.tired = "1"\nattack.hit = "not tired"',
    ],
    ids=["own wounds", "harms", "free", "several", "tires"],
)
def test_aid_that_is_more_than_plain_is_left_to_the_queues(line):
    rules = RESCUE.replace('"2d4"', "5").replace("speed = 1,", "speed = 1, weapon.dice = 2,")
    top = sides(["page", "priest"], ["ogre"], theirs="focus")
    assert not ArrayKernel(game(PLAIN, line, rules, **top).fight, 1, 1).blows
    both_ways(PLAIN, line, rules, **top)


@pytest.mark.parametrize(
    "top",
    [
        sides(["knight", "squire", "squire"], ["runt", "troll", "runt", "runt"]),
        sides(["squire", "knight"], ["troll", "runt", "runt"], "random", "weakest"),
        sides({"squire": 3}, {"runt": 5}, "engaged", "random"),
    ],
    ids=["mixed", "targeting", "copies"],
)
def test_plain_fights_agree_with_real_dice(top):
    check_contract(scenario(PLAIN, MELEE, **top), duels=240)


@pytest.mark.parametrize(
    ("system", "a", "b"),
    [
        ("d20", "fighter 6, 2 rogue 3, cleric 5", "ogre, 14 goblin"),  # flat-footed, and healed
        ("5e", "2 ogre, 3 guard", "30 goblin, bandit"),
    ],
)
def test_plain_fights_in_step_agree_with_the_general_kernel(system, a, b):
    one = sim.Scenario(system=system, matchups=[{"a": a, "b": b}])._plan().cells[0].game
    kernel = ArrayKernel(one.fight, 12, 1)
    assert kernel.blows
    in_step, kernel.blows = kernel.sample((0,), 30_000), None
    assert not disagreement(in_step, kernel.sample((1,), 8_000))


POSTS = """
attack.damage = "weapon.dice"
[fighters]
hero = { hp = 5, weapon = [{ dice = 1 }, { dice = 1 }, { dice = 1 }] }
post = { hp = 2, weapon = { dice = 0 } }
"""


@pytest.mark.parametrize("posts", [7, 15, 20, 63, 70])
def test_a_target_is_picked_evenly_and_kept_from_turn_to_turn(posts):
    one = game(PLAIN, POSTS, **sides(["hero"], {"post": posts}))
    kernel = ArrayKernel(one.fight, 2, 1)
    found = kernel.sample((0,), 40_000, 0)
    assert found.detail.down[1, 3] == found.duels  # six blows, and none wasted
    assert each(found, DOWN)[1:] == pytest.approx([3 / posts] * posts, abs=0.009)


@pytest.mark.parametrize("theirs", ["engaged", "random"])
def test_random_targeting_picks_anew_for_each_attack(theirs):
    one = game(PLAIN, POSTS, **sides(["hero"], {"post": 5}, "random", theirs))
    found = ArrayKernel(one.fight, 1, 1).sample((0,), 40_000, 0)
    assert found.detail.down[1, 0] / found.duels == pytest.approx(4 / 5 * 3 / 5, abs=0.01)


def test_a_plain_attack_keeps_a_chance_far_smaller_than_a_slot():
    rare = POSTS.replace('"weapon.dice"', '"weapon.dice * (d100 + d100 + d5 == 3)"')
    top = sides({"hero": 4}, {"post": 1}, first="a")
    found = ArrayKernel(game(PLAIN, rare, **top).fight, 10, 1).sample((0,), 40_000, 0)
    assert found.detail.members[..., DEALT].sum() == pytest.approx(
        40_000 * 10 * 12 / 50_000, abs=36
    )


def test_an_error_against_one_who_is_never_struck_is_no_error():
    rules = """
        attack.damage = "2 // (d2 - target.hide)"
        [fighters]
        hero = { hp = 99, weapon = {} }
        ghost = { hp = 9, hide = 1, weapon = {} }
        """
    one = game(PLAIN, rules, **sides(["hero"], ["hero", "ghost"], "focus"))
    assert each(sample(one), TAKEN) == pytest.approx([2 * 12 * 1.5, 12 * 1.5, 0], abs=0.1)


# The runner


def test_a_chunk_does_not_depend_on_what_its_worker_played_before():
    fresh, used = (ArrayKernel(game(EVERYTHING, PARTY).fight, 3, 16) for _ in range(2))
    used.sample((7,), 500, 0)
    np.testing.assert_equal(*(counts(one.sample((1,), 70_000, 5)) for one in (fresh, used)))


def test_a_block_of_fights_is_freed_without_the_collector():
    gc.collect()
    gc.disable()
    try:
        sample(game(EVERYTHING, PARTY), 2)
        assert not any(isinstance(one, field.Field) for one in gc.get_objects())
    finally:
        gc.enable()


def test_chunks_add_up_alike_on_any_number_of_workers():
    fighters = "fighters.rat = { hp = 3, weapon = { dice = 'd3' } }"
    top = {"groups": {"rats": {"members": {"rat": 8}}}, "matchups": [{"a": "rats", "b": "rats"}]}
    one = game(fighters, BLANK, **top)
    alone, shared = (sample(one, 70_000, jobs=jobs) for jobs in (1, 2))
    np.testing.assert_equal(counts(alone), counts(shared))
    assert alone.detail.health[..., -1].sum() == alone.detail.members[..., HP_LEFT].sum()
    assert alone.detail.down.sum(axis=1).tolist() == [70_000] * 2
