"""`sim new` and `sim schema`."""

import json
import re
import tomllib

import pytest
from helpers import CASES, ROOT
from jsonschema import Draft7Validator

import sim
from sim import systems
from sim.scenario.schema import scenario_schema

EXAMPLES = sorted((ROOT / "scenarios").rglob("*.toml"))
STARTERS = sorted((ROOT / "sim" / "scenario" / "starters").glob("*.toml"))


@pytest.mark.filterwarnings("error::sim.SimWarning")
@pytest.mark.parametrize("system", systems.names())
def test_a_new_scenario_runs_as_it_is_and_with_its_suggestions(desk, system):
    desk.sim("new", "--system", system)
    assert len(sim.run("scenario.toml", duels=10, jobs=1).summary) > 1
    text = (desk.folder / "scenario.toml").read_text("utf-8")
    assert desk.plan(
        re.sub(r"(?m)^# (?!roster)(?=\[\[|\S+( plate\")? = )", "", text)
    ).settings.expect


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda file: file.stem)
def test_an_example_comes_with_the_files_that_it_names(desk, example):
    desk.sim("new", "mine/copy", "--example", example.stem)
    assert (desk.folder / "mine" / "copy.toml").read_bytes() == example.read_bytes()
    for name in re.findall(r'"([\w-]+\.(?:py|csv))"', example.read_text("utf-8")):
        assert (desk.folder / "mine" / name).read_bytes() == (example.parent / name).read_bytes()


@pytest.mark.filterwarnings("error::sim.SimWarning")
def test_an_examples_name_alone_copies_it(desk):
    assert "own-monsters.csv" in desk.sim("new", "own-monsters").stdout
    assert len(sim.run("own-monsters.toml", duels=10, jobs=1).summary) == 12
    assert desk.sim("new", "second", "--example", "own-monsters").exit_code == 0


@pytest.mark.parametrize("mine", ["own-monsters.toml", "own-monsters.csv"])
def test_nothing_is_overwritten_or_half_written(desk, mine):
    file = desk.write(mine, "mine")
    with pytest.raises(sim.SimError, match="already exists"):
        desk.sim("new", "own-monsters")
    assert list(desk.folder.iterdir()) == [file] and file.read_text() == "mine"


def test_a_wrong_example_gets_a_suggestion(desk):
    with pytest.raises(sim.SimError, match='Did you mean "own-monsters"'):
        desk.sim("new", "--example", "own-monster")


@pytest.fixture(scope="module")
def validator():
    return Draft7Validator(scenario_schema())


def test_the_command_prints_a_valid_schema(desk):
    Draft7Validator.check_schema(json.loads(desk.sim("schema").stdout))


def test_the_schema_accepts_every_scenario_that_ships(validator):
    files = [*EXAMPLES, *STARTERS, *CASES.glob("*.toml")]
    refused = [f.name for f in files if not validator.is_valid(tomllib.loads(f.read_text("utf-8")))]
    assert not refused


@pytest.mark.parametrize(
    "starter", [s for s in STARTERS if s.stem != "blank"], ids=lambda file: file.stem
)
@pytest.mark.parametrize(
    "wrong",
    [
        {"dules": 5},
        {"duels": 0},
        {"variants": {"v": {"armour": "thick"}}},
        {"fighters": {"f": {"hit_points": 5}}},
        {"fighters": {"f": {"weapon": {"damge": "1d6"}}}},
        {"sweep": {"a.hpp": [1]}},
        {"matchups": [{"a": "x", "b": "y", "distnce": 5}]},
    ],
    ids=str,
)
def test_the_schema_rejects_a_wrong_key(validator, starter, wrong):
    assert not validator.is_valid(tomllib.loads(starter.read_text("utf-8")) | wrong)
