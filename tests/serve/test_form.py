"""The form's changes to a scenario's text, and what it offers in each system."""

import json
import tomllib
from base64 import b64encode

import pytest

import sim
from sim import SimError, systems
from sim.input.text import FOLDERS
from sim.serve import book, catalogue, characters, form, questions, sheet
from sim.serve.asked import Job
from sim.serve.desk import Desk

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
MIRROR = 'system = "5e"\n[[matchups]]\na = "fighter 3"\nb = "fighter 3"\n'
BRUTE = {"hp": 29, "ac": 14, "str": 12, "attacks": "club +5 (1d6+1)"}
A, B = ["a", 0, 0], ["b", 0, 0]


class Page:
    """What the browser does, without one."""

    def __init__(self, folder, text):
        self.folder, self.text, self.book = folder, text, None

    def ask(self, function, content="", **asked):
        ours = {"folder": self.folder, "scratch": self.folder, "allow_plugins": False}
        job = {"text": self.text, "book": self.book, "asked": asked, "content": content}
        token = FOLDERS.set((self.folder, *systems.books()["d20"].parents[1:2]))
        try:
            return json.loads(json.dumps(function(Job(module="", function="", **ours, **job))))
        finally:
            FOLDERS.reset(token)

    def do(self, what, **asked):
        done = self.ask(form.change, do=what, **asked)
        self.text, self.book, self.notes = done["text"], done["book"], done["notes"]
        return tomllib.loads(self.text)

    def side(self, letter):
        return self.ask(form.outline)["sides"][letter]["lineups"]

    def line_up(self, letter, *lineups, **more):
        return self.do("set_side", side=letter, lineups=[{"members": m} for m in lineups], **more)

    def sheet(self, seat):
        found = self.ask(sheet.sheet, seat=seat)
        return {one["key"]: one for one in found["fields"]} | dict(found["facts"])

    def wins(self):
        return sim.run(tomllib.loads(self.text), exact=True).summary["win_a"][0]


@pytest.fixture
def page(tmp_path):
    return lambda text=TEXT: Page(tmp_path, text)


def test_changes_keep_the_user_s_comments_and_spelling(page):
    page = page()
    page.line_up("a", [("orc", 3), ("ogre", 1), ("wolf", 2)])
    page.do("set_rule", variant=None, path=["spillover"], typed="true")
    page.do("name_variant", variant="old", to="new")
    assert 'title = "Mine"  # a remark\n' in page.text
    assert "\n\n# Who fights.\n[[matchups]]\n" in page.text
    variants = page.do("set_rule", variant="lines", path=["attack", "bonus"], typed=None)[
        "Variants"
    ]
    assert list(variants.items()) == [
        ("new", {}),
        ("heir", {"extends": "new"}),
        ("lines", {}),
        ("spillover", {"extends": "new", "spillover": True}),
    ]
    with pytest.raises(SimError, match='"heir" builds on "new"'):
        page.do("name_variant", variant="new", to=None)


def test_a_side_is_named_by_who_is_in_it(page):
    page = page()
    assert page.line_up("a", [("wolf", 3)])["matchups"][0]["a"] == "3 wolves"
    data = page.line_up("a", [("fighter 3", 1), ("rogue 3", 1), ("orc", 2)])
    assert list(data["groups"]) == [data["matchups"][0]["a"]] == ["fighter 3's party"]
    data = page.do("name_fighter", seat=A, to="Brienne")
    assert data["groups"] == {
        "Brienne's party": {"members": {"Brienne": 1, "rogue 3": 1, "orc": 2}}
    }
    assert list(page.do("name_fighter", seat=A, to="Jaime")["groups"]) == ["Jaime's party"]
    assert "groups" not in page.line_up("a", [("ogre", 1)])


def test_each_alone_and_back_keeps_counts_name_and_ranks(page):
    page, members = page(), [["ogre", 2], ["orc", 4]]
    page.do("set_side", side="b", lineups=[{"members": members, "name": "raiders", "front": 2}])
    before = page.side("b")
    assert page.line_up("b", members[:1], members[1:])["matchups"][0]["b"] == ["2 ogres", "4 orcs"]
    page.line_up("b", members)
    assert page.side("b") == before


