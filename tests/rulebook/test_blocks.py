"""Features, conditions, actions and reactions, against arithmetic.

Most of these fights have no chance in them, so the referee and the array kernel must agree on every
count, and a duel's tables too.
"""

import tomllib

import numpy as np
import pytest
from jsonschema import Draft7Validator

import sim
from sim import systems
from sim.engine.play import real
from sim.scenario.schema import scenario_schema

pytestmark = pytest.mark.filterwarnings("ignore::sim.SimWarning")
approx = pytest.approx


def scenario(rules, a="hero", b="foe", rounds=3, fighters="", **matchup):
    """Everyone has 100 hit points and deals their `might`. A acts first."""
    keys = tomllib.loads(f"[rulebook]\n{rules}\n[fighters]\n{fighters}")
    book = {
        "keys": {"fighter": {"hp": 100, "might": 0, "role": "none"}},
        "attack": {"damage": "might"},
    }
    everyone = {name: {"role": name} for name in ("hero", "foe", "friend", "boss")}
    for name, own in keys["fighters"].items():
        everyone[name] |= own
    sides = {"a": a} | ({} if "waves" in matchup else {"b": b})
    return sim.Scenario(
        system=book,
        rulebook=keys["rulebook"],
        max_rounds=rounds,
        fighters=everyone,
        groups={"party": {"members": ["hero", "friend"], "targeting": "focus"}},
        matchups=[sides | {"first": "a"} | matchup],
    )


def play(*args, **keys):
    """The members' table of a fight without chance, by name."""
    results = sim.run(scenario(*args, **keys), duels=16, jobs=1)
    (cell,), runner = results._study.plan.cells, results._study.runner
    game = cell.game._in_full()
    (arrays,), played = runner.tallies([game]), real.play(game.fight, runner.max_rounds, 16)
    for name in ("members", "waves", "health", "moved"):
        np.testing.assert_equal(getattr(arrays.detail, name), getattr(played.detail, name), name)
    for name in arrays.detail.deeds | played.detail.deeds:
        np.testing.assert_equal(arrays.detail.deed(name), played.detail.deed(name), name)
    (own,) = runner.tallies([cell.game])
    np.testing.assert_allclose(own.events.sum(axis=0), played.events.sum(axis=0))
    results.narrate()
    names = cell.side(0).names() + cell.side(1).names()
    columns = ("down", "dead", "left", "dealt", "taken", "fled", "healing")
    rows = played.detail.members.mean(axis=0) / [1, 1, *[game.scale] * 3, 1, game.scale]
    return {n: dict(zip(columns, row, strict=True)) for n, row in zip(names, rows, strict=True)} | {
        "results": results
    }


# Features and conditions


def test_a_line_that_a_block_brings_in_is_0_while_it_is_not_in_force():
    found = play("""
        attack.damage = "usual + 1"
        [rulebook.features.late]
        when = "round == 3"
        attack.extra = "10"
        attack.damage = "usual + extra"
        [rulebook.features.echo]
        attack.damage = "usual + 2 * extra"
    """)
    assert found["hero"]["dealt"] == 1 + 1 + 31


@pytest.mark.parametrize(
    ("until", "turns", "mine", "theirs"),
    [
        ("turn starts", 1, 1, 0),  # gone before the bearer acts
        ("turn ends", 1, 1, 1),
        ("turn ends", 2, 2, 2),
        ("source's turn starts", 1, 1, 1),
        ("source's turn ends", 1, 2, 1),  # the turn in which it was given does not count
        ("source's turn starts", 3, 3, 3),
    ],
)
def test_a_condition_lasts_so_many_turns(until, turns, mine, theirs):
    found = play(
        f"""
        attack.damage = "0"
        [rulebook.conditions.marked]
        until = "{until}"
        turns = {turns}
        attack.damage = "1"
        attacked.damage = "1"
        [rulebook.actions.mark]
        listed = "role == 'hero'"
        takes = 0
        uses = 1
        gives.marked = "true"
        """,
        rounds=6,
    )
    assert (found["hero"]["dealt"], found["foe"]["dealt"]) == (mine, theirs)


