"""This route gives a conversation as a Markdown file."""

import re
from collections.abc import Generator, Iterable
from itertools import chain

from starlette.responses import Response

from pocketleaf.errors import BadInput
from pocketleaf.formats.transcripts import export, transcript_in
from pocketleaf.library import files
from pocketleaf.web import raw
from pocketleaf.web.entries.conversation import digest
from pocketleaf.web.visit import Visit

_CHUNK_BYTES = 64 * 1024


def send_conversation(visit: Visit) -> Response:
    location = visit.location
    whole = files.known(visit.access, location).entry
    if not (transcript := transcript_in(files.open_file(visit.access, location), whole)):
        raise BadInput(f"{location.name} is not a conversation, so it can't be exported.")
    conversation, header = digest.conversation_of(visit, whole), digest.header(visit, whole)
    title = conversation.entry.title if conversation else location.stem
    above = export.heading(title, header.note, conversation.digest) if conversation and header else ()
    blocks = chain(above, export.messages(transcript, visit.now.tzinfo))
    name = " ".join(re.findall(r"[\w'-]+", title))[:80] or "Conversation"
    return raw.send_download(f"{name}.md", _chunks(blocks), "text/markdown; charset=utf-8")


def _chunks(blocks: Iterable[str]) -> Generator[bytes, None, None]:
    chunk = bytearray()
    for block in blocks:
        chunk += f"{block}\n\n".encode(errors="replace")
        if len(chunk) >= _CHUNK_BYTES:
            yield bytes(chunk)
            chunk.clear()
    yield bytes(chunk)
