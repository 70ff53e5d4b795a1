"""These functions weigh how much a word says about the subject of a text."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from pocketleaf.search import STOP_WORDS, TOKEN, UNSPACED, analyze, roots, stem

# Words of any request, whatever it is about.
_EMPTY = STOP_WORDS | frozenset(
    """actually again all already always anything aren cannot couldn didn doesn don either else even ever
    every everything hello here hey hi how however isn just let like many may maybe more most much must need
    never no nor not nothing now off ok okay once one only other out over please quite rather really remember
    remind same shall shouldn something still sure t tell than thank thanks thing too try under until up very
    want wasn way well whether without won wouldn yes yet""".split()  # noqa: SIM905
)
# Words of everyday work. One of them in common is chance; several are a subject.
_EVERYDAY = """above accept across actual add agent allow almost along another answer app appear apply around
    ask attach avoid away back bad basic become begin behind believe below best better between big bit block
    bottom break bring broken bug build call careful carry case cause change check choose class clean clear
    close code come command common compare complete consider contain continue convert copy correct count cover
    create current data day decide default delete depend describe detail different directory done down draft
    early easy edit empty end enough entire error exact example exist expect explain fail far fast feature
    feel few figure file find fine finish first fit fix folder follow forget form front full function general
    get give go good great guess half handle happen hard help high hold hope idea implement important improve
    include input inside instead issue item keep kind know large last late later lead learn least leave less
    line list little long look lose lot low main make match matter mean message method middle minute miss move
    name near new next nice normal note number often old open option order output outside own page part pass
    people person pick place plan point possible prefer prepare pretty print problem project provide put
    question quick reach read ready real reason receive recent remove rename replace require result return
    review right run save say second see seem send set several share short show side similar simple since sit
    small soon sound stand start stay step stop string suggest suppose switch take talk task test text think
    three through time tiny today together top toward turn two type understand unless update use user usual
    value variable version wait walk watch week whole word work write wrong year"""
EVERYDAY_WEIGHT = 0.35
# Of two neighbouring letters in a script without spaces. Many such pairs are no word.
PAIR_WEIGHT = 0.6
_FIRST_WORDS = 2
# A capital that does not start a sentence.
_NAME = re.compile(r"(?<=[\w,] )[A-Z]\w+|\b\w+[A-Z]\w*")


class Term(NamedTuple):
    typed: str
    weight: float


def key_terms(text: str) -> dict[str, Term]:
    """Return a text's meaningful words by stem, in the text's order."""
    return {root: term for chunk in TOKEN.findall(text) for root, term in _terms(chunk)}


def leading_terms(text: str) -> frozenset[str]:
    """Return the stems that a statement is about, as far as its form tells: its first words, and names."""
    first = [root for root in key_terms(text[:100]) if not root.isdigit()]
    return frozenset([*first[:_FIRST_WORDS], *key_terms(" ".join(_NAME.findall(text)))])


def any_form(terms: Iterable[Term]) -> re.Pattern[str]:
    """Return a pattern that finds at least every form of these words in a folded text."""
    return re.compile("|".join(re.escape(root) for term in terms for root in roots(term.typed)) or "(?!)")


def stem_sequence(text: str) -> str:
    """Join every word's stem, so that one phrase can be looked for in another with `in`."""
    return f" {' '.join(stem(word.text) for chunk in TOKEN.findall(text) for word in analyze(chunk).words)} "


@lru_cache(maxsize=8192)
def _terms(chunk: str) -> tuple[tuple[str, Term], ...]:
    words, parts, wholes = analyze(chunk)
    # `C++` and `C#` have no word that says anything.
    signs = [whole for whole in wholes if whole.text[-1] in "+#"]
    found = [term.text for term in (*words, *parts, *signs) if term.text not in _EMPTY]
    return tuple((stem(word), Term(word, _weight(word))) for word in found if len(word) > 1 or word == chunk)


def _weight(word: str) -> float:
    if UNSPACED.match(word):
        return PAIR_WEIGHT if len(word) > 1 else EVERYDAY_WEIGHT
    slight = stem(word) in _everyday_stems() or len(word) == 1 or (word.isdigit() and len(word) < 3)
    return EVERYDAY_WEIGHT if slight else 1.0


@lru_cache(maxsize=1)
def _everyday_stems() -> frozenset[str]:
    return frozenset(map(stem, _EVERYDAY.split()))
