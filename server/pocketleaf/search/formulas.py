"""These are the two halves of BM25. They need no NumPy, so recall can import them at the server's start."""

from math import log

K1 = 1.2
B = 0.75


def idf(frequency: float, total: float) -> float:
    return log(1 + (total - frequency + 0.5) / (frequency + 0.5))


def saturation(count: float, relative_length: float) -> float:
    """Return the worth of a word that a text has so many times. Once in a text of usual length is 1."""
    return (K1 + 1) * count / (count + K1 * (1 - B + B * relative_length))
