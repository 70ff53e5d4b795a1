"""This Whoosh codec keeps a segment as plain arrays in one file.

Whoosh's own codec pickles postings in blocks, which Python then has to walk one by one. These are mapped into
memory and handed to NumPy as they are. Whoosh's searcher reads them too, through the usual interface.
"""

import mmap
import zlib
from collections.abc import Iterator, Mapping
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from whoosh.codec.base import Codec, PerDocumentReader, TermsReader
from whoosh.codec.whoosh3 import W3Segment
from whoosh.fields import ID, STORED, TEXT, Schema
from whoosh.matching import ListMatcher
from whoosh.reading import TermInfo, TermNotFound

from pocketleaf.search.arrays import Array
from pocketleaf.search.documents import FIELDS, WORD_FIELDS
from pocketleaf.search.postings import Postings

# Raise the number when the analyzer or the arrays change, and the index is made again.
INDEX_NAME = "entries6"
_ALIGNMENT = 8


def schema() -> Schema:
    return Schema(id=STORED(), label=ID(), **{field: TEXT() for field in WORD_FIELDS})


class ArraySegment(W3Segment):  # type: ignore[misc]
    """An ArraySegment is one segment file's record in the table of contents."""

    def __init__(self, folder: Path, arrays: Mapping[str, Array]) -> None:
        """Write the file under its draft name, which Whoosh's clean-up passes over."""
        super().__init__(ArrayCodec(), INDEX_NAME, len(arrays["id"]))
        self.layout: dict[str, tuple[str, int, int]] = {}
        self.size = self.checksum = 0
        # The documents whose time has changed since the file was written.
        self.new_times: dict[int, float] = {}
        with (folder / self.draft_name).open("wb") as file:
            for name, array in arrays.items():
                self.layout[name] = (array.dtype.str, len(array), self.size)
                for data in (array.view(np.uint8).data, bytes(-array.nbytes % _ALIGNMENT)):
                    self.size += file.write(data)
                    self.checksum = zlib.crc32(data, self.checksum)

    @property
    def file_name(self) -> str:
        return str(self.make_filename(".seg"))

    @property
    def draft_name(self) -> str:
        return f".{self.file_name}"

    def open(self, folder: Path) -> dict[str, Array]:
        with (folder / self.file_name).open("rb") as file:
            data = mmap.mmap(file.fileno(), self.size, access=mmap.ACCESS_READ)
        return {name: np.frombuffer(data, *place) for name, place in self.layout.items()}

    def with_new_times(self, arrays: Mapping[str, Array]) -> dict[str, Array]:
        times = {name: arrays[name].copy() for name in ("time", "until") if self.new_times}
        for column in times.values():
            column[list(self.new_times)] = list(self.new_times.values())
        return {**arrays, **times}

    def verify(self, folder: Path) -> None:
        checksum = 0
        with (folder / self.file_name).open("rb") as file:
            while block := file.read(1 << 20):
                checksum = zlib.crc32(block, checksum)
        if checksum != self.checksum:
            raise ValueError(f"{self.file_name} has changed since it was written")

    def live(self) -> Array:
        mask = np.ones(self.doc_count_all(), bool)
        mask[np.fromiter(self.deleted_docs(), np.intp)] = False
        return mask


class ArrayCodec(Codec):  # type: ignore[misc]
    def terms_reader(self, storage: Any, segment: ArraySegment) -> "_ArrayTermsReader":
        return _ArrayTermsReader(segment.open(Path(storage.folder)))

    def per_document_reader(self, storage: Any, segment: ArraySegment) -> "_ArrayDocumentReader":
        return _ArrayDocumentReader(segment, segment.open(Path(storage.folder)))


class _ArrayTermsReader(TermsReader):  # type: ignore[misc]
    def __init__(self, arrays: Mapping[str, Array]) -> None:
        self._fields = {field: Postings.from_arrays(field, arrays) for field in sorted(FIELDS)}

    def __contains__(self, term: tuple[str, bytes]) -> bool:
        return bool(self._fields[term[0]].exactly(term[1].decode()))

    def indexed_field_names(self) -> list[str]:
        return list(self._fields)

    def terms(self) -> Iterator[tuple[str, bytes]]:
        return ((field, term) for field, postings in self._fields.items() for term in postings.terms())

    def terms_from(self, field: str, prefix: bytes) -> Iterator[tuple[str, bytes]]:
        return (term for term in self.terms() if term >= (field, prefix))

    def term_info(self, field: str, text: bytes) -> TermInfo:
        docs, positions = self._occurrences(field, text)
        if not docs:
            raise TermNotFound(f"{field}:{text!r}")
        counts = [len(found) for found in positions]
        return TermInfo(sum(counts), len(docs), 1, 1, max(counts), docs[0], docs[-1])

    def frequency(self, field: str, text: bytes) -> int:
        return sum(map(len, self._occurrences(field, text)[1]))

    def doc_frequency(self, field: str, text: bytes) -> int:
        return len(self._occurrences(field, text)[0])

    def matcher(self, field: str, text: bytes, form: Any, scorer: Any = None) -> ListMatcher:
        docs, positions = self._occurrences(field, text)
        weights, values = [len(found) for found in positions], [form.encode(found) for found in positions]
        return ListMatcher(
            docs, weights, values, form, scorer, term=(field, text), terminfo=self.term_info(field, text)
        )

    def _occurrences(self, field: str, text: bytes) -> tuple[list[int], list[list[int]]]:
        postings = self._fields[field]
        found = postings.postings_of(postings.exactly(text.decode()))
        bounds = postings.posting_bounds[found.start : found.stop + 1].tolist()
        positions = [postings.positions[start:end].tolist() for start, end in pairwise(bounds)]
        return postings.docs[found].tolist(), positions


class _ArrayDocumentReader(PerDocumentReader):  # type: ignore[misc]
    def __init__(self, segment: ArraySegment, arrays: Mapping[str, Array]) -> None:
        self._arrays = arrays
        self.doc_count, self.doc_count_all = segment.doc_count, segment.doc_count_all
        self.has_deletions, self.deleted_docs = segment.has_deletions, segment.deleted_docs
        self.is_deleted = segment.is_deleted

    def doc_field_length(self, doc: int, field: str, default: int = 0) -> int:
        return int(self._arrays[f"{field}.length"][doc]) if field in WORD_FIELDS else default

    def field_length(self, field: str) -> int:
        return int(self._arrays[f"{field}.length"].sum()) if field in WORD_FIELDS else 0

    def stored_fields(self, doc: int) -> dict[str, str]:
        return {"id": self._arrays["id"][doc].decode()}
