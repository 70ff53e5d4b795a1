"""Finds the pictures in a message. Each agent puts them into the transcript itself, in Base64."""

from collections.abc import Iterator
from typing import Any

from pocketleaf.formats.reading.json_values import list_in, map_in, text_in

# Stands for the text of a message that has only pictures.
NO_WORDS = "[Image]"


def pictures_in(content: Any) -> tuple[str, ...]:
    """Return the Base64 of each picture among a message's blocks."""
    return tuple(data for block in list_in(content) for data in _data_in(block) if data)


def _data_in(block: Any) -> Iterator[str]:
    fields = map_in(block)
    # Anthropic's form and Google's, then OpenAI's.
    inline = map_in(fields.get("source") or fields.get("inlineData"))
    if text_in(inline.get("media_type") or inline.get("mimeType")).startswith("image/"):
        yield text_in(inline.get("data"))
    address = fields.get("image_url")
    url = text_in(address) or text_in(map_in(address).get("url"))
    if url.startswith("data:image/"):
        yield url.partition(";base64,")[2]
