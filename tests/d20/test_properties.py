"""What must hold for any fighters."""

import pytest
from helpers import damage, exact
from hypothesis import given, settings
from hypothesis import strategies as st

approx = pytest.approx

fighters = st.fixed_dictionaries(
    {
        "hp": st.integers(1, 16),
        "bab": st.integers(0, 7),
        "str": st.integers(6, 20),
        "dex": st.integers(6, 20),
        "weapon": st.sampled_from(["dagger", "+1 rapier", "heavy pick", "warhammer", "whip"]),
        "armor": st.sampled_from(["none", "leather", "+1 chain shirt", "half-plate"]),
        "shield": st.sampled_from(["none", "buckler", "tower shield"]),
        "natural_armor": st.integers(0, 4),
        "dr": st.sampled_from(["none", "2/-", "5/bludgeoning"]),
        "traits": st.sampled_from([[], ["undead", "fleshless"]]),
    }
)
variants = st.fixed_dictionaries(
    {
        "armor_model": st.sampled_from(["ac", "protection", "hybrid"]),
        "shield_model": st.sampled_from(["defense", "protection", "deflect"]),
        "penetration": st.sampled_from(["listed", "universal"]),
        "spillover": st.booleans(),
        "dex_cap": st.sampled_from(["defense", "all"]),
    }
)


@settings(max_examples=12)
@given(fighters, fighters, variants)
def test_swapping_sides_swaps_the_result(a, b, rules):
    one, other = exact(a, b, rules, max_rounds=30), exact(b, a, rules, max_rounds=30)
    assert (one.win_a, one.win_b, one.rounds_mean) == approx(
        (other.win_b, other.win_a, other.rounds_mean)
    )


@settings(max_examples=12)
@given(fighters, variants)
def test_twins_win_equally(twin, rules):
    row = exact(twin, twin, rules, max_rounds=30)
    assert row.win_a == approx(row.win_b)


@settings(max_examples=12)
@given(fighters, fighters, variants)
def test_penetration_never_lowers_damage_under_protection(a, b, rules):
    rules |= {"armor_model": "protection"}
    sharp = damage(a, b, rules)
    blunt = damage(a, b, {k: v for k, v in rules.items() if k not in ("penetration", "spillover")})
    for amount in blunt:
        at_least = [sum(p for n, p in chances.items() if n >= amount) for chances in (sharp, blunt)]
        assert at_least[0] >= at_least[1] - 1e-12
