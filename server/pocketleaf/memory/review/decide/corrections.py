"""This module turns what a person types into a correction form into the text that is saved."""

import json
import re
from dataclasses import dataclass, replace

from pocketleaf.content import erased
from pocketleaf.content.editable import with_plain_ends
from pocketleaf.content.revisions.changes import ChangeType, TextChange
from pocketleaf.content.revisions.joining import with_statements
from pocketleaf.content.revisions.statements import Shape, Statement, body_start, split
from pocketleaf.content.revisions.wording import Wording
from pocketleaf.errors import BadInput
from pocketleaf.memory.review.tracked import TrackedEntry

MAX_CORRECTION_LENGTH = 200_000

_PLAIN_IN_YAML = re.compile(r"\w(?!.*(?:: | #|:$)).*")


@dataclass(frozen=True)
class Correction:
    # An entry's text without its header, a hunk's Markdown, or one statement without its bullet or name.
    text: str
    # The description in a whole entry's header, if it has one. None leaves it as it is.
    summary: str | None = None
    # The same for the name there.
    name: str | None = None

    def check(self) -> None:
        """Refuse what may not be saved. Any text may be shown in the form, or its page would not open."""
        if len(self.text) + len(self.summary or "") > MAX_CORRECTION_LENGTH:
            raise BadInput(f"A correction can have at most {MAX_CORRECTION_LENGTH:,} characters.")
        if "\0" in self.text + (self.summary or ""):
            raise BadInput("A correction can't hold a NUL character.")
        if erased.finder().spans(f"{self.text}\n{self.summary or ''}"):
            raise BadInput(
                "This holds words that were erased. Leave them out, or allow them again under Erase."
            )

    @property
    def clean(self) -> str:
        return with_plain_ends(self.text).rstrip().lstrip("\n")

    def says_the_same(self, shown: "Correction") -> bool:
        return self.clean == shown.clean and self.summary in (None, shown.summary)


def of_change(tracked: TrackedEntry, change: TextChange) -> Correction:
    statements, text = _statements(tracked, change)
    if _is_one_statement(statements):
        return Correction(statements[-1].value)
    return Correction(text[statements[0].start : statements[-1].end])


def of_entry(wording: Wording) -> Correction:
    summary = _summary(wording)
    text = wording.text
    return Correction(text[body_start(text) :].strip("\n"), summary[1].value if summary else None)


def for_change(tracked: TrackedEntry, change: TextChange, typed: Correction) -> str:
    """Return the text that takes the place of a change's statements."""
    statements, text = _statements(tracked, change)
    if not _is_one_statement(statements):
        return typed.clean
    headings = text[statements[0].start : statements[-1].start]
    words = _reworded(statements[-1], typed.clean)
    return headings + words if words else ""


def for_entry(shown: Wording, typed: Correction) -> Wording:
    """Return the entry with the typed text between its header and its last line end."""
    if (summary := _summary(shown)) and typed.summary is not None:
        shown = with_statements(shown, {summary[0]: _reworded(summary[1], typed.summary.strip())})
    names = [(index, each) for index, each in enumerate(shown.statements) if each.name in ("name", "title")]
    if typed.name is not None:
        shown = with_statements(shown, {index: _reworded(each, typed.name) for index, each in names})
    header, body = shown.text[: body_start(shown.text)], shown.text[body_start(shown.text) :]
    if typed.clean == Correction(body).clean:
        return shown
    above, below = body[: len(body) - len(body.lstrip("\n"))], body[len(body.rstrip("\n")) :]
    # An empty header keeps a rule at the top from being read as one.
    header = header or ("---\n---\n" if body_start(typed.clean) else "")
    return replace(shown, text=header + above + typed.clean + (below if body.strip() else "\n"))


def _statements(tracked: TrackedEntry, change: TextChange) -> tuple[list[Statement], str]:
    """Return the statements that the form starts from, and the text that they stand in."""
    if change.type is ChangeType.REMOVED:
        return [edit.old for edit in change.edits if edit.old], tracked.accepted.text
    return [edit.new for edit in change.edits if edit.new], tracked.current.text


def _is_one_statement(statements: list[Statement]) -> bool:
    return all(each.level for each in statements[:-1])


def _summary(wording: Wording) -> tuple[int, Statement] | None:
    header = ((index, each) for index, each in enumerate(wording.statements) if each.shape is Shape.FIELD)
    return next(((index, each) for index, each in header if not each.is_label), None)


def _reworded(statement: Statement, words: str) -> str:
    if words == statement.value:
        return statement.text
    if not words.strip():
        return ""
    if statement.is_field:
        words = " ".join(words.split())
        is_plain = statement.shape is Shape.RECORD_FIELD or _PLAIN_IN_YAML.fullmatch(words)
        value = words if is_plain else json.dumps(words, ensure_ascii=False)
        return f"{statement.mark.rstrip()} {value}" if statement.name else words
    first = next(iter(split(words, with_header=False)), None)
    if first and first.start == 0 and first.shape is Shape.PROSE and not first.indent:
        return statement.mark + words
    # It has a bullet or another mark of its own.
    keeps_indent = (
        first and first.shape is statement.shape is Shape.ITEM and "\n" not in words and not first.indent
    )
    return " " * statement.indent + words if keeps_indent else words
