"""`agent_text` defines the words that agents are given of an entry, and thereby those that are reviewed.

Whatever recall, the hook or a tool quotes of an entry has to be these words, or be derived from them. Review
asks about their statements, and a person's confirmation holds for their digest.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from hashlib import blake2b
from itertools import groupby

from pocketleaf.content.revisions.comparing import edits_between, steps_between
from pocketleaf.content.revisions.edits import Edit, apply_to_text, remove_statements
from pocketleaf.content.revisions.statements import Shape, Statement, split
from pocketleaf.content.secrets import mask
from pocketleaf.model import Entry

LABEL_NAMES = ("title", "tags", "project", "origin", "agent")


@dataclass(frozen=True)
class AgentText:
    text: str
    title: str
    # Joined by commas.
    tags: str
    project: str
    origin: str
    agent: str
    # By label, as in `Entry.prose_fields`.
    prose_fields: Mapping[str, str]
    # Which of `LABEL_NAMES` a record states in fields. The others come from the text, the path or the format.
    stated: Sequence[str] = field(default=(), compare=False)

    @property
    def fields(self) -> dict[str, str]:
        """Return, by label, all that the entry says outside its text. A Markdown header is in the text."""
        labels = {name: getattr(self, name) for name in LABEL_NAMES if name in self.stated}
        return labels | dict(self.prose_fields)

    @property
    def field_statements(self) -> list[Statement]:
        return [Statement(Shape.RECORD_FIELD, f"{label}: {value}") for label, value in self.fields.items()]

    @property
    def statements(self) -> list[Statement]:
        return [*self.field_statements, *split(self.text)]

    @property
    def digest(self) -> str:
        return blake2b(ascii((self.text, sorted(self.fields.items()))).encode(), digest_size=12).hexdigest()

    def says_the_same(self, other: "AgentText") -> bool:
        """Return whether the entry's own words are the same, be a label stated in a field or not."""
        return self == other or self.digest == other.digest

    def steps_to(self, other: "AgentText") -> list[Edit]:
        """Return the edits that, made in turn, give the other's statements in their order."""
        of_fields = edits_between(self.field_statements, other.field_statements)
        return [*of_fields, *steps_between(split(self.text), split(other.text))]

    def amend(self, edits: Sequence[Edit]) -> "AgentText":
        """Return it with those of the edits made that still fit it."""
        text, fields = self.text, self.fields
        of_text = (edit for edit in edits if edit.statement.shape is not Shape.RECORD_FIELD)
        # A forgotten entry has a removal for each of its statements, so those are made in one pass.
        for are_removals, run in groupby(of_text, lambda edit: edit.new is None):
            made = list(run)
            text = remove_statements(text, made) if are_removals else reduce(_amend_text, made, text)
        for edit in edits:
            if edit.statement.shape is Shape.RECORD_FIELD:
                _amend_field(fields, edit)
        return self._with(text, fields)

    def mask(self) -> "AgentText":
        """Return it without the secrets that a person may have typed into a correction."""
        return self._with(mask(self.text), {label: mask(value) for label, value in self.fields.items()})

    def _with(self, text: str, fields: Mapping[str, str]) -> "AgentText":
        stated = tuple(name for name in LABEL_NAMES if name in fields)
        labels = {
            name: fields.get(name, "" if name in self.stated else getattr(self, name)) for name in LABEL_NAMES
        }
        prose = {label: value for label, value in fields.items() if label not in LABEL_NAMES}
        return AgentText(text, prose_fields=prose, stated=stated, **labels)


def agent_text(entry: Entry) -> AgentText:
    facts = entry.facts
    labels = (entry.title, ", ".join(entry.tags), facts.project, facts.origin, facts.agent)
    return AgentText(entry.text, *labels, entry.prose_fields, facts.stated_labels)


def split_tags(tags: str) -> tuple[str, ...]:
    return tuple(tags.split(", ")) if tags else ()


def _amend_text(text: str, edit: Edit) -> str:
    statements = split(text)
    if not edit.old and any(each.key == edit.statement.key for each in statements):
        return text
    return apply_to_text(text, edit, statements) or text


def _amend_field(fields: dict[str, str], edit: Edit) -> None:
    label = edit.statement.text.partition(":")[0]
    present = replace(edit.statement, text=f"{label}: {fields[label]}").key if label in fields else None
    if present != (edit.old.key if edit.old else None):
        return
    if edit.new:
        fields[label] = edit.new.words
    else:
        del fields[label]