def test_a_lesser_value_does_not_replace_a_greater():
    rules = """
        attack.gives.afraid = "[3, 1, 0][round - 1] if role == 'hero' else 0"
        conditions.afraid.attack.damage = "afraid"
    """
    assert play(rules)["foe"]["dealt"] == 3 + 1 + 1
    assert play(rules + "conditions.afraid.keeps_greater = true")["foe"]["dealt"] == 3 * 3


def test_a_step_as_a_condition_ends():
    found = play(
        """
        attack.gains.hasted = "round == 1 and role == 'hero'"
        [rulebook.conditions]
        hasted = { until = "turn ends", ends.gains.spent = "true", attack.damage = "10" }
        spent = { until = "turn ends", fight.can_act = "false" }
        """,
        rounds=5,
        fighters="hero.might = 1",
    )
    # It ends as the second turn does, which is still under way, so the third is lost.
    assert found["hero"]["dealt"] == 1 + 10 + 0 + 1 + 1


def test_a_new_concentration_ends_the_old():
    found = play(
        """
        [rulebook.conditions]
        focused = {}
        cursed = { while = "source.focused", attacked.damage = "usual + 1" }
        doomed = { while = "source.focused", attacked.damage = "usual + 10" }
        [rulebook.actions]
        spell = { takes = 0, once.me.focused = "false", gains.focused = "true" }
        curse = { extends = "spell", when = "round == 1", gives.cursed = "true" }
        doom = { extends = "spell", when = "round == 3", gives.doomed = "true" }
        """,
        fighters='hero.priorities = ["curse", "doom"]',
    )
    assert found["hero"]["dealt"] == 1 + 1 + 10


def test_sleep_ends_when_hurt_but_not_by_the_blow_that_brings_it():
    found = play(
        """
        attack.damage = "might if round != 2 or role == 'foe' else 0"
        attack.gives.asleep = "round == 1 and role == 'hero'"
        conditions.asleep = { until = "hurt", fight.can_act = "false" }
        """,
        fighters="hero.might = 1\nfoe.might = 5",
    )
    assert found["foe"]["dealt"] == 5


def test_an_aura_reads_friends_and_foes():
    found = play(
        """
        actions.attack.prefer = "0"
        attack.damage = "sum(f.might for f in friends) + 10 * len(foes) + 100 * side_size"
        """,
        a="party",
        rounds=1,
        fighters="hero.might = 1\nfriend.might = 2\nhero.hp = 500\nfriend.hp = 500\nfoe.hp = 500",
    )
    assert [found[name]["dealt"] for name in ("hero", "friend", "foe")] == [212, 211, 120]


# Damage and saving throws go one way

WARD = """
    state.ward = 7
    state.jolts = 0
    hurt.lost = "max(damage - ward, 0)"
    hurt.me.ward = "max(ward - damage, 0)"
    hurt.me.jolts = "jolts + 1"
    attack.damage = "might if role == 'hero' else jolts"
    attack.gives.bleeding = "role == 'hero'"
    conditions.bleeding.turn.me.damage = "2"
"""


@pytest.mark.parametrize("a", ["hero", "1 hero"])
def test_a_bleed_meets_temporary_hit_points_and_counts_as_its_sources(a):
    found = play(WARD, a=a, fighters="hero.might = 3")
    assert (found["hero"]["dealt"], found["foe"]["left"]) == (3 * 5, 100 - 15 + 7)
    assert found["foe"]["dealt"] == 2 + 4 + 6  # each blow and each bleed is one jolt
    table = found["results"].actions.set_index(["fighter", "name"])
    assert table.damage["hero", "bleeding"] == 6
    assert table.damage["hero", "attack"] == 9
    assert (table.uses["foe", "bleeding"], table.rounds["foe", "bleeding"]) == (1, 3)


