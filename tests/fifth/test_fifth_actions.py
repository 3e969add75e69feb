"""Actions in the wording of 2014 and 2024. The creatures here are made up."""

# ruff: noqa: E501

import pytest
from helpers import damage, duel, mean

import sim
from sim.systems.games.fifth.wording.actions import Actions
from sim.systems.games.fifth.wording.entries import Entry
from sim.systems.games.fifth.wording.traits import read_trait
from sim.systems.games.fifth.wording.unread import Unread

HEAD = "Melee Weapon Attack: +6 to hit, reach 5 ft., one target. Hit:"
BITE = f"Bite. {HEAD} 9 (1d10 + 4) piercing damage"
PLAIN = {"name": "bite", "bonus": 6, "damage": "1d10+4", "type": "piercing"}
VENOM = {"save": "con", "save_dc": 13, "save_damage": ["3d6 poison"]}
FIRE = {"extra_damage": ["2d6 fire"]}
ARMS = f"""
{BITE}.
Claw. {HEAD} 7 (1d6 + 4) slashing damage.
Tail Club. {HEAD} 6 (1d4 + 4) bludgeoning damage.
Sling. Ranged Weapon Attack: +4 to hit, range 30/120 ft., one target. Hit: 4 (1d4 + 2) bludgeoning damage.
"""
HOWL = "Howl (Recharge 6). Each creature within 10 feet must succeed on a DC 11 Wisdom saving throw or be deafened."


def read_text(text):
    """Its keys, and all that is said about what they lack."""
    actions = Actions(unread := Unread())
    actions.read(text)
    keys = actions.keys()
    lacks, left_out = unread.sorted(actions.damage)
    return keys, [f"LACKS {name}" for name in lacks] + left_out + unread.guesses


@pytest.mark.parametrize(
    ("text", "more", "left_out"),
    [
        (BITE, {}, []),
        ("Bite. Melee Attack Roll: +6, reach 5 ft. Hit: 9 (1d10 + 4) Piercing damage.", {}, []),
        ("***Bite.*** _Melee Weapon Attack:_ +6 to hit,\nreach 5 ft., one target. _Hit:_ 9 (1d10\xa0+ 4)\r\npiercing damage.", {}, []),
        ("bite: +6 to hit, 1d10+4 piercing", {}, []),
        ("bite +6 (1d10+4 piercing plus 2d6 fire)", FIRE, []),
        (BITE.replace("5 ft", "10 ft"), {"reach": True, "from_behind": 1}, []),
        (f"{BITE} plus 7 (2d6) fire damage.", FIRE, []),
        (f"{BITE}, or 10 (1d12 + 4) piercing damage if used with two hands, plus 7 (2d6) fire damage.", FIRE, []),
        (f"{BITE}—or 15 (2d10 + 4) Piercing damage if it has moved—plus 7 (2d6) Fire damage.", FIRE, ["bite's conditional 2d10+4"]),
        (f"{BITE}, plus 2 (1d4) Piercing damage if the attack roll had Advantage.", {}, ["bite's conditional 1d4"]),
        (f"{BITE}, or 6 (1d4 + 4) Piercing damage if the swarm is Bloodied.", {"bloodied_damage": "1d4+4"}, []),
        (f"{BITE}. The target must make a DC 13 Constitution saving throw, taking 10 (3d6) poison damage on a failed save, or half as much damage on a successful one.", VENOM, []),
        (f"{BITE}, and the target must succeed on a DC 13 Constitution saving throw or take 10 (3d6) poison damage.", VENOM | {"half": False}, []),
        (f"{BITE}. If the target is asleep, it must succeed on a DC 13 Constitution saving throw or take 10 (3d6) poison damage.", {}, ["LACKS bite's other effects"]),
        (f"{BITE}.\nSpellcasting. It knows some tricks (+5 to hit with spell attacks).", {}, ["LACKS spells"]),
        (f"{BITE}.\nLegendary Actions\nKick. {HEAD} 30 fire damage.", {}, ["legendary actions"]),
        (BITE.replace("9 (", "12 ("), {}, ["bite's 1d10+4 is used, though its printed mean is 12"]),
        ("Bite. Melee Weapon Attack: +6 to hit, 5 ft., one target, 9 (1d10+4) piercing damage + 7 (2d6) fire.", FIRE, []),
        (f"{BITE} and target: 10 (3d6) poison (DC 13 Con half).", VENOM, []),
        (f"{BITE}  and the target makes a DC 13 CON save  taking 10 (3d6) poison damage on a failure or half damage on a success.", VENOM, []),
    ],
)  # fmt: skip
def test_an_attack(text, more, left_out):
    assert read_text(text) == ({"attacks": [PLAIN | more]}, left_out)


