"""Which pieces go together: the chapter's own examples, and the errors."""

import warnings
from itertools import permutations

import pytest
from helpers import duel

import sim
from sim.errors import SimError, SimWarning
from sim.runner.study import Study

FOE = {"weapon": "axe"}


def cells(armor=(), rules=None, **top):
    keys = {"weapon": "axe", "armor": armor, "armor_skill": top.pop("armor_skill", 4)}
    own = {"armor": top.pop("pieces")} if "pieces" in top else {}
    return Study.of(duel(keys, FOE, rules, "layered", **top, **own), jobs=1).plan.cells


def facts(armor, **top):
    return cells(armor, **top)[0].fighters[0].armor_facts()


def mithril(piece, shift):
    return {"extends": piece, "material": "mithril", "shift": shift}


def swept(words, **top):
    return [cell.labels[-1] for cell in cells([], sweep={"a.armor": words}, **top)]


def test_there_are_56_legal_basic_sets():
    lower, upper = [None, "gambeson", "doublet"], [None, "mantle", "lamellar", "plate"]
    middle = [None, "doublet", "leather", "chainmail", "brigandine"]
    sets = [(low, mid, up) for low in lower for mid in middle for up in upper]
    sets += [(low, "studded leather") for low in lower] + [("heavy gambeson",)]
    expected = {frozenset(filter(None, pieces)) for pieces in sets}
    found = swept("all")
    assert len(found) == 56
    assert {frozenset(name.split(" + ")) - {"none"} for name in found} == expected


def test_the_types_share_out_every_stack_but_bare_skin():
    light, medium, heavy = map(swept, ("light", "medium", "heavy"))
    assert (len(light), len(medium), len(heavy)) == (14, 15, 26)
    assert {*light, *medium, *heavy, "none"} == set(swept("all"))


def test_no_two_chainmails_even_in_different_slots():
    with pytest.raises(SimError, match=r"fighters.A.armor: no piece can be worn twice"):
        cells([mithril("chainmail", "layer"), "chainmail"])


def test_a_piece_of_your_own_counts_as_the_one_it_extends():
    pieces = {
        "scale": {"slot": "middle", "type": "medium", "slashing": 2},
        "elven scale": mithril("scale", "layer"),
        "fish scale": {"extends": "elven scale", "pattern": "fish"},
    }
    with pytest.raises(SimError, match="has scale twice"):
        cells(["elven scale", "scale"], pieces=pieces)
    assert facts(["scale", "fish scale"], pieces=pieces)["armor"] == "fish scale + scale"


def test_mithril_chainmail_goes_in_the_lower_slot_and_stays_medium():
    found = facts(["brigandine", mithril("chainmail", "layer")])
    assert found["armor"] == "mithril chainmail (layer) + brigandine"
    assert (found["armor_type"], found["dr"]) == ("medium", "S4 B0 P2")
    assert facts(found["armor"]) == found
    with pytest.raises(SimError, match="each slot takes one piece"):
        cells(["gambeson", mithril("chainmail", "layer")])


@pytest.mark.parametrize("material", ["mithril", "First People's glass", "quicksilver"])
def test_plate_never_shifts_layer(material):
    materials = {"quicksilver": {"light": True, "removes": ["rigid"]}}
    with pytest.raises(SimError, match="a Rigid piece never shifts layer"):
        cells([f"{material} plate (layer)"], materials=materials)


def test_gambeson_chainmail_and_plate_count_as_heavy_in_any_order():
    for order in permutations(["gambeson", "chainmail", "plate"]):
        assert facts(list(order)) == {
            "armor": "gambeson + chainmail + plate",
            "armor_type": "heavy",
            "dr": "S6 B4 P3",
            "stealth": -2,
            "speed": 0,
        }


def test_a_type_shift_matters_only_on_the_heaviest_piece_and_keeps_the_properties():
    assert facts([mithril("chainmail", "type"), "plate"])["armor_type"] == "heavy"
    found = facts([mithril("plate", "type")], armor_skill=2)
    assert (found["armor_type"], found["stealth"], found["speed"]) == ("medium", -2, 0)


@pytest.mark.parametrize(
    ("piece", "rank", "stealth", "speed"),
    [
        ("leather", 0, 0, 0),
        ("chainmail", 1, -2, -4),
        ("chainmail", 2, 0, 0),
        ("plate", 3, -4, -4),
        ("plate", 4, -2, 0),
    ],
)
def test_the_wearing_skill(piece, rank, stealth, speed):
    found = facts([piece], armor_skill=rank)
    assert (found["stealth"], found["speed"]) == (stealth, speed)


def test_a_rare_material_removes_a_property_and_adds_dr():
    materials = {"orichalcum": {"removes": ["noisy"], "piercing": 2}}
    found = facts(["orichalcum plate"], materials=materials)
    assert (found["dr"], found["stealth"]) == ("S3 B3 P5", 0)


@pytest.mark.parametrize(
    ("armor", "rule"),
    [
        (["heavy gambeson", "mantle"], "nothing goes over an Exclusive piece"),
        (["heavy gambeson", "doublet"], "nothing goes over an Exclusive piece"),
        (["plate", "studded leather"], "plate would go over studded leather"),
        (["mithril studded leather (layer)", "leather"], "nothing goes over an Exclusive"),
        (["doublet", "doublet"], "no piece can be worn twice"),
        (["gambeson", "doublet", "leather"], "each slot takes one piece"),
        (["gambeson", "doublet", "leather", "plate"], "each of the three slots"),
        ([{"extends": "chainmail", "shift": "layer"}], "only a light material buys a shift"),
        (["cold iron chainmail (type)"], "only a light material buys a shift"),
        (["mithril gambeson (layer)"], "no slot is below"),
        (["chainmial"], 'Did you mean "chainmail"'),
        ([{"extends": "plate", "material": "mitril"}], 'Did you mean "mithril"'),
        ([{"extends": "plate", "nosy": False}], 'Did you mean "noisy"'),
        ([7], "7 is not an item"),
    ],
)
def test_an_illegal_stack_names_its_rule(armor, rule):
    with pytest.raises(SimError, match=rule):
        cells(armor)
    with pytest.raises(SimError, match=rule):
        cells([], sweep={"a.armor": [["leather"], armor]})


def test_all_takes_in_your_own_pieces():
    # A fifth choice for the upper slot, over the 13 sets that leave that slot free.
    assert len(swept("all", pieces={"cloak": {"slot": "upper", "type": "light"}})) == 56 + 13


def test_a_variant_that_forbids_a_swept_stack_skips_it():
    scenario = duel(FOE, FOE, system="layered", sweep={"a.armor": "all"}).vary(
        variants={"stiff": {"armor": {"leather": {"exclusive": True}}}}
    )
    with warnings.catch_warnings(record=True) as said:
        warnings.simplefilter("always", SimWarning)
        counts = sim.run(scenario, duels=1, jobs=1).summary.variant.value_counts()
    assert (counts["only"], counts["stiff"]) == (56, 56 - 3 * 3)
    assert "Exclusive" in str(said[0].message)


def test_a_sweep_can_reach_into_a_single_piece_but_not_into_several():
    found = cells(["mithril chainmail (layer)"], sweep={"a.armor.shift": ["layer", "type"]})
    assert [cell.fighters[0].armor_facts()["armor_type"] for cell in found] == ["medium", "light"]
    with pytest.raises(SimError, match="the stack has several"):
        cells(["gambeson", "plate"], sweep={"a.armor.slashing": [1, 2]})