def test_an_edit_changes_one_side_only(page):
    page = page(MIRROR)
    for typed in ("plate", "none"):
        page.do("edit_fighter", seat=A, key="armor", typed=typed)
    assert page.do("name_fighter", seat=A, to="Brienne")["matchups"][0]["b"] == "fighter 3"
    page.do("seat_fighter", seat=B, name="Brienne")
    page.do("edit_fighter", seat=B, key="armor", typed="plate")
    assert [page.sheet(seat)["armor"]["typed"] for seat in (A, B)] == ["none", "plate"]
    assert [page.sheet(seat)["Armor Class"] for seat in (A, B)] == ["12", "20"]  # with the shield


def test_a_group_among_alternatives_is_edited_through_its_members(page):
    page = page(TEXT.replace('"troll"', '"goblins"') + '[groups.goblins]\nmembers = "6 goblin"\n')
    data = page.do("edit_fighter", seat=B, key="hp", typed="9")
    assert data["fighters"] == {"my goblin": {"extends": "goblin", "hp": 9}}
    assert data["groups"] == {"goblins": {"members": {"my goblin": 6}}}


def test_every_edit_can_be_taken_back_and_no_mistake_is_written(page):
    page, edits = page(MIRROR), {"hp": "47", "str": "20", "dex": "14", "weapon": "greatsword"}
    for key, typed in edits.items():
        page.do("edit_fighter", seat=A, key=key, typed=typed)
    assert "plate" not in dict(page.sheet(A)["shield"]["choices"])
    for key, typed in (("shield", "shield"), ("shield", "plate"), ("hp", "0"), ("level", "x")):
        with pytest.raises(SimError):
            page.do("edit_fighter", seat=A, key=key, typed=typed)
    for key in edits:
        data = page.do("edit_fighter", seat=A, key=key)
    assert data["fighters"] == {"my fighter": {"class": "fighter", "level": 3}}


@pytest.mark.parametrize("pasted_by_the_release", [False, True])
@pytest.mark.parametrize(
    ("key", "typed"),
    [("armor", "full plate"), ("shield", "buckler"), ("str", "30"), ("weapon", "greataxe")],
)
def test_an_edit_moves_a_pasted_monster(page, key, typed, pasted_by_the_release):
    page = page('[[matchups]]\na = "orc"\nb = "ogre"\n')
    if pasted_by_the_release:
        keys = "".join(f"{name} = {json.dumps(value)}\n" for name, value in BRUTE.items())
        page.text = page.text.replace("orc", "brute") + f"[fighters.brute]\n{keys}"
    else:
        page.do("add_block", seat=A, name="brute", keys=BRUTE)
    before = page.wins()
    page.do("edit_fighter", seat=A, key=key, typed=typed)
    assert page.wins() > before * 1.05


def test_armor_moves_a_printed_armor_class_that_was_typed_in(page):
    page = page(MIRROR.replace("fighter 3", "wolf"))
    for key, typed, shown in (("ac", "14", "14"), ("shield", "shield", "16"), ("ac", "10", "12")):
        page.do("edit_fighter", seat=A, key=key, typed=typed)
        assert page.sheet(A)["Armor Class"] == shown


def test_a_corrected_block_replaces_the_first_and_not_the_catalogue_s(page):
    page = page()
    page.do("add_block", seat=A, name="Orc", keys=BRUTE)
    page.do("edit_fighter", seat=A, key="str", typed="20")
    data = page.do("add_block", seat=["a", 0, 1], name="Orc", keys=BRUTE | {"hp": 9})
    assert data["fighters"] == {"pasted Orc": {"extends": BRUTE | {"hp": 9}, "str": 20}}
    assert data["matchups"] == [{"a": "pasted Orc", "b": ["troll", "orc"]}]


def test_copying_renaming_and_deleting_follow_a_fighter_everywhere(page):
    page = page(MIRROR)
    page.do("name_fighter", seat=A, to="Ann")
    page.do("copy_fighter", seat=A)
    page.do("set_range", key="a.Ann.hp", points={"from": 1, "to": 2})
    data = page.do("name_fighter", seat=A, to="Żaneta O'Neil")
    assert list(data["sweep"]) == ["a.Żaneta O'Neil.hp"]
    with pytest.raises(SimError, match="already"):
        page.do("name_fighter", seat=A, to="Ogre")
    data = page.do("delete_fighter", name="Żaneta O'Neil")
    assert (list(data["fighters"]), data["matchups"][0]["a"]) == (["Ann (2)"], "Ann (2)")
    assert "sweep" not in data


