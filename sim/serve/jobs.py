"""A worker's own end: it reads jobs for some modules' functions, and writes events, as JSON."""

from __future__ import annotations

import gc
import json
import os
import sys
import time
import traceback
import warnings
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from queue import SimpleQueue
from threading import Event, Thread
from types import ModuleType
from typing import Any, BinaryIO

from sim import progress, systems
from sim.errors import SimError, SimWarning
from sim.input.text import FOLDERS
from sim.serve.asked import Job

_QUIET = 0.1  # seconds between reports of progress
_LAST_WAIT = 5  # seconds that a job has to end, once the server is gone


class _Stopped(BaseException):
    """Raised only between pieces of work, so that nothing is left half remembered."""


class _Channel:
    """Standard input and output are taken for ourselves, so that a plug-in may print."""

    def __init__(self) -> None:
        self.jobs: SimpleQueue[Job | None] = SimpleQueue()
        self._stop, self._spoke = Event(), 0.0
        asked, self._out = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        Thread(target=self._listen, args=(asked,), daemon=True).start()

    def _listen(self, asked: BinaryIO) -> None:
        for line in asked:
            if line.strip():
                self._stop.clear()
                self.jobs.put(Job.model_validate_json(line))
            else:
                self._stop.set()
        self._stop.set()
        self.jobs.put(None)
        time.sleep(_LAST_WAIT)
        os._exit(1)

    def say(self, **event: Any) -> None:
        self._spoke = time.monotonic()
        with suppress(OSError):  # the server is gone, as the listener finds too
            self._out.write(json.dumps(event).encode() + b"\n")
            self._out.flush()

    def watch(self, share: float | None) -> None:
        if self._stop.is_set():
            raise _Stopped
        if share is not None and time.monotonic() - self._spoke > _QUIET:
            self.say(progress=share)


def _outcome(module: ModuleType, job: Job) -> dict[str, Any]:
    FOLDERS.set((job.folder, Path(systems.__file__).parent))
    try:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", SimWarning)
            done = getattr(module, job.function)(job)
    except _Stopped:
        return {"done": None}
    except SimError as fault:
        return {"problems": [problem._asdict() for problem in fault.problems]}
    except RecursionError:
        return {"problems": [{"message": "The scenario is nested too deeply. Flatten it."}]}
    except Exception as fault:
        traceback.print_exc()
        why = f"sim itself failed ({type(fault).__name__}). The terminal has the details."
        return {"problems": [{"message": why}]}
    ours = (str(one.message) for one in caught if issubclass(one.category, SimWarning))
    return {"done": done, "warnings": list(dict.fromkeys(ours))}


def main() -> None:
    gc.set_threshold(200_000)  # plots are many small objects
    modules = {name: import_module(f"sim.serve.{name}") for name in sys.argv[1:]}
    channel = _Channel()
    progress.WATCHER.set(channel.watch)
    channel.say(ready=True)
    for job in iter(channel.jobs.get, None):
        channel.say(**_outcome(modules[job.module], job))


if __name__ == "__main__":
    main()
