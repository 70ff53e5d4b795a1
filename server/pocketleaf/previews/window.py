"""A stretch of whole lines of a text file of any size. Only that stretch is read."""

import codecs
from dataclasses import dataclass

from pocketleaf.content.file import MAX_TEXT_BYTES, File
from pocketleaf.content.text import decode
from pocketleaf.errors import Unreadable
from pocketleaf.previews.preview import Viewing

_WIDE_NEWLINES = {codecs.BOM_UTF16_LE: b"\n\0", codecs.BOM_UTF16_BE: b"\0\n"}


@dataclass(frozen=True)
class Window:
    viewing: Viewing
    text: str
    start: int
    end: int
    # Unknown far into a file that was opened at its end.
    first_line: int | None

    @property
    def partial(self) -> bool:
        return self.start > 0 or self.end < self.viewing.file.size

    @property
    def url(self) -> str:
        return self._url(start=self.start, line=self.first_line)

    @property
    def earlier(self) -> str | None:
        return self._url(end=self.start, line=self.first_line) if self.start else None

    @property
    def later(self) -> str | None:
        line = self.first_line and self.first_line + self.text.count("\n")
        return self._url(start=self.end, line=line) if self.end < self.viewing.file.size else None

    @property
    def first(self) -> str:
        return self._url(start=0)

    @property
    def last(self) -> str:
        return self._url(end="last")

    def _url(self, **place: object) -> str:
        return self.viewing.url(**{"start": None, "end": None, "line": None} | place)


def open_window(viewing: Viewing, length: int, *, at_end: bool = False) -> Window:
    """The stretch that the options ask for, else the one with the search's match, else the first or last."""
    reader = _Reader(viewing, length)
    size, line = viewing.file.size, viewing.number("line")
    if (start := viewing.number("start")) is not None:
        return reader.after(min(start, size), line)
    if "end" in viewing.options:
        return reader.before(min(viewing.number("end") or size, size), line)
    if viewing.find and size > length:
        window = reader.after(0, 1)
        # Search looks no further than this, so neither is there a match to show.
        while window.start < min(size, MAX_TEXT_BYTES) and window.end > window.start:
            if viewing.find(window.text):
                return window
            window = reader.after(window.end, (window.first_line or 1) + window.text.count("\n"))
    return reader.before(size, None) if at_end else reader.after(0, 1)


class _Reader:
    def __init__(self, viewing: Viewing, length: int) -> None:
        self.viewing, self.length = viewing, length
        self.file: File = viewing.file
        mark = self.file.head[:2]
        self.mark = mark if mark in _WIDE_NEWLINES else b""
        self.newline = _WIDE_NEWLINES.get(mark, b"\n")

    def after(self, start: int, line: int | None) -> Window:
        start -= start % len(self.newline)
        data = self.file.read(start, start + self.length)
        if start + len(data) < self.file.size:
            data = data[: self._line_end(data, last=True) or self._character_start(data, len(data) - 4)]
        return self._window(data, start, line)

    def before(self, end: int, next_line: int | None) -> Window:
        start = max(0, end - self.length)
        start -= start % len(self.newline)
        data = self.file.read(start, end)
        if start:
            skipped = self._line_end(data[: -len(self.newline)], last=False) or self._character_start(data, 4)
            data, start = data[skipped:], start + skipped
        return self._window(data, start, next_line and max(1, next_line - data.count(self.newline)))

    def _window(self, data: bytes, start: int, line: int | None) -> Window:
        text = decode(self.mark + data if start else data) if data else ""
        if text is None and decode(self.file.head) is None:
            raise Unreadable("It is not text, nor of a type that Pocketleaf can show.")
        if text is None:  # A crash leaves runs of NUL in a log.
            text = data.replace(b"\0", b"").decode(errors="replace")
        if not line and start <= MAX_TEXT_BYTES:
            line = self.file.read(0, start).count(self.newline) + 1
        return Window(self.viewing, text, start, start + len(data), line)

    def _line_end(self, data: bytes, *, last: bool) -> int:
        """Just past the first or last line break; 0 if there is none."""
        width = len(self.newline)
        found = data.rfind(self.newline) if last else data.find(self.newline)
        return found + width if found >= 0 and found % width == 0 else 0

    def _character_start(self, data: bytes, near: int) -> int:
        """Where to cut a line that is longer than the window, so that no UTF-8 character is split."""
        if self.mark:
            return near
        starts = (at for at in range(near, max(near - 4, 0), -1) if at < len(data) and data[at] >> 6 != 2)
        return max(next(starts, near), 0)
