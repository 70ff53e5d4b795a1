"""Bytes to text, and text to one line."""

import chardet

SNIPPET_LENGTH = 200


def encoding_of(data: bytes) -> str | None:
    # The escapes of a coloured log would count as a sign of a binary file.
    return chardet.detect(
        data.replace(b"\x1b", b" "),
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        max_bytes=len(data) + 1,
        prefer_superset=True,
    )["encoding"]


def decode(data: bytes) -> str | None:
    """Text with `\\n` line ends, or None if the bytes are not text."""
    if (encoding := encoding_of(data)) is None:
        return None
    return data.decode(encoding, "replace").replace("\r\n", "\n").replace("\r", "\n")


def one_line(text: str, length: int = SNIPPET_LENGTH) -> str:
    """The start of a text, without line breaks, cut at a word where there is one."""
    line = " ".join(text.lstrip()[: length * 8].split())
    if len(line) <= length:
        return line
    space = line.rfind(" ", length // 2, length)
    return line[: space if space > 0 else length - 1] + "…"
