"""The server's end of a process that reads or runs scenarios.

It is a process so that any run can be stopped and none can take the server down, and it is kept
between runs because loading the libraries takes longer than an answer may.
"""

from __future__ import annotations

import json
import os
import subprocess
import sys
import time
from collections.abc import Generator
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Lock, Thread
from typing import Any

import psutil

from sim.serve.asked import Job

Event = dict[str, Any]  # the last of a job has "done" or "problems"

_BEAT = 0.03  # seconds; only by writing to a page do we learn that it no longer listens
_GRACE = 2.0  # seconds that a job has to stop by itself
_DIED = "The run ended abruptly, perhaps for want of memory. Try a smaller scenario."


class Worker:
    def __init__(self, *modules: str) -> None:
        self._modules, self._turn, self._closed = modules, Lock(), False
        self._start()

    def ask(self, job: Job) -> Generator[Event, None, None]:
        """A job's events, with empty ones between. Closing this early stops the job."""
        while not self._turn.acquire(timeout=_BEAT):
            yield {}
        running = False
        try:
            if self._process.poll() is not None:
                self._restart()
            while True:
                if self._ready and not running:
                    running = True
                    self._send(job.model_dump_json())
                event = self._next()
                self._ready |= "ready" in event
                if _is_last(event):
                    running = False
                    yield event
                    return
                yield event
        finally:
            try:
                if running:
                    self._stop()
            finally:
                self._turn.release()

    def close(self) -> None:
        self._closed = True
        self._kill()

    def _start(self) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-m", "sim.serve.jobs", *self._modules],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=_environment(),
            start_new_session=True,  # Ctrl-C is the server's business
        )
        self._events: SimpleQueue[Event] = SimpleQueue()
        self._ready = False
        Thread(target=_listen, args=(self._process, self._events), daemon=True).start()

    def _next(self) -> Event:
        try:
            return self._events.get(timeout=_BEAT)
        except Empty:
            return {}

    def _send(self, line: str) -> None:
        assert self._process.stdin
        with suppress(OSError, ValueError):  # it has died, which the listener reports
            self._process.stdin.write(line.encode() + b"\n")
            self._process.stdin.flush()

    def _stop(self) -> None:
        self._send("")  # an empty line means stop
        deadline = time.monotonic() + _GRACE
        while not _is_last(self._next()):
            if time.monotonic() > deadline:
                return self._restart()
        return None

    def _restart(self) -> None:
        self._kill()
        if not self._closed:
            self._start()

    def _kill(self) -> None:
        family = []
        if self._process.poll() is None:
            with suppress(psutil.Error):
                family = psutil.Process(self._process.pid).children(recursive=True)
        self._process.kill()
        for member in family:
            with suppress(psutil.Error):
                member.terminate()  # which joblib's trackers ignore until they have tidied up
        self._process.wait()
        assert self._process.stdin
        with suppress(OSError):
            self._process.stdin.close()


def _environment() -> dict[str, str]:
    """The current folder is off the path, or a file there could pose as a library, and be run."""
    root = Path(__file__).parents[2]
    checkout = [str(root)] * (root / "pyproject.toml").exists()  # which may not be installed
    path = os.pathsep.join(filter(None, (*checkout, os.environ.get("PYTHONPATH"))))
    return os.environ | {"PYTHONSAFEPATH": "1", "PYTHONPATH": path}


def _listen(process: subprocess.Popen[bytes], events: SimpleQueue[Event]) -> None:
    assert process.stdout
    with process.stdout, suppress(ValueError):  # half a line, from one that was killed
        for line in process.stdout:
            events.put(json.loads(line))
    process.wait()
    events.put({"problems": [{"message": _DIED}]})


def _is_last(event: Event) -> bool:
    return "done" in event or "problems" in event
