"""A game's numbers as text, the same in every process: its seed comes from this."""

from __future__ import annotations

import struct
from collections.abc import Iterable, Mapping
from dataclasses import fields, is_dataclass
from functools import lru_cache
from hashlib import blake2b
from typing import Any

from sim.engine.fight import Fight, Places
from sim.engine.rule import Rule


def identity(value: Any) -> str:
    if value is None or isinstance(value, Places):
        return "_"
    if isinstance(value, Fight):  # a sweep's fights differ mostly in their swings
        kinds = [f"({_remembered(own[0])},{_remembered(own[1:])[1:]}" for own in value.kinds]
        return f"(({','.join(kinds)}),{_remembered(value[1:])[1:]}"
    if isinstance(value, Rule):
        return f"{type(value).__qualname__}{str(value)!r}"
    if isinstance(value, list):
        return _joined(value)
    if isinstance(value, tuple):
        try:
            return _remembered(value)
        except TypeError:  # it cannot be hashed
            return _joined(value)
    if isinstance(value, int) or (isinstance(value, float) and value.is_integer()):
        return str(int(value))
    if isinstance(value, (float, str, bytes)):
        return repr(value)
    if isinstance(value, set | frozenset):
        return f"{{{','.join(sorted(map(identity, value)))}}}"
    if isinstance(value, Mapping):
        return identity({identity(pair) for pair in value.items()})
    if hasattr(value, "__qualname__"):
        return value.__qualname__
    if is_dataclass(value):
        own: Any = [getattr(value, field.name) for field in fields(value) if field.compare]
    else:
        own = getattr(value, "__dict__", None) or str(value)
    return type(value).__qualname__ + identity(own)


def _joined(values: Iterable[Any]) -> str:
    return f"({','.join([str(v) if type(v) is int else identity(v) for v in values])})"


# The games of a sweep share most of their parts.
_remembered = lru_cache(maxsize=8192)(_joined)


def spawn_key(value: Any) -> tuple[int, ...]:
    """Four 32-bit words: a key of fixed length cannot run into the chunk number after it."""
    digest = blake2b(identity(value).encode("utf-8", "replace"), digest_size=16).digest()
    return struct.unpack("<4I", digest)
