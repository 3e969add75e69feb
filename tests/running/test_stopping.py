"""A command that is stopped, loses its reader or takes long says so plainly."""

import os
import subprocess
import sys

import pytest
from helpers import ROOT

import sim
from sim import progress
from sim.folders import replacing
from sim.runner.pool import in_workers

posix = pytest.mark.skipif(os.name != "posix", reason="sends a signal")


def python(code, *words):
    hears = "import os, signal, sys; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
    command = [sys.executable, "-c", hears + code, *map(str, words)]
    return subprocess.run(command, capture_output=True, text=True, check=False, cwd=ROOT)


@posix
@pytest.mark.parametrize("module", ["click", "numpy"])
def test_ctrl_c_while_a_library_loads(module):
    code = f"""
class Press:
    def find_spec(self, name, *_):
        if name == {module!r}:
            try:
                signal.raise_signal(signal.SIGINT)
            except KeyboardInterrupt:
                raise ImportError("as an extension module reports it")
sys.meta_path.insert(0, Press())
from sim.__main__ import main
main()"""
    stopped = python(code, "duel", "orc", "elf")
    assert (stopped.returncode, stopped.stderr.strip()) == (130, "Stopped.")


@posix
def test_sigterm_while_files_are_written_leaves_no_draft(tmp_path):
    code = """
from sim import cli, folders
folders._publish = lambda *_: signal.raise_signal(signal.SIGTERM)
cli.main()"""
    stopped = python(code, "run", "heavy-pick", "--duels", 2, "--save", tmp_path / "saved")
    assert (stopped.returncode, stopped.stderr.strip()) == (143, "Stopped.")
    assert not list(tmp_path.iterdir())


def test_the_next_run_clears_a_killed_runs_draft_and_no_other(tmp_path, monkeypatch):
    monkeypatch.setattr("sim.folders._PATIENCE", 0)
    dead, kept = [".draft-0123abcd", ".draft-0123abcd-999999999"], [".draft-of-mine"]
    kept.append(f".draft-0123abcd-{os.getpid()}")
    for name in (*dead, *kept):
        (tmp_path / name).mkdir()
    with pytest.raises(sim.SimError, match="another sim is writing"), replacing(tmp_path):
        pass
    assert {path.name for path in tmp_path.glob(".draft-*")} == set(kept)


def test_a_killed_worker_gets_a_plain_message_in_any_job():
    import joblib

    with pytest.raises(sim.SimError, match="a worker was killed"):
        list(in_workers([joblib.delayed(os._exit)(9)] * 2, 2))


@pytest.mark.parametrize(("platform", "status"), [("win32", 0), ("linux", 1)])
def test_a_closed_pipe_as_windows_reports_it(platform, status):
    code = f"""
import errno
from sim import cli
@cli.cli.command()
def write():
    sys.platform = {platform!r}
    raise OSError(errno.EINVAL, "Invalid argument")
cli.main()"""
    assert python(code, "write").returncode == status


def test_a_large_sweep_gives_its_size_and_then_signs_of_life(monkeypatch, capsys):
    scenario = {"matchups": [{"a": "orc", "b": "elf"}], "sweep": {"a.hp": [4, 5]}, "duels": 9}
    for name, value in (("MANY_CELLS", 2), ("SILENCE", 0), ("_log", None)):
        monkeypatch.setattr(progress, name, value)
    sim.run(scenario)
    assert not capsys.readouterr().err
    progress.speak_up()
    sim.run(scenario)
    first, *_, last = capsys.readouterr().err.splitlines()
    assert first == "2 cells to run." and "fighting, 100%" in last
