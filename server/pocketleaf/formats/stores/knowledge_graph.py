"""The MCP memory server's graph: entities with their observations, and relations between them."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from pocketleaf.content.file import File
from pocketleaf.content.secrets import mask
from pocketleaf.content.text import one_line
from pocketleaf.formats.fields import MAX_FIELDS, flattened
from pocketleaf.formats.format import Format, Reading
from pocketleaf.formats.reading.json_values import (
    Losses,
    Place,
    head_text,
    list_in,
    map_in,
    placed_values,
    words_in,
)
from pocketleaf.formats.reading.keys import Keys
from pocketleaf.formats.stores.record import record_entry
from pocketleaf.model import Kind

_ENTITY = re.compile(r'"entityType"\s*:\s*"')


def recognises(file: File) -> bool:
    if file.location.suffix not in (".json", ".jsonl", ".ndjson") and "memory" not in file.location.stem:
        return False
    start = head_text(file)
    return _ENTITY.search(start) is not None and '"observations"' in start


def read(file: File) -> Reading:
    losses, keys = Losses(), Keys()
    entities = []
    relations = defaultdict(list)
    related = defaultdict(list)
    for record, place in _records(file, losses):
        match record:
            case {"type": "entity", "name": str()}:
                entities.append((record, place))
            case {"type": "relation", "from": str(start), "to": str(end), "relationType": str(verb)}:
                for name, other in {start: end, end: start}.items():
                    related[name].append(other)
                    relations[name].append(" ".join((start, verb, end)).replace("_", " "))
            case {"type": "_aim"}:
                pass
            case _:
                losses.unknown += 1
    for entity, place in entities:
        name = entity.pop("name")
        observations = [words_in(said) for said in list_in(entity.pop("observations", None))]
        listed = f"\n\n## Relations\n\n{_bullets(relations[name])}" if relations[name] else ""
        del entity["type"]
        fields = flattened(entity) | {"title": name.replace("_", " "), "agent": "MCP memory"}
        text = _bullets(observations) + listed
        entry = record_entry(
            file, keys.from_name(name), text, fields, position=place.position, kind=Kind.MEMORY
        )
        others = [Keys().from_name(mask(other)) for other in related[name][:MAX_FIELDS]]
        yield replace(
            entry,
            facts=replace(entry.facts, related=tuple(others)),
            snippet=one_line(mask(" · ".join(observations or relations[name]))),
        )
    yield from losses.notices()


def _records(file: File, losses: Losses) -> Iterator[tuple[Any, Place]]:
    """Lines, or the `{"entities": …, "relations": …}` document that the server's `read_graph` gives."""
    for value, place in placed_values(file.whole_text(), losses):
        if "entities" in map_in(value):
            for name, record_type in (("entities", "entity"), ("relations", "relation")):
                for number, record in enumerate(list_in(value.get(name))):
                    yield map_in(record) | {"type": record_type}, place.within(name).within(number)
        elif isinstance(value, list):
            yield from ((record, place.within(number)) for number, record in enumerate(value))
        else:
            yield value, place


def _bullets(lines: list[str]) -> str:
    return "\n".join(f"- {line}" for line in lines if line)


FORMAT = Format("knowledge-graph", recognises, read)
