"""A user's program, written against release 230811a. It must keep running as it stands.

Run in an empty folder, it uses every public name, command and flag (`--cluster` is only looked
for), and writes to seen.json the columns, arguments and flags that it met.
"""

import contextlib
import csv
import inspect
import io
import json
import re
import runpy
import shlex
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
from matplotlib.figure import Figure

import sim
from sim import plots, rules
from sim.rules import HEALTH, A, B, Dice, Effect, Ending, Gauge, Outcome, Step, hit, key, miss

TABLES = ("summary", "armor", "differences", "survival", "damage", "unbeaten")
seen = {}


def columns(label, frame):
    assert len(frame), label
    seen[label] = list(frame)


# Scenarios and results

soldier = {"hp": 8, "bab": 2, "str": 14, "weapon": "longsword", "armor": "leather"}
picks = sim.Scenario(
    {"title": "Picks"},
    max_rounds=12,
    variants={"ac": {}, "soak": {"armor_model": "protection", "penetration": "listed"}},
    fighters={"soldier": soldier, "rival": {"extends": "soldier"}},
    matchups=[{"a": "soldier", "b": "rival"}],
    sweep={"a.weapon": ["battleaxe", "heavy pick"], "b.armor": ["leather", "chainmail"]},
    expect=[{"stat": "win_a", "min": 0.01, "max": 0.99, "where": {"variant": "soak"}}],
)
Path("picks.toml").write_text(picks.to_toml())
assert sim.Scenario.load("picks.toml").to_dict() == picks.to_dict()
one = picks.vary(sweep=None, expect=None)
Path("one.toml").write_text(one.to_toml())

results = sim.run(picks, True, 1)
assert results.title == "Picks" and "exact" in results.method
assert "soldier" in results.narrate(row=3, seed=1)
results.save("kept")
for name in TABLES:
    columns(f"table {name}", getattr(results, name))
    assert sim.load("kept").table(name).shape == results.table(name).shape
for name in TABLES[:-1]:
    columns(f"table {name} by", results.table(name, by=["variant", "a.weapon"]))
columns("assumptions", results.assumptions)
seen["saved files"] = sorted(file.name for file in Path("kept").iterdir())

sampled = sim.run("one.toml", exact=False, jobs=1, duels=200, seed=3, cluster=None)
assert list(sampled.summary.duels) == [200, 200]
columns("sampled summary", sampled.summary)
columns("sampled armor", sampled.armor)
columns("to a precision", sim.run(one.to_dict(), precision=0.1).summary)
columns("an example", sim.run("compare-d20", duels=20).summary)
worn = one.vary(variants={"soak": {"wear": True}}, max_rounds=2)
columns("wear", sim.run(worn, duels=50).summary)
for system in ("layered", "d100"):
    matchups = [{"a": "soldier", "b": "soldier"}]
    other = sim.run({"system": system, "matchups": matchups, "max_rounds": 2}, duels=50)
    columns(f"{system} summary", other.summary)
    columns(f"{system} armor", other.table("armor", by="variant"))
    seen[f"{system} armor facts"] = list(other.armor)
    seen[f"{system} assumptions"] = list(other.assumptions.key)

with pytest.raises(sim.SimError, match="ogre"):
    sim.run({"matchups": [{"a": "ogr", "b": "orc"}]})
with pytest.warns(sim.SimWarning):
    sim.run(one.vary(variants={"ac": {"wear_pool": "all"}}), duels=1)

# Plots and reports

pick = {"a.weapon": "heavy pick", "b.armor": ["leather"]}
names = ["orc", "goblin"]
league = sim.run({"matchups": [{"a": names, "b": names}]}, exact=True)
by_health = sim.run(one.vary(sweep={"a.hp": range(4, 10, 2)}), exact=True)
for figure in (
    plots.along(by_health, "win_a", "a.hp"),
    plots.armor_value(results, "endurance", where=pick),
    plots.attack_outcomes(results, side="a", where=pick),
    plots.damage(results, at_least=True, side="a", per="turn", where=pick),
    plots.differences(results, "win_a", by="a.weapon"),
    plots.fight_length(results, where=pick),
    plots.heat_map(results, "rounds_mean", rows="a.weapon", columns="b.armor"),
    plots.round_robin(league),
    plots.survival(sim.load("kept"), where=pick, ax=Figure().add_subplot()),
):
    assert isinstance(figure, Figure) and figure.axes