def test_thorns_count_as_their_owners():
    found = play(
        """
        features.thorns = { when = "role == 'foe'", attacked.me.damage = "4" }
        """,
        fighters="hero.might = 1",
    )
    assert (found["foe"]["dealt"], found["hero"]["dealt"], found["hero"]["left"]) == (12, 3, 88)


SAVES = """
    [rulebook.steps."saves(dc)"]
    bonus = "0"
    result = "d4 + bonus >= dc"
    [rulebook.features.blessed]
    when = "role == 'foe'"
    saves.bonus = "usual + 1"
    [rulebook.actions.zap]
    listed = true
    target.damage = "(not target.saves(4)) + 10 * (not target.saves(3))"
"""


@pytest.mark.parametrize("exact", [True, False])
def test_one_line_helps_every_save_and_each_call_rolls_anew(exact):
    results = sim.run(scenario(SAVES, a="hero" if exact else "1 hero", rounds=1), exact=exact)
    row, close = results.summary.iloc[0], {"abs": 1e-9 if exact else 0.2}
    assert row.damage_per_round_a == approx(2 / 4 + 10 * 1 / 4, **close)
    assert row.damage_per_round_b == approx(3 / 4 + 10 * 2 / 4, **close)
    assert row.dice_per_round == approx(4)


def test_a_step_changes_its_fighter_only_where_it_is_reached():
    found = play(
        """
        attack.damage = "10 if role == 'hero' and round != 2 and not target.saves() else 0"
        [rulebook.steps.saves]
        result = "false"
        [rulebook.features.legend]
        state.resistances = 2
        saves.result = "usual or resistances > 0"
        saves.me.resistances = "max(resistances - 1, 0)"
        """,
        rounds=5,
    )
    assert found["hero"]["dealt"] == 0 + 0 + 0 + 10 + 10


def test_two_calls_in_one_step_both_count():
    found = play(
        """
        state.tries = 0
        attack.damage = "target.saves() + target.saves() if role == 'hero' else tries"
        steps.saves = { result = "1", me.tries = "tries + 1" }
        """
    )
    assert found["foe"]["dealt"] == 2 + 4 + 6


# Actions


def test_an_action_takes_its_numbers_from_each_item():
    found = play(
        """
        keys.fighter.wands = { default = [], gear = "weapons" }
        keys.weapon = { force = 0, charges = 0 }
        [rulebook.actions.zap]
        each = "wands"
        uses = "item.charges"
        regains.turn = "round == 5 and item.force == 100"
        attack.damage = "item.force // 10"
        """,
        rounds=6,
        fighters="""
            hero.might = 1
            hero.priorities = ["great wand", "zap"]
            hero.wands = [
              { name = "small wand", force = 30, charges = 2 },
              { name = "great wand", force = 100, charges = 1 },
            ]
        """,
    )
    assert found["hero"]["dealt"] == 10 + 3 + 3 + 1 + 10 + 1


def test_a_spell_is_cast_at_the_level_of_its_slot():
    found = play(
        """
        state = { low = 1, high = 1 }
        [rulebook.actions.bolt]
        listed = true
        once.slot = "2 if high else 1"
        costs = { low = "slot == 1", high = "slot == 2" }
        target.damage = "10 * slot"
        """
    )
    assert found["hero"]["dealt"] == 20 + 10


def test_a_fighters_own_blocks_are_theirs_alone_and_can_be_swept():
    own = """
        hero.features.strong.attack.damage = "usual + 1"
        hero.actions.bash = { uses = 1, attack.damage = "20", attack.gives.dazed = "true" }
        hero.conditions.dazed = { until = "turn ends", fight.can_act = "false" }
        foe.might = 5
    """
    found = play("", fighters=own)
    assert (found["hero"]["dealt"], found["foe"]["dealt"]) == (21 + 1 + 1, 10)
    swept = sim.run(
        scenario("", fighters=own).vary(sweep={"a.actions.bash.uses": [1, 2]}), exact=True
    )
    assert list(swept.summary.damage_per_round_a * 3) == approx([23, 43])


