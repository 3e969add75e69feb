"""The web server: who may ask, and where each request goes."""

from __future__ import annotations

import json
import logging
import mimetypes
import re
import socket
import tomllib
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from flask import Flask, Response, abort, request
from pydantic import ValidationError
from werkzeug.exceptions import HTTPException
from werkzeug.serving import BaseWSGIServer, make_server

from sim import limits
from sim.errors import Problem, SimError
from sim.report.render import render
from sim.scenario import examples
from sim.serve.asked import Asked, Job
from sim.serve.folder import MOST_BYTES, TOO_LARGE, Changed, Folder
from sim.serve.worker import Event, Worker

LOOPBACK = "127.0.0.1"
_HOSTS = re.compile(r"(127\.0\.0\.1|localhost)(:\d+)?")
# Each worker's jobs, by module. There are two, so that the form answers during a long run.
_WORKERS = (
    {
        "form": ("outline", "change"),
        "catalogue": ("titles", "new", "example", "choices", "rules", "creatures"),
        "sheet": ("sheet",),
        "characters": ("party",),
        "book": ("lines",),
    },
    {
        "runs": ("glance", "run", "plot", "table", "standouts", "fight", "csv", "report"),
        "questions": ("even", "rating", "tactics"),
    },
)
_JOBS = {job: module for own in _WORKERS for module, jobs in own.items() for job in jobs}
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "connect-src 'self'; img-src data:; frame-ancestors 'none'; base-uri 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


Work = Callable[[str, Asked], Generator[Event, None, None]]


def make_app(folder: Folder, first: dict[str, str], work: Work) -> Flask:
    """`first` has the `name` of the file to open, or an `example`, or neither."""
    mimetypes.add_type("text/javascript", ".js")  # Windows may have it as plain text
    app = Flask(__name__)
    app.config["MAX_CONTENT_LENGTH"] = 2 * MOST_BYTES  # JSON doubles quotes and line ends

    def asked() -> Asked:
        found = Asked.model_validate_json(request.get_data())
        if len(found.text.encode()) > MOST_BYTES:
            abort(413)
        folder.path(found.name)
        return found

    @app.before_request
    def only_our_page() -> None:
        """Any site that the user visits can send requests here, or point its own name here."""
        host = request.headers.get("Host", "")
        if not _HOSTS.fullmatch(host) or request.origin not in (None, f"http://{host}"):
            abort(403, "The workbench answers only its own page, at the address that it printed.")
        if request.method == "POST" and not request.is_json:
            abort(415, "The workbench takes only JSON.")

    @app.after_request
    def guarded(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response

    @app.errorhandler(SimError)
    def refused(fault: SimError) -> tuple[dict[str, Any], int]:
        problems = [problem._asdict() for problem in fault.problems]
        return {"problems": problems}, 409 if isinstance(fault, Changed) else 422

    @app.errorhandler(ValidationError)
    def malformed(fault: ValidationError) -> tuple[dict[str, Any], int]:
        error = fault.errors()[0]
        return refused(SimError(Problem(error["msg"], ".".join(map(str, error["loc"])))))[0], 400

    @app.errorhandler(HTTPException)
    def failed(fault: HTTPException) -> tuple[dict[str, Any], int]:
        why = f"This text {TOO_LARGE}" if fault.code == 413 else fault.description
        return {"problems": [{"message": why}]}, fault.code or 500

    @app.get("/")
    def page() -> Response:
        return app.send_static_file("index.html")

    @app.get("/report.css")
    def report_style() -> Response:
        return Response(render("style.css"), mimetype="text/css")

    @app.post("/menu")
    def menu() -> dict[str, Any]:
        listed = {"files": folder.files(), "examples": list(_examples())}
        return {"done": {"folder": str(folder.root), "first": first, **listed}}

    @app.post("/open")
    def open_() -> dict[str, Any]:
        return {"done": folder.open(asked().name)}

    @app.post("/save")
    def save() -> dict[str, Any]:
        one = asked()
        return {"done": folder.save(one.name, one.text, one.version)}

    @app.post(f"/<any({', '.join(_JOBS)}):function>")
    def job(function: str) -> Response:
        """A line of JSON for each event. The page stops a job by hanging up."""
        if function == "creatures":
            request.max_content_length = 2 * limits.BESTIARY_BYTES
        events = work(function, asked())

        def lines() -> Iterator[str]:
            with closing(events):
                for event in events:
                    yield f"{json.dumps(event)}\n" if event else "\n"

        return Response(lines(), mimetype="application/x-ndjson")

    return app


def _examples() -> Iterator[tuple[str, str]]:
    """Not those that need a plug-in or a rulebook beside them."""
    for name, file in examples.files().items():
        keys = tomllib.loads(file.read_text("utf-8"))
        if "matchups" in keys and "plugins" not in keys and ".toml" not in keys.get("system", ""):
            yield name, keys.get("title", name)


@contextmanager
def serving(
    folder: Folder, first: dict[str, str], port: int, allow_plugins: bool
) -> Iterator[BaseWSGIServer]:
    """A server that is listening, on any free port if it cannot have that one."""
    logging.getLogger("werkzeug").setLevel(logging.WARNING)
    try:
        listener = socket.create_server((LOOPBACK, port))
    except OSError:
        listener = socket.create_server((LOOPBACK, 0))
    with listener, ExitStack() as stack:
        temporary = TemporaryDirectory(prefix="sim-", ignore_cleanup_errors=True)
        scratch = Path(stack.enter_context(temporary))
        workers: dict[str, Worker] = {}
        for modules in _WORKERS:
            workers |= dict.fromkeys(modules, stack.enter_context(closing(Worker(*modules))))

        def work(function: str, asked: Asked) -> Generator[Event, None, None]:
            ours = {"folder": folder.root, "scratch": scratch, "allow_plugins": allow_plugins}
            job = dict(asked, module=_JOBS[function], function=function) | ours
            return workers[_JOBS[function]].ask(Job.model_validate(job))

        app, port = make_app(folder, first, work), listener.getsockname()[1]
        with make_server(LOOPBACK, port, app, threaded=True, fd=listener.fileno()) as server:
            yield server
