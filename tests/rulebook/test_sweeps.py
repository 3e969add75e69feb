"""A sweep's cells share their compiling, and each is still the fight that it is alone."""

from itertools import product

import pytest

from sim import Scenario, run

FIGHTERS = {
    "plain": {"hp": 20, "weapon": "longsword"},
    "reaper": {"hp": 20, "weapon": "scythe"},
    "shielded": {"hp": 20, "weapon": "dagger", "shield": "heavy steel shield", "armor": "hide"},
    "padded": {"hp": 20, "weapon": "scythe", "armor": {"bonus": 0, "points": 9}},
    "archer": {"hp": 31, "weapon": "heavy crossbow", "dex": 16, "armor": "hide"},
}
VARIANTS = {
    "plain": {},
    "worn": {"armor_model": "protection", "wear": True, "shield_model": "deflect"},
    "wounded": {"attack": {"bonus": "usual - 2 * (hp <= weapon.threat - 10)"}},
    "tired": {"attack": {"bonus": "usual - (round > weapon.multiplier)"}},
}


def cells(variants, a, b):
    matchups = [{"a": a, "b": b, "distance": 40}]
    return Scenario(fighters=FIGHTERS, variants=variants, matchups=matchups)._plan(quiet=True).cells


def test_each_cell_is_the_fight_that_it_is_alone():
    swept = cells(VARIANTS, list(FIGHTERS), list(FIGHTERS))
    assert len(swept) == 100
    for cell in swept[::3]:
        variant, a, b = cell.labels
        # A book of its own, with a line that nothing reads, so that it remembers no other cell.
        alone = VARIANTS[variant] | {"derived": {"unread": 1}}
        assert cells({variant: alone}, a, b)[0].game == cell.game


def test_what_kin_share_is_never_what_a_swept_key_reaches():
    """Each swept key is read in another roundabout way, and begins to differ at another cell."""
    lines = {
        "derived": {
            "quickness": "usual + max_hp // 10",
            "dodging": "usual + defense_roll",
            "shield_bonus": "usual + uses_left(weapon)",
        },
        "fight": {"out": "hp <= max_hp // 4 + weapon.multiplier"},
    }
    sweep = {
        "rules.defense_roll": [False, True],
        "a.weapon.uses": [0, 2],
        "a.hp": [20, 31],
        "a.str": list(range(10, 24, 2)),
    }

    def games(sweep, **more):
        variant = lines | {"derived": lines["derived"] | more}
        matchups = [{"a": "reaper", "b": "plain"}]
        own = Scenario(fighters=FIGHTERS, variants={"v": variant}, matchups=matchups, sweep=sweep)
        return [cell.game for cell in own._plan(quiet=True).cells]

    for point, game in list(zip(product(*sweep.values()), games(sweep), strict=True))[6::7]:
        one = {key: [value] for key, value in zip(sweep, point, strict=True)}
        assert games(one, unread=1) == [game]


@pytest.mark.parametrize("knack", ["2 * min_damage", "2 // min_damage"])
def test_a_fighter_who_comes_to_read_a_variants_key_reads_their_own(knack):
    """Under the first rules nobody reads `knack`, so it seems that one soldier does for all."""
    lines = {
        "attack": {"bonus": "usual + (knack if min_damage else 0)"},
        "derived": {"knack": knack},
    }
    matchups, sweep = [{"a": "plain", "b": "reaper"}], {"rules.min_damage": [0, 1]}
    own = Scenario(fighters=FIGHTERS, variants={"v": lines}, matchups=matchups, sweep=sweep)
    assert list(run(own, exact=True).summary.missed_a) == pytest.approx([9 / 20, 7 / 20])


def test_a_cell_has_the_very_same_figures_alone():
    def summary(weapons, **how):
        sweep = {"a.weapon": weapons, "rules.penetration": ["none", "universal"]}
        own = Scenario(fighters=FIGHTERS, matchups=[{"a": "plain", "b": "archer"}], sweep=sweep)
        return run(own, jobs=1, **how).summary.set_index("a.weapon")

    for how in ({"exact": True}, {"duels": 3000}):
        swept = summary("martial", **how)
        for weapon in ("greataxe", "rapier"):
            assert summary([weapon], **how).equals(swept.loc[weapon])
