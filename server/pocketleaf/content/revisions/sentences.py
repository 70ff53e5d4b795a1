"""Digests of sentences let rejected words be known again, in any case, markup and punctuation."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from hashlib import blake2b

from pocketleaf.content.revisions.statements import Shape, Statement

# A shorter sentence, such as "Keep it.", means something only with its neighbours.
MIN_WORDS = 3

_MAX_CLAUSES = 12
_MAX_WRAPPED = 4
_SENTENCE_END = re.compile(r"(?<=[.!?])[\"'”’)*_`]*\s+|[。！？]")
_CLAUSE_END = re.compile(r"[,;:][*_]*\s|[，；：()\[\]|]|\s[—–-]\s|—")
_WORD = re.compile(r"\d+(?:[.,:-]\d+)+|[\u3040-\u9fff]|[^\W_\u3040-\u9fff]+|[+#<>=%$€£]")
_FILLERS = ("a", "an", "the", "always", "also", "please")


def sentences_of(statements: Iterable[Statement]) -> set[str]:
    """Return a digest of each statement, and of each of its sentences."""
    found = set()
    for text in _texts(statements):
        sentences = (words for each in _SENTENCE_END.split(text) if len(words := _words(each)) >= MIN_WORDS)
        found |= {_digest(words) for words in (_words(text), *sentences) if words}
    return found


def phrases_of(statements: Iterable[Statement]) -> set[str]:
    """Return the digests of all that might be a sentence of its own elsewhere: any run of clauses."""
    found = set()
    for text in (text for each in statements for text in _pieces(each)):
        found.add(_digest(_words(text)))
        for sentence in _SENTENCE_END.split(text):
            clauses = list(map(_words, _CLAUSE_END.split(sentence)))
            for start in range(len(clauses)):
                run: list[str] = []
                for clause in clauses[start : start + _MAX_CLAUSES if start else None]:
                    run += clause
                    found |= {_digest(run)} if len(run) >= MIN_WORDS or len(clauses) == 1 else set()
    return found


def digest_of(statement: Statement) -> str:
    return _digest(_words(statement.value))


def statement_digests(statements: Iterable[Statement]) -> set[str]:
    """Return a digest of each statement. A heading has none, as it is shown with what stands under it."""
    return {digest_of(each) for each in statements if not each.level}


def wrapped_lines(statements: Sequence[Statement]) -> Iterator[Sequence[Statement]]:
    """Yield the runs of adjacent lines that may be one sentence, wrapped early."""
    for start, first in enumerate(statements):
        run = [first]
        for each in statements[start + 1 : start + _MAX_WRAPPED]:
            if each.shape is not Shape.PROSE or each.start != run[-1].end + 1:
                break
            yield (run := [*run, each])


def joined(statements: Sequence[Statement]) -> Statement:
    return Statement(Shape.PROSE, " ".join(each.value for each in statements))


def _pieces(statement: Statement) -> list[str]:
    lines = statement.text.split("\n") if statement.shape is Shape.CODE else []
    return [statement.value, *lines]


def _texts(statements: Iterable[Statement]) -> Iterator[str]:
    """Yield the words of those statements that say something by themselves."""
    for each in statements:
        is_label = each.shape is Shape.FIELD and each.is_label
        is_label = is_label or (each.shape is Shape.RECORD_FIELD and len(_words(each.words)) < MIN_WORDS)
        if not (is_label or each.level or each.is_table_head):
            yield each.value


def _words(text: str) -> list[str]:
    return [
        word for word in _WORD.findall(unicodedata.normalize("NFKC", text).casefold()) if word not in _FILLERS
    ]


def _digest(words: Iterable[str]) -> str:
    return blake2b(" ".join(words).encode(), digest_size=8).hexdigest()