def test_a_change_to_a_fighters_own_block_keeps_the_rest_and_gives_it_to_nobody_else():
    own = 'hero.actions."shield bash" = { uses = 1, attack.damage = "20" }\nfriend.might = 1'
    party = scenario("", a="party", fighters=own)
    twice = {"fighters": {"hero": {"actions": {"shield bash": {"uses": 2}}}}}
    for change in ({"variants": {"twice": twice}}, {"sweep": {"a.actions.shield bash.uses": [2]}}):
        members = sim.run(party.vary(**change), duels=16).members
        assert list(members.damage_dealt) == [40, 3, 0]
    with pytest.warns(sim.SimWarning, match='no "bsah" among their own actions'):
        sim.run(party.vary(sweep={"a.actions.bsah.uses": [2]}), duels=16)


def test_a_books_action_can_be_swept_and_tuned():
    rules = "actions.bolt = { listed = \"role == 'hero'\", uses = 1, attack.damage = '10' }"
    swept = scenario(rules).vary(sweep={"rules.actions.bolt.attack.damage": [3, 6]})
    assert list(sim.run(swept, exact=True).summary.damage_per_round_a) == approx([1, 2])
    tuned = sim.tune(scenario(rules), "rules.actions.bolt.uses", (1, 9), "damage_per_round_a=6.7")
    assert tuned["rules.actions.bolt.uses"][0] == 2
    key = "rules.actions.bolt.attack.damage"  # over three rounds
    assert sim.tune(scenario(rules), key, (1, 9), "damage_per_round_a=1.4")[key][0] == 4
    assert Draft7Validator(scenario_schema(systems.load("blank"))).is_valid(
        {"system": "blank", "matchups": [], "sweep": {key: [3, 6]}}
    )


def test_several_places_in_the_order():
    found = play("fight.turns = \"3 if role == 'foe' else 1\"", fighters="foe.might = 1")
    assert found["foe"]["dealt"] == 9


def test_the_stunned_do_not_heal():
    rules = """
        attack.gives.stunned = "role == 'foe'"
        conditions.stunned.fight.can_act = "false"
    """
    keys = {
        "fighters": "foe.might = 30\nhero.heal = { amount = 30, uses = 5 }",
        "first": "b",
        "rounds": 4,
    }
    assert play("", **keys)["hero"]["left"] == 70
    assert play(rules, **keys)["hero"]["down"]


# Reactions


def test_a_reaction_cancels_an_enemys_action():
    found = play(
        """
        [rulebook.actions]
        blast = { level = "round", target.damage = "10" }
        counter = { after = "enemy's action", when = "trigger.level == 2", cancels = true }
        """,
        fighters='hero.priorities = ["blast"]\nfoe.priorities = ["counter"]',
    )
    assert found["hero"]["dealt"] == 20


def test_the_dying_burst_even_as_the_fight_ends():
    rules = """
        fight.dead = "true"
        [rulebook.actions.burst]
        after = "dying"
        targets = "all"
        target.damage = 60
        listed = "role == 'foe'"
    """
    found = play(rules, a="party", fighters="hero.might = 100\nfriend.hp = 50")
    assert (found["hero"]["left"], found["friend"]["dead"], found["foe"]["dealt"]) == (40, 1, 120)
    assert play(rules, fighters="hero = { might = 100, hp = 60 }")["results"].summary.draw[0] == 1


def test_one_who_falls_may_rise_at_once():
    rules = 'actions.rally = { listed = true, after = "falling", on = "self", uses = 1, me.hp = 1 }'
    assert play(rules, rounds=9, fighters="hero.might = 60")["results"].summary.rounds_mean[0] == 3


