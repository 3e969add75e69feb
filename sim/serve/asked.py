"""What the page asks for, and the job that the server makes of it."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel, Field

if TYPE_CHECKING:
    from sim.scenario.scenario import Scenario


class OwnBook(BaseModel):
    """The scenario's rulebook file, as the page has changed it."""

    name: str
    text: str
    version: str
    clean: str


class Asked(BaseModel):
    """Everything that the page may send. Each request uses a few of these."""

    name: str = "scenario.toml"
    text: str = ""
    book: OwnBook | None = None
    version: str = ""  # of the file, as the page last saw it
    place: int = Field(0, ge=0)  # of a plot, or of a row
    seed: int = Field(0, ge=0, lt=2**63)
    content: str = ""  # a file of creatures, in base 64
    asked: dict[str, Any] = {}  # what one job takes besides


class Job(Asked):
    module: str
    function: str
    folder: Path
    scratch: Path
    allow_plugins: bool

    def scenario(self) -> Scenario:
        from sim.input import toml
        from sim.scenario.scenario import Scenario

        beside = (self.folder / self.name).parent
        scenario = Scenario._of_text(self.text, self.name, beside, self.allow_plugins)
        named = str(scenario._data.get("system"))
        if self.book and beside / named == self.folder / self.book.name:
            return scenario.vary(system=toml.parse(self.book.text, self.book.name))
        return scenario
