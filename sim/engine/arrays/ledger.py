"""Sums by batch and member. Short entries wait to be added up together, which is far quicker."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from typing import Any

import numpy as np

from sim.engine.lottery import operand
from sim.engine.tally import BATCHES, Array

_SHORT, _WAITING = 1024, 64  # rows in an entry, and entries


class Ledger:
    def __init__(self, width: int) -> None:
        self.width, self.size = width, BATCHES * width
        self.mask, self.bits = operand(self.size - 1), operand(self.size.bit_length() - 1)
        self.accounts: dict[tuple[Hashable, Any], list[Any]] = {}  # the sums, then the entries

    def add(self, name: Hashable, rows: Array, amounts: Any = 1) -> None:
        if type(amounts) is np.ndarray and amounts.ndim:
            self._enter((name, None), rows & self.mask, amounts)
        elif amounts:
            self._enter((name, float(amounts)), rows & self.mask, None)

    def sort(self, name: Hashable, rows: Array, sorts: Any) -> None:
        """Count each row under a number of its own, from 0."""
        self._enter((name, 1), rows & self.mask | sorts << self.bits, None)

    def totals(self) -> Iterator[tuple[Any, Array]]:
        """[sort, batch, member]. A name may come more than once."""
        for (name, each), account in self.accounts.items():
            self._add_up(account)
            sums = np.pad(account[0], (0, -len(account[0]) % self.size))
            yield name, sums.reshape(-1, BATCHES, self.width) * (each or 1)

    def _enter(self, key: tuple[Hashable, Any], keys: Array, amounts: Array | None) -> None:
        account = self.accounts.get(key) or self.accounts.setdefault(key, [np.zeros(self.size)])
        account.append((keys, amounts))
        if len(keys) > _SHORT or len(account) > _WAITING:
            self._add_up(account)

    def _add_up(self, account: list[Any]) -> None:
        sums, *entries = account
        if entries:
            keys, amounts = (
                np.concatenate(parts) if parts[1:] and parts[0] is not None else parts[0]
                for parts in zip(*entries, strict=True)
            )
            more = np.bincount(keys, amounts, len(sums)).astype(float, copy=False)
            more[: len(sums)] += sums
            account[:] = [more]
