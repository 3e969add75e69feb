"""The engine alone, on games small enough to work out by hand."""

import subprocess
import sys
from collections import Counter
from dataclasses import dataclass

import numpy as np
import pytest
from helpers import duel

from sim.engine import tally
from sim.engine.chunks import chunks
from sim.engine.duel import exact
from sim.engine.duel.branches import branches
from sim.engine.duel.kernel import Kernel
from sim.engine.duel.moves import Moves
from sim.engine.duel.race import Race
from sim.engine.duel.tables import Tables
from sim.rules import HEALTH, A, B, Dice, Effect, Game, Gauge, Step, hit, miss
from sim.runner.work import Prepared, Task, perform

approx = pytest.approx


def sample(game, duels, max_rounds=100, **how):
    kernel = Kernel(Moves(Tables(game), max_rounds, duels, **how))
    parts = [kernel.sample((7,), duels, chunk) for chunk in range(chunks(duels))]
    return sum(parts[1:], parts[0])


def as_a_race(game, duels, max_rounds=100):
    kernel = Prepared(game, max_rounds, False).race
    kernel.follow()
    parts = [kernel.sample((7,), duels, chunk) for chunk in range(chunks(duels))]
    return sum(parts[1:], parts[0])


def is_top(face, sides):
    return face == sides


@dataclass(frozen=True)
class LongShot(Game):
    """A kills if three dice all show their top face. B does nothing."""

    sides: int
    hp: int = 1

    def gauges(self):
        return [Gauge(HEALTH[side], side, self.hp) for side in (A, B)]

    def start(self, roll):
        return None

    def step(self, roll, mode, gauges):
        lucky = all(roll.test(self.sides, is_top, self.sides) for _ in range(3))
        return Step(None, hit(A, self.hp) if lucky else miss(A), ends_round=True)


@pytest.mark.parametrize("kernel", [sample, as_a_race])
def test_one_in_a_million_keeps_its_chance(kernel):
    # 100 million attacks: a 16-bit draw would give 0 kills or 1,526.
    kills = kernel(LongShot(100), 1_000_000).ends[tally.A_WINS].sum()
    assert 70 < kills < 130
    solved = Prepared(LongShot(100), 100, False).solve()
    assert solved.ends[tally.A_WINS].sum() == approx(1 - (1 - 1e-6) ** 100, rel=1e-9)


@pytest.mark.parametrize("longest", [1, 2, 6])
def test_long_moves_stop_at_the_blow_that_ends_the_duel(longest):
    found = sample(LongShot(2), 100_000, max_rounds=5, longest=longest)
    by_round = [(7 / 8) ** before / 8 for before in range(5)]
    assert found.ends[tally.A_WINS] / 100_000 == approx(by_round, abs=0.004)
    events = found.events.sum(axis=0)
    assert events[tally.DAMAGE] == found.ends[tally.A_WINS].sum()
    assert (
        events[: tally.DAMAGE].sum() == events[tally.ROUNDS] == found.ends.sum(axis=0) @ range(1, 6)
    )


@dataclass(frozen=True)
class Crowded(Game):
    """Eight gauges of a million each, far more than one word holds; the last to empty ends it."""

    def gauges(self):
        extra = [Gauge(f"g{n}", n % 2, 1_000_000) for n in range(6)]
        return [Gauge(HEALTH[A], A, 1_000_000), *extra, Gauge(HEALTH[B], B, 1_000_000)]

    def start(self, roll):
        return None

    def step(self, roll, mode, gauges):
        drains = tuple((f"g{n}", -400_000) for n in range(6))
        ready = gauges.at_most("g5", 0) and roll.dice(1, 2) == 1
        return Step(None, Effect(A, None, 10**12 * ready, drains), ends_round=True)


def test_packed_gauges_cannot_overflow():
    ends = sample(Crowded(), 20_000, max_rounds=10).ends
    assert ends[tally.A_WINS, :3].sum() == 0 == ends[tally.B_WINS].sum()
    assert ends[tally.A_WINS, 3:6] / 20_000 == approx([1 / 2, 1 / 4, 1 / 8], abs=0.012)


