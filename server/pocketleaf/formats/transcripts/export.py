"""Writes a conversation as Markdown, with secrets masked. Thinking and the tools' output are left out."""

import re
import sys
from collections.abc import Iterator
from datetime import datetime, tzinfo
from difflib import unified_diff

from pocketleaf.content.text import one_line
from pocketleaf.conversation_facts import ConversationFacts
from pocketleaf.formats.transcripts.digest import shown_path
from pocketleaf.formats.transcripts.events import Event, FileEdit, Role, mask_and_shorten, without_colours
from pocketleaf.formats.transcripts.transcript import Transcript

_COMPARED_LINES = 2000
_SUBJECT_LENGTH = 200
_MARKS = re.compile(r"[\\`*_\[\]<>#|]")
_FENCE_LINE = re.compile(r"^ {0,3}(`{3,}|~{3,})", re.MULTILINE)


def heading(title: str, about: str, digest: ConversationFacts) -> Iterator[str]:
    """Yield the blocks above the messages: the title, and the digest's lists."""
    yield f"# {_escaped(title)}"
    yield _escaped(about)
    if (test := digest.last_test) and test.failed is not None:
        yield f"The last test run {'failed' if test.failed else 'passed'}: {_code(test.command)}"
    for name, items in (
        ("Commits", [f"{_code(each.hash)} {_escaped(each.subject)}".strip() for each in digest.commits]),
        ("Pull requests", [f"<{each.url}> {_escaped(each.title)}".strip() for each in digest.pull_requests]),
        ("Files changed", [f"{_code(each.path)} +{each.added} -{each.removed}" for each in digest.files]),
    ):
        if items:
            yield f"## {name}"
            yield "\n".join(f"- {item}" for item in items)


def messages(transcript: Transcript, zone: tzinfo | None) -> Iterator[str]:
    """Yield the blocks of the conversation itself, without holding more than one in memory."""
    agent = transcript.parser_type.agent or "Agent"
    speakers = {Role.PERSON: "You", Role.TASK: "Main agent", Role.AGENT: agent, Role.CALL: agent}
    speaker = ""
    names: dict[str, str] = {}
    rewound = False
    for event in transcript.events():
        if event.rewound and not rewound:
            yield "*A branch that was rewound is left out.*"
        if rewound := event.rewound:
            continue
        if speakers.get(event.role, speaker) != speaker or event.role is Role.PERSON:
            speaker = speakers[event.role]
            yield f"## {speaker}{_time(event.time, zone)}"
        if event.role is Role.AGENT:
            yield _closed(_masked(event.text))
        elif event.is_speech:
            # People type plain text, in which a line break is one.
            yield "\n".join(
                f"> {_escaped(line)}  ".rstrip() + "  " for line in _masked(event.text).splitlines()
            )
        elif event.role is Role.CALL:
            names[event.call] = _line(event.name)
            yield from _call(event)
        elif event.role is Role.RESULT:
            name = names.pop(event.call, "The call")
            if event.failed:
                yield f"*{_escaped(name)} {'was not run' if event.declined else 'failed'}.*"
        elif event.role is Role.ASIDE and not event.is_link:
            yield f"*{_escaped(_line(event.name))}*"


def _call(event: Event) -> Iterator[str]:
    if not event.edits:
        yield f"- {_escaped(_line(event.name))} {_code(_line(event.subject))}".rstrip()
    for edit in event.edits:
        yield f"- {_escaped(_line(event.name))} {_code(shown_path(edit))}"
        if diff := _diff(edit):
            fence = "`" * max(_longest_backticks(diff) + 1, 3)
            yield f"{fence}diff\n{diff}\n{fence}"


def _diff(edit: FileEdit) -> str:
    before, after = (_masked(text).splitlines() for text in (edit.before, edit.after))
    if min(len(before), len(after)) > _COMPARED_LINES:
        return "\n".join([*(f"-{line}" for line in before), *(f"+{line}" for line in after)])
    return "\n".join(list(unified_diff(before, after, n=2, lineterm=""))[3:])


def _masked(text: str) -> str:
    return mask_and_shorten(without_colours(text), sys.maxsize).strip("\n")


def _line(text: str) -> str:
    return one_line(mask_and_shorten(text, 10 * _SUBJECT_LENGTH), _SUBJECT_LENGTH)


def _closed(markdown: str) -> str:
    """Close a code block that a message leaves open, as it would swallow the messages after it."""
    opened = ""
    for fence in _FENCE_LINE.findall(markdown):
        opened = fence if not opened else "" if fence.startswith(opened) else opened
    return f"{markdown}\n{opened}" if opened else markdown


def _escaped(text: str) -> str:
    return _MARKS.sub(r"\\\g<0>", text)


def _code(text: str) -> str:
    ticks, space = "`" * (_longest_backticks(text) + 1), " " if "`" in text else ""
    return f"{ticks}{space}{' '.join(text.splitlines())}{space}{ticks}" if text else ""


def _longest_backticks(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)


def _time(time: datetime | None, zone: tzinfo | None) -> str:
    if not time or not 1900 < time.year < 9000:
        return ""
    return f", {time.astimezone(zone) if time.tzinfo else time:%Y-%m-%d %H:%M}"