def test_a_kept_party_joins_the_next_scenario(page, tmp_path):
    first, second = page(MIRROR + '[weapons.oath]\nextends = "longsword"\n'), page(MIRROR)
    for one, hp in ((first, "47"), (second, "9")):
        one.do("name_fighter", seat=A, to="Ann")
        one.do("edit_fighter", seat=A, key="hp", typed=hp)
    first.do("edit_fighter", seat=A, key="weapon", typed="oath")
    first.do("set_side", side="a", lineups=[{"members": [["Ann", 1], ["rogue 3", 2]], "front": 1}])
    (tmp_path / "us.party.toml").write_text(first.ask(characters.party, seat=A, name="us"))
    assert second.ask(catalogue.choices)["parties"] == [["us", "Ann, rogue 3", "us.party.toml"]]
    data = second.do("add_party", seat=B, file="us.party.toml")
    assert data["groups"]["us"] == {"members": {"Ann (2)": 1, "rogue 3": 2}, "front": 1}
    assert [second.sheet(seat)["hp"]["typed"] for seat in (A, B)] == ["9", "47"]


@pytest.mark.parametrize("name", ["armor model: protection", "protection"])
def test_a_name_that_tells_a_variant_s_rules_follows_them(page, name):
    page = page(f'{MIRROR}[variants.old]\n[variants."{name}"]\narmor_model = "protection"\n')
    data = page.do("set_rule", variant=name, path=["armor_model"], typed="hybrid")
    assert list(data["variants"]) == ["old", "armor model: hybrid"]
    data = page.do("set_rule", variant="armor model: hybrid", path=["min_damage"], typed="1")
    assert list(data["variants"]) == ["old", "armor model: hybrid + min damage: 1"]
    assert "old" in page.do("set_rule", variant="old", path=["min_damage"], typed="2")["variants"]


def test_the_even_count_is_where_the_sides_are_alike(page):
    page = page('duels = 300\n[[matchups]]\na = "12 orcs"\nb = "2 orcs"\n')
    key = "b.members.orc"
    data = page.do("set_range", key=key, points=page.ask(questions.even, key=key))
    assert data["matchups"][0]["b"] == "the orc band"  # which is true of any number
    (found,) = questions.evens(sim.run(data, jobs=1))
    assert "with 12 orcs" in found["sentence"]
    assert page.do("keep_count", key=key, count=12)["matchups"][0]["b"] == "12 orcs"


def test_solving_exactly_is_written_into_the_scenario(page):
    page = page('[[matchups]]\na = "orc"\nb = "orc"\n')
    summary = sim.run(page.do("set_key", key="exact", typed="true")).summary
    assert summary["win_a"][0] == pytest.approx(0.5, abs=1e-6)
    assert "exact" not in page.line_up("a", [("orc", 2)]) and "sampled" in page.notes[0]


@pytest.mark.parametrize("system", systems.names())
def test_every_system_has_a_new_scenario_with_sheets_and_lines(page, system):
    page = page("")
    page.text = page.ask(catalogue.new, system=system)
    assert any(page.ask(catalogue.choices).values()) and page.sheet(A)
    assert page.ask(book.lines)
    names = [name for name, _ in page.ask(catalogue.choices)["stock"]]
    for name in [name for name in names if name.endswith(" 5")] + names[-2:]:
        assert page.ask(lambda job, name=name: sheet.summary(Desk(job), name))
    assert len(sim.run(page.do("new_fighter", seat=A), duels=10, jobs=1).summary)


def test_a_line_that_builds_on_usual_is_not_offered_for_copying(page):
    attack = page('[rulebook.attack]\nbonus = "usual + 1"\n').ask(book.lines)[0]["lines"]
    line = next(one for one in attack if one["path"] == ["attack", "bonus"])
    assert (line["text"], line["was"][0]) == ("usual", "usual + 1")


def test_a_game_of_one_s_own_is_edited_in_its_own_file(page, tmp_path):
    (tmp_path / "game.toml").write_text('# Mine.\n[attack]\ndamage = "1"  # a scratch\n')
    text = 'system = "game.toml"\n[fighters.x]\nhp = 6\n[[matchups]]\na = "x"\nb = "x"\n'
    page = page(text)
    page.do("set_line", path=["attack", "damage"], typed="usual + 2")
    assert page.text == text
    assert page.book["text"] == '# Mine.\n[attack]\ndamage = "(1) + 2"  # a scratch\n'
    assert page.ask(lambda job: sim.run(job.scenario(), duels=9).summary["rounds_mean"][0]) == 2