@dataclass(frozen=True)
class Flurry(LongShot):
    """A round that loops: A strikes for 1 until a coin says stop."""

    def step(self, roll, mode, gauges):
        return Step(None, hit(A, 1), ends_round=roll.dice(1, 2) == 1)


def test_a_round_may_loop():
    rounds = [1 / 4, 1 / 2, 1 / 4]  # three blows, with 0, 1 or 2 stops between them
    assert Prepared(Flurry(0, 3), 9, False).solve().ends[tally.A_WINS] == approx(rounds)
    assert sample(Flurry(0, 3), 40_000).ends[tally.A_WINS] / 40_000 == approx(rounds, abs=0.01)


@dataclass(frozen=True)
class Mutual(LongShot):
    """Each round both lose a d2, so one step moves both sides' gauges."""

    def step(self, roll, mode, gauges):
        changes = tuple((name, -roll.dice(1, 2)) for name in HEALTH)
        return Step(None, Effect(changes=changes), ends_round=True)


def test_both_can_fall_together():
    shares = np.array([1 / 4, 0, 1 / 4, 0, 1 / 2, 0])
    assert Prepared(Mutual(0, 2), 9, False).solve().ends.sum(axis=1) == approx(shares)
    assert sample(Mutual(0, 2), 40_000).ends.sum(axis=1) / 40_000 == approx(shares, abs=0.01)


@dataclass(frozen=True)
class Tides(LongShot):
    """B loses 6 or heals 4 on a coin, up to a maximum."""

    def gauges(self):
        return [Gauge(HEALTH[A], A, 1), Gauge(HEALTH[B], B, 8, maximum=self.hp)]

    def step(self, roll, mode, gauges):
        healed = Effect(changes=((HEALTH[B], 4),))
        return Step(None, hit(A, 6) if roll.dice(1, 2) == 1 else healed, ends_round=True)


@pytest.mark.parametrize("most", [8, 11, 13, 14])
def test_a_maximum_may_take_a_gauge_off_its_even_values(most):
    chances, falls = {8: 1.0}, []
    for _ in range(9):
        after = Counter()
        for hp, chance in chances.items():
            after[max(hp - 6, 0)] += chance / 2
            after[min(hp + 4, most)] += chance / 2
        falls.append(after.pop(0, 0))
        chances = after
    assert Prepared(Tides(0, most), 9, False).solve().ends[tally.A_WINS] == approx(falls)


@dataclass(frozen=True)
class ThreeOpenings(LongShot):
    """A d3 says how hard A strikes all duel long. B always strikes back for 1."""

    def start(self, roll):
        return roll.dice(1, 3), A

    def step(self, roll, mode, gauges):
        might, side = mode
        return Step((might, 1 - side), hit(side, might if side == A else 1), ends_round=side == B)


@pytest.mark.parametrize("duels", [1, 5, 16, 40_003, 1_100_001])
def test_every_duel_is_counted_up_to_its_last_blow(duels):
    found = as_a_race(ThreeOpenings(0, 6), duels)
    wins = np.pad(found.ends[tally.A_WINS], (0, 6))
    by_three, by_two, by_one = wins[[1, 2, 5]]
    assert by_three + by_two + by_one == duels
    assert wins[[1, 2, 5]] == approx(duels / 3, abs=2 * duels**0.5)
    events, struck_back = found.events.sum(axis=0), by_three + 2 * by_two + 5 * by_one
    assert events[tally.DAMAGE] == approx(6 * duels)
    assert events[tally.PER_SIDE + tally.DAMAGE] == approx(struck_back)
    assert found.health_left.tolist() == approx([6 * duels - struck_back, 0])


def test_a_cell_is_the_same_whatever_ran_before_it(tmp_path):
    """These share an outline, but one of them can strike only every other round."""
    (tmp_path / "book.toml").write_text(
        """
        state.winded = false
        keys.fighter.tires = false
        [attack]
        damage = "0 if winded else d6"
        me.winded = "not winded if tires else true"
        """
    )

    def run(*tires):
        (file := tmp_path / "duel.toml").write_text(
            f"""
            system = "book.toml"
            fighters.one.hp = 5
            matchups = [{{ a = "one", b = "one" }}]
            sweep."a.tires" = [{", ".join(tires)}]
            """
        )
        command = [sys.executable, "-m", "sim", "run", file, "--format", "csv"]
        return subprocess.run(command, capture_output=True, check=True).stdout.splitlines()[1:]

    first, second = run("true", "false")
    assert run("false", "true") == [second, first]


