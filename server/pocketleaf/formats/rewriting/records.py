"""Rewrites one record of a JSON or JSONL store: its text, and the fields that agents are given with it."""

from collections.abc import Iterator
from typing import Any

from pocketleaf.content.revisions.agent_text import agent_text
from pocketleaf.content.revisions.alignment import edits_between
from pocketleaf.content.revisions.statements import Edit, Statement
from pocketleaf.content.revisions.wording import Wording
from pocketleaf.content.secrets import mask
from pocketleaf.formats.fields import METADATA_FIELDS, snake_case
from pocketleaf.formats.format import EarlierTexts, NotRewritable
from pocketleaf.formats.reading.json_values import SkipCounts, list_in, map_in, values_with_places
from pocketleaf.formats.rewriting import json_text
from pocketleaf.formats.rewriting.json_text import JsonMember, place_of
from pocketleaf.formats.rewriting.text import restore_secrets
from pocketleaf.formats.stores.record import field_statement, parse_tags
from pocketleaf.model import Entry


class RecordRewriter:
    has_records = True

    def revise(self, text: str, entry: Entry, wanted: Wording, earlier: EarlierTexts) -> str:
        old, new = (Wording(fields=fields).statements for fields in (agent_text(entry).fields, wanted.fields))
        for edit in edits_between(old, new):
            text = _revise_field(text, json_text.start_of(text, place_of(entry)), edit, earlier)
        return text if wanted.text == entry.text else self.revise_own_text(text, entry, wanted.text, earlier)

    def revise_own_text(self, text: str, entry: Entry, wanted: str, earlier: EarlierTexts) -> str:
        """Replace the string that the entry's text was read from. A record that is left without one goes."""
        for _, member, value in _members(text, json_text.start_of(text, place_of(entry))):
            if isinstance(value, str) and mask(value) == entry.text:
                new = restore_secrets(wanted, value, lambda: earlier_strings(earlier))
                return json_text.replace_value(text, member, new) if new.strip() else self.remove(text, entry)
        raise NotRewritable

    def remove(self, text: str, entry: Entry) -> str:
        return json_text.remove_value(text, place_of(entry))

    def restore(self, text: str, entry: Entry, origin: str) -> str:
        return json_text.copy_value(text, origin, place_of(entry))


RECORD_REWRITER = RecordRewriter()


def earlier_strings(earlier: EarlierTexts) -> Iterator[str]:
    return (value for _, _, value in _earlier_values(earlier) if isinstance(value, str))


def _revise_field(text: str, record: int, edit: Edit, earlier: EarlierTexts) -> str:
    """Make an edit to a field. One that is put back gets the name, type and secrets that it had."""
    former = edit.new and next(
        (each for each in _earlier_values(earlier) if _field_says(*each[1:], edit.new)), None
    )
    if not edit.old:
        parent, name, value = former or ("", snake_case(edit.statement.name), edit.statement.words)
        holders = (each.value for each in json_text.members(text, record) if each.name == parent)
        container = next(holders, record) if snake_case(parent) in METADATA_FIELDS else record
        return json_text.add_field(text, container if text[container] == "{" else record, name, value)
    for container, member, value in _members(text, record):
        if not _field_says(member.name, value, edit.old):
            continue
        if not edit.new:
            return json_text.remove_member(text, container, json_text.members(text, container).index(member))
        if former:
            return json_text.replace_value(text, member, former[2])
        written = edit.old.mark + value if isinstance(value, str) else ""
        words = restore_secrets(edit.new.text, written, tuple)[len(edit.new.mark) :]
        is_list = edit.old.name == "tags" and isinstance(value, list)
        return json_text.replace_value(text, member, parse_tags(words) if is_list else words)
    raise NotRewritable


def _field_says(name: str, value: Any, statement: Statement) -> bool:
    found = field_statement(name, value, statement.name)
    return found is not None and found.key == statement.key


def _members(text: str, record: int) -> Iterator[tuple[int, JsonMember, Any]]:
    """Yield the container, the member and the value of the record's fields, then of its metadata's."""
    own = json_text.members(text, record)
    nested = [
        each.value for each in own if snake_case(each.name) in METADATA_FIELDS and text[each.value] == "{"
    ]
    for container in (record, *nested):
        for member in json_text.members(text, container):
            yield container, member, json_text.value_at(text, member.value)


def _earlier_values(earlier: EarlierTexts) -> Iterator[tuple[str, str, Any]]:
    """Yield every value of the file's earlier versions, after its container's name and its own."""
    for text in earlier():
        waiting = [("", "", value) for value, _ in values_with_places(text, SkipCounts())]
        while waiting:
            yield (found := waiting.pop())
            _, name, value = found
            waiting += [(name, inner, item) for inner, item in map_in(value).items()]
            waiting += [(name, "", item) for item in list_in(value)]
