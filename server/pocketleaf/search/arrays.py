"""These are the NumPy helpers that the index's modules share."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
EMPTY: Array = np.zeros(0, np.intp)


def bounds_of(counts: Array | Sequence[int]) -> Array:
    """Return where each of these consecutive runs starts, and where the last one ends."""
    bounds = np.zeros(len(counts) + 1, np.int64)
    np.cumsum(counts, out=bounds[1:])
    return bounds


def ranges(starts: Array, counts: Array) -> Array:
    """Concatenate `range(start, start + count)` for each pair."""
    ends = counts.cumsum(dtype=np.int64)
    indexes: Array = (starts - (ends - counts)).repeat(counts)
    indexes += np.arange(len(indexes))
    return indexes


def compact(numbers: Array) -> Array:
    """Convert the numbers to the smallest type that holds them."""
    return numbers.astype(np.min_scalar_type(int(numbers.max(initial=0))))


def concat(pieces: Iterable[Array]) -> Array:
    return np.concatenate(list(pieces) or [EMPTY])
