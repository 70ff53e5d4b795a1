"""Reads from mem0's vector store what its history lacks: whose a memory is, and when it expires."""

import pickletools
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import pairwise
from typing import Any

from pocketleaf.content.file import File
from pocketleaf.errors import Unreadable
from pocketleaf.formats.fields import snake_case
from pocketleaf.formats.reading import sqlite
from pocketleaf.formats.reading.json_values import line_values, map_in

# Each gives the id and the fields of every memory.
_Reader = Callable[[sqlite3.Connection], Iterator[tuple[str, dict[str, Any]]]]

_WANTED = ("user_id", "run_id", "expiration_date")


def _qdrant(database: sqlite3.Connection) -> Iterator[tuple[str, dict[str, Any]]]:
    for (point,) in database.execute("SELECT point FROM points WHERE typeof(point) = 'blob'"):
        yield (
            str(_pickled_texts(point, b"\x8c\x02id", 2).get("id")),
            _pickled_texts(point, b"\x8c\x07payload"),
        )


def _pickled_texts(pickled: bytes, start: bytes, limit: int = 1000) -> dict[str, Any]:
    """Return the text that follows each text, from some bytes on. Loading a pickle could run its code."""
    values: list[Any] = []
    with suppress(ValueError):
        for operation, value, _ in pickletools.genops(pickled[pickled.index(start) :]):
            if operation.name not in ("MEMOIZE", "FRAME"):
                values.append(value if "UNICODE" in operation.name else None)
            if len(values) == limit:
                break
    return dict(reversed(list(pairwise(values))))


def _chroma(database: sqlite3.Connection) -> Iterator[tuple[str, dict[str, Any]]]:
    found = database.execute(
        "SELECT embedding_id, key, string_value FROM embeddings JOIN embedding_metadata USING (id)"
    )
    return ((str(memory), {name: value}) for memory, name, value in found)


def _node(database: sqlite3.Connection) -> Iterator[tuple[str, dict[str, Any]]]:
    for memory, payload in database.execute("SELECT id, payload FROM vectors"):
        for fields in line_values(str(payload))[0]:
            yield str(memory), {snake_case(name): value for name, value in map_in(fields).items()}


# By the names of their files. The last is the store of mem0's library for Node.js.
STORES: dict[str, _Reader] = {"storage.sqlite": _qdrant, "chroma.sqlite3": _chroma, "vector_store.db": _node}


def fields_by_memory(history: File) -> dict[str, dict[str, Any]]:
    """Return the fields of the memories in the stores in or beside the history's folder."""
    near = history.location.parts[:-2]
    found: dict[str, dict[str, Any]] = {}
    for name, read in STORES.items():
        for store in history.find_in_source(name):
            if store.location.parts[: len(near)] != near:
                continue
            # A file of this name may be another program's. The history then says what is missing.
            with suppress(Unreadable), sqlite.open_copy(store) as database:
                for memory, fields in read(database):
                    found.setdefault(memory, {}).update(
                        (each, fields[each]) for each in _WANTED if each in fields
                    )
    return found
