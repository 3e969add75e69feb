"""House rules and systems written in Python."""

from math import comb

import pytest
from helpers import ROOT, cli, damage, duel, exact, mean

import sim
from sim import limits
from sim.rules import check_contract, house_rule

approx = pytest.approx
EXAMPLES = ROOT / "scenarios" / "plugins"
SURE = {"hp": 50, "weapon": {"damage": 5, "critical": "x1"}, "attack_bonus": 50}


def test_a_file_is_not_run_without_leave():
    refused = cli("run", EXAMPLES / "splinter.toml")
    assert (
        refused.returncode == 2
        and "runs its code" in refused.stderr
        and "--allow-plugins" in refused.stderr
    )


@pytest.mark.parametrize("file", sorted(EXAMPLES.glob("*.py")), ids=lambda file: file.name)
def test_the_examples_use_only_public_names(file):
    imports = [
        line.split()[1]
        for line in file.read_text().splitlines()
        if line.startswith(("from", "import"))
    ]
    assert set(imports) <= {"sim", "sim.rules", "dataclasses"}


def test_a_splintered_shield_cancels_one_blow_and_is_gone():
    target = {"hp": 5, "weapon": "net", "shield": "heavy wooden shield"}
    scenario = duel(SURE | {"attack_bonus": 0}, target, {"splinter_at": 1}, max_rounds=2)
    scenario = scenario.vary(plugins=[EXAMPLES / "splinter.py"])
    results = sim.run(scenario, exact=True, allow_plugins=True)
    assert results.summary.win_a[0] == approx(0.45 * 0.55)
    assert any("splinters" in results.narrate(seed=seed) for seed in range(9))


def test_the_dice_pool_is_binomial():
    table = sim.run("dice-pool", duels=1, allow_plugins=True).damage
    rows = table[(table.variant == "rolled") & (table["a.armor"] == 0) & (table.side == "a")]
    chances = list(rows[rows.per == "attack"].chance)
    assert chances == approx([comb(5, n) * 2 ** (5 - n) / 3**5 for n in range(6)])


def test_a_rule_defined_in_place_needs_no_file():
    @house_rule("the first wound is deeper by this many d4", default=0)
    def first_blood(roll, blow, dice):
        if "bled" in blow.marks:
            return blow
        return blow.dealing(blow.damage + roll.dice(dice, 4)).marking("bled")

    keys = {"rules": {"first_blood": 1}, "plugins": [first_blood]}
    assert mean(damage(SURE, SURE, **keys)) == approx(0.95 * 7.5)
    assert exact(SURE, SURE | {"weapon": "net"}, max_rounds=2, **keys).damage_per_round_a == approx(
        (2 * 0.95 * 5 + (1 - 0.05**2) * 2.5) / 2
    )
    scenario = duel("wolf", "orc", sweep={"a.hp": [5, 6]}, duels=300, **keys)
    check_contract(scenario, duels=300)
    assert sim.run(scenario, jobs=2).summary.equals(sim.run(scenario, jobs=1).summary)
    assert sim.run(scenario.vary(sweep=None), exact=True).armor.endurance[0] > 1


@pytest.mark.parametrize(
    ("body", "why"),
    [
        ("return blow.dealing(1 // 0)", "raised ZeroDivisionError"),
        ("return blow.dealing(random.randint(1, 6))", "randomness"),
        ("return blow.dealing(1) if random.random() < 1e-9 else blow", "randomness"),
        ("return blow.dealing(random.SystemRandom().randint(1, 6))", "randomness"),
        ("while True: pass", "never ends"),
        ("while roll.dice(1, 6) > 0: pass", "never ends"),
        ("return blow.marking(str(len(blow.marks)))", "too many states"),
        ("return blow.damage", "must return the blow"),
        ("return blow.dealing(blow.damage / 7)", "Round it"),
        ("return blow.changing_target(sheild=None)", 'Did you mean "shield"'),
        ("return (", "not valid Python"),
    ],
)
def test_a_broken_rule_is_named_with_its_file(tmp_path, monkeypatch, body, why):
    monkeypatch.setattr(limits, "RULE_SECONDS", 1)
    monkeypatch.setattr(limits, "SITUATIONS", 300)
    file = tmp_path / "broken.py"
    head = 'import random\nfrom sim.rules import house_rule\n@house_rule("x")'
    file.write_text(f"{head}\ndef odd(roll, blow, on):\n    {body}\n")
    with pytest.raises(sim.SimError, match=why) as caught:
        sim.run(duel("orc", "elf", {"odd": True}, plugins=[str(file)]), allow_plugins=True)
    assert "broken.py" in str(caught.value)
    assert "rule odd" in str(caught.value) or "Python" in why


def test_a_system_whose_round_never_ends_is_refused(tmp_path):
    source = (EXAMPLES / "dice_pool.py").read_text().replace("side != first", "False")
    (tmp_path / "dice_pool.py").write_text(source)
    (tmp_path / "pool.toml").write_text((EXAMPLES / "dice-pool.toml").read_text())
    with pytest.raises(sim.SimError, match=r"dice_pool\.py.*Duel\.step.*never ends"):
        sim.run(tmp_path / "pool.toml", allow_plugins=True)
