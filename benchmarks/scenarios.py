"""The fights that are timed."""

from __future__ import annotations

from sim import Scenario

_KNIGHT = {"hp": 45, "bab": 5, "str": 18, "weapon": "longsword"}
_PROTECTION = {"armor_model": "protection"}
_UNIVERSAL = {"penetration": "universal"}

# +9 against AC 19, 1d8+4, 19-20/x2, 45 hp, A first: the same duel as reference.c.
REFERENCE = Scenario(
    fighters={"knight": _KNIGHT | {"armor": "half-plate", "shield": "heavy steel shield"}},
    matchups=[{"a": "knight", "b": "knight", "first": "a"}],
)
REFERENCE_WINS = 0.5467535708

# That duel again, under a user's own rulebook.
BOOK = """
[attack]
roll     = "d20"
hit      = "roll + bonus >= target.defense"
critical = "roll >= 19 and d20 + bonus >= target.defense"
damage   = "2d8 + 8 if critical else d8 + 4"

[keys.fighter]
bonus   = 0
defense = 10
"""
BOOKED = """
system = "book.toml"
fighters.knight = { hp = 45, bonus = 9, defense = 19 }
matchups = [{ a = "knight", b = "knight", first = "a" }]
"""

# Every weapon against every armor under six variants.
SWEEP = Scenario(
    variants={
        "ac": {},
        "ac-universal": _UNIVERSAL,
        "protection": _PROTECTION,
        "listed": _PROTECTION | {"penetration": "listed"},
        "universal": _PROTECTION | _UNIVERSAL,
        "spillover": _PROTECTION | _UNIVERSAL | {"spillover": True},
    },
    fighters={
        "soldier": {
            "hp": 32,
            "bab": 4,
            "str": 16,
            "dex": 13,
            "weapon": "heavy pick",
            "armor": "chain shirt",
        }
    },
    matchups=[{"a": "soldier", "b": "soldier"}],
    sweep={"a.weapon": "all", "b.armor": "all"},
)

# A shield and a second weapon need the same hand, so each fighter has one of them.
LEVEL_20 = Scenario(
    variants={"all": _PROTECTION | _UNIVERSAL | {"shield_model": "deflect", "wear": True}},
    fighters={
        "warden": {"class": "fighter", "level": 20, "extra_deflections": 2},
        "blademaster": {
            "class": "fighter",
            "level": 20,
            "shield": "none",
            "off_hand": "short sword",
            "feats": ["two-weapon fighting", "weapon focus", "improved critical"],
        },
    },
    matchups=[{"a": "warden", "b": "blademaster"}],
)

D100 = Scenario(system="d100", matchups=[{"a": "soldier", "b": "witcher"}])
LAYERED = Scenario(system="layered", max_rounds=400, matchups=[{"a": "knight", "b": "knight"}])

# The fight that most users run: a whole party with its spells, against a boss and its minions.
PARTY = """\
system = "5e"

[[matchups]]
a = "fighter 7, paladin 7, rogue 7, cleric 7, wizard 7"
b = "adult black dragon, 4 ghoul"
"""
