"""Whatever the readers are given, they answer or raise a clear error."""

import contextlib
import tomllib
import warnings

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import sim
from sim import systems
from sim.dice import Dice
from sim.input import toml
from sim.systems.games.d20.attack_line import read_routine
from sim.systems.keys.armory import Armory

D20 = systems.load("d20")


def fuzz(examples):
    return settings(
        max_examples=examples,
        derandomize=True,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )


def soup(*pieces, most=14):
    piece = st.sampled_from(pieces) | st.sampled_from(pieces) | st.text(max_size=2)
    return st.lists(piece, max_size=most).map("".join)


def plans_or_refuses(make):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", sim.SimWarning)
        try:
            scenario = make()
            scenario._plan()
        except sim.SimError as fault:
            assert fault.problems and all(problem.message for problem in fault.problems)
            return None
    return scenario


@fuzz(150)
@given(soup("1", "2", "0", "99", "d", "k", "д", "+", "-", "−", " ", "%", "6", most=8))
def test_dice(text):
    with contextlib.suppress(ValueError):
        dice = Dice.parse(text)
        assert dice.lowest <= dice.highest
        assert sum(chance for _, chance in dice.chances()) == pytest.approx(1)


ATTACK = soup(
    *("bite +5 (1d6+2)", "2 claws +3 melee (1d4", "+1 longsword ", "rock", " +8/+3", " ranged"),
    *("(", ")", " and ", " or ", ", ", " plus ", "1d6", " fire", "/19-20", "/x3", "0", "x2", " "),
    most=7,
)


@fuzz(300)
@given(ATTACK)
def test_attack_lines(line):
    with contextlib.suppress(ValueError):
        assert read_routine(line, Armory(D20.shelves)).weapons


@fuzz(100)
@given(
    st.integers(1, 4),
    st.integers(-5, 40),
    st.tuples(st.integers(1, 8), st.sampled_from([4, 6, 8, 12]), st.integers(-3, 20)),
    st.tuples(st.integers(15, 20), st.integers(2, 4)),
    st.sampled_from(["-x", "–×", "−X"]),
)
def test_a_printed_line_gives_back_its_numbers(count, bonus, dice, critical, signs):
    threat = f"/{critical[0]}-20" * (critical[0] < 20)
    line = f"{count} slams {bonus:+} ({dice[0]}d{dice[1]}{dice[2]:+}{threat}/x{critical[1]})"
    (slam,) = read_routine(line.translate(str.maketrans("-x", signs)), Armory(D20.shelves)).weapons
    assert slam.bonuses == (bonus,) * count
    assert (slam.weapon.damage, slam.damage_bonus) == (Dice((dice[:2],)), dice[2])
    assert slam.weapon.critical == critical


CELLS = st.sampled_from(
    [
        *("", "0", "3", "14", "-2", "1,5", "1.000", "9" * 30, "1e99", "NULL", "4-Jan", "yes", "x3"),
        *("1d8", "2d6+3 (10 hp)", "longsword", "full plate", "ogre", "a", "Large", "ranged", "[1]"),
        *(
            "{ bonus = 2 }",
            "{ a = 1979-05-27 }",
            "[[]]",
            "{}",
            "+2 Dex, +4 hide, +1 luck",
            "30 ft.",
        ),
        *("15 (+9 size), touch 12", "DR 5/wood; regeneration 2", "dodge", "bite +5 (1d6)", "+5"),
    ]
) | st.text(max_size=3)
ROWS = {
    "roster": (
        {"hp": "9", "ac": "14", "melee": "bite +5 (1d6)"},
        "hp ac touch ff ac_parts melee ranged attack damage hd init str dex con size speed armor "
        "shield weapon weapon.damage extends class level sq feats traits dr type guessed left_out "
        "natural_armor dodge_bonus bab",
    ),
    "weapon_table": (
        {"damage": "1d6"},
        "damage critical threat multiplier range price type handling keen extends extra_damage",
    ),
    "armor_table": ({"bonus": "2"}, "bonus ac kind max_dex protection defense.piercing extends"),
}


