"""What the page asks for, and the job that the server makes of it."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Literal

from pydantic import BaseModel, Field

if TYPE_CHECKING:
    from sim.scenario.scenario import Scenario


class Asked(BaseModel):
    """Everything that the page may send. Each request uses a few of these."""

    name: str = "scenario.toml"
    text: str = ""
    version: str = ""  # of the file, as the page last saw it
    exact: bool = False
    system: str = ""
    example: str = ""
    place: int = Field(0, ge=0)  # of a plot, or of a row
    seed: int = Field(0, ge=0, lt=2**63)
    variant: str = ""
    to: str | None = None  # its new name
    path: list[str] = Field([], max_length=8)  # to a key
    typed: str | None = None
    side: Literal["a", "b"] = "a"
    members: list[tuple[str, int | float]] = Field([], max_length=1000)
    together: bool = True


class Job(Asked):
    function: str
    folder: Path
    scratch: Path
    allow_plugins: bool

    def scenario(self) -> Scenario:
        from sim.scenario.scenario import Scenario

        beside = (self.folder / self.name).parent
        return Scenario._of_text(self.text, self.name, beside, self.allow_plugins)