def test_what_is_cast_before_the_fight():
    found = play(
        """
        [rulebook.conditions]
        warded.attacked.damage = "usual - 1"
        keen.attack.damage = "usual + 3"
        [rulebook.actions]
        ward = { after = "start", on = "self", takes = 0, gains.warded = true }
        whet = { after = "start", on = "self", gains.keen = true }
        late = { after = "start", target.damage = 50 }
        """,
        fighters='hero.priorities = ["ward", "whet", "late"]\nfoe.might = 2',
    )
    assert (found["hero"]["dealt"], found["foe"]["dealt"]) == (9, 3)


def test_the_fled_are_not_down():
    found = play(
        "fight.fled = \"hp < 50 and role == 'foe'\"",
        b="foe, boss",
        rounds=2,
        a="party",
        fighters="hero.might = 60",
    )
    assert (found["foe"]["fled"], found["foe"]["down"], found["boss"]["taken"]) == (1, 0, 60)


# A day


def test_a_rest_runs_its_step_for_each_who_lives():
    rules = """
        attack.gives.sick = "role == 'foe'"
        conditions.sick.turn.me.damage = "1"
        rests.short.me.hp = "max(hp, 0) + 15"
        actions.attack.prefer = "-target.hp"
    """
    fighters = """
        hero = { might = 20, hp = 30 }
        friend = { might = 20, hp = 60 }
        foe = { might = 40, hp = 20 }
        boss = { might = 100, hp = 500 }
    """
    waves = ["foe", {"rest": "short"}, "boss", "foe"]
    found = play(rules, a="party", rounds=20, waves=waves, first="b", fighters=fighters)
    # The hero falls, wakes with 15 and no sickness, and falls again. So does the friend.
    assert (found["hero"]["taken"], found["friend"]["dealt"]) == (140, 40)
    day = found["results"].encounters
    assert (list(day.reached), list(day.lost)) == ([1, 1, 0], [0, 1, 0])
    assert day.hp_share[0] == approx(60 / 90)


def test_a_day_says_what_is_left_of_each_supply():
    rules = """
        state.arrows = { start = 8, supply = "missiles" }
        state.thrown = { start = 0, most = 2, supply = "missiles" }
        attack.me.arrows = "arrows - 1"
        attack.me.thrown = "thrown + 1"
        actions.shout = { listed = true, on = "self", takes = 0, uses = 4, regains.short = true }
        rests.short.me.hp = "hp"
    """
    fighters = """
        hero = { might = 10, hp = 30 }
        friend = { might = 10, hp = 30 }
        foe = { might = 0, hp = 40 }
    """
    waves = ["foe", {"rest": "short"}, "foe", "foe"]
    day = play(rules, a="party", rounds=20, waves=waves, first="a", fighters=fighters)
    day = day["results"].encounters  # each of the two takes two turns a wave
    assert list(day.missiles_share) == approx([12 / 20, 8 / 20, 4 / 20])
    assert list(day.shout_share) == approx([1 / 2, 1 / 2, 0])


def test_a_condition_that_nothing_gives_is_warned_of():
    rules = """
        conditions.dazed.attack.damage = "0"
        conditions.held.includes = ["dazed"]
        conditions.cursed.attack.damage = "0"
    """
    fighters = 'hero = { might = 50, actions.grab.gives.held = "true" }'
    with pytest.warns(sim.SimWarning) as said:
        sim.run(scenario(rules, fighters=fighters), duels=16)
    (warning,) = [str(one.message) for one in said if "gives it" in str(one.message)]
    assert "conditions.cursed" in warning


def test_too_many_actions_are_refused():
    rules = "\n".join(f"actions.trick{n}.listed = true" for n in range(200))
    with pytest.raises(sim.SimError, match="201 actions, past the limit of 200"):
        sim.run(scenario(rules), duels=16)


