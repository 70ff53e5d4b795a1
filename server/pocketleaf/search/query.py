"""The parser turns what a person typed into a `Query`. Whatever is not valid syntax is plain text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from operator import attrgetter
from typing import NamedTuple

from pocketleaf.model import Kind
from pocketleaf.search.analyzer import TOKEN, UNSPACED, analyze, fold, split_words
from pocketleaf.search.english import QUESTION_WORDS, STOP_WORDS
from pocketleaf.search.periods import Period, named_periods, parse_period

# What comes after these limits is not searched for.
MAX_LENGTH = 2000
MAX_CLAUSES = 48

FEW_WORDS = 5
MIN_PREFIX = 2

_QUOTED = '["“”„«»]([^"“”„«»]*)["“”„«»]?'
_PIECE = re.compile(
    rf"(?P<minus>-(?=[^\s-]))?(?:(?P<field>(?i:kind|source|project|path|ext|tag|after|before)):(?=\S))?"
    rf"(?:{_QUOTED.replace('(', '(?P<quoted>')}|(?P<bare>\S+))"
)
_TAG = re.compile(r"#(?![0-9a-fA-F]{6}$|\d+$)\w[^\s#]*")
_KINDS = {spelling: kind for kind in Kind for spelling in (kind.value, f"{kind}s")} | {
    "memories": Kind.MEMORY,
    "diaries": Kind.DIARY,
    "instruction": Kind.INSTRUCTIONS,
    "conversation": Kind.TRANSCRIPT,
    "conversations": Kind.TRANSCRIPT,
}


class Word(NamedTuple):
    text: str
    # It may be unfinished.
    prefix: bool = False


class Clause(NamedTuple):
    """A Clause is one typed token. An entry matches if it has the compound, or else all of the words."""

    words: tuple[Word, ...]
    # `config.yaml` for the words `config` and `yaml`.
    compound: Word | None = None
    # It helps to name a period, so an entry from that period has it too.
    period: Period | None = None


class Variant(NamedTuple):
    """A Variant is another way of writing some clauses: as one word, or as two in a row."""

    clauses: tuple[Clause, ...]
    words: tuple[Word, ...]

    @property
    def phrase(self) -> tuple[str, ...]:
        return tuple(word.text for word in self.words) if len(self.words) > 1 else ()


@dataclass(frozen=True)
class Filter:
    field: str
    value: str
    negated: bool = False
    # For `after` and `before`.
    period: Period | None = None
    # As it stands in the query's text.
    typed: str = ""


@dataclass(frozen=True)
class Query:
    text: str
    now: datetime
    # The text without its filters and exclusions.
    free_text: str = ""
    clauses: tuple[Clause, ...] = ()
    phrases: tuple[tuple[str, ...], ...] = ()
    excluded: tuple[tuple[str, ...], ...] = ()
    filters: tuple[Filter, ...] = ()
    # A sentence, of which a good answer may lack some words.
    question: bool = False
    # The searcher adds these, as they depend on what the library holds.
    variants: tuple[Variant, ...] = ()

    @property
    def empty(self) -> bool:
        return not (self.clauses or self.filters or self.excluded)

    @cached_property
    def words(self) -> list[Word]:
        found = [word for clause in self.clauses for word in (*clause.words, clause.compound)]
        return list(dict.fromkeys(word for word in found if word))

    @cached_property
    def periods(self) -> list[Period]:
        return list(dict.fromkeys(clause.period for clause in self.clauses if clause.period))


def parse_query(text: str, now: datetime) -> Query:
    """Parse a query. `now` is in the reader's time zone."""
    text = text[:MAX_LENGTH]
    free_text, phrases, excluded, filters = [], [], [], []
    unfinished = False
    for piece in _PIECE.finditer(text):
        unfinished = False
        if found := _parse_filter(piece, now):
            filters.append(found)
            continue
        body = piece[0].removeprefix("-") if piece["minus"] else piece[0]
        words = tuple(split_words(body))
        # `-1` and `-f` are things to look for.
        if piece["minus"] and words and (len(body) > 1 or UNSPACED.match(body)) and not body[0].isdigit():
            excluded.append(words)
            continue
        free_text.append(body)
        if piece["quoted"] and words and not piece["field"] and piece[0][-1] != piece["quoted"][-1]:
            phrases.append(words)
        else:
            unfinished = piece.end() == len(text) and text[-1].isalnum()
    sentence = " ".join(free_text)
    clauses = list(_clauses(sentence, now, unfinished))
    key_terms = list(dict.fromkeys(clause for clause in clauses if not _is_stop_word(clause, clauses)))
    asks = bool(clauses) and (sentence.endswith(("?", "？")) or clauses[0].words[0].text in QUESTION_WORDS)
    return Query(
        text,
        now,
        sentence,
        tuple(key_terms or dict.fromkeys(clauses))[:MAX_CLAUSES],
        tuple(phrases[:MAX_CLAUSES]),
        tuple(excluded[:MAX_CLAUSES]),
        tuple(filters[:MAX_CLAUSES]),
        question=(asks and len(clauses) > 2) or len(key_terms) > FEW_WORDS,
    )


