"""A wording is one version of what an entry says: its text and, if it is a record, its fields."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from pocketleaf.content.revisions.statements import Shape, Statement, split
from pocketleaf.content.secrets import mask

# One decision loads the same few texts many times.
_split = lru_cache(maxsize=4)(split)


@dataclass(frozen=True)
class Wording:
    text: str = ""
    # By label. The fields of a Markdown header are in the text.
    fields: Mapping[str, str] = field(default_factory=dict)

    @cached_property
    def statements(self) -> list[Statement]:
        fields = (Statement(Shape.RECORD_FIELD, f"{label}: {value}") for label, value in self.fields.items())
        return [*fields, *_split(self.text)]

    @property
    def has_content(self) -> bool:
        """Tell whether it says more than headings, and labels such as a name or a type."""
        return any(not each.is_label and each.shape is not Shape.HEADING for each in self.statements)

    def masked(self) -> "Wording":
        return Wording(mask(self.text), {label: mask(value) for label, value in self.fields.items()})