@pytest.mark.parametrize("system", ["d20", "5e"])
def test_every_gallery_rule_that_is_offered_can_be_added(page, system):
    text = MIRROR.replace("5e", system)
    offered = page(text).ask(catalogue.rules)
    assert {"riposte", "morale"} <= {rule["name"] for rule in offered}
    for rule in offered[:: 1 if system == "d20" else 3]:
        data = page(text).do("add_rule", example=rule["example"], rule=rule["variant"])
        assert list(data["variants"]) == ["as printed", rule["name"]]


def test_a_file_of_creatures_is_read_and_its_bad_rows_are_named(page):
    rows = "name,hp,weapon\nMudling,9,club\nBroken,many,club\n".encode("utf-16")
    found = page().ask(catalogue.creatures, b64encode(rows).decode(), file="mine.csv")
    assert [one["name"] for one in found["creatures"]] == ["Mudling"]
    assert "Broken" in " ".join(found["notes"])


OWN_GAME = """\
system = "blank"
[rulebook]
attack.damage = "1"
rests.short.me.hp = "max_hp"
features.fury = { about = "hits harder", attack.damage = "usual + 1" }
actions.smash = { about = "a heavy blow", attack.damage = "5" }
[fighters.x]
hp = 12
[fighters.y]
hp = 12
[[matchups]]
a = "x"
b = "y"
first = "a"
"""


def test_a_sheet_has_the_printed_figures(page):
    found = page('[[matchups]]\na = "wolf"\nb = "wolf"\n').sheet(A)
    assert found["Armor Class"] == "14"  # and not 12, as when flat-footed
    assert found["Attacks"] == "bite +3 (1d6+1)"
    found = page(MIRROR.replace("fighter 3", "ogre")).sheet(A)
    assert (found["Armor Class"], found["Attacks"]) == ("11", "greatclub +6 (2d8+4)")


def test_a_new_spell_joins_a_list_of_priorities(page):
    page = page(MIRROR.replace("fighter", "wizard"))
    page.do("edit_fighter", seat=A, key="spells", value=["fire bolt", "magic missile"])
    page.do("edit_fighter", seat=A, key="priorities", value=["fire bolt", "magic missile"])
    page.do("edit_fighter", seat=A, key="spells", value=["fire bolt", "sleep"])
    listed = page.sheet(A)["priorities"]["list"]
    assert listed.index("sleep") < listed.index("fire bolt") and "magic missile" not in listed


def test_priorities_are_shown_as_they_are_in_force(page):
    page = page(OWN_GAME)
    before = page.sheet(A)["priorities"]
    assert before["list"] == ["attack"] and ["smash", "a heavy blow"] in before["choices"]
    data = page.do("edit_fighter", seat=A, key="priorities", value=["smash", "attack"])
    assert page.sheet(A)["priorities"]["list"] == ["smash", "attack"]
    assert sim.run(data, exact=True).summary["rounds_mean"][0] == 2  # 12 hit points, at 5 + 1


def test_a_block_is_shown_whole_and_a_variant_replaces_its_line(page):
    page, path = page(OWN_GAME), ["features", "fury", "attack", "damage"]
    fury = next(part for part in page.ask(book.lines) if part["path"] == path[:2])
    assert (fury["about"], fury["lines"][0]["text"]) == ("hits harder", "usual + 1")
    data = page.do("set_rule", variant=None, path=path, typed="usual + 3")
    del data["rulebook"]["actions"]
    assert list(sim.run(data, exact=True).summary["rounds_mean"]) == [6, 3]


def test_a_rest_stays_between_two_encounters(page):
    page = page(OWN_GAME)
    assert page.ask(form.outline)["rests"] == ["short"]
    for rest in (None, "short"):
        data = page.do("seat_fighter", seat=B, name="y", encounter_after={"rest": rest})
    assert data["matchups"][0]["waves"] == ["y", "y", {"rest": "short"}, "y"]
    data = page.do("set_side", side="b", lineups=page.side("b")[:-1], day=True)
    assert data["matchups"][0]["waves"] == ["y", "y"]
