"""Cutting a run into chunks. Each has its own dice, so any worker may play it."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from sim.engine.tally import BATCHES

# Freeing one large block teaches glibc to keep freed memory; else every pass faults its pages in.
np.empty(24 << 20, np.uint8)


def chunks(duels: int, weight: int = 1) -> int:
    """One, or a multiple of the batches, so that whole chunks can be the batches."""
    duels *= weight
    return 1 if duels < 1 << 20 else BATCHES * -(-duels // (BATCHES << 21))


def share_of(duels: int, chunk: int, weight: int = 1) -> int:
    each, more = divmod(duels, chunks(duels, weight))
    return each + (chunk < more)


def stream(seed: Sequence[int], chunk: int) -> np.random.PCG64:
    """Use only its `random_raw`: that is the one output that every NumPy version keeps the same."""
    # Always the same number of 32-bit words, so that no two keys can be read alike.
    return np.random.PCG64(np.array([*divmod(seed[0], 1 << 32), *seed[1:], chunk], np.uint32))