def test_a_parry_and_a_higher_spell_of_2024():
    text = "Spellcasting. It casts one of the following spells:\n1/Day: Fireball (level 5 version)"
    assert read_text(f"{BITE}.\n{text}")[1] == ["the higher level of its fireball"]
    parry = "Trigger: It is hit by a melee attack roll. Response: It adds 4 to its AC against that attack."
    read_trait(Entry("parry", parry.lower(), {}), Actions(Unread()), keys := {}, ())
    assert keys == {"parry": 4}


@pytest.mark.parametrize(
    ("words", "near", "far"),
    [
        ("makes two claw attacks", "claw claw", "sling"),
        ("makes three attacks: one with its bite and two with its claws", "bite claw claw", "sling"),
        ("makes one Bite attack and two Tail Club attacks", "bite tail tail", "sling"),
        ("makes two attacks, using Claw or Sling in any combination", "claw claw", "sling sling"),
        ("makes three Claw attacks. It can replace one attack with a use of Howl", "claw claw claw", "sling"),
        ("makes two Claw attacks and uses Howl", "claw claw", "sling"),
        ("makes two Claw attacks, or it makes three Sling attacks", "claw claw", "sling sling sling"),
        ("makes three melee attacks or two ranged attacks", "bite bite bite", "sling sling"),
        ("makes two attacks, only one of which can be a bite", "bite claw", "sling sling"),
        ("makes two melee attacks, each one with a different weapon", "bite claw", "sling"),
        ("makes two attacks: one with its tail and one with its bite or claws", "tail bite", "sling"),
        ("attacks twice with its claws", "claw claw", "sling"),
        ("makes a bite attack and a claw attack", "bite claw", "sling"),
        ("makes one bite attack. It can also make a tail attack", "bite tail", "sling"),
        ("makes three attacks: one with its tail and two with its claws. In place of its tail it can use its bite", "claw claw bite", "sling"),
        ("makes three attacks, one with its bite and two with its claws, or three with its sling", "bite claw claw", "sling sling sling"),
        ("makes three attacks: one with its bite and two with its tail or two with its claws", "bite claw claw", "sling"),
        ("makes one Bite attack and one Tail Club attack or one Claw attack", "bite claw", "sling"),
        ("makes two attacks with its claws and its bite", "claw bite", "sling"),
        ("uses Howl if it can. It then attacks three times with its claws", "claw claw claw", "sling"),
        ("makes four claw attacks, each of which it can replace with a bite", "bite bite bite bite", "sling"),
        ("makes one Bite one Claw and one Tail Club", "bite claw tail", "sling"),
        ("makes two claw attacks. If both hit, it can make one bite attack", "claw claw", "sling"),
    ],
)  # fmt: skip
def test_multiattack(words, near, far):
    attacks = read_text(f"Multiattack. The beast {words}.{ARMS}{HOWL}")[0]["attacks"]
    for key, usual, expected in (("count", 1, near), ("from_behind", 0, far)):
        made = [a["name"].split()[0] for a in attacks for _ in range(a.get(key, usual))]
        assert sorted(made) == sorted(expected.split())


@pytest.mark.parametrize(
    "words",
    [
        "makes two claw attacks and one horn attack",
        "makes three attacks: one with its bite and one with its claws",
        "makes two claw attacks for every foe nearby",
        "makes three attacks with its claws and its bite",
        "makes two claw attacks. It makes one bite attack",
        "makes two claw attacks. Its rage is boundless",
    ],
)
def test_a_multiattack_with_a_word_to_spare_is_an_error(words):
    with pytest.raises(ValueError, match="cannot read the Multiattack"):
        read_text(f"Multiattack. The beast {words}.{ARMS}")


SAVE = "must succeed on a DC 13 Constitution saving throw or"
AGAIN = "It can repeat the saving throw at the end of each of its turns."
CON = {"save": "con", "dc": 13}
MINUTE = {"until": "turn ends", "turns": 10, "repeats": True}
STONE = CON | {"conditions": "restrained", "repeats": True, "worsens": "petrified"}


