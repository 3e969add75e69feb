"""Whatever is wrong with a rulebook is told with its file, its line and the fix."""

import pytest
from helpers import duel

import sim
from sim.input import toml


def attack(damage="1", **lines):
    return {"attack": {"damage": damage, **lines}}


def changing(start, formula, damage):
    return {"state": {"x": start}} | attack(damage, me={"x": formula})


def declaring(table, **keys):
    return {"keys": {table: keys}} | attack()


def chain(first, step, count):
    """Lines l0 to l<count>, each made from the one before."""
    return {"l0": first} | {f"l{n + 1}": step.replace("@", f"l{n}") for n in range(count)}


DOUBLING = {"f0(x)": "x + d2"} | {f"f{n + 1}(x)": f"f{n}(x) + f{n}(x + 1)" for n in range(40)}
TOO_LONG = "too long once .* Simplify it"
FAULTS = {
    "import": (attack("__import__('os')"), "damage", "none starts with _. Remove it"),
    "class": (attack("().__class__"), "damage", "none starts with _"),
    "open": (attack("open('file')"), "damage", 'no function "open"'),
    "method": (attack("weapon.name.upper()"), "damage", "cannot read .* Write it like"),
    "lambda": (attack("(lambda: 1)()"), "damage", "cannot read"),
    "power": (attack("9**9**9"), "damage", "no powers: multiply instead"),
    "repeat": (attack("repeat(1000000000, d6)"), "damage", "limit of 100. Roll fewer"),
    "dice": (attack("1000000d6"), "damage", "limit of 100 dice"),
    "10,000 brackets": (attack("(" * 10_000 + "1" + ")" * 10_000), "damage", "Split it"),
    "900 brackets": (attack("(" * 900 + "1" + ")" * 900), "damage", "more than 100 deep"),
    "signs": (attack("-" * 1900 + "1"), "damage", "more than 100 deep"),
    "infinity": (attack(float("inf")), "damage", "must be a formula in quotes"),
    "unknown": (attack("max_hpp"), "damage", 'no "max_hpp" here. Did you mean "max_hp"'),
    "circle": (attack("a", a="b", b="a"), "a", "a reads b reads a: a circle. Break it"),
    "circle through damage": (attack(hit="damage > 1"), "hit", "hit reads damage reads hit"),
    "recursion": ({"functions": {"f(x)": "f(x)"}} | attack("f(1)"), "f(x)", "a circle"),
    "word": (attack("'a' * 1000000000"), "damage", "the word 'a' is not a number. Use"),
    "item": (attack("weapon"), "damage", "not a number. .* one of its keys"),
    "zero": (attack("1 / 0"), "damage", "divides by zero. Guard it"),
    "zero by dice": (attack("6 / (d2 - 1)"), "damage", "divides by zero"),
    "zero by state": (changing(1, "0", "2 // x"), "damage", "divides by zero"),
    "place": (attack("[1, 2][d2]"), "damage", "no place 2. Its places count from 0"),
    "rolled line": (attack("explode(a)", a="d6"), "damage", "already rolled. Give it the dice"),
    "growing state": (changing(1, "x + d20", "d2 + x % 2"), "x", "500 different values"),
    "doubling state": (changing(1, "x * 2", "x % 2"), "x", "past the limit of 1,000,000"),
    "growing list": (changing([1], "[x, x]", "len(x) % 2"), "x", "limit of 1,000 items"),
    "rolled state": (changing("d6", "1", "x"), "x", "cannot be rolled. Roll it in"),
    "bound": (changing({"start": 0, "most": "'a'"}, "1", "x"), "most", "must be a number"),
    "no hit points": (attack(me={"hp": "1 if d2 == 1 else none"}), "hp", "cannot be none"),
    "doubling functions": ({"functions": DOUBLING} | attack("f40(1)"), "damage", TOO_LONG),
    "doubling dice": ({"derived": chain("d2", "@ + @", 40)} | attack("l40"), "damage", TOO_LONG),
    "doubling lists": (attack("len(l50)", **chain("[1]", "[@, @]", 50)), "l9", "1,000 items"),
    "range": (attack("sum(range(1000000000))"), "damage", "1,000 items. Keep it shorter"),
    "lists in lists": (
        attack("sum(sum(sum(range(999)) for a in range(999)) for b in range(999))"),
        "damage",
        TOO_LONG,
    ),
    "long chain": (attack("l900", **chain("d2", "@ + 1", 900)), "damage", "chain of more than"),
    "deep chain": (
        attack("l50", **chain("d2", "abs(" * 80 + "@" + ")" * 80, 50)),
        "damage",
        "inside one another",
    ),
    "many ways": (
        attack("repeat(99, repeat(99, repeat(9, d100)))"),
        "damage",
        "Roll fewer or smaller",
    ),
    "attacks": ({"turn": {"attacks": 10**6}} | attack(), "attacks", "limit of 100. Make fewer"),
    "routine": ({"turn": {"routine": "weapon"}} | attack(), "routine", "must be a list of"),
    "follow up": (attack(follow_up="[weapon]"), "follow_up", "must be one of the fighter's"),
    "rolled out": ({"fight": {"out": "d2 == 1"}} | attack(), "out", "cannot roll dice. Roll in"),
    "ties": ({"fight": {"ties": "togther"}} | attack(), "ties", 'Did you mean "together"'),
    "milestone": (changing({"start": 0, "milestone": "win"}, "x + 1", "1"), "milestone", "win_a"),
    "when": (declaring("variant", x={"default": 0, "when": "y"}), "[keys.variant.x", 'for "y"'),
    "default gear": (declaring("fighter", weapon="sword"), "weapon", "holds gear"),
    "uses": (declaring("weapon", uses="1d4"), "uses", "default does not fit"),
    "misspelt damage": ({"attack": {"damge": "d6"}}, "damge", 'Did you mean "damage"'),
}


@pytest.mark.parametrize(("book", "key", "message"), FAULTS.values(), ids=FAULTS)
def test_a_fault_names_its_file_its_line_and_the_fix(tmp_path, book, key, message):
    file = tmp_path / "game.toml"
    file.write_text(toml.write(book, 99), "utf-8")
    with pytest.raises(sim.SimError, match=message) as raised:
        sim.run(duel({"hp": 10}, {"hp": 10}, system=str(file)), exact="500" in message, duels=10)
    problem = raised.value.problems[0]
    assert problem.file.endswith("game.toml")
    assert file.read_text("utf-8").splitlines()[problem.line - 1].lstrip('"').startswith(key)


def run_with(lines):
    return sim.run(duel("orc", "goblin", {"attack": lines}), duels=10, jobs=1)


def test_a_misspelt_line_in_a_variant_names_the_nearest_line():
    with pytest.raises(sim.SimError, match=r'only\.attack\.bonsu: .* Did you mean "bonus"'):
        run_with({"bonsu": "usual + 2"})
    with pytest.warns(sim.SimWarning, match=r'nothing reads this line.* Did you mean "damage"'):
        run_with({"damge": "blow"})


@pytest.mark.parametrize(
    "lines", [{"natural": "highest(2, usual)"}, {"damage": "repeat(2 if critical else 1, blow)"}]
)
def test_rolling_a_line_again_is_warned_of(lines):
    with pytest.warns(sim.SimWarning, match="a line has one value"):
        run_with(lines)


def test_a_thousand_mistakes_are_cut_short():
    lines = {f"line{n}": " + ".join(f"lime{n}x{m}" for m in range(50)) for n in range(20)}
    with pytest.raises(sim.SimError) as raised:
        run_with(lines)
    assert len(raised.value.problems) == 30
