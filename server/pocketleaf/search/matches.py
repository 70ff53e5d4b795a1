"""Where a query's words stand in a text, for marking them."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate
from string import ascii_lowercase, ascii_uppercase

from pocketleaf.search.analyzer import CHUNK, Term, analyze, plain
from pocketleaf.search.english import roots, stem
from pocketleaf.search.query import Query

Span = tuple[int, int]
_MAX_REMEMBERED = 20_000
_LOWERED = bytes.maketrans(f"{ascii_uppercase}\t\r\n".encode(), f"{ascii_lowercase}   ".encode())


def finder(query: Query) -> Callable[[str], Sequence[Span]]:
    """Gives the spans to mark in any text: in order, and apart from one another."""
    return _Finder(query)


class _Finder:
    def __init__(self, query: Query) -> None:
        quoted = {word for phrase in query.phrases for word in phrase}
        words = [word for word in query.words if word.text not in quoted]
        self._phrases = query.phrases
        self._stems = {stem(word.text) for word in words}
        self._roots = tuple(root for word in words for root in roots(word.text))
        self._prefixes = tuple(word.text for word in words if word.prefix)
        self._tags = {f"#{tag.value}" for tag in query.filters if tag.field == "tag" and not tag.negated}
        # A question mark stands for any letter beyond ASCII, which may fold to anything.
        self._clues = {b"?", *map(_rough, (*self._roots, *self._prefixes, *self._tags))}
        self._known: dict[str, list[Span]] = {}

    def __call__(self, text: str) -> list[Span]:
        if len(self._known) > _MAX_REMEMBERED:
            self._known = {}
        known = self._known
        spans = list(self._phrase_spans(text)) if self._phrases else []
        for at, stop in self._likely(text):
            if (inside := known.get(stretch := text[at:stop])) is None:
                inside = known[stretch] = self._spans_in(stretch)
            for start, end in inside:
                spans.append((at + start, at + end))
        return _joined(spans)

    def _likely(self, text: str) -> set[Span]:
        """The stretches between spaces that are worth analyzing."""
        rough, stretches = _rough(text) + b" ", set()
        for clue in self._clues:
            end = 0
            while (at := rough.find(clue, end)) >= 0:
                end = rough.find(b" ", at + 1)
                stretches.add((rough.rfind(b" ", 0, at) + 1, end))
        return stretches

    def _spans_in(self, stretch: str) -> list[Span]:
        prefixes, stems, spans = self._prefixes, self._stems, []
        for chunk in CHUNK.finditer(stretch):
            words, parts, wholes = analyze(chunk[0])
            found = [
                term
                for term in words + parts
                if term.text.startswith(prefixes)
                or (term.text.startswith(self._roots) and stem(term.text) in stems)
            ]
            found += [term for term in wholes if term.text in stems or term.text in self._tags]
            for start, end in _written(chunk[0], found):
                spans.append((chunk.start() + start, chunk.start() + end))
        return spans

    def _phrase_spans(self, text: str) -> Iterator[Span]:
        words, spans = [], []
        for chunk in CHUNK.finditer(text):
            found = analyze(chunk[0]).words
            words += [word.text for word in found]
            spans += [
                (chunk.start() + start, chunk.start() + end) for start, end in _written(chunk[0], found)
            ]
        for phrase in self._phrases:
            for index, word in enumerate(words):
                if word == phrase[0] and tuple(words[index : index + len(phrase)]) == phrase:
                    yield spans[index][0], spans[index + len(phrase) - 1][1]


def _rough(text: str) -> bytes:
    """One byte for each character."""
    return text.encode("ascii", "replace").translate(_LOWERED)


def _written(chunk: str, terms: Sequence[Term]) -> list[Span]:
    """The terms' places among the chunk's original letters."""
    if not terms or plain(chunk) == chunk:
        return [(term.start, term.end) for term in terms]
    # Letters can join (か and ゛), so each is measured together with the two before it.
    ends = list(
        accumulate(
            len(plain(chunk[max(0, at - 2) : at + 1])) - len(plain(chunk[max(0, at - 2) : at]))
            for at in range(len(chunk))
        )
    )
    last = len(chunk) - 1
    return [
        (
            min(bisect_right(ends, term.start), last),
            min(max(bisect_right(ends, term.end), bisect_left(ends, term.end) + 1), len(chunk)),
        )
        for term in terms
    ]


def _joined(spans: list[Span]) -> list[Span]:
    joined: list[Span] = []
    for start, end in sorted(spans):
        if joined and start <= joined[-1][1]:
            joined[-1] = (joined[-1][0], max(end, joined[-1][1]))
        else:
            joined.append((start, end))
    return joined
