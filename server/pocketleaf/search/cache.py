"""A cache that is bounded by the bytes that it holds."""

from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

T = TypeVar("T")
_OVERHEAD = 1024


class Cache:
    def __init__(self, max_bytes: int) -> None:
        self._max_bytes = max_bytes
        self._items: OrderedDict[Hashable, tuple[Any, int]] = OrderedDict()
        self.size = 0

    def get(self, key: Hashable, make: Callable[[], T]) -> T:
        """A value counts for its `nbytes`, if it has any. The one used longest ago goes first."""
        if key in self._items:
            self._items.move_to_end(key)
            value: T = self._items[key][0]
            return value
        value = make()
        size = _OVERHEAD + getattr(value, "nbytes", 0)
        self._items[key] = value, size
        self.size += size
        while self.size > self._max_bytes:
            self.size -= self._items.popitem(last=False)[1][1]
        return value
