"""Puts blanks in the place of erased words. JSON stays valid, and bytes keep their length and encoding."""

import re
from collections.abc import Callable, Container, Iterable, Iterator
from dataclasses import dataclass, replace

from pocketleaf.content import erased
from pocketleaf.content.encodings import CHOICES
from pocketleaf.content.erased import Finder, Span, joined
from pocketleaf.content.file import MAX_WHOLE_BYTES
from pocketleaf.content.secrets import MASK
from pocketleaf.content.text import byte_order_mark, encoding_of, is_legacy

_JSON = re.compile(r'\ufeff?[\s\[]*\{\s*"|\["')
# The last one of a torn line is not closed.
_STRING = re.compile(r'"((?:[^"\\\n]++|\\.)*+)(?:"(\s*:)?)?')
_ESCAPE = re.compile(r"\\(?:u.{0,4}|.)")
_OUTSIDE_JSON = re.compile(r"^[^\W\d].*", re.MULTILINE)
_NAME = re.compile(r"[A-Za-z_-]{1,40}")
_TIME = re.compile(r"\d{4}-\d\d-\d\dT[\d:.+Z-]+")
# The values of these fields tell a program what a record is.
_LABELS = frozenset(
    (
        "type",
        "subtype",
        "role",
        "kind",
        "verdict",
        "shape",
        "status",
        "occasion",
        "job",
        "ending",
        "always",
        "topics",
    )
)
_WIDE = re.compile(rb"\xff\xfe|\0*\xfe\xff|\0?(?:[^\0]\0){3}")
_BLOCK_BYTES = 256 * 1024


@dataclass(frozen=True)
class Blanker:
    """`find` is given a text and the name of its field. A text that is in `names` stays as it is."""

    find: Callable[[str, str], list[Span]]
    blank: Callable[[str], str] = lambda _: MASK
    names: Container[str] = ()

    @classmethod
    def of(cls, finder: Finder) -> "Blanker":
        return cls(lambda text, _: finder.spans(text))

    def text(self, text: str, field: str = "") -> str:
        return self._replaced(text, self._spans(text, field))

    def json(self, text: str) -> str:
        """Blank the words within the strings of JSON, which may be torn or have other lines between."""
        spans: list[Span] = []
        field = ""
        for string in _STRING.finditer(text):
            is_key = bool(string[2])
            found = [] if is_key and _NAME.fullmatch(string[1]) else self._spans(string[1], field)
            for start, end in found:
                # An escape is replaced whole.
                for escape in _ESCAPE.finditer(string[1], 0, end + 6):
                    if escape.start() < end and escape.end() > start:
                        start, end = min(start, escape.start()), max(end, escape.end())
                spans.append((string.start(1) + start, string.start(1) + end))
            field = string[1] if is_key else field
        for line in _OUTSIDE_JSON.finditer(text):
            spans += [(line.start() + start, line.start() + end) for start, end in self.find(line[0], "")]
        return self._replaced(text, joined(spans))

    def any(self, text: str, field: str = "") -> str:
        return self.json(text) if _JSON.match(text) else self.text(text, field)

    def _spans(self, text: str, field: str) -> list[Span]:
        spans = self.find(text, field)
        is_label = spans and ((field in _LABELS and _NAME.fullmatch(text)) or _TIME.fullmatch(text))
        return [] if is_label or text in self.names else spans

    def _replaced(self, text: str, spans: Iterable[Span]) -> str:
        pieces, position = [], 0
        for start, end in spans:
            pieces += [text[position:start], self.blank(text[start:end])]
            position = end
        return "".join(pieces) + text[position:]


def without_erased(text: str) -> str:
    """Return a text, or JSON, with a mask in the place of all that was erased."""
    finder = erased.finder()
    return Blanker.of(finder).any(text) if finder.spans(text) else text


def blank_bytes(data: bytes, finder: Finder, head: bytes = b"") -> bytes:
    """Blank the words in a text file, or in some whole lines of the one that starts with `head`."""
    if not finder.may_be_in(data):
        return data
    for encoding in _encodings(data):
        errors = "surrogatepass" if encoding.startswith(("utf-16", "utf-32")) else "surrogateescape"
        try:
            text = data.decode(encoding, errors)
            if finder.spans(text):
                blanker = replace(Blanker.of(finder), blank=_filler_in(encoding))
                is_json = _JSON.match(head.decode(encoding, "replace") or text)
                data = (blanker.json(text) if is_json else blanker.text(text)).encode(encoding, errors)
        except UnicodeError:
            continue
    return data


def blank_chunks(chunks: Iterable[bytes], finder: Finder) -> Iterator[bytes]:
    if not finder:
        yield from chunks
        return
    for head, block in line_blocks(chunks):
        yield blank_bytes(block, finder, head)


def line_blocks(chunks: Iterable[bytes]) -> Iterator[tuple[bytes, bytes]]:
    """Yield a file's first bytes with each block of whole lines. UTF-16 is not cut at its lines."""
    held, head = bytearray(), b""
    for chunk in chunks:
        held += chunk
        head = head or bytes(held[:64])
        while end := (0 if _WIDE.match(head) else held.find(b"\n", _BLOCK_BYTES) + 1) or (
            MAX_WHOLE_BYTES if len(held) > MAX_WHOLE_BYTES else 0
        ):
            yield head, bytes(held[:end])
            del held[:end]
    if held:
        yield head, bytes(held)


def _encodings(data: bytes) -> list[str]:
    if marked := byte_order_mark(data)[1]:
        return [marked]
    try:
        data.decode()
        is_utf8 = not _WIDE.match(data)
    except UnicodeDecodeError:
        is_utf8 = False
    other = None if is_utf8 else encoding_of(data[:_BLOCK_BYTES])
    # A person may have chosen any of these in place of the guess.
    choices = CHOICES if other and is_legacy(data, other) else ()
    return list(dict.fromkeys(("utf-8", other or "utf-8", *choices)))


def _filler_in(encoding: str) -> Callable[[str], str]:
    """Return the function that gives a blank of as many bytes as the words. `secrets.py` knows its look."""

    def filler(words: str) -> str:
        size = len(words.encode(encoding, "replace"))
        if encoding == "utf-8":
            dots = (-size % 3) or 3
            return "•" * ((size - 2 * dots) // 3) + "·" * dots
        blank = "•" * (size // (len("**".encode(encoding)) - len("*".encode(encoding))) - 1) + "·"
        return blank if len(blank.encode(encoding, "ignore")) == size else "*" * size

    return filler
