"""A creature without what decides its fights is refused, unless it is asked for."""

import pytest

import sim

SEER = {"hp": 9, "weapon": "club", "lacks": ["spells"]}
GHAST = "Fen Ghast\nAC 14\nhp 13\nMelee bite +3 (1d6+1 plus paralysis)\n"


def scenario(system="5e", b="seer", **more):
    fighters = {"seer": SEER, "thug": {"hp": 9, "weapon": "club"}}
    keys = {"fighters": fighters, "matchups": [{"a": "thug", "b": b}], "duels": 20}
    return sim.Scenario(system=system, **keys | more)


@pytest.mark.parametrize("system", ["5e", "d20"])
@pytest.mark.parametrize("b", ["seer", "thug, 2 seer", ["thug", "seer"]])
def test_one_who_is_named_is_refused(system, b):
    with pytest.raises(sim.SimError, match=r"seer would fight without.*: spells.*weapons_only"):
        sim.run(scenario(system, b), jobs=1)


@pytest.mark.parametrize("left_out", ["flight, spells", "spell-like abilities", "claw's paralysis"])
def test_what_an_earlier_import_left_out_counts(left_out):
    seer = {"hp": 9, "weapon": "club", "left_out": f"immunity to sleep, {left_out}"}
    with pytest.raises(sim.SimError, match=f"fights: {left_out.removeprefix('flight, ')}[.]"):
        sim.run(scenario(fighters={"seer": seer, "thug": {"extends": "orc"}}), jobs=1)


def test_every_row_says_so():
    own = {"seer": SEER | {"weapons_only": True}, "thug": {"extends": "orc"}}
    for keys in ({"weapons_only": True}, {"fighters": own}):
        results = sim.run(scenario(b=["seer", "thug"], **keys), jobs=1)
        assert list(results.summary.weapons_only) == ["seer: spells", ""]
        assert "seer fights with weapons only, without spells" in results.summary.notes[0]
        assert list(results.table("summary", "variant").weapons_only) == ["seer: spells"]
        for table in (results.survival, results.damage):
            assert set(table[table.b == "seer"].weapons_only) == {"seer: spells"}


def test_all_skips_them_with_a_count():
    with pytest.warns(sim.SimWarning, match=r"1 creature skipped .*\(seer\)"):
        assert list(sim.run(scenario(b="all"), jobs=1).summary.b) == ["thug"]


def test_a_pasted_rider_counts_and_a_flag_asks(desk):
    desk.write("ghast.txt", GHAST)
    with pytest.raises(sim.SimError, match="bite's paralysis"):
        desk.sim("duel", "ghast.txt", "orc")
    told = desk.sim("duel", "--weapons-only", "ghast.txt", "orc", "--duels", "20").stdout
    assert "weapons only" in told
