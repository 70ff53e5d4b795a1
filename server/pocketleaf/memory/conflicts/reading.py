"""This module picks the sentences of an entry that lay something down, and reads their claims."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from pocketleaf.content.revisions.statements import Shape, split
from pocketleaf.content.secrets import MASK
from pocketleaf.memory.conflicts.claims import Claim, claims_in, sentences_in
from pocketleaf.memory.recall import passages
from pocketleaf.model import Entry, Kind

KINDS = (Kind.MEMORY, Kind.INSTRUCTIONS, Kind.DECISION)
# So many claims are read of a memory on one subject, and of a file of many.
MAX_CLAIMS, MAX_CLAIMS_OF_FILE = 20, 400

# Claude Code starts a memory's name with its type.
_TYPE = re.compile(r"^(?:feedback|project|reference|user)\W+", re.IGNORECASE)
_REASON = re.compile(r"\W*(?:why|reason|context|background|history|example|incident)s?\b", re.IGNORECASE)


class Said(NamedTuple):
    claim: Claim
    # It is what the whole entry comes to: its title, its description or its first sentence.
    is_main: bool
    heading: str = ""
    # In a file of many memories, which of them it belongs to, counted from 1.
    item: int = 0


def read(entry: Entry) -> list[Said]:
    if entry.facts.type.lower() == "episodic" or entry.facts.status.lower() in ("proposed", "draft"):
        return []
    limit = MAX_CLAIMS_OF_FILE if passages.is_collection(entry) else MAX_CLAIMS
    return list(islice(_said_in(entry), limit))


def read_text(text: str) -> list[Said]:
    """Read a memory that has no file yet."""
    return list(islice(_said_in_text(text, "", "", has_main=True), MAX_CLAIMS))


def _said_in(entry: Entry) -> Iterator[Said]:
    text, is_collection = entry.text[: passages.MAX_LENGTH], passages.is_collection(entry)
    if entry.kind is Kind.DECISION:
        text = "\n\n".join(each.text for each in passages.statement_of(entry))
    elif passages.is_index(entry):
        text = "\n\n".join(f"# {each.heading}\n{each.text}" for each in passages.passages_of(entry))
    title = "" if is_collection else passages.own_title(entry)
    # An entity's observations are about that entity.
    subject = title if entry.key else ""
    yield from _said_in_text(text, title, subject, has_main=not (is_collection or subject))


def _said_in_text(text: str, title: str, subject: str, *, has_main: bool) -> Iterator[Said]:
    heading, lead_in, is_first = title, "", has_main
    labels = [_TYPE.sub("", title)] if has_main else []
    item = 0
    for statement in split(text):
        item += not has_main and not statement.indent
        if statement.shape is Shape.HEADING:
            heading, lead_in = statement.words.strip("# "), ""
            labels += [heading] if is_first and heading != title else []
        elif statement.shape is Shape.FIELD:
            labels += [statement.value] if has_main and statement.name == "description" else []
        elif statement.shape in (Shape.PROSE, Shape.ITEM):
            words = statement.words
            if statement.shape is Shape.PROSE:
                lead_in = words.strip("*: ") if words.rstrip("* ").endswith(":") else ""
            above = lead_in or heading
            if _REASON.match(words) or (not is_first and _REASON.match(above)):
                continue
            for sentence in sentences_in(words):
                claims = () if MASK in sentence else claims_in(sentence, above, subject)
                yield from (Said(claim, is_first, above, item) for claim in claims)
                is_first = False
            # After the first paragraph, so that a conflict is shown by the memory's own words if it can be.
            yield from _labels(labels)
            labels = []
    yield from _labels(labels)


def _labels(labels: list[str]) -> Iterator[Said]:
    # A title of a word or two only names a subject.
    sentences = (each for label in labels for each in sentences_in(label) if each.count(" ") > 1)
    return (Said(claim, is_main=True) for each in sentences for claim in claims_in(each))