@pytest.mark.parametrize(
    ("words", "riders"),
    [
        (f". If the target is a creature other than an undead, it {SAVE} be paralyzed for 1 minute. {AGAIN}", [CON | MINUTE | {"conditions": "paralyzed", "spares": "undead"}]),
        (". Constitution Saving Throw: DC 13. Failure: The target has the Stunned condition until the end of the beast's next turn.", [CON | {"conditions": "stunned", "until": "source's turn ends"}]),
        (". If the target is a Large or smaller creature, it has the Grappled condition (escape DC 14).", [{"conditions": "grappled", "escape": 14, "largest": "large"}]),
        (f", and the target is grappled (escape DC 14). The target {SAVE} be poisoned.", [{"conditions": "grappled", "escape": 14}, CON | {"conditions": "poisoned"}]),
        (f". The target {SAVE} its hit point maximum is reduced by an amount equal to the damage.", [CON | {"drains": True}]),
        (f". The target {SAVE} be swallowed. A swallowed creature is blinded, and takes 7 (2d6) acid damage at the start of each of its turns.", [CON | {"conditions": "swallowed, blinded", "ongoing": ["2d6 acid"]}]),
        (f". The target {SAVE} be restrained. It must repeat the saving throw at the end of its next turn. On a failure, it is petrified.", [STONE]),
        (". Constitution Saving Throw: DC 13. First Failure: The target has the Restrained condition. It repeats the save at the end of its next turn. Second Failure: The target has the Petrified condition.", [STONE]),
        (". If the target is a creature and the beast moved 20+ feet straight toward it, the target takes an extra 3 (1d6) Piercing damage and has the Prone condition.", [{"when": "charge", "damage": ["1d6 piercing"], "conditions": "prone"}]),
    ],
)  # fmt: skip
def test_what_rides_on_a_hit(words, riders):
    keys, said = read_text(BITE + words)
    head = {"name": "bite", "when": "hit", "attack": "bite"}
    assert (keys["effects"], said) == ([head | rider for rider in riders], [])


def test_what_takes_a_foe_out_and_is_not_read_is_lacking_even_on_an_unused_attack():
    sting = f"Sting. {HEAD} 1 poison damage. When the moon is full, the target is petrified."
    assert read_text(f"{BITE}.\n{sting}")[1] == ["LACKS sting's other effects", "sting (unused)"]


@pytest.mark.parametrize(
    "text",
    [
        "Ash Breath (Recharge 5–6). It exhales ash in a 30-foot cone. Each creature there must make a DC 14 Dexterity saving throw, taking 21 (6d6) fire damage on a failed save, or half as much damage on a successful one.",
        "Ash Breath (Recharge 5-6). Dexterity Saving Throw: DC 14, each creature in a 90-foot-long, 5-foot-wide Line. Failure: 21 (6d6) Fire damage. Success: Half damage.",
    ],
)  # fmt: skip
def test_a_breath(text):
    breath = {"name": "ash breath", "damage": "6d6", "type": "fire", "save": "dex", "save_dc": 14}
    assert read_text(f"{BITE}. {text}") == (
        {"attacks": [PLAIN], "area": breath | {"targets": 3, "recharge": 5}},
        [],
    )
    foe = {"hp": 99, "attacks": []}
    dealt = damage({"hp": 1, "attacks": [BITE, text]}, foe, {}, "5e", per="turn")
    assert mean(dealt) == pytest.approx(0.65 * 21 + 0.35 * 10.25)


def test_printed_and_short_routines_fight_alike():
    printed = (
        f"Multiattack. It makes three attacks: one with its bite and two with its claws.{ARMS}"
    )
    for attacks in (printed, "Bite +6 (1d10+4 piercing), 2 claws +6 (1d6+4 slashing)"):
        foe = {"hp": 99, "ac": 15, "attacks": []}
        dealt = damage({"hp": 1, "attacks": attacks}, foe, {}, "5e", per="turn")
        assert mean(dealt) == pytest.approx(0.6 * (9.5 + 2 * 7.5) + 0.05 * 12.5)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"attacks": "bites a lot"}, "has no attack that deals damage"),
        ({"attacks": f"Bite. {HEAD} 9 (1d10 + 4) nibbling damage."}, "cannot read the damage"),
        ({"attacks": "Bite. Melee Weapon Attack: reach 5 ft. Hit: 3 fire"}, "attack bonus"),
        ({"attacks": f"Multiattack. It makes two horn attacks.{ARMS}"}, "cannot read the Multi"),
        ({"attacks": "99 claws +1 (1 slashing)"}, "claws.count"),
        ({"attacks": [{"damage": "1d6"}]}, "not an attack with its bonus"),
        ({"weapon": "club", "resistances": "fier"}, '"fire"'),
        ({"weapon": {"damage": "1d6", "extra_damage": "1d6"}}, "needs dice and a type"),
        ({"weapon": "greatsword", "shield": "shield"}, "takes both hands"),
    ],
)
def test_mistakes_are_named(keys, message):
    with pytest.raises(sim.SimError, match=message):
        sim.run(duel({"hp": 5} | keys, "orc", {}, "5e"), duels=1)


def test_a_mistake_beside_a_printed_figure_is_named_once():
    keys = {"hp": 5, "ac": 15, "armor": "plaet", "attacks": BITE}
    with pytest.raises(sim.SimError) as caught:
        sim.run(duel(keys, "orc", {}, "5e"), duels=1)
    assert str(caught.value).count("plaet") == 1
