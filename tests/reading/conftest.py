import warnings

import pytest
from click.testing import CliRunner

import sim
from sim.cli import cli


class Desk:
    """An empty folder to work in, and shortcuts for reading what is put there."""

    def __init__(self, folder):
        self.folder, self.warnings = folder, ""

    def write(self, name, content):
        file = self.folder / name
        file.parent.mkdir(exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return file

    def plan(self, scenario):
        """The checked scenario, from its text or its keys. Warnings go to `self.warnings`."""
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            if isinstance(scenario, dict):
                plan = sim.Scenario(scenario)._plan()
            else:
                plan = sim.Scenario.load(self.write("s.toml", scenario).name)._plan()
        self.warnings = "\n".join(str(warning.message) for warning in caught)
        return plan

    def refusal(self, scenario):
        with pytest.raises(sim.SimError) as refused:
            self.plan(scenario)
        return str(refused.value)

    def roster(self, content, name="m.csv", **more):
        """A sheet's fighters, by name."""
        self.write(name, content)
        plan = self.plan({"roster": name, "matchups": {"a": "all", "b": "all"}, **more})
        return {cell.labels[1]: cell.fighters[0] for cell in plan.cells}

    def gear(self, key, content):
        """A table's items, by name."""
        self.write("g.csv", content)
        plan = self.plan({key: "g.csv", "matchups": {"a": "orc", "b": "orc"}})
        shelf = {"weapon_table": "weapons", "armor_table": "armor"}[key]
        armory = plan.variants[0].fighters.armory
        return {name: armory.item(shelf, name) for name in plan.imports.tables(shelf)}

    def sim(self, *words):
        """A command, in this process. Bad input raises SimError."""
        return CliRunner().invoke(cli, list(words), catch_exceptions=False)


@pytest.fixture
def desk(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Desk(tmp_path)
