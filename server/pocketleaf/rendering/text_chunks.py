"""Reads a chunk of whole lines from a text file of any size, and no more of the file than that."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain

from pocketleaf.content.file import MAX_TEXT_BYTES
from pocketleaf.content.text import byte_order_mark
from pocketleaf.content.text_parts import MAX_SEARCHED_BYTES
from pocketleaf.errors import Unreadable
from pocketleaf.rendering import seeking
from pocketleaf.rendering.view import MatchLinks, ViewRequest, whole_number

_BLOCK_BYTES = 1 << 20


@dataclass(frozen=True)
class TextChunk:
    text: str
    start: int
    end: int
    file_size: int
    # Unknown far into a file that was opened at its end.
    first_line: int | None
    # The URLs of this chunk, of those before and after it, and of the file's first and last.
    url: str
    earlier: str | None
    later: str | None
    first: str
    last: str
    matches: MatchLinks | None = None

    @property
    def partial(self) -> bool:
        return self.start > 0 or self.end < self.file_size


def read_chunk(request: ViewRequest, length: int, *, at_end: bool = False) -> TextChunk:
    """Read the chunk that the options name, else the one with the search's match, else the first or last."""
    chunk = _choose(_ChunkReader(request, length), at_end=at_end)
    return (
        replace(chunk, matches=seeking.match_links(request, chunk.start, chunk.end))
        if chunk.partial
        else chunk
    )


def _choose(reader: "_ChunkReader", *, at_end: bool) -> TextChunk:
    request = reader.request
    size, line = request.file.size, request.number("line")
    if (start := request.number("start")) is not None:
        return reader.after(min(start, size), line)
    if "end" in request.options:
        return reader.before(min(request.number("end") or size, size), line)
    if line and size > reader.length:
        return reader.at_line(line)
    # A search hit in a long file names its part.
    part, _, part_line = request.options.get("byte", "").partition(":")
    first, line = min(whole_number(part) or 0, size), whole_number(part_line)
    if seeking.is_stepping(request) and (chunk := _step(reader)):
        return chunk
    if request.find and size > reader.length:
        # No entry holds more than this, so there is no match to show further on.
        chunks: dict[int, TextChunk] = {}
        seen = (
            chunks.setdefault(each.start, each)
            for each in reader.onwards(first, first + MAX_TEXT_BYTES, line)
        )
        if (best := seeking.best_match(request, ((each.start, each.text) for each in seen))) is not None:
            return chunks[best]
    return reader.before(size, None) if at_end and not part else reader.after(first, line)


def _step(reader: "_ChunkReader") -> TextChunk | None:
    """Return the nearest chunk with a match, going round. It is looked for in large blocks first."""
    request, size = reader.request, reader.file.size
    blocks = _ChunkReader(request, max(reader.length, _BLOCK_BYTES))

    def first_match(chunks: Iterable[TextChunk]) -> TextChunk | None:
        return next((each for each in chunks if request.find and request.find(each.text)), None)

    if (start := request.number("match_from")) is not None:
        rounds = (blocks.onwards(begin, begin + MAX_SEARCHED_BYTES) for begin in (start, 0))
        block = first_match(chain.from_iterable(rounds))
        return block and first_match(reader.onwards(block.start, block.end, block.first_line))
    ends = (min(request.number("match_before") or 0, size), size)
    block = first_match(chain.from_iterable(blocks.backwards(end, end - MAX_SEARCHED_BYTES) for end in ends))
    return block and first_match(reader.backwards(block.end, block.start))


class _ChunkReader:
    def __init__(self, request: ViewRequest, length: int) -> None:
        self.request, self.file, self.length = request, request.file, length
        self.mark, encoding = byte_order_mark(self.file.head)
        self.newline = "\n".encode(encoding or "ascii")

    def after(self, start: int, line: int | None) -> TextChunk:
        start -= start % len(self.newline)
        data = self.file.read(start, start + self.length)
        if start + len(data) < self.file.size:
            data = data[: self._line_end(data, last=True) or self._character_start(data, len(data) - 4)]
        return self._chunk(data, start, line)

    def before(self, end: int, next_line: int | None) -> TextChunk:
        start = max(0, end - self.length)
        start -= start % len(self.newline)
        data = self.file.read(start, end)
        if start:
            skipped = self._line_end(data[: -len(self.newline)], last=False) or self._character_start(data, 4)
            data, start = data[skipped:], start + skipped
        return self._chunk(data, start, next_line and max(1, next_line - data.count(self.newline)))

    def onwards(self, start: int, stop: int, line: int | None = None) -> Iterator[TextChunk]:
        while start < min(stop, self.file.size) and (chunk := self.after(start, line)).end > start:
            yield chunk
            start, line = chunk.end, chunk.first_line and chunk.first_line + chunk.text.count("\n")

    def backwards(self, end: int, stop: int) -> Iterator[TextChunk]:
        while end > max(stop, 0) and (chunk := self.before(end, None)).start < end:
            yield chunk
            end = chunk.start

    def at_line(self, line: int) -> TextChunk:
        """Return the chunk that starts with a line, or the last one if the file has fewer."""
        start, left = 0, line - 1
        while left and (data := self.file.read(start, min(start + _BLOCK_BYTES, MAX_SEARCHED_BYTES))):
            *passed, rest = data.split(self.newline, left)
            left -= len(passed)
            start += len(data) - (0 if left else len(rest))
        return (
            self.before(self.file.size, None) if left or start == self.file.size else self.after(start, line)
        )

    def _chunk(self, data: bytes, start: int, line: int | None) -> TextChunk:
        text = self.file.decode(self.mark + data if start else data) if data else ""
        if text is None and self.file.decode(self.file.head) is None:
            raise Unreadable("It is not text, nor of a type that Pocketleaf can show.")
        if text is None:  # A crash leaves runs of NUL in a log.
            text = data.replace(b"\0", b"").decode(errors="replace")
        if not line and start <= MAX_TEXT_BYTES:
            line = self.file.read(0, start).count(self.newline) + 1
        end, size = start + len(data), self.file.size
        return TextChunk(
            text,
            start,
            end,
            size,
            line,
            url=self._url(start=start, line=line),
            earlier=self._url(end=start, line=line) if start else None,
            later=self._url(start=end, line=line and line + text.count("\n")) if end < size else None,
            first=self._url(start=0),
            last=self._url(end="last"),
        )

    def _url(self, **place: object) -> str:
        return self.request.url(**dict.fromkeys(("start", "end", "line", "heading")) | place)

    def _line_end(self, data: bytes, *, last: bool) -> int:
        """Return the position just past the first or last line break, or 0 if there is none."""
        width = len(self.newline)
        found = data.rfind(self.newline) if last else data.find(self.newline)
        return found + width if found >= 0 and found % width == 0 else 0

    def _character_start(self, data: bytes, near: int) -> int:
        """Return where to cut a line that is longer than a chunk, so that no UTF-8 character is split."""
        if len(self.newline) > 1:
            return near
        starts = (at for at in range(near, max(near - 4, 0), -1) if at < len(data) and data[at] >> 6 != 2)
        return max(next(starts, near), 0)
