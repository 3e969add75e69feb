"""What the server refuses, how it saves, and what it survives."""

import json
import os
import socket

import psutil
import pytest

DUEL = 'duels = 200\n[[matchups]]\na = "ogre"\nb = "troll"\n'
BOOK = 'extends = "d20"\n'


def test_it_listens_on_loopback_only(bench):
    listening = [c for c in psutil.Process(bench.process.pid).net_connections() if not c.raddr]
    assert {c.laddr.ip for c in listening} == {"127.0.0.1"}


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "example.test"}, 403),
        ({"Host": "localhost.example.test"}, 403),
        ({"Origin": "http://example.test"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
        ({"Content-Type": "text/plain"}, 415),
        ({"Host": "localhost:9", "Origin": "http://localhost:9"}, 200),
    ],
)
def test_only_its_own_page_may_save(bench, headers, status):
    with bench.reply("save", json.dumps({"name": f"{status}.toml"}), headers) as reply:
        assert reply.status == status
    assert (bench.folder / f"{status}.toml").exists() == (status == 200)


def test_large_and_malformed_requests_are_refused(bench):
    assert "limit of 1 MB" in bench.refusal("run", text="#" * 1_000_001)
    with bench.reply("run", "", {"Content-Length": "50000000"}) as reply:
        assert reply.status == 413
    for body in ("{", "[]", '{"text": 3}'):
        with bench.reply("run", body) as reply:
            assert reply.status == 400


@pytest.fixture(scope="module")
def outside(bench):
    """Good files beside the folder, and links to them from inside it."""
    home = bench.folder.parent
    (home / "sheet.csv").write_text("name,hp\nsecret,5\n")
    (home / "book.toml").write_text(BOOK)
    (bench.folder / "heir.toml").write_text('extends = "../book.toml"\n')
    (bench.folder / "inside.toml").write_text(BOOK)
    for link, target in {"link.csv": "sheet.csv", "link.toml": "book.toml", "door": ""}.items():
        (bench.folder / link).symlink_to(home / target)
    return home


@pytest.mark.parametrize(
    "line",
    [
        'roster = "../sheet.csv"',
        'roster = "HOME/sheet.csv"',
        'roster = "link.csv"',
        'roster = "../missing.txt"',
        "weapon_table = '..\\sheet.csv'",
        'armor_table = "door/sheet.csv"',
        'system = "../book.toml"',
        'system = "link.toml"',
        'system = "heir.toml"',
    ],
)
def test_a_scenario_reads_nothing_outside_the_folder(bench, outside, line):
    text = f"{line.replace('HOME', outside.as_posix())}\n{DUEL}"
    for job in ("run", "report"):
        assert "outside the workbench's folder" in bench.refusal(job, text=text)
    assert "secret" not in str(bench.ask("choices", text=text))


def test_a_scenario_reads_upwards_within_the_folder(bench, outside):
    (bench.folder / "sub").mkdir()
    assert bench.ask("run", name="sub/a.toml", text=f'system = "../inside.toml"\n{DUEL}')["done"]
    assert ["inside.toml", "Your rulebook"] in bench.ask("titles")["done"]


@pytest.mark.parametrize("name", ["../book.toml", "link.toml", "door/new.toml", "a.py", "\0.toml"])
def test_only_scenarios_of_the_folder_are_opened_or_saved(bench, outside, name):
    before = sorted(outside.rglob("*"))
    assert bench.refusal("open", name=name) == bench.refusal("save", name=name, text="x")
    assert sorted(outside.rglob("*")) == before and (outside / "book.toml").read_text() == BOOK
    assert name not in bench.ask("menu")["done"]["files"]


def test_no_plugin_is_loaded_without_the_flag(bench):
    (bench.folder / "rule.py").write_text("open(__file__ + '.ran', 'w')")
    for job in ("run", "choices", "lines"):
        text = f'plugins = "rule.py"\n{DUEL}'
        assert "--allow-plugins" in bench.refusal(job, text=text, allow_plugins=True)
    assert not (bench.folder / "rule.py.ran").exists()


def test_saving_keeps_line_ends_and_never_overwrites_a_changed_file(bench):
    file = bench.folder / "kept.toml"
    file.write_bytes('\ufefftitle = "żółw"\r\n'.encode())
    file.chmod(0o640)
    opened = bench.ask("open", name="kept.toml")["done"]
    assert opened["text"] == 'title = "żółw"\n'
    version = bench.ask("save", **opened | {"text": "a\nb\n"})["done"]
    assert file.read_bytes() == b"a\r\nb\r\n"
    assert os.name == "nt" or file.stat().st_mode & 0o777 == 0o640
    file.write_text("theirs")
    assert "changed on disk" in bench.refusal("save", name="kept.toml", version=version)
    assert "already exists" in bench.refusal("save", name="kept.toml")
    assert "cannot be written" in bench.refusal("save", name="no/such.toml")
    assert file.read_text() == "theirs" and not list(bench.folder.glob(".*"))


def test_it_takes_another_port_and_outlives_runs_that_die_or_hang(started, tmp_path):
    folder = tmp_path / "folder"
    with (
        socket.create_server(("127.0.0.1", 0)) as taken,
        started(folder, "--port", taken.getsockname()[1], "--allow-plugins") as bench,
    ):
        assert bench.port != taken.getsockname()[1]
        (tmp_path / "far.py").write_text("")
        (folder / "die.py").write_text("import os; print('noise'); os._exit(1)")
        (folder / "hang.py").write_text(
            "import time; open(__file__ + '.ran', 'w'); time.sleep(999)"
        )
        assert "outside" in bench.refusal("choices", text=f'plugins = "../far.py"\n{DUEL}')
        assert "ended abruptly" in bench.refusal("choices", text=f'plugins = "die.py"\n{DUEL}')
        with bench.reply("choices", json.dumps({"text": f'plugins = "hang.py"\n{DUEL}'})) as reply:
            while not (folder / "hang.py.ran").exists():
                assert reply.readline()
        assert bench.ask("choices", text=DUEL)["done"]["stock"]
        workers = psutil.Process(bench.process.pid).children()
    assert workers and not any(worker.is_running() for worker in workers)
