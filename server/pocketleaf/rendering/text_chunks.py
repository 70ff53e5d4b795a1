"""Reads a chunk of whole lines from a text file of any size, and no more of the file than that."""

from dataclasses import dataclass

from pocketleaf.content.file import MAX_TEXT_BYTES
from pocketleaf.content.text import byte_order_mark, decode
from pocketleaf.errors import Unreadable
from pocketleaf.rendering.view import ViewRequest, whole_number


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

    @property
    def partial(self) -> bool:
        return self.start > 0 or self.end < self.file_size


def read_chunk(request: ViewRequest, length: int, *, at_end: bool = False) -> TextChunk:
    """Read the chunk that the options name, else the one with the search's match, else the first or last."""
    reader = _ChunkReader(request, length)
    size, line = request.file.size, request.number("line")
    if (start := request.number("start")) is not None:
        return reader.after(min(start, size), line)
    if "end" in request.options:
        return reader.before(min(request.number("end") or size, size), line)
    # A search hit in a long file names its part.
    part, _, part_line = request.options.get("byte", "").partition(":")
    first, line = min(whole_number(part) or 0, size), whole_number(part_line)
    if request.find and size > length:
        chunk = reader.after(first, line)
        # No entry holds more than this, so there is no match to show further on.
        while chunk.start < min(size, first + MAX_TEXT_BYTES) and chunk.end > chunk.start:
            if request.find(chunk.text):
                return chunk
            chunk = reader.after(chunk.end, (chunk.first_line or 1) + chunk.text.count("\n"))
    return reader.before(size, None) if at_end and not part else reader.after(first, line)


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

    def _chunk(self, data: bytes, start: int, line: int | None) -> TextChunk:
        text = decode(self.mark + data if start else data) if data else ""
        if text is None and decode(self.file.head) is None:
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
        return self.request.url(**{"start": None, "end": None, "line": None} | place)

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
