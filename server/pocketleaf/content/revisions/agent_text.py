"""`agent_text` defines the words that agents are given of an entry, and thereby those that are reviewed.

Whatever recall, the hook or a tool quotes of an entry has to be these words, or be derived from them. Review
asks about their statements, and a person's confirmation holds for their digest.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from hashlib import blake2b

from pocketleaf.content.revisions.wording import Wording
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
    def wording(self) -> Wording:
        return Wording(self.text, self.fields)

    @property
    def digest(self) -> str:
        return blake2b(ascii((self.text, sorted(self.fields.items()))).encode(), digest_size=12).hexdigest()

    def says_the_same(self, other: "AgentText") -> bool:
        """Return whether the entry's own words are the same, be a label stated in a field or not."""
        return self == other or self.digest == other.digest

    def reworded(self, wording: Wording) -> "AgentText":
        text, fields = wording.text, wording.fields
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
