"""The highlighter finds a query's words in a text, so that they can be marked."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate
from string import ascii_lowercase, ascii_uppercase

from pocketleaf.search.analyzer import TOKEN, AnalyzedTerm, analyze, strip_accents
from pocketleaf.search.english import roots, stem
from pocketleaf.search.query import Query
from pocketleaf.search.results import Span

_MAX_CACHED = 20_000
_LOWERED = bytes.maketrans(f"{ascii_uppercase}\t\r\n".encode(), f"{ascii_lowercase}   ".encode())


class Highlighter:
    """Called with a text, a Highlighter returns the spans to mark, in order and without overlaps."""

    def __init__(self, query: Query) -> None:
        quoted = {word for phrase in query.phrases for word in phrase}
        words = [word for word in query.words if word.text not in quoted]
        words += [each.words[0] for each in query.variants if not each.phrase]
        self._phrases = (*query.phrases, *(each.phrase for each in query.variants if each.phrase))
        self._stems = {stem(word.text) for word in words}
        self._roots = tuple(root for word in words for root in roots(word.text))
        self._prefixes = tuple(word.text for word in words if word.prefix)
        self._tags = {f"#{tag.value}" for tag in query.filters if tag.field == "tag" and not tag.negated}
        # A question mark stands for any letter beyond ASCII, which may fold to anything.
        self._needles = {b"?", *map(_to_ascii, (*self._roots, *self._prefixes, *self._tags))}
        self._cached: dict[str, list[Span]] = {}

    def __call__(self, text: str) -> list[Span]:
        if len(self._cached) > _MAX_CACHED:
            self._cached = {}
        cached = self._cached
        spans = list(self._phrase_spans(text)) if self._phrases else []
        for at, stop in self._candidate_spans(text):
            if (inside := cached.get(piece := text[at:stop])) is None:
                inside = cached[piece] = self._spans_in(piece)
            for start, end in inside:
                spans.append((at + start, at + end))
        return _merge_spans(spans)

    def _candidate_spans(self, text: str) -> set[Span]:
        """Return the spans between spaces that may hold a match, and so are worth analyzing."""
        lowered, pieces = _to_ascii(text) + b" ", set()
        for needle in self._needles:
            end = 0
            while (at := lowered.find(needle, end)) >= 0:
                end = lowered.find(b" ", at + 1)
                pieces.add((lowered.rfind(b" ", 0, at) + 1, end))
        return pieces

    def _spans_in(self, piece: str) -> list[Span]:
        prefixes, stems, spans = self._prefixes, self._stems, []
        for token in TOKEN.finditer(piece):
            words, parts, compounds = analyze(token[0])
            found = [
                term
                for term in words + parts
                if term.text.startswith(prefixes)
                or (term.text.startswith(self._roots) and stem(term.text) in stems)
            ]
            found += [term for term in compounds if term.text in stems or term.text in self._tags]
            for start, end in _original_spans(token[0], found):
                spans.append((token.start() + start, token.start() + end))
        return spans

    def _phrase_spans(self, text: str) -> Iterator[Span]:
        words, spans = [], []
        for token in TOKEN.finditer(text):
            found = analyze(token[0]).words
            words += [word.text for word in found]
            spans += [
                (token.start() + start, token.start() + end)
                for start, end in _original_spans(token[0], found)
            ]
        for phrase in self._phrases:
            for index, word in enumerate(words):
                if word == phrase[0] and tuple(words[index : index + len(phrase)]) == phrase:
                    yield spans[index][0], spans[index + len(phrase) - 1][1]


def _to_ascii(text: str) -> bytes:
    """Return the text in lower case, with exactly one byte for each character."""
    return text.encode("ascii", "replace").translate(_LOWERED)


def _original_spans(token: str, terms: Sequence[AnalyzedTerm]) -> list[Span]:
    """Return the terms' spans in the token as it was written, with its accents."""
    if not terms or strip_accents(token) == token:
        return [(term.start, term.end) for term in terms]
    # Letters can join (か and ゛), so each is measured together with the two before it.
    ends = list(
        accumulate(
            len(strip_accents(token[max(0, at - 2) : at + 1]))
            - len(strip_accents(token[max(0, at - 2) : at]))
            for at in range(len(token))
        )
    )
    last = len(token) - 1
    return [
        (
            min(bisect_right(ends, term.start), last),
            min(max(bisect_right(ends, term.end), bisect_left(ends, term.end) + 1), len(token)),
        )
        for term in terms
    ]


def _merge_spans(spans: list[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged
