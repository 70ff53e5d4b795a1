"""Turns bytes and outside values into valid text, and a text into one line."""

import codecs
import re
from collections.abc import Callable
from typing import Any, TypeVar, cast

from pocketleaf.content.encodings import OF_TEXTS, UNICODE

T = TypeVar("T")

SNIPPET_LENGTH = 200

# Python's plain UTF-16 and UTF-32 would write this machine's byte order.
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}
# Control characters, and those that Unicode has fonts ignore.
_INVISIBLE = re.compile(
    r"[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f"
    r"\u202a-\u202e\u2060-\u206f\u3164\ufe00-\ufe0f\ufeff\uffa0\ufff0-\ufffb\U0001bca0-\U0001bca3"
    r"\U0001d173-\U0001d17a\U000e0000-\U000e0fff]+"
)
# Emoji and some scripts are spelled with one of these after a character.
_JOINER = re.compile(r"(?<=[^\x00-\x7f])[\ufe0e\ufe0f]?[\u200c-\u200f]?|\ufe0f(?=\u20e3)")


def byte_order_mark(data: bytes) -> tuple[bytes, str]:
    """Return the mark that the data begins with and the encoding that it names. Both may be empty."""
    return next((item for item in _BYTE_ORDER_MARKS.items() if data.startswith(item[0])), (b"", ""))


def encoding_of(data: bytes, among: frozenset[str] = OF_TEXTS) -> str | None:
    """Guess the encoding, or return None if the bytes are not text."""
    from chardet import EncodingEra
    from chardet.output_names import apply_preferred_superset
    from chardet.pipeline.orchestrator import _run_pipeline_core

    # This is `detect` without its guess at the language, which takes twenty times as long, and 22 MB.
    found = _run_pipeline_core(
        # The escapes of a coloured log would count as a sign of a binary file.
        data.replace(b"\x1b", b" "),
        EncodingEra.ALL,
        max_bytes=len(data) + 1,
        include_encodings=among,
        no_match_encoding="cp1252" if "cp1252" in among else "cp437",
    )
    return apply_preferred_superset(found[0].to_dict(), data, include_encodings=among)["encoding"]


def is_legacy(data: bytes, guess: str) -> bool:
    """Tell whether a guess may be wrong, as the bytes are neither Unicode nor ASCII."""
    return guess not in UNICODE and not data.isascii()


def decode(data: bytes, overrule: Callable[[str], str] = str) -> str | None:
    """Return the text with `\\n` line ends, or None if the bytes are not text.

    `overrule` gets a guess that may be wrong, and returns the encoding to use. Unicode stays Unicode.
    """
    if (guess := encoding_of(data)) is None:
        return None
    text = data.decode(overrule(guess) if is_legacy(data, guess) else guess, "replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def decode_damaged(data: bytes, overrule: Callable[[str], str] = str) -> str:
    """Return the text of a file in which a crash may have left a run of NUL bytes, or else nothing."""
    return decode(re.sub(rb"\0{8,}", b"\n?\n", data), overrule) or ""


def clean(value: T, repaired: type[str] = str) -> T:
    """Return a text, or lists, tuples and dicts of texts, with `?` in place of each lone surrogate.

    JSON escapes, arguments and some libraries yield such half characters, which UTF-8 can't hold. This is
    called where they come in, so that all other code can encode, store and hash any text. A text that had
    to be changed gets the type `repaired`.
    """
    cleaned: Any = value
    if isinstance(value, str):
        if not value.isascii() and (valid := value.encode(errors="replace").decode()) != value:
            cleaned = repaired(valid)
    elif isinstance(value, dict):
        cleaned = {clean(key, repaired): clean(item, repaired) for key, item in value.items()}
    elif isinstance(value, list | tuple):
        cleaned = type(value)(clean(item, repaired) for item in value)
    return cast(T, cleaned)


def reveal_invisible(text: str) -> str:
    """Replace the characters that an agent reads and a person can't see with their count."""

    def count(run: re.Match[str]) -> str:
        joiner = _JOINER.match(text, run.start())
        return run[0] if joiner and joiner.end() == run.end() else f"⟦{len(run[0])} invisible⟧"

    return _INVISIBLE.sub(count, text)


def one_line(text: str, length: int = SNIPPET_LENGTH) -> str:
    """Return the start of a text, without line breaks, cut at a word where there is one."""
    line = " ".join(text.lstrip()[: length * 8].split())
    if len(line) <= length:
        return line
    space = line.rfind(" ", length // 2, length)
    return line[: space if space > 0 else length - 1] + "…"