tiny = one.vary(variants={"soak": None}, max_rounds=3)
Path("tiny.toml").write_text(tiny.to_toml())
assert sim.write_report([tiny], out="site", exact=True, jobs=1).exists()

# Balance

columns("check", sim.check(picks, exact=True))
columns("tune", sim.tune(one, "b.hp", (4, 9), "win_a=0.5", where={"variant": "ac"}, exact=True))
found = sim.rebalance(picks, "a.weapon.penetration", (0, 2), variant="soak", exact=True)
columns("rebalance", found.table)
columns("rebalance spread", found.spread)
assert "[variants." in found.variant
columns("outliers", sim.outliers(picks, margin=0.05, exact=True))
columns("weights", sim.stat_weights(one, "a", points=2, unit="attack", by=(), exact=True))
doubts = sim.sensitivity(one, ["win_a"], by=(), exact=True)
columns("sensitivity findings", doubts.findings)
columns("sensitivity figures", doubts.figures)

# A house rule, and a whole system


@rules.house_rule("the first wound is turned aside, and costs the armor", default=False)
def lucky(roll: rules.Roll, blow: rules.Blow, _):
    if "lucky" in blow.marks or blow.critical or blow.attacker.strength > blow.target.strength:
        return blow.dealing(blow.damage + 1)
    roll.say("  {} is lucky", roll.name(A))
    return blow.cancelled().marking("lucky").changing_target(armor=None).changing_attacker(bab=3)


luck = sim.run(tiny.vary(plugins=[lucky], variants={"ac": {"lucky": True}}), exact=True)
assert luck.summary.deflected_a[0] > 0


class Tosses(rules.Keys):
    needs: int = key(2, "the face that hits", least=1, most=3, assumption=True, alternatives=[1])


class Tosser(rules.Fighter):
    hp: int = key(1, "hit points", source="a coin")


def reaches(face, needs):
    return face >= needs


def toss(roll, side, needs):
    return hit(side, roll.total(Dice.parse("1"))) if roll.test(2, reaches, needs) else miss(side)


@dataclass(frozen=True)
class Tossing(rules.Game):
    hp: tuple[int, int]
    needs: int

    def gauges(self):
        return [Gauge(HEALTH[side], side, self.hp[side], thresholds=(0,)) for side in (A, B)]

    def start(self, roll):
        return A

    def step(self, roll, mode, gauges):
        return Step(1 - mode, roll.effect(toss, mode, self.needs), ends_round=mode == B)

    def over(self, mode, gauges: rules.Gauges):
        if gauges.down(A):
            return Ending(B)
        return Ending(winner=A, dead=False) if gauges.at_most(HEALTH[B], 0) else None


def tossing(a, b, variant, matchup):
    if variant.needs > 2:
        raise rules.Impossible("needs", "a coin has two faces.")
    return Tossing((a.hp, b.hp), variant.needs)


coins = sim.Scenario(
    system="coins",
    plugins=[rules.System("coins", fighter=Tosser, game=tossing, rules=Tosses, title="Coins")],
    fighters={"one": {}},
    matchups=[{"a": "one", "b": "one"}],
)
assert sim.run(coins, exact=True).summary.win_a[0] == pytest.approx(2 / 3)
rules.check_contract(coins, cells=1, duels=100)
with pytest.raises(sim.SimError, match="two faces"):
    sim.run(coins.vary(variants={"edge": {"needs": 3}}))
assert toss(rules.RealDice(faces=[2]), A, 2) == Effect(A, Outcome.WOUNDED, 1)
assert 2 <= rules.RealDice(seed=1).dice(2, 6) <= 12
dice = Dice.parse("2d6+1").plus(1).times(2)
assert (dice.groups, dice.flat, dice.lowest, dice.mean, dice.highest) == (((4, 6),), 4, 8, 18, 28)
assert Dice(((1, 2),), 1) == Dice.parse("1d2+1")
assert dict(Dice.parse("1d2").chances()) == {1: 0.5, 2: 0.5}

# The names, and how each is called


