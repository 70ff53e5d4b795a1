"""A claim is one clause of a memory, reduced to its words, its numbers and whether it denies."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

from pocketleaf import search
from pocketleaf.memory import likeness

# A longer sentence has too many conditions to be judged by its words.
MAX_SENTENCE_LENGTH = 320

_SENTENCE_END = re.compile(r"(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bvs\.)(?<=[.!?])[*_\"”)]*\s+|(?<=[。！？])")
_CLAUSE_END = re.compile(
    r";\s|\s(?:[—–]|--?)\s(?!not\b|never\b)|,?\s(?:because|since|so that)\s|,\s(?=(?:it|so|as|which|but)\s)"
)
_PREFERRED_OVER = re.compile(r"(\bprefer\w*\b.*?)\bover\b", re.IGNORECASE)
_LABEL = re.compile(
    r"\W*(?:how to apply|important|note|rule|fix|critical|remember|update)\W*:\W*", re.IGNORECASE
)
_LINK = re.compile(r"\[\[[^\[\]]*\]\]|(?<=\])\([^()]*\)")
_NARROWING = re.compile(r"\b(?:of|for) (?:the |an? )?(\w+)", re.IGNORECASE)
_CONDITION = re.compile(r"\b(?:if|when|unless|except|while|until|only)\b", re.IGNORECASE)
# What happened once does not disagree with what happened another time.
_EVENT = re.compile(r"\b(?:was|were|had|took|did|yesterday|today)\b|\b\d{4}-\d\d-\d\d\b|#\d", re.IGNORECASE)
_PRONOUN = re.compile(
    r"^\W*(?:it|its|they|their|he|his|she|her|this|these|that)\b|\b(?:it|them)\W*$", re.IGNORECASE
)
_TOKEN = re.compile(r"`[^`]+`|(?:~?/|\.(?=\w))?\w+(?:(?:[./@_]|://|:(?=\d))\w+)*(?:['’]s\b)?%?|:")
_NUMERAL = re.compile(r"v?(\d+(?:[.:]\d+)*)(%|[a-z]{1,3})?")
_ADDRESS = re.compile(r"\d+(?:\.\d+){3}(?::\d+)?")

# Most sets of a claim are empty, and each new one would take memory.
_NO_WORDS = frozenset[str]()


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_NUMBER_WORDS = {
    word: str(number)
    for number, word in enumerate("one two three four five six seven eight nine ten".split(), 1)  # noqa: SIM905
}
# These carry a sentence, but two ways of saying one thing differ in them.
_FILLER = _words(
    """use uses used using now currently still all every may allowed enabled enable ok okay fine need needs
    require requires required keep kept set stay stays get gets just located runs listens reach
    reachable address ip new anymore again yourself once via"""
)
# Without its heading, a sentence of only these words does not say what it is about.
_ATTRIBUTES = (
    "port version path url host name default timeout status type size limit file folder owner location run"
)
# The number after one of these tells one thing from another, as in "zone 2".
_COUNTED = _words("step phase stage zone room floor option level tier issue pr ticket rule part disk week")
# The word after one of these is the one choice among several, be it a name or not.
_CHOOSING = _words("use uses prefer prefers called named from")
_NAMING = _words("is are in at on to with by via under : ist")
# These take many objects at once.
_MANY = _words("depends works compatible familiar allergic interested refer see listed available")


class Number(NamedTuple):
    # Only numbers of one sort are compared: addresses, times, or those with one unit.
    sort: str
    value: str
    written: str


class Choice(NamedTuple):
    """This is a word in a place where a sentence picks one thing, as after "use" or "is"."""

    stem: str
    written: str
    is_name: bool


@dataclass(frozen=True, slots=True)
class Claim:
    # As it is written in the memory.
    sentence: str
    words: frozenset[str]
    denies: bool
    numbers: tuple[Number, ...] = ()
    choices: tuple[Choice, ...] = ()
    # The words of what it turns down, as in "not npm".
    refused: frozenset[str] = frozenset()
    # The words after "without", and those after "if" or "when".
    lacking: frozenset[str] = frozenset()
    condition: frozenset[str] = frozenset()
    # The words that narrow its subject, as in "deploys of the docs".
    narrowing: frozenset[str] = frozenset()


def sentences_in(text: str) -> list[str]:
    return [each.strip() for each in _SENTENCE_END.split(text) if each.strip()]


def claims_in(sentence: str, heading: str = "", subject: str = "") -> Iterator[Claim]:
    """Read a sentence that stands under a heading. `subject` names what all of its record is about."""
    if len(sentence) > MAX_SENTENCE_LENGTH or sentence.endswith(("?", ":", ":**")) or _EVENT.search(sentence):
        return
    plain = " ".join(_LINK.sub("", sentence).replace("*", "").split())
    plain = plain[label.end() :] if (label := _LABEL.match(plain)) else plain
    clauses = _CLAUSE_END.split(plain)
    for clause in clauses:
        claim = _read(sentence, clause)
        # One word beside a dash is a label or an aside.
        if len(claim.words) < min(len(clauses), 2) and not claim.numbers:
            continue
        if _PRONOUN.search(clause) or claim.words <= _stems(_ATTRIBUTES):
            about = _stems(subject or heading)
            claim = replace(claim, words=claim.words | about if about else _NO_WORDS)
        elif subject:
            claim = replace(claim, words=claim.words | _stems(subject))
        # The items under "Never:" or "What not to do" are denied without saying so.
        if not claim.denies and len(heading.split()) <= 4 and _forbids(heading):
            claim = replace(claim, denies=True)
        if claim.words:
            yield claim


def _forbids(heading: str) -> bool:
    return likeness.is_denial(heading.replace("'ts", "'t")) and _stems(heading) <= {"thing", "pattern", "ts"}


def _read(sentence: str, clause: str) -> Claim:
    said, *refused = likeness.ALTERNATIVE.split(_PREFERRED_OVER.sub(r"\1 rather than ", clause), maxsplit=1)
    words, numbers, choices = set[str](), list[Number](), list[Choice]()
    tokens = _TOKEN.findall(likeness.DENIAL.sub(" ", said))
    lower = ["", "", *(token.casefold() for token in tokens), ""]
    for at, token in enumerate(tokens):
        earlier, before, word, after = lower[at : at + 4]
        if number := _number(token, after):
            # A number in the subject tells one thing from another, as in "Bed 3 is dry".
            if before in _COUNTED or (at == 1 and word.isdigit() and after in ("is", "has", "in", "of")):
                words.add(f"{before} {number.value}")
            else:
                numbers.append(number)
            continue
        is_literal = token[0] == "`" or bool(re.search(r"[./@_]", token))
        stems = {word.strip("`")} if is_literal and not token.strip("`").isalpha() else _stems(word)
        words |= stems
        before = earlier if before in ("the", "a", "an") else before
        is_name = is_literal or token != token.lower()
        is_choice = before in _CHOOSING or (is_name and before in _NAMING and earlier not in _MANY)
        if is_choice and len(stems) == 1:
            choices.append(Choice(min(stems), token.strip("`"), is_name))
    condition = _CONDITION.split(said, maxsplit=1)[1:]
    return Claim(
        sentence,
        frozenset(words),
        likeness.is_denial(said),
        tuple(numbers),
        tuple(choices),
        _stems(" ".join(refused)) - words if refused else _NO_WORDS,
        _stems(said.casefold().partition("without ")[2]),
        _stems("".join(condition).partition(",")[0]),
        _stems(" ".join(_NARROWING.findall(said))) & words or _NO_WORDS,
    )


def _number(token: str, after: str) -> Number | None:
    plain = token.strip("`").casefold()
    if address := _ADDRESS.search(plain):
        return Number("address", address[0], address[0])
    if not (found := _NUMERAL.fullmatch(_NUMBER_WORDS.get(plain, plain))):
        return None
    if ":" in found[1] or {found[2], after} & {"am", "pm"}:
        return Number("time", found[1].lstrip("0").removesuffix(":00"), token.strip("`"))
    return Number(found[2] or "", found[1], token.strip("`"))


@lru_cache(maxsize=8192)
def _stems(text: str) -> frozenset[str]:
    words = re.findall(r"\w+", likeness.DENIAL.sub(" ", re.sub(r"['’]s\b", "", text.casefold())))
    return likeness.terms(" ".join(word for word in words if word not in _FILLER)) if words else _NO_WORDS


def stem_of(word: str) -> str:
    return search.stem(word.casefold())
