"""Results never depend on who did the work, and stopping leaves nothing behind."""

import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import psutil
import pytest
from helpers import CASES, ROOT, cli

import sim
from sim.runner import head_start, workers

CORE = CASES / "d20-core.toml"
REFERENCE = CASES / "d20-reference.toml"


@pytest.mark.parametrize(("file", "duels"), [(CORE, 300), (REFERENCE, 1_100_000)])
def test_any_number_of_workers_gives_the_same_numbers(file, duels):
    alone, shared = (sim.run(file, duels=duels, jobs=jobs).summary for jobs in (1, 2))
    assert alone.equals(shared) and set(alone.duels) == {duels}


def test_workers_who_start_on_a_sweep_before_it_is_compiled_change_nothing(monkeypatch):
    alone, sent_late = sim.run(CORE, duels=300, jobs=1).summary, []
    for name, value in {"_WORTH_IT": 0, "_TO_JUDGE": 0, "PARCEL": 0.005}.items():
        monkeypatch.setattr(head_start, name, value)
    monkeypatch.setattr(workers, "on_cores", lambda *work: sent_late.append(work))
    with pytest.raises(sim.SimError, match="wear counts the damage"):
        sim.run(sim.Scenario.load(CORE).vary(variants={"late": {"wear": True}}), jobs=2)
    assert sim.run(CORE, duels=300, jobs=2).summary.equals(alone) and not sent_late


def test_plug_ins_reach_workers():
    for name in ("splinter", "dice-pool"):
        alone, shared = (sim.run(name, duels=300, jobs=jobs, allow_plugins=True) for jobs in (1, 2))
        assert alone.summary.equals(shared.summary)


def test_adding_or_renaming_leaves_other_cells_unchanged():
    before = sim.Scenario.load(CORE).vary(duels=300)
    keys = before.to_dict()
    keys["variants"] = {"new": {"defense_roll": True}, **keys["variants"]}
    keys["fighters"]["sir"] = {"extends": "knight"}
    keys["matchups"] = [
        {"a": "ogre", "b": "knight"},
        {"a": "sir", "b": "pickman"},
        *keys["matchups"][1:],
    ]
    after = sim.run(keys).summary.query("variant != 'new' and a != 'ogre'").reset_index(drop=True)
    assert after.drop(columns="a").equals(sim.run(before).summary.drop(columns="a"))


def test_the_same_seed_gives_the_same_bytes_in_another_process():
    def printed(seed, hash_seed):
        env = os.environ | {"PYTHONHASHSEED": hash_seed}
        return cli("run", CORE, "--format", "csv", "--duels", 200, "--seed", seed, env=env).stdout

    assert printed(1, "1") == printed(1, "2") != printed(2, "1")


def test_precision_sets_each_cells_duels():
    rows, again = (sim.run(CORE, precision=0.01).summary for _ in range(2))
    assert ((rows.win_a_high - rows.win_a_low) / 2).max() <= 0.01
    assert rows.duels.min() < 2000 and 9000 < rows.duels.max() < 10_000
    assert rows.equals(again)


def test_precision_keeps_its_coverage():
    scenario = {"matchups": [{"a": "gnoll", "b": "kobold"}]}
    truth = sim.run(scenario, exact=True).summary.win_a[0]
    rows = [sim.run(scenario, precision=0.02, seed=seed).summary.iloc[0] for seed in range(150)]
    assert 135 <= sum(row.win_a_low <= truth <= row.win_a_high for row in rows) <= 149


def test_a_cluster_survives_a_killed_worker():
    from distributed import Client, LocalCluster

    how = {"duels": 150_000}
    settings = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": None,
    }
    with LocalCluster(**settings) as cluster, Client(cluster, set_as_default=False) as client:
        victim, killed = next(iter(cluster.workers.values())), threading.Event()

        def kill_in_mid_run():
            for _ in range(6000):
                if client.processing().get(victim.worker_address):
                    os.kill(victim.pid, signal.SIGKILL)
                    return killed.set()
                time.sleep(0.01)
            return None

        killer = threading.Thread(target=kill_in_mid_run)
        killer.start()
        found = sim.run(CORE, cluster=cluster.scheduler_address, **how).summary
        killer.join()
    assert killed.is_set()
    assert found.equals(sim.run(CORE, jobs=1, **how).summary)


def test_runs_in_several_threads_do_not_disturb_each_other():
    def summary(name):
        return sim.run(name, duels=200, jobs=1, allow_plugins=True).summary

    names = ["splinter", CORE, "splinter", "dice-pool"]
    alone, turn = list(map(summary, names)), sys.getswitchinterval()
    sys.setswitchinterval(1e-4)
    try:
        with ThreadPoolExecutor(4) as threads:
            together = list(threads.map(summary, names))
    finally:
        sys.setswitchinterval(turn)
    assert all(one.equals(other) for one, other in zip(alone, together, strict=True))


@pytest.mark.parametrize("threads", [1, 4])
def test_a_cluster_does_the_work_whatever_its_threads(threads):
    from distributed import LocalCluster

    how = {"duels": 200, "allow_plugins": True}
    party = {"matchups": [{"a": "fighter 3, cleric 3, wizard 3", "b": ["troll", "6 orc"]}]}
    settings = {"processes": False, "protocol": "tcp", "host": "127.0.0.1"}
    with LocalCluster(
        n_workers=1, threads_per_worker=threads, dashboard_address=None, **settings
    ) as cluster:
        for scenario, table in (("splinter", "summary"), (party, "members")):
            before = cluster.workers[0].state.executed_count
            found = sim.run(scenario, cluster=cluster.scheduler_address, **how).table(table)
            assert cluster.workers[0].state.executed_count > before
            assert found.equals(sim.run(scenario, jobs=1, **how).table(table))


@contextmanager
def as_from_a_terminal(command):
    """A run that hears Ctrl-C, which a background job's children ignore, and ends with the test."""
    with subprocess.Popen(
        command,
        cwd=ROOT,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as run:
        try:
            yield run
        finally:
            if run.poll() is None:
                os.killpg(run.pid, signal.SIGKILL)


@pytest.mark.skipif(os.name != "posix", reason="sends a signal to a process group")
@pytest.mark.parametrize(("stop", "warm_up"), [("SIGINT", 0), ("SIGINT", 2), ("SIGTERM", 1)])
def test_stopping_leaves_no_worker_and_no_file(tmp_path, stop, warm_up):
    words = ["run", REFERENCE, "--duels", 5_000_000_000, "--jobs", 2, "--save", tmp_path / "saved"]
    command = [sys.executable, "-m", "sim", *map(str, words)]
    with as_from_a_terminal(command) as run:
        parent = psutil.Process(run.pid)
        while len(parent.children()) < 3 and run.poll() is None:
            time.sleep(0.02)
        time.sleep(warm_up)
        children = parent.children(recursive=True)
        (os.killpg if stop == "SIGINT" else os.kill)(run.pid, signal.Signals[stop])
        errors = run.communicate(timeout=60)[1]
    alive = psutil.wait_procs(children, timeout=5)[1]
    assert (run.returncode, errors.strip()) == (128 + signal.Signals[stop], "Stopped.")
    assert not [child for child in alive if child.status() != psutil.STATUS_ZOMBIE]
    assert not list(tmp_path.iterdir())
