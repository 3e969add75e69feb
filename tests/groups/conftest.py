import pytest

import sim

# No dice: every attack hits for `blow`, less the target's armor, so answers are arithmetic.
BOOK = {
    "keys": {"fighter": {"blow": 1}, "armor": {"soak": 0, "price": 0}},
    "fight": {"dead": "hp <= -3"},
    "attack": {"damage": "max(blow - target.armor.soak, 0)"},
}
FIGHTERS = {
    "knight": {"hp": 10, "blow": 2, "armor": "plate"},
    "page": {"hp": 2},
    "rat": {"hp": 2, "blow": 2},
    "ogre": {"hp": 8, "blow": 6},
}


@pytest.fixture
def skirmish():
    def make(a="party", b="rats", matchup=None, **top):
        sides = {"a": a} | ({"b": b} if b else {})
        return sim.Scenario(
            system="blank",
            duels=32,
            rulebook=BOOK,
            armor={"plate": {"soak": 1, "price": 50}},
            fighters=FIGHTERS,
            groups={
                "party": {"members": ["knight", "page"], "targeting": "focus"},
                "rats": {"members": {"rat": 3}, "targeting": "focus"},
            },
            matchups=[{**sides, "first": "a", **(matchup or {})}],
        ).vary(top)

    return make