def arguments(function):
    for place, one in enumerate(inspect.signature(function).parameters.values()):
        if one.kind in (one.VAR_KEYWORD, one.VAR_POSITIONAL) or one.name.startswith("_"):
            continue
        if one.kind != one.KEYWORD_ONLY:
            yield f"{place}: {one.name}"
        yield one.name
        if isinstance(one.default, str | int | float | tuple | None):
            yield f"{one.name} = {one.default!r}"


for module in (sim, plots, rules):
    seen[module.__name__] = list(module.__all__)
    for name in module.__all__:
        thing, label = getattr(module, name), f"{module.__name__}.{name}"
        if inspect.isfunction(thing) or name in ("Scenario", "Effect", "Gauge", "Step", "System"):
            seen[f"{label}()"] = list(arguments(thing))
        if inspect.isclass(thing) and not issubclass(thing, Exception):
            inherited = {*dir(tuple), *dir(int)}
            members = [m for m in dir(thing) if not m.startswith(("_", "model_"))]
            seen[label] = [member for member in members if member not in inherited]
for method in ("table", "narrate", "save"):
    seen[f"sim.Results.{method}()"] = list(arguments(getattr(sim.Results, method)))

# The command line, in this process to save starting Python each time


def command(line, status=0):
    sys.argv = ["sim", *shlex.split(line)]
    out = io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True)
    with contextlib.redirect_stdout(out), pytest.raises(SystemExit) as end:
        runpy.run_module("sim", run_name="__main__")
    assert (end.value.code or 0) == status, f"sim {line}: status {end.value.code}"
    return out.buffer.getvalue().decode()


for name in (
    *("run", "duel", "list", "report", "check", "tune", "rebalance", "outliers", "weights"),
    *("sensitivity", "new", "import", "schema", "odds"),
):
    seen[f"sim {name} --help"] = sorted(set(re.findall(r"--[a-z][\w-]*", command(f"{name} -h"))))

for line in (
    *(f"run picks.toml --exact --table {name}" for name in TABLES),
    "run picks.toml --duels 50 --seed 1 --jobs 1 --by variant,a.weapon --save saved",
    "check picks.toml --exact",
    "tune one.toml --vary b.hp --between 4 9 --until win_a=50% --where variant=ac --exact",
    "rebalance picks.toml --variant soak --vary a.weapon.penetration --between 0 2 --exact",
    "outliers picks.toml --margin 0.1 --all --exact",
    "weights picks.toml --side b --points 2 --unit attack --by b.armor --exact",
    "sensitivity one.toml --stats win_a,endurance --by a --exact",
    "sensitivity one.toml --figures --exact",
    "odds 41 42 --rolled 20",
    "odds singing:26:3 --difficulty 5 --natural-1-100",
    *(f"list {what}" for what in ("systems", "examples", "weapons", "armor", "creatures")),
    *(f"list {what} --system layered" for what in ("weapons", "armor", "shields", "materials")),
):
    seen[f"sim {line}"] = next(csv.reader(io.StringIO(command(f"{line} --format csv"))))

for system in ("d20", "layered", "d100"):
    for what in ("rules", "keys"):
        rows = json.loads(command(f"list {what} --system {system} --format json"))
        seen[f"{system} {what}"] = list(dict.fromkeys(row["key"] for row in rows))
seen["json"] = list(json.loads(command("run one.toml --precision 0.1 --format json"))[0])
assert "armor_model" in json.dumps(json.loads(command("schema")))

Path("monsters.csv").write_bytes(Path(__file__).with_name("own-monsters.csv").read_bytes())
for line in (
    "--version",
    "run one.toml --all --allow-plugins --duels 20",
    "check picks.toml --all --exact",
    'duel orc "fighter 1" --armor-model protection --a.hp 9 --seed 2 --duels 50',
    "duel soldier rival --file one.toml --variant soak --exact",
    "duel soldier rival --scenario one.toml --duels 20",
    "duel knight halberdier --system layered --duels 20",
    "import monsters.csv --kind roster --system d20",
    "new mine.toml --example minimum-damage",
    "new stacks.toml --system layered",
):
    assert command(line), line
command("report saved --out pages")
assert Path("pages", "index.html").exists()
Path("unfair.toml").write_text(one.vary(expect=[{"stat": "win_a", "min": 0.99}]).to_toml())
command("check unfair.toml --exact", status=1)
command("run missing.toml", status=2)

Path("seen.json").write_text(json.dumps(seen))