def test_races_that_are_followed_together_are_each_what_they_are_alone():
    sweep = {"a.weapon": ["dagger", "scythe", "net"], "b.armor": ["none", {"points": 5}, "hide"]}
    cells = duel(PADDED, PADDED).vary(sweep=sweep)._plan(quiet=True).cells
    tasks = [Task(cell.game, 100, 500) for cell in cells]
    for task, together in zip(tasks, perform(tasks, ""), strict=True):
        (alone,) = perform([task], "")
        assert all(map(np.array_equal, vars(alone).values(), vars(together).values()))


def test_a_duel_that_outlasts_a_short_race_ends_as_in_a_long_one():
    whole = Prepared(LongShot(2), 1000, False).race
    short = Race(whole.order, 1000)
    short.rounds, short.negligible = 64, 1e-3  # 1 in 5,000 lasts longer
    whole.follow()
    short.follow()
    both = [(short.sample((seed,), 2000), whole.sample((seed,), 2000)) for seed in range(20)]
    assert short.rounds == 64 < max(one.ends.shape[1] for one, _ in both)
    assert all(np.array_equal(one.ends, other.ends) for one, other in both)


def test_branches_merge_like_results_and_count_dice():
    def reroll_ones(roll):
        face = roll.dice(1, 2)
        return roll.total(Dice.parse("1d2")) if face == 1 else face

    assert sorted(branches(reroll_ones)) == [(1, 0.25, 2), (2, 0.75, approx(4 / 3))]


def test_the_engine_knows_no_game_and_workers_need_no_pandas():
    code = "import sys, sim.runner.work; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    assert not [
        m for m in loaded.stdout.split() if m.startswith(("sim.systems", "pandas", "pydantic"))
    ]


FIGHTER = {"class": "fighter", "level": 11, "hp": 40}
PADDED = {"hp": 20, "bab": 6, "weapon": "dagger", "armor": {"bonus": 0, "points": 9}}
ARCHER = {"hp": 30, "bab": 6, "weapon": "heavy crossbow"}


@pytest.mark.parametrize(
    ("a", "b", "matchup", "max_rounds"),
    [
        ("orc", "skeleton", {}, 100),
        (FIGHTER, "owlbear", {}, 100),
        (FIGHTER, "hill giant", {}, 2),
        (ARCHER, "ogre", {"distance": 300}, 100),
        ({"hp": 300, "weapon": "dagger"}, {"hp": 4, "weapon": "net"}, {"first": "b"}, 100),
        ({"hp": 40, "weapon": {"damage": "1d4+600"}}, {"hp": 900, "weapon": "greataxe"}, {}, 900),
        ({"hp": 200, "weapon": "dagger"}, {"hp": 200, "weapon": "dagger"}, {}, 150),
        (PADDED, {**PADDED, "weapon": "greataxe", "dex": 14}, {}, 100),
        (PADDED, FIGHTER, {}, 3),
    ],
)
@pytest.mark.parametrize("kernel", [sample, as_a_race])
def test_both_kernels_and_both_solvers_match_in_every_count(kernel, a, b, matchup, max_rounds):
    game = duel(a, b, matchup=matchup)._plan().cells[0].game
    found, truth = kernel(game, 60_000, max_rounds), exact.solve(Tables(game), max_rounds)
    short = Prepared(game, max_rounds, False).solve()
    both = min(short.ends.shape[1], truth.ends.shape[1])
    assert short.ends[:, :both] == approx(truth.ends[:, :both], abs=1e-12)
    assert (short.events, short.health_left) == (approx(truth.events), approx(truth.health_left))
    rounds = min(found.ends.shape[1], truth.ends.shape[1])
    assert found.ends.sum() == 60_000
    assert found.ends[:, :rounds] / 60_000 == approx(truth.ends[:, :rounds], abs=0.008)
    assert found.events.sum(axis=0) / 60_000 == approx(truth.events[0], rel=0.02, abs=0.006)
    assert found.health_left / 60_000 == approx(
        truth.health_left, abs=0.006 * max(Tables(game).full_health)
    )
