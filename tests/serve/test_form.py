"""The form's changes to a scenario's text, and what it offers in each system."""

import tomllib
from functools import partial

import pytest

import sim
from sim import SimError, systems
from sim.serve import form

TEXT = """\
title = "Mine"  # a remark

[Variants.old]

[Variants.heir]
extends = "old"

[Variants.lines.attack]
bonus = "1"

# Who fights.
[[matchups]]
a = "ogre"
b = ["troll", "orc"]
"""


def changed(change, text=TEXT, **how):
    written = form.changed(text, "a.toml", partial(change, **how))
    assert 'title = "Mine"  # a remark\n' in written
    assert "\n\n# Who fights.\n[[matchups]]\n" in written
    return written, tomllib.loads(written)


def test_a_side_becomes_a_party_and_a_fighter_again():
    text, data = changed(form.set_side, side="a", members=[("orc", 3), ("ogre", 1)], together=True)
    assert data["groups"] == {data["matchups"][0]["a"]: {"members": {"orc": 3, "ogre": 1}}}
    assert form.outline(text, "")["sides"] == {
        "a": {"members": [["orc", 3], ["ogre", 1]], "together": True},
        "b": {"members": [["troll", 1], ["orc", 1]], "together": False},
    }
    _, data = changed(form.set_side, text, side="a", members=[("ogre", 1)], together=True)
    assert data == tomllib.loads(TEXT)


def test_a_number_before_a_name_is_shown_as_its_copies():
    text = TEXT.replace('"ogre"', '"2 fighter 3"').replace('["troll", "orc"]', '"them"')
    sides = form.outline(text + '[groups.them]\nmembers = ["ogre", "4 orc"]', "")["sides"]
    assert sides["a"]["members"] == [["fighter 3", 2]]
    assert sides["b"]["members"] == [["ogre", 1], ["orc", 4]]


def test_a_party_on_both_sides_changes_on_one():
    text = TEXT.replace('"ogre"', '"us"').replace('["troll", "orc"]', '"us"')
    text += '[groups.us]\nmembers = ["orc", "ogre"]\nfront = 1\n'
    _, data = changed(form.set_side, text, side="b", members=[("orc", 2)], together=True)
    assert data["groups"]["us"] == {"members": ["orc", "ogre"], "front": 1}
    assert data["groups"][data["matchups"][0]["b"]] == {"members": {"orc": 2}, "front": 1}


@pytest.mark.parametrize(
    ("path", "typed", "value"),
    [
        (["wear"], "true", True),
        (["min_damage"], "2", 2),
        (["model"], 'a "word"', 'a "word"'),
        (["attack", "kind"], "'fire'", "'fire'"),
    ],
)
def test_a_new_variant_builds_on_the_baseline(path, typed, value):
    _, data = changed(form.add_variant, name="Heir", path=path, typed=typed)
    value = {path[1]: value} if path[1:] else value
    assert data["Variants"]["Heir 2"] == {"extends": "old", path[0]: value}


def test_renaming_keeps_the_baseline_first_and_its_heirs():
    _, data = changed(form.rename_variant, old="old", new="new")
    assert list(data["Variants"]) == ["new", "heir", "lines"]
    assert data["Variants"]["heir"] == {"extends": "new"}
    with pytest.raises(SimError, match='"heir" builds on "old"'):
        changed(form.rename_variant, old="old", new=None)
    assert list(changed(form.rename_variant, old="lines", new=None)[1]["Variants"])[-1] == "heir"


def test_a_variant_outlasts_its_last_line():
    _, data = changed(form.set_key, path=["variants", "lines", "attack", "bonus"], typed=None)
    assert data["Variants"]["lines"] == {}


@pytest.mark.parametrize("system", systems.names())
def test_every_system_has_a_new_scenario_that_runs(bench, system):
    text = bench.ask("new", system=system)["done"]
    assert bench.ask("run", text=text)["done"]["sentences"]
    assert bench.ask("choices", text=text)["done"]["fighters"]
    assert bool(bench.ask("lines", text=text)["done"]) == (system in systems.books())


def test_a_line_that_builds_on_usual_is_not_offered_for_copying(bench):
    text = '[rulebook.attack]\nbonus = "usual + 1"\n'
    lines = bench.ask("lines", text=text)["done"]
    line = next(one for one in lines if one["path"] == ["attack", "bonus"])
    assert (line["text"], line["before"][0]) == ("usual", "usual + 1")


@pytest.mark.parametrize(
    ("key", "typed"), [("armor", "full plate"), ("shield", "buckler"), ("str", "30")]
)
def test_an_edit_moves_a_pasted_monster_as_it_does_the_catalogue_s(key, typed):
    printed = 'hp = 29\nac = 14\nstr = 12\nattacks = "club +5 (1d6+1)"\n'
    text = f'[[matchups]]\na = "brute"\nb = "ogre"\n[fighters.brute]\n{printed}'
    edit = partial(form.set_key, path=["fighters", "brute", key], typed=typed)
    before, after = (
        sim.run(tomllib.loads(one), exact=True).summary["win_a"][0]
        for one in (text, form.changed(text, "a.toml", edit))
    )
    assert after > before * 1.05