def format_filter(field: str, value: str) -> str:
    """Return a filter as one would type it."""
    if field == "tag" and _TAG.fullmatch(f"#{value}") and value[-1].isalnum():
        return f"#{value}"
    return f'{field}:"{value}"' if re.search(r"\s", value) else f"{field}:{value}"


def remove_quotes(query: Query) -> Query:
    def bare(piece: re.Match[str]) -> str:
        return piece[0] if piece["field"] or piece["minus"] else piece["quoted"] or piece[0]

    return parse_query(_PIECE.sub(bare, query.text), query.now)


def _parse_filter(piece: re.Match[str], now: datetime) -> Filter | None:
    field, value = (piece["field"] or "").lower(), piece["quoted"] or piece["bare"] or ""
    if not field and _TAG.fullmatch(piece["bare"] or ""):
        field, value = "tag", value.rstrip(".,;:!?")
    period = None
    match field:
        case "kind":
            value = _KINDS.get(value.lower(), "")
        case "after" | "before":
            period = parse_period(value, now.date())
            value = value if period else ""
        case "tag":
            value = fold(value.lstrip("#"))
        case "ext":
            value = fold(value.lstrip("*."))
        case "project":
            value = value.strip()
        case "source" | "path":
            value = fold(value)
    return Filter(field, value, bool(piece["minus"]), period, piece[0]) if field and value else None


def _clauses(sentence: str, now: datetime, unfinished: bool) -> Iterator[Clause]:
    periods = list(named_periods(sentence, now.date()))
    for token in TOKEN.finditer(sentence):
        period = next((period for period, place in periods if token.start() in place), None)
        clauses = [Clause(words, compound, period) for words, compound, _ in _token_clauses(token[0])]
        if clauses and unfinished and token.end() == len(sentence):
            clauses[-1] = _as_prefix(clauses[-1])
        yield from clauses


def _token_clauses(token: str) -> Iterator[Clause]:
    words, parts, compounds = analyze(token)
    if any(UNSPACED.match(word.text) for word in words):
        pairs = [part for part in parts if UNSPACED.match(part.text)]
        paired = {pair.position + step for pair in pairs for step in (0, 1)}
        for term in sorted(
            [*pairs, *(word for word in words if word.position not in paired)], key=attrgetter("start")
        ):
            yield Clause((Word(term.text),))
    elif len(words) == 1 and parts and not compounds:
        yield Clause(tuple(Word(part.text) for part in parts), Word(words[0].text))
    elif words:
        compound = Word(compounds[0].text) if compounds else None
        yield Clause(tuple(Word(word.text) for word in words[:MAX_CLAUSES]), compound)


def _as_prefix(clause: Clause) -> Clause:
    *before, last = clause.words
    if len(last.text) < MIN_PREFIX and not clause.compound:
        return clause
    compound = clause.compound and Word(clause.compound.text, prefix=True)
    return Clause((*before, Word(last.text, prefix=len(last.text) >= MIN_PREFIX)), compound, clause.period)


def _is_stop_word(clause: Clause, clauses: list[Clause]) -> bool:
    word = clause.words[0]
    # Among few words, an unfinished `the` may yet become `theatre`.
    return not clause.compound and word.text in STOP_WORDS and not (word.prefix and len(clauses) <= 3)
