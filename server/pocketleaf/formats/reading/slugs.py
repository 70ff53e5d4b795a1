"""An agent names a memory with a slug, such as `pr-review-workflow`. This module makes a title of it."""

import re

from pocketleaf.content.note import Note, plain_words
from pocketleaf.content.text import one_line
from pocketleaf.formats.reading.markdown import readable_name

_TITLE_LENGTH = 90
_LOOKED_AT = 4000
_INITIALS = re.compile(
    r"(adr|api|ai|aws|ci|cli|css|db|e2e|html|http|json|llm|mcp|pr|qa|sdk|sql|ssh|u[ix]|url)(s?)"
)
_NOT_PROSE = re.compile(r"`[^`]*`|\S*[/_@]\S*|\w+(?:\.\w+)+")


def memory_title(note: Note, stem: str) -> str:
    """Return the name with its words spelled as in the memory, or the description if that reads better."""
    name = note.field("name") or note.heading or stem
    if " " in name:
        return name
    words = readable_name(re.sub(rf"^{re.escape(note.field('type').lower())}[_-](?=.)", "", name)).split()
    description = note.field("description")
    # A lone letter is what a slug leaves of something like `#N` or `user's`.
    if description and (
        any(re.fullmatch("[b-hj-z]", word) for word in words) or not any(map(str.isalpha, name))
    ):
        clause = re.split(r" [—–-] |(?<=\w\w\w)[.;:] ", plain_words(description), maxsplit=1)[0]
        return one_line(clause.removesuffix("."), _TITLE_LENGTH)
    prose = _NOT_PROSE.sub(" ", f"{description}\n{note.prose[:_LOOKED_AT]}")
    spellings: dict[str, list[str]] = {}
    for found in re.finditer(r"(?:(?<=[a-z,] )()|\b)[A-Za-z]\w*", prose):
        # The capital that starts a sentence says nothing about the word.
        if found[1] is not None or not found[0].istitle() or not found[0].isalpha():
            spellings.setdefault(found[0].lower(), []).append(found[0])
    return " ".join(_spelled(word, spellings.get(word.lower(), [])) for word in words) or name


def _spelled(word: str, spellings: list[str]) -> str:
    if initials := _INITIALS.fullmatch(word.lower()):
        return initials[1].upper() + initials[2]
    if mixed := [each for each in spellings if re.match("[A-Z][a-z]+[A-Z]", each)]:
        return mixed[0]
    if len(set(spellings)) != 1 or spellings[0].islower():
        return word
    # Capitals that are met only once, or in a long word, are there for stress.
    return word if spellings[0].isupper() and (len(spellings) == 1 or len(word) > 4) else spellings[0]
