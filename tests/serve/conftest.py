import http.client
import json
import re
import subprocess
import sys
from contextlib import contextmanager
from urllib.parse import urlsplit

import pytest

PATIENCE = 300  # seconds; nothing waits this long unless it has failed


class Workbench:
    """A real `sim serve`, on a folder of its own."""

    def __init__(self, process, folder):
        self.process, self.folder = process, folder
        self.address = re.search(r"http://\S+", process.stdout.readline())[0]
        self.port = urlsplit(self.address).port

    @contextmanager
    def reply(self, what, body, headers=()):
        link = http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)
        link.request(
            "POST", f"/{what}", body, {"Content-Type": "application/json", **dict(headers)}
        )
        with link.getresponse() as reply:
            yield reply
        link.close()

    def ask(self, what, **body):
        """The last event."""
        with self.reply(what, json.dumps(body)) as reply:
            return json.loads(reply.read().strip().splitlines()[-1])

    def refusal(self, what, **body):
        return " ".join(problem["message"] for problem in self.ask(what, **body)["problems"])


@contextmanager
def _started(folder, *words):
    folder.mkdir(exist_ok=True)
    command = [sys.executable, "-m", "sim", "serve", folder, "--no-browser", *map(str, words)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield Workbench(process, folder)
        finally:
            process.terminate()


@pytest.fixture(scope="session")
def started():
    return _started


@pytest.fixture(scope="session")
def bench(tmp_path_factory):
    with _started(tmp_path_factory.mktemp("home") / "folder", "--port", 0) as bench:
        yield bench
