"""This module turns what a person types into a correction form into edits of statements."""

import json
import re
from dataclasses import dataclass, replace

from pocketleaf.content.revisions.changes import TextChange
from pocketleaf.content.revisions.comparing import steps_between
from pocketleaf.content.revisions.edits import Edit
from pocketleaf.content.revisions.statements import Shape, Statement, body_start, split
from pocketleaf.errors import BadInput

MAX_CORRECTION_LENGTH = 200_000

# Each edit takes one pass over all the statements.
_MAX_WORK = 100_000
_PLAIN_IN_YAML = re.compile(r"\w(?!.*(?:: | #|:$)).*")


@dataclass(frozen=True)
class Correction:
    # Without a bullet, a field's name or a header.
    text: str
    # The description in a whole entry's header, if it has one. None leaves it as it is.
    summary: str | None = None

    def check(self) -> None:
        """Refuse what may not be saved. Any text may be shown in the form, or its page would not open."""
        if len(self.text) + len(self.summary or "") > MAX_CORRECTION_LENGTH:
            raise BadInput(f"A correction can have at most {MAX_CORRECTION_LENGTH:,} characters.")
        if "\0" in self.text + (self.summary or ""):
            raise BadInput("A correction can't hold a NUL character.")

    @property
    def clean(self) -> str:
        return self.text.replace("\r\n", "\n").replace("\r", "\n").rstrip().lstrip("\n")


def of_change(change: TextChange) -> Correction:
    return Correction(change.edits[-1].statement.value)


def of_entry(text: str) -> Correction:
    summary = _summary(split(text))
    return Correction(text[body_start(text) :].strip("\n"), summary.value if summary else None)


def edits_to_change(change: TextChange, wording: Correction) -> list[Edit]:
    """Return the edits that lead from the text as the agent left it to the correction."""
    wording.check()
    main = change.edits[-1]
    new = _reworded(main.statement, wording.clean)
    if main.new:
        return [Edit(main.new, new, main.anchors)] if new != main.new else []
    return [*change.rejection[:-1], Edit(None, new, main.anchors)] if new else []


def edits_to_entry(text: str, wording: Correction) -> list[Edit]:
    wording.check()
    old = split(text)
    header = [each for each in old if each.shape is Shape.FIELD]
    # The empty line keeps a rule at the top from being read as a header.
    body = split("\n" + wording.clean)
    edits = steps_between(old[len(header) :], body)
    if len(edits) * len(body) > _MAX_WORK:
        raise BadInput(
            f"This changes {len(edits):,} statements, too many for one correction. Edit the file instead."
        )
    summary = _summary(header)
    if summary and wording.summary is not None:
        new = _reworded(summary, wording.summary.strip())
        edits += [Edit(summary, new)] if new != summary else []
    return edits


def _summary(statements: list[Statement]) -> Statement | None:
    return next((each for each in statements if each.name in ("description", "summary")), None)


def _reworded(statement: Statement, words: str) -> Statement | None:
    if words == statement.value:
        return statement
    if not words.strip():
        return None
    if statement.is_field or statement.shape is Shape.HEADING:
        words = " ".join(words.split())
    if statement.shape is Shape.FIELD and statement.name:
        words = words if _PLAIN_IN_YAML.fullmatch(words) else json.dumps(words, ensure_ascii=False)
        return replace(statement, text=f"{statement.mark.rstrip()} {words}")
    if statement.shape is Shape.ITEM:
        # A bullet that was typed again is not doubled, and further lines stay within the item.
        words = re.sub(r"\n(?=\S)", "\n" + " " * len(statement.mark), re.sub(r"^[-*+] +", "", words.strip()))
    return replace(statement, text=statement.mark + words)
