"""Groups as people write them, and the mistakes that they make."""

import jsonschema
import pytest
from helpers import ROOT, duel

import sim
from sim import limits
from sim.scenario.schema import scenario_schema


def marching(scenario, side=0):
    return [cell.side(side).names() for cell in scenario._plan().cells]


def against(b, **top):
    return sim.Scenario(matchups=[{"a": "ogre", "b": b}], **top)


@pytest.mark.parametrize(
    ("words", "names"),
    [
        ("orc, 2 goblin", ["orc", "goblin 1", "goblin 2"]),
        ("2 Dire Wolves,", ["dire wolf 1", "dire wolf 2"]),
        ("2x rogue 3, fighter 3", ["rogue 3 #1", "rogue 3 #2", "fighter 3"]),
        ("2 bear, black, orc", ["black bear 1", "black bear 2", "orc"]),
        ("ogre, barbarian", ["ogre", "barbarian"]),
        ("orc, ogre, orc", ["orc 1", "ogre", "orc 2"]),
    ],
)
def test_words_make_a_group(words, names):
    assert marching(against(words), 1) == [names]


def test_a_class_and_level_is_a_name_everywhere():
    scenario = against(
        "Band",
        fighters={"bob": {"extends": "rogue 3", "hp": 99}},
        groups={"Band": {"members": ["bob", "Fighter 3"]}},
    )
    band = scenario._plan().cells[0].side(1).fighters
    assert [(f.character_class, f.level) for f in band.values()] == [("rogue", 3), ("fighter", 3)]
    assert band["bob"].hp == 99
    with pytest.raises(sim.SimError, match='Did you mean "fighter 3"'):
        against("figter 3, orc")._plan()


def test_groups_nest(skirmish):
    scenario = skirmish("host", groups={"host": {"members": {"party": 2, "ogre": 1}}})
    assert marching(scenario) == [["knight 1", "page 1", "knight 2", "page 2", "ogre"]]


def test_a_sweep_changes_who_is_there(skirmish):
    sweep = {"a.members.ogre": [0, 1], "a.members.knight": [2]}
    assert marching(skirmish(sweep=sweep)) == [
        ["knight 1", "knight 2", "page"],
        ["knight 1", "knight 2", "page", "ogre"],
    ]
    assert marching(skirmish(b="rat", sweep={"b.members.rat": [1, 2]}), 1) == [
        ["rat"],
        ["rat 1", "rat 2"],
    ]


def test_a_sweep_reaches_every_member_or_one(skirmish):
    sweep = {"a.page.hp": [7], "a.hp": [5], "a.targeting": "all"}
    cells = skirmish(sweep=sweep)._plan().cells
    assert [f.hp for f in cells[0].side(0).fighters.values()] == [5, 7]
    assert [c.game.fight.groups[0].targeting for c in cells] == [
        "engaged",
        "focus",
        "weakest",
        "random",
    ]


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        ({"groups": {"rats": {"members": []}}}, "groups.rats.members: the group is empty"),
        ({"groups": {"rats": {"members": {"rat": 0}}}}, "the group is empty"),
        ({"groups": {"mob": {}}}, "groups.mob.members: the group is empty"),
        ({"groups": {"rats": {"members": {"rat": 1.5}}}}, "1.5 is not how many"),
        ({"groups": {"rats": {"members": ["rat", "orgre"]}}}, 'Did you mean "ogre"'),
        ({"groups": {"x": {"members": ["y"]}, "y": {"members": ["x"]}}}, "x holds y holds x"),
        ({"groups": {"rats": {"members": {"rat": 10**9}}}}, f"limit of {limits.MEMBERS} a side"),
        ({"groups": {"rats": {"front": 0}}}, "groups.rats.front: 0 is too small"),
        ({"groups": {"ogre": {"members": ["rat"]}}}, "is a fighter's name too"),
        ({"sweep": {"b.members.rat": [limits.MEMBERS + 1]}}, "past the limit"),
        ({"sweep": {"b.members.rat": [0]}}, "leaves a side with nobody"),
        ({"b": "prty"}, 'Did you mean "party"'),
        ({"matchup": {"waves": ["rats"]}}, "takes the place of b"),
        ({"sweep": {"a.targetting": ["focus"]}}, 'Did you mean "targeting"'),
        ({"matchup": {"count": 2}}, "count: is for a lone B"),
    ],
)
def test_mistakes(skirmish, changes, said):
    with pytest.raises(sim.SimError, match=said):
        skirmish(**changes)._plan()


def test_what_cannot_play_groups_says_so_at_once():
    from sim.rules import house_rule

    @house_rule("changes nothing")
    def gentle(hit):
        return hit

    with pytest.raises(sim.SimError, match="Leave out --exact"):
        sim.run(against("2 orc"), exact=True)
    with pytest.raises(sim.SimError, match="plug-ins play only duels"):
        against("2 orc", plugins=[gentle])._plan()
    pool = {"system": "dice-pool", "plugins": [str(ROOT / "scenarios/plugins/dice_pool.py")]}
    in_python = duel({"hp": 5, "pool": 5}, {"hp": 5, "pool": 5}, matchup={"b": "2 B"}, **pool)
    with pytest.raises(sim.SimError, match="dice-pool system plays only duels"):
        sim.run(in_python, allow_plugins=True)


def test_whole_weights_say_that_they_are_no_encounter(recwarn):
    with pytest.warns(sim.SimWarning, match='weights .* write b = "2 orc, 1 wolf"'):
        against({"orc": 2, "wolf": 1})._plan()
    against({"orc": 2.0, "wolf": 1})._plan()
    assert not recwarn


def test_the_schema_knows_groups():
    valid = jsonschema.Draft7Validator(scenario_schema()).is_valid
    good = {
        "groups": {"band": {"members": {"orc": 2}, "front": 1}},
        "matchups": [{"a": "band", "waves": ["ogre"], "rest": 0.5}],
        "sweep": {"a.members.orc": [1, 2], "a.orc.armor": "all", "a.targeting": "all"},
    }
    assert valid(good)
    assert not valid(good | {"groups": {"band": {"members": ["orc"], "targeting": "nearest"}}})
    assert not valid(good | {"matchups": [{"a": "band"}]})


def test_a_space_that_does_not_break_is_a_space():
    def games(space):
        a, b = (words.replace(" ", space) for words in ("fighter 2, 2 rogue 1", "3 black bear"))
        return [cell.game for cell in sim.Scenario(matchups=[{"a": a, "b": b}])._plan().cells]

    assert games("\xa0") == games(" ")
