"""Long lists, a page at a time."""

from collections.abc import Iterable

from pocketleaf.previews.preview import Pager, Viewing


def pager(viewing: Viewing, noun: str, start: int, shown: int, size: int, *, more: bool) -> Pager | None:
    """The option `skip` says how many come before this page."""
    if not start and not more:
        return None
    previous = viewing.url(skip=max(start - size, 0)) if start else None
    label = f"{noun} {start + 1:,}–{start + shown:,}" if shown else f"No more {noun.lower()}"
    return Pager(label, previous, viewing.url(skip=start + size) if more else None)


def best_match(viewing: Viewing, texts: Iterable[str]) -> int | None:
    """The position of the first text with the most of the words that were searched for."""
    find = viewing.find
    if find is None:
        return None
    counts = [len({text[start:end].casefold() for start, end in find(text)}) for text in texts]
    return counts.index(max(counts)) if any(counts) else None
