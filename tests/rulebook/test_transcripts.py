"""Narrated duels stay as they were last read. SIM_RETELL=1 writes them anew, to be read again."""

import os
from pathlib import Path

import pytest
from helpers import duel

import sim

HERE = Path(__file__).parent
ARTICLE = {"armor_model": "protection", "penetration": "universal", "shield_model": "deflect"}
GUARD = {"hp": 9, "skill": 2, "weapon": {"name": "flail", "dice": "2d4!kh1"}, "armor": {"bonus": 1}}
BLEEDING = {
    "state": {"bleeding": False},
    "attack": {"target": {"bleeding": "target.bleeding or damage >= 2"}},
    "round_end": {"me": {"hp": "hp - d2 if bleeding else hp"}},
}
DUELS = {
    "troll": duel("troll", "hill giant", max_rounds=2),
    "article": duel({"class": "fighter", "level": 2}, "gnoll", ARTICLE, max_rounds=3),
    "layered": duel("knight", "halberdier", system="layered", max_rounds=3),
    "own": duel(GUARD, GUARD, BLEEDING, system=str(HERE / "armor-or-soak.toml"), max_rounds=4),
}


@pytest.mark.parametrize("name", DUELS)
def test_a_duel_is_told_as_before(name):
    told = sim.run(DUELS[name], duels=1, seed=1, jobs=1).narrate() + "\n"
    file = HERE / "transcripts" / f"{name}.txt"
    if os.environ.get("SIM_RETELL"):
        file.write_text(told, "utf-8")
    assert told == file.read_text("utf-8")
