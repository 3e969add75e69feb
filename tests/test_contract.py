"""Real dice, the kernel and the exact solver agree on every shipped scenario and every system."""

import tomllib

import pytest
from helpers import CASES, ROOT, duel

from sim import Scenario, systems
from sim.engine.duel import kernel
from sim.rules import check_contract

SHIPPED = sorted((ROOT / "scenarios").rglob("*.toml"))


@pytest.mark.parametrize("file", [*SHIPPED, *sorted(CASES.glob("*.toml"))], ids=lambda f: f.stem)
def test_scenario(file):
    is_slow = "layered" in file.stem or "d100" in file.stem
    scenario, cells = Scenario.load(file, allow_plugins=True), 1 if is_slow else 2
    if file.stem == "armor-against-numbers":  # real dice take minutes over the whole crowd
        scenario, cells = scenario.vary(groups={"goblins": {"members": {"goblin": 6}}}), 2
    check_contract(scenario, cells=cells, duels=96, allow_plugins=True)


@pytest.mark.parametrize("name", [name for name in systems.names() if name != "blank"])
def test_every_system_ships_a_scenario(name):
    assert name in {tomllib.loads(file.read_text("utf-8")).get("system") for file in SHIPPED}


WEAR = {"armor_model": "protection", "penetration": "universal", "wear": True}
POOL = {"extends": "chain shirt", "points": 9}


@pytest.mark.parametrize(
    ("a", "b", "rules", "matchup"),
    [
        ("troll", "owlbear", {}, {}),
        ({"class": "fighter", "level": 2}, "goblin", WEAR, {"count": 3}),
        ({"class": "fighter", "level": 2}, "orc", WEAR | {"shield_model": "deflect"}, {"bouts": 3}),
        ({"class": "rogue", "level": 3, "armor": POOL}, {"extends": "orc", "armor": POOL}, {}, {}),
        (
            {"extends": "elf", "weapon": "longbow", "shield": "none"},
            "zombie",
            {},
            {"distance": 150},
        ),
        ({"class": "barbarian", "level": 11}, "hill giant", {"massive_damage": True}, {}),
    ],
)
def test_rules_that_no_worked_case_covers(a, b, rules, matchup):
    check_contract(duel(a, b, rules, matchup=matchup), duels=320)


def test_the_contract_notices_a_kernel_that_counts_blows_after_the_last(monkeypatch):
    count = kernel._Run.count
    monkeypatch.setattr(kernel._Run, "count", lambda run, move, word, _: count(run, move, word, 1))
    with pytest.raises(AssertionError, match="the kernel gives"):
        check_contract(duel({"class": "fighter", "level": 2}, "orc", WEAR))