def test_a_sweep_that_empties_a_wave_keeps_the_rest_before_it():
    rules = 'rests.short.me.hp = "hp + 7"\nturn.me.hp = "hp - 10"\nattack.damage = "100"'
    day = scenario(rules, waves=["foe", {"rest": "short"}, "friend", "boss"])
    members = sim.run(day.vary(sweep={"b.members.friend": [0]}), duels=16).members
    assert members.hp_left[0] == 100 - 10 + 7 - 10


def test_count_and_bouts_are_groups_and_waves():
    rules = 'attack.damage = "d6"'
    one, other = (
        sim.run(scenario(rules, rounds=50, fighters="foe.hp = 9", **keys), duels=200).summary
        for keys in ({"count": 3, "bouts": 2}, {"waves": ["3 foe", "3 foe"], "rest": 1})
    )
    assert one.drop(columns="b").equals(other.drop(columns="b"))


# Older books


def test_a_line_or_state_with_a_newer_name_keeps_its_meaning():
    found = play(
        """
        state = { fled = false, out_of_breath = 0, acted = 5 }
        fight.out = "hp <= 0 or fled"
        turn.actions = "round - 1"
        turn.attacks = "actions + 1"
        attack.damage = "acted"
        attack.target.fled = "round == 3"
        """,
        a="1 hero",
    )
    assert (found["hero"]["dealt"], found["foe"]["down"], found["foe"]["fled"]) == (20, 1, 0)


def test_a_duel_with_too_many_states_is_sampled():
    rules = """
        state = { x = 0, y = 0 }
        attack.me = { x = "x + d20", y = "(y + x) % 97" }
        attack.damage = "10 if (x + y + target.hp) % 2 else 0"
    """
    row = sim.run(scenario(rules, rounds=100), duels=2000).summary.iloc[0]
    assert row.damage_per_attack_a == approx(5, abs=0.6)


# Mistakes

TRAPS = {
    "actions.zap.damage = '5'": r"actions.zap.damage: .*attack\.damage",
    "actions.zap = { listed = true, takes = 0, repeats = true }": r'repeats: "zap" .*for ever',
    "actions.attack = { takes = 0, repeats = true }": r'attack.repeats: "attack" .*for ever',
    "fight.priorities = \"['zapp']\"\nactions.zap = {}": r'no action "zapp". Did you mean "zap"',
    "attack.gives.dazd = 'true'\nconditions.dazed = {}": r'"dazd". Did you mean "dazed"',
    "conditions = { a.includes = ['b'], b.includes = ['a'] }": "a includes b includes a: a circle",
    "actions = { a.extends = 'b', b.extends = 'a' }": "a extends b extends a: a circle",
    "actions.a.extends = 'atack'": 'Did you mean "attack"',
    "actions.a.after = 'atacked'": 'Did you mean "attacked"',
    "conditions.a.until = 'turn end'": 'Did you mean "turn ends"',
    "features.a.attacked.damage = 'might'": r"me\.might .* or target\.might",
    "features.a.damage = '1'": r"Write attack\.damage",
    "features = { a.attack.x = '1', b.attack.x = '2' }": "brings in this line already",
    "features.a = { when = 'd2 == 1', attack.damage = '1' }": "cannot roll dice",
    "features.a = { when = 'can_act', fight.can_act = 'false' }": "a circle",
    "actions.a = { listed = true, costs.slot = 1 }": "only state can be spent",
    "actions.a = { listed = true, when = 'trigger.hit' }": "only a reaction has a trigger",
    "actions.a = { listed = true, on = 'self', attacks = 1 }": "Aim it at an enemy",
    "attack.follow_up = 'target.weapon if hit else none'": "with their own weapon",
    "".join(f"features.f{n}.attack.damage = 'usual + 1'\n" for n in range(5001)): "limit of 5,000",
}


@pytest.mark.parametrize("b", ["foe", "2 foe"])
@pytest.mark.parametrize(("rules", "said"), TRAPS.items(), ids=TRAPS.values())
def test_a_mistake_is_named_where_it_is_written(rules, said, b):
    with pytest.raises(sim.SimError, match=said) as raised:
        sim.run(scenario(rules, b=b), duels=10)
    assert raised.value.problems[0].key.startswith("rulebook")


