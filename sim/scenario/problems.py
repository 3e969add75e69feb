"""Collecting all of a scenario's mistakes, each with its line, before any is reported."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from sim.errors import Problem, SimError, SimWarning, suggest
from sim.input.toml import KeyPath, Lines, dotted
from sim.systems.keys.model import Keys, shown

Model = TypeVar("Model", bound=BaseModel)

_KINDS = {
    "int": "a whole number",
    "float": "a number",
    "finite": "a number",
    "bool": "true or false",
    "string": "text in quotes",
    "dict": "a table of keys",
    "model": "a table of keys",
    "list": "a list",
    "tuple": "a list",
}


class Problems:
    def __init__(self, file: str, text: str = "") -> None:
        self.file, self._text = file, text
        self.errors: list[Problem] = []
        self.warnings: list[Problem] = []
        # Tables that came from another file, such as a roster's rows: their file and line.
        self.origins: dict[KeyPath, tuple[str, int]] = {}
        # Keys that were typed as flags of a command, and the flag of each.
        self.flags: dict[KeyPath, str] = {}

    @cached_property
    def _lines(self) -> Lines:
        return Lines(self._text)

    def _problem(self, path: KeyPath, message: str) -> Problem:
        for depth in range(len(path), 0, -1):
            if path[:depth] in self.flags:
                return Problem(message, self.flags[path[:depth]])
        if path[:2] in self.origins:
            return Problem(message, dotted(path[1:]), *self.origins[path[:2]])
        return Problem(message, dotted(path), self.file, self._lines.find(path))

    def within(self, table: KeyPath) -> Callable[[KeyPath], Problem]:
        """Where each key of a table is written."""
        return lambda path: self._problem((*table, *path), "")

    def add(self, path: KeyPath, message: str) -> None:
        if (problem := self._problem(path, message)) not in self.errors:
            self.errors.append(problem)
        if len(self.errors) >= 200:
            self.raise_any()

    def warn(self, path: KeyPath, message: str) -> None:
        if (problem := self._problem(path, message)) not in self.warnings:
            self.warnings.append(problem)

    def has_warned(self, path: KeyPath) -> bool:
        return bool(self.warnings) and any(one.key == dotted(path) for one in self.warnings)

    def validate(
        self, model: type[Model], keys: Any, where: KeyPath | Callable[[KeyPath], KeyPath]
    ) -> Model | None:
        """The model, or None with its mistakes noted. `where` places a key in the scenario."""
        try:
            return model.model_validate(keys)
        except ValidationError as fault:
            for path, message in explain(fault, model):
                self.add(where(path) if callable(where) else (*where, *path), message)
            return None

    def raise_any(self) -> None:
        if self.errors:
            raise SimError(
                *sorted(self.errors, key=lambda p: (p.file != self.file, p.file, p.line or 0))
            )

    def show_warnings(self) -> None:
        for problem in dict.fromkeys(self.warnings):
            warnings.warn(str(problem), SimWarning, stacklevel=2)


def explain(fault: ValidationError, model: type[BaseModel]) -> Iterator[tuple[KeyPath, str]]:
    """Each of pydantic's errors as a path and a sentence."""
    details = fault.errors()
    internal = (
        {k.name for k in model._keys() if k.about.internal} if issubclass(model, Keys) else ()
    )
    own = {(d["loc"], d["msg"]) for d in details}
    for detail in details:
        path = tuple(detail["loc"])
        if path and path[0] in internal and (path[1:], detail["msg"]) in own:
            continue  # in an internal copy of a key that is reported itself
        if detail["type"] == "missing":
            # A misspelt key is one mistake, not two.
            typos = (d["loc"] for d in details if d["type"] == "extra_forbidden")
            if any(t[:-1] == path[:-1] and f'"{path[-1]}"' in _near(model, t) for t in typos):
                continue
        yield path, _sentence(detail, model)


def _sentence(detail: ErrorDetails, model: type[BaseModel]) -> str:
    kind, value, context = detail["type"], shown(detail["input"])[:100], detail.get("ctx", {})
    if kind == "extra_forbidden":
        return f"unknown key. {_near(model, detail['loc'])}"
    if kind == "missing":
        return f"is required. Add {detail['loc'][-1]} and its value."
    if kind in ("value_error", "assertion_error"):
        return str(context["error"])
    if kind == "literal_error":
        choices = context["expected"].replace("False, True", "false, true")
        return f"{value} is not a choice here. Write one of {choices}."
    if kind in ("greater_than_equal", "greater_than"):
        least = f"at least {context['ge']:,}" if "ge" in context else f"above {context['gt']:,}"
        return f"{value} is too small. It must be {least}."
    if kind == "less_than_equal":
        return f"{value} is past the limit. It must be at most {context['le']:,}."
    if wanted := _KINDS.get(kind.partition("_")[0]):
        return f"{value} is not {wanted}. Write {wanted}."
    return f"{value}: {detail['msg']}."


def _near(model: type[BaseModel], path: KeyPath) -> str:
    for step in path[:-1]:
        fields = {field.alias or name: field for name, field in model.model_fields.items()}
        if step in fields:
            model = next(_models(fields[str(step)].annotation), model)
    names = (
        [key.name for key in model._keys() if not key.about.internal]
        if issubclass(model, Keys)
        else []
    )
    return suggest(path[-1], [*names, *getattr(model, "_also", ())])


def _models(annotation: Any) -> Iterator[type[BaseModel]]:
    if (
        isinstance(annotation, type)
        and not get_args(annotation)
        and issubclass(annotation, BaseModel)
    ):
        yield annotation
    for inner in get_args(annotation):
        yield from _models(inner)