@pytest.mark.parametrize("key", ROWS)
@fuzz(100)
@given(data=st.data())
def test_sheets(tmp_path, key, data):
    good, columns = ROWS[key]
    row = good | data.draw(st.dictionaries(st.sampled_from(columns.split()), CELLS, max_size=4))
    cells = ['"{}"'.format(cell.replace('"', '""')) for cell in row.values()]
    sheet = tmp_path / "sheet.csv"
    sheet.write_text(f"name,{','.join(row)}\na,{','.join(cells)}\n", "utf-8")
    matchups = [{"a": "a" if key == "roster" else "orc", "b": "orc"}]
    if scenario := plans_or_refuses(lambda: sim.Scenario({key: sheet}, matchups=matchups)):
        assert plans_or_refuses(lambda: sim.Scenario(tomllib.loads(scenario.to_toml())))


@fuzz(100)
@given(
    st.sampled_from([b"", b"name,hp,weapon\n", b"PK\x03\x04", b"\xff\xfe", b"sep=;\n"]),
    st.binary(max_size=40) | soup('"', ",", ";", "\n", "\r", "a", "5", "club").map(str.encode),
)
def test_any_bytes_as_a_sheet_or_a_scenario(tmp_path, start, rest):
    file = tmp_path / "file.csv"
    file.write_bytes(start + rest)
    plans_or_refuses(lambda: sim.Scenario(roster=file, matchups=[{"a": "all", "b": "orc"}]))
    plans_or_refuses(lambda: sim.Scenario.load(file))


LEAVES = st.sampled_from(
    [
        *(0, 1, 3, -1, 10**30, 0.5, float("inf"), float("nan"), True, "", "all", "none", "x", "y"),
        *("1d6", "longsword", "chainmail", "heavy", "ogre", "a", "bite +1 (1d4)"),
    ]
)
INNER = st.sampled_from(["extends", "from", "to", "step", "damage", "bonus", "name", "x", "level"])
VALUES = LEAVES | st.recursive(
    LEAVES,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(INNER, inner, max_size=3),
    max_leaves=4,
)


def places(system):
    def names(model):
        return [key.name for key in model._keys()] + ["extends"]

    tops = ("variants", "fighters", "matchups", "sweep", "expect", "roster", "system", "duels")
    found = [(top,) for top in (*tops, "format", "plugins", *system.shelves)]
    found += [("variants", "v"), ("fighters", "x"), ("variants", "v", "fighters")]
    for name in names(system.fighter):
        found += [("fighters", "x", name), ("variants", "v", "fighters", "x", name)]
        found += [("sweep", f"a.{name}"), ("sweep", f"b.{name}.damage")]
    for name in names(system.rules):
        found += [("variants", "v", name), ("sweep", f"rules.{name}")]
    for name in [*names(system.matchup), "a", "weight"]:
        found += [("matchups", name), ("sweep", f"matchup.{name}")]
    for title, shelf in system.shelves.items():
        for name in names(shelf.item):
            item = next(iter(shelf.catalogue), "y")
            found += [(title, item, name), ("variants", "v", title, item, name)]
    return found


@pytest.mark.parametrize("name", systems.names())
@fuzz(80)
@given(data=st.data())
def test_scenarios(name, data):
    system = systems.load(name)
    creature = next(iter(system.creatures), "x")
    keys = {"system": name, "fighters": {"x": {"extends": creature}}}
    if name == "blank":
        keys |= {"fighters": {"x": {"hp": 5}}, "rulebook": {"attack": {"damage": "d4"}}}
    keys["matchups"] = {"a": "x", "b": creature}
    changes = st.lists(st.tuples(st.sampled_from(places(system)), VALUES), min_size=1, max_size=2)
    for path, value in data.draw(changes):
        table = keys
        for step in path[:-1]:
            table[step] = dict(table[step]) if isinstance(table.get(step), dict) else {}
            table = table[step]
        table[path[-1]] = value
    plans_or_refuses(lambda: sim.Scenario(keys))


WORDS = st.text(max_size=3)
TABLES = st.recursive(
    WORDS | st.integers(-9, 9) | st.booleans() | st.floats(allow_nan=False),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=3),
    max_leaves=8,
)


@fuzz(150)
@given(st.dictionaries(WORDS, TABLES, max_size=3), st.sampled_from([1, 2, 99]))
def test_written_toml_reads_back(data, headers):
    assert tomllib.loads(toml.write(data, headers)) == data


@fuzz(100)
@given(soup("[", "]", "{", "}", "=", '"', "'", "“", "\n", "a", ".", " ", "1", ",", "hp", "\\", "#"))
def test_toml_text(tmp_path, text):
    (tmp_path / "s.toml").write_text(text, "utf-8")
    plans_or_refuses(lambda: sim.Scenario.load(tmp_path / "s.toml"))
