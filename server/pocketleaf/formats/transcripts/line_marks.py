"""A first pass over a transcript finds what later lines say about earlier ones.

The result is stored with the digest, so that a page can start at any line and still know it.
"""

from copy import deepcopy
from dataclasses import dataclass, field

from pocketleaf.conversation_facts import LineMarks
from pocketleaf.formats.transcripts.branches import Branches
from pocketleaf.formats.transcripts.message_queue import MessageQueue
from pocketleaf.formats.transcripts.transcript import Transcript, records_by_line


@dataclass
class FirstPass:
    """A FirstPass holds what is known of the lines before an offset. It is kept in the bookmark."""

    offset: int = 0
    branches: Branches = field(default_factory=Branches)
    queue: MessageQueue = field(default_factory=MessageQueue)


def find_marks(transcript: Transcript, state: FirstPass) -> LineMarks:
    """Return the marks of the whole file, and bring `state` up to its last line that is complete."""
    parser, size = transcript.parser(), transcript.lines.size
    for offset, line, records, _ in records_by_line(transcript.lines, state.offset):
        if line.endswith(b"\n"):
            state.offset = offset + 1
        else:
            state = deepcopy(state)
        for record in records:
            if isinstance(record, dict):
                parser.follow(record, offset, state.branches, state.queue)
    spans = state.branches.spans()
    if (cut := transcript.rewound_in_other_file()) is not None and cut < size:
        spans = (*(span for span in spans if span[0] < cut), (cut, size))
    return LineMarks(spans, tuple(sorted(state.queue.shown)))
