"""A designer's own rulebook, in files, and single sentences of the language."""

import shutil
from pathlib import Path

import pytest
from helpers import damage, duel, exact, mean

import sim
from sim.runner.work import Prepared

approx = pytest.approx
BOOK = Path(__file__).with_name("armor-or-soak.toml")
GUARD = {"hp": 12, "skill": 2, "might": 3, "weapon": {"dice": "1d8"}, "armor": {"bonus": 3}}


@pytest.mark.parametrize("soaks", [False, True])
def test_a_plain_book_is_played_a_round_at_a_time(soaks):
    scenario = duel(GUARD, GUARD, {"soaks": soaks}, system=str(BOOK))
    assert Prepared(scenario._plan().cells[0].game, 100, False).race
    hits, blow = (0.6, 4.5) if soaks else (0.45, 7.5)  # of those that are not critical
    row = sim.run(scenario, exact=True).summary.iloc[0]
    assert row.damage_per_attack_a == approx(hits * blow + 0.05 * (blow + 4.5))


def test_usual_reaches_through_books_the_scenario_and_variants(tmp_path):
    (tmp_path / "base").mkdir()
    shutil.copy(BOOK, tmp_path / "base" / "core.toml")
    (tmp_path / "base" / "more.toml").write_text('extends = "core.toml"\nattack.blow = "usual + 1"')
    (tmp_path / "mine.toml").write_text('extends = "base/more.toml"\nattack.blow = "usual * 2"')
    (tmp_path / "foes.csv").write_text("Name,HP,Skill,Might\nRat,6,3,1\n")
    (tmp_path / "game.toml").write_text("""
        system = "mine.toml"
        roster = "foes.csv"
        rulebook.attack = { natural = 15, blow = "usual + 10" }
        variants.one.attack.blow = "usual * 3"
        variants.two = { extends = "one", attack.blow = "usual + 100" }
        matchups = [{ a = "Rat", b = "Rat" }]
        sweep."a.might" = [1, 2]
    """)
    rows = sim.run(tmp_path / "game.toml", exact=True).summary
    blows = {"one": lambda might: ((3.5 + might + 1) * 2 + 10) * 3}
    blows["two"] = lambda might: blows["one"](might) + 100
    expected = [
        blows[name](might) for name, might in zip(rows.variant, rows["a.might"], strict=True)
    ]
    assert list(rows.damage_per_attack_a) == approx(expected) and len(rows) == 4


def test_books_that_extend_each_other_are_refused(tmp_path):
    for name, other in ("ab", "ba"):
        (tmp_path / f"{name}.toml").write_text(f'extends = "{other}.toml"')
    with pytest.raises(sim.SimError, match="extends: goes in a circle"):
        exact(GUARD, GUARD, system=str(tmp_path / "a.toml"))


def test_any_book_gets_armor_value():
    armor = sim.run(duel(GUARD, GUARD, system=str(BOOK)), exact=True).armor.iloc[0]
    assert armor.toughness == approx((0.6 * 7.5 + 0.05 * 12) / (0.45 * 7.5 + 0.05 * 12))


KEYS = {"fighter": {"class": "Battle Mage", "knack": "d4", "shield": "none"}, "weapon": {"edge": 0}}
SENTENCES = {
    "a line has one value": ({"attack": {"die": "d4", "damage": "die - die"}}, {0}),
    "a key's dice are rolled anew": ({"attack": {"damage": "knack - knack"}}, {0, 1, 2, 3}),
    "so are a derived value's": (
        {"derived": {"more": "knack + 1"}, "attack": {"damage": "more - target.more"}},
        {0, 1, 2, 3},
    ),
    "an argument is rolled once": (
        {"functions": {"twice(x)": "x + x"}, "attack": {"damage": "twice(d2)"}},
        {2, 4},
    ),
    "division is exact": ({"attack": {"damage": "1 / 49 * 49 + 0.1 * 30"}}, {4}),
    "damage rounds down to tenths": ({"scale": 10, "attack": {"damage": "5 / 3"}}, {1.6}),
    "a count rounds down": ({"attack": {"damage": "repeat(2.9, 1) + repeat(-1, d6)"}}, {2}),
    "words ignore case": ({"attack": {"damage": "1 + (class == 'battle mage')"}}, {2}),
    "the word none is none": ({"attack": {"damage": "1 + (shield == none)"}}, {2}),
    "!= is a comparison": ({"attack": {"damage": "d2!=1"}}, {0, 1}),
    "an untaken branch is no error": ({"attack": {"damage": "1 if d4 < 5 else 1 / 0"}}, {1}),
    "a miss deals its own": ({"attack": {"hit": False, "damage": 9, "miss_damage": 2}}, {2}),
    "me skips a line": ({"attack": {"knack": 7, "damage": "knack + most(me.knack)"}}, {11}),
}


@pytest.mark.parametrize(("book", "amounts"), SENTENCES.values(), ids=SENTENCES)
def test_sentences(book, amounts):
    how = {"system": "blank", "rulebook": {"keys": KEYS} | book, "max_rounds": 1}
    assert set(damage({"hp": 9}, {"hp": 9}, **how)) == amounts


@pytest.mark.parametrize(
    ("turn", "total"),
    [
        ({"attacks": 4}, 1 + 10 + 10 + 10),  # past the routine's end, its last weapon
        ({"routine": "[usual[1], none, usual[0]]"}, 10 + 1),  # an empty hand makes no attack
        ({"routine": "[[none, usual[1]][d2 - 1]]"}, 10 / 2),
    ],
)
def test_the_turn_picks_the_weapons(turn, total):
    book = {"keys": KEYS, "turn": turn, "attack": {"damage": "weapon.edge"}}
    fighter, how = {"hp": 9, "weapon": [{"edge": 1}, {"edge": 10}]}, {"system": "blank"}
    assert mean(damage(fighter, fighter, per="turn", rulebook=book, **how)) == approx(total)