def test_a_clock_too_long_to_solve_is_named():
    rules = """
        conditions.slow = { until = "turn ends", turns = 9999, attack.damage = "1" }
        attack.gives.slow = "d2 == 1"
    """
    with pytest.raises(sim.SimError, match=r"conditions\.slow\.turns: .*Leave out --exact"):
        sim.run(scenario(rules), exact=True)


def test_a_block_at_the_top_of_a_scenario_is_sent_to_the_rulebook():
    with pytest.raises(sim.SimError, match=r"under \[rulebook\.actions\]"):
        sim.run(scenario("").vary(actions={"zap": {"listed": True}}))


def test_a_misspelt_priority_is_named_on_its_fighter():
    with pytest.raises(sim.SimError, match=r'fighters.hero.priorities: .*Did you mean "zap"'):
        sim.run(scenario("actions.zap = {}", fighters='hero.priorities = ["zapp"]'))


@pytest.mark.parametrize(
    ("rules", "variant", "said"),
    [
        ("turn.actions = 2", {}, r"turn.actions: .*repeats"),
        ("actions.zap = { listed = true, when = 'round > 9' }", {}, '"zap" is never taken'),
        ("conditions.slow.turns = 2", {}, "slow.turns: counts no turns"),
        ("actions.zap = {}", {}, '"zap" is never taken.*List it'),
        (
            "attack = { die = 'd6', damage = 'die + 1' }\nfeatures.rage.attack.damage = 'usual'",
            {"attack": {"damage": "d8"}},
            'wipes out what "rage" did.*change die',
        ),
    ],
)
def test_a_rule_that_does_nothing_is_warned_of(rules, variant, said):
    with pytest.warns(sim.SimWarning, match=said):
        sim.run(scenario(rules).vary(variants={"only": variant}), duels=10)


@pytest.mark.parametrize(("exact", "b"), [(True, "foe"), (False, "foe"), (False, "2 foe")])
def test_damage_per_attack_leaves_out_what_no_attack_deals(exact, b):
    keys = {
        "system": "blank",
        "max_rounds": 3,
        "rulebook": {
            "attack": {"damage": "2"},
            "actions": {"zap": {"listed": True, "takes": 0, "target": {"damage": "5"}}},
        },
        "fighters": {"hero": {"hp": 99}, "foe": {"hp": 99}},
        "matchups": [{"a": "hero", "b": b}],
    }
    row = sim.run(keys, exact=exact, duels=64).summary.iloc[0]
    assert (row.damage_per_attack_a, row.damage_per_round_a) == approx((2, 7))


def test_an_action_before_the_fight_may_fall_on_an_enemy():
    found = play("""
        [rulebook.actions]
        ambush = { after = "start", listed = "role == 'hero'", target.damage = 7 }
        """)
    assert found["foe"]["taken"] == 7


def test_a_tie_goes_by_lot_after_an_action_before_the_fight():
    book = {
        "attack": {"damage": "9"},
        "actions": {"trap": {"after": "start", "listed": True, "target": {"damage": "d3"}}},
    }
    fight = {"fighters": {"post": {"hp": 9}}, "matchups": [{"a": "post", "b": "post"}]}
    row = sim.run(sim.Scenario(system=book, **fight), exact=True).summary.iloc[0]
    assert (row.win_a, row.win_b) == approx((0.5, 0.5))


def test_a_source_has_the_state_that_only_another_source_changes():
    found = play(
        """
        state.mana = 2
        conditions.marked = { while = "source.mana > 0", attacked.damage = "usual + 10" }
        [rulebook.actions]
        mark = { takes = 0, listed = "role == 'hero'", gives.marked = true }
        brood = { on = "self", listed = "role == 'foe'", costs.mana = 1, gives.marked = false }
        dare = { extends = "brood", when = "round == 9", gives.marked = true }
        """,
        fighters="hero.might = 1",
    )
    assert found["hero"]["dealt"] == 3 * 11


