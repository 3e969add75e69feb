"""A cache key for things that cannot be hashed, such as fighters."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Generic, TypeVar

T = TypeVar("T")


class Same(Generic[T]):
    """Equal for the very same object, or for any with an equal `key`. It keeps the object alive."""

    __slots__ = ("_hash", "key", "value")

    def __init__(self, value: T, key: Hashable = None) -> None:
        self.value, self.key = value, id(value) if key is None else key
        self._hash = hash(self.key)

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Same) and self.key == other.key
