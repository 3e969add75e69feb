"""Sums by batch and member. Short entries wait to be added up together, which is far quicker."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterator
from typing import Any

import numpy as np

from sim.engine.tally import BATCHES, Array

_WAITING = 1 << 14  # rows
_EACH, _SORTED = "each", "sorted"


class _Account:
    def __init__(self) -> None:
        self.sums, self.waiting = np.zeros(0), 0
        self.rows: list[Array] = []
        self.amounts: list[Array] = []


class Ledger:
    """The arrays that it is given must not be changed afterwards."""

    def __init__(self, members: int, shift: Array) -> None:
        self.shift, self.size = shift, members * BATCHES
        self.accounts: dict[tuple[Hashable, Any], _Account] = defaultdict(_Account)

    def add(self, name: Hashable, rows: Array, amounts: Any = 1, how: Any = None) -> None:
        if not (how := how or (_EACH if getattr(amounts, "ndim", 0) else float(amounts))):
            return
        account = self.accounts[name, how]
        account.rows.append(rows)
        account.amounts.append(amounts)
        account.waiting += len(rows) + 16
        if account.waiting > _WAITING:
            self._add_up(account, how)

    def sort(self, name: Hashable, rows: Array, sorts: Any) -> None:
        """Count each row under a number of its own, from 0."""
        self.add(name, rows, sorts if sorts.ndim else np.full(len(rows), sorts), _SORTED)

    def totals(self) -> Iterator[tuple[Any, Array]]:
        """[sort, batch, member]. A name may come more than once."""
        for (name, how), account in self.accounts.items():
            self._add_up(account, how)
            sums = np.concatenate([account.sums, np.zeros(-len(account.sums) % self.size)])
            sums = sums.reshape(-1, self.size // BATCHES, BATCHES).transpose(0, 2, 1)
            yield name, sums * (how if type(how) is float else 1)

    def _add_up(self, account: _Account, how: Any) -> None:
        if not account.rows:
            return
        keys = np.concatenate(account.rows)
        batches = keys & BATCHES - 1
        keys >>= self.shift
        keys *= BATCHES
        keys += batches
        if how is _SORTED:
            keys += np.concatenate(account.amounts, dtype=np.int64) * self.size
        amounts = np.concatenate(account.amounts, dtype=float) if how is _EACH else None
        sums = np.bincount(keys, amounts, max(len(account.sums), self.size)).astype(float)
        sums[: len(account.sums)] += account.sums
        account.sums, account.waiting, account.rows, account.amounts = sums, 0, [], []