def test_two_conditions_that_end_each_other_both_end():
    found = play(
        """
        conditions.dazed = { while = "not source.dazed", attacked.damage = "usual + 10" }
        actions.glare = { takes = 0, listed = true, when = "round == 1", gives.dazed = true }
        """,
        fighters="hero.might = 1\nfoe.might = 1",
    )
    assert (found["hero"]["dealt"], found["foe"]["dealt"]) == (11 + 1 + 1, 3)


def test_a_condition_lapses_during_last_words():
    found = play(
        """
        conditions.warded = { while = "false", attacked.damage = "0" }
        actions.spite = { after = "falling", listed = true, gives.warded = true, attacks = 1 }
        """,
        fighters="hero.might = 100\nfoe.might = 7",
    )
    assert found["foe"]["dealt"] == 7


@pytest.mark.parametrize("a", ["hero", "party"])
def test_a_condition_that_is_not_in_force_has_no_source(a):
    found = play(
        """
        attack.damage = "might + 10 * (target.marked.source == me)"
        conditions.marked.until = "hurt"
        actions.mark = { takes = 0, when = "round == 2", gives.marked = true }
        """,
        a=a,
        fighters='hero = { might = 3, priorities = ["mark"] }',
    )
    assert found["hero"]["dealt"] == 3 + 13 + 3


@pytest.mark.parametrize("a", ["hero", "party"])
def test_changes_to_the_fighter_and_their_ally_add_up_when_that_is_themself(a):
    rules = """
        state.mana = 5
        attack.damage = "might * mana"
        [rulebook.actions.share]
        listed = "role == 'hero'"
        on = "ally"
        takes = 0
        me.mana = "mana - 1"
        target.mana = "target.mana + 3"
        """
    assert play(rules, a, fighters="hero.might = 1")["hero"]["dealt"] == 7 + 9 + 11


def test_a_condition_given_anew_hangs_on_its_new_source():
    rules = """
        conditions.marked = { while = "source.role == 'hero'", attacked.damage = "usual + 10" }
        attack.gives.marked = "role != 'foe'"
        """
    found = play(rules, "party", fighters="hero.might = 1\nfriend.might = 1")
    assert (found["hero"]["dealt"], found["friend"]["dealt"]) == (3, 33)


def test_a_reaction_does_not_reach_behind_the_front_rank():
    rules = """
        actions.sweep = { listed = "role == 'foe'", targets = 2, attacks = 1 }
        actions.jab = { listed = "role == 'foe'", after = "my attack", target.damage = "5" }
        [groups.ranks]
        members = ["hero", "friend"]
        front = 1
        """
    keys = tomllib.loads(f"[rulebook]\n{rules}")
    found = sim.run(scenario("").vary(keys | {"matchups": [{"a": "ranks", "b": "foe"}]}), duels=16)
    assert found.table("members").damage_taken.tolist() == [3 * 2 * 5, 0, 0]


@pytest.mark.parametrize("a", ["hero", "party"])
@pytest.mark.parametrize("jumble", ["0", "(jumble * 5 + d20) % 97"])
def test_hit_points_left_below_zero_are_true_whichever_kernel_plays(a, jumble):
    rules = f"""
        fight.out = "hp <= -10"
        state.jumble = 0
        attack = {{ damage = "might + (jumble > 100)", me.jumble = "{jumble}" }}
        """
    fighters = "hero = { hp = 1, might = 40 }\nfriend.hp = 1\nfoe.might = 3"
    row = sim.run(scenario(rules, a, fighters=fighters), duels=64).summary.iloc[0]
    assert row.hp_left_a == approx(1 + (a == "party") - 2 * 3)
    assert row.hp_left_a_low < row.hp_left_a < row.hp_left_a_high
