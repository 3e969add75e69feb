"""What a system may know about reading published sheets."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from sim.input.blocks import Block
from sim.input.labels import Labels
from sim.input.rows import Row
from sim.systems.armory import Armory


class OtherKind(ValueError):
    """A row that is not what the table is read for, such as a ring in a list of weapons."""


class BlockReader(NamedTuple):
    """How a system reads a pasted stat block into the cells of a row."""

    game: str  # whose blocks; see sim.input.blocks.GAMES
    labels: Labels
    read: Callable[[Block, Row], None]


@dataclass(frozen=True)
class SheetReader:
    """How a system reads published sheets of one kind. Without one, columns are only keys."""

    # Each column that is not a key, and any key with other names: its headings, parted by commas.
    columns: Mapping[str, str] = field(default_factory=dict)
    # A row's keys. May rename the row and add to its guesses; raises ValueError to skip it.
    read: Callable[[Row, Armory], dict[str, Any]] = lambda row, armory: row.keys()
    lists: Collection[str] = ()  # the columns that add up when a sheet has several of one
    idle: str = ""  # headings that cannot change a fight, so that a run need not mention them
    blocks: BlockReader | None = None
