"""This module lays events out as a conversation: messages in bubbles, and the work between them folded."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from difflib import unified_diff
from itertools import groupby, islice

from markupsafe import Markup

from pocketleaf.content.note import without_code_blocks
from pocketleaf.content.text import one_line
from pocketleaf.formats.transcripts.chunks import MAX_SPEECH_LENGTH
from pocketleaf.formats.transcripts.digest import LONG_PAUSE
from pocketleaf.formats.transcripts.events import (
    Action,
    Event,
    FileEdit,
    Role,
    mask_and_shorten,
    without_colours,
)
from pocketleaf.rendering.matches import Marker
from pocketleaf.rendering.prose import Prose
from pocketleaf.rendering.view import MatchFinder
from pocketleaf.web.display.text import counted
from pocketleaf.web.display.times import day_name, local

# In characters. The event that a page opens at is shown in full.
MESSAGE_LENGTH = 12_000
TOOL_LENGTH = 1_500
DIFF_LINES = 60

_COMPARED_LINES = 2000
_ACTION_WORDS = {
    Action.READ: ("read", "file"),
    Action.RUN: ("ran", "command"),
    Action.SEARCH: ("made", "lookup"),
    Action.ASK: ("asked", "question"),
    Action.OTHER: ("used", "tool"),
}
_TAG_OR_CODE = re.compile(r"`[^`\n]*`|(?<!\\)<(?=[A-Za-z/!?])")


@dataclass
class ShownEvent:
    """A ShownEvent is one event of a transcript, masked, shortened and rendered for the page."""

    event: Event
    html: Markup
    # For each edit, its file's name and its lines, each with `+`, `-`, ` ` or `@` for a gap.
    diffs: list[tuple[str, list[tuple[str, Markup]]]]
    cut: bool
    target: bool
    # True for the target, unless a marked word in it already has the id.
    anchor: bool
    # The numbers of its pictures among those of its line.
    pictures: range = range(0)
    result: "ShownEvent | None" = None

    @property
    def name(self) -> str:
        return mask_and_shorten(self.event.name, 80) or (
            "Thinking" if self.event.role is Role.THINKING else "Result"
        )

    @property
    def subject(self) -> str:
        subject = mask_and_shorten(self.event.subject or self.event.text, TOOL_LENGTH)
        return one_line(
            _file_name(subject) if self.event.action in (Action.READ, Action.EDIT) else subject, 100
        )

    @property
    def open(self) -> bool:
        return self.target or (self.result is not None and self.result.target)

    @property
    def failed(self) -> bool:
        return (self.result or self).event.failed


@dataclass
class Block:
    # `time`, `person`, `agent`, `task`, `aside`, `memory`, `work`, or `branch` for those that were rewound.
    kind: str
    events: list[ShownEvent] = field(default_factory=list)
    label: str = ""
    rewound: bool = False
    # What a branch holds.
    blocks: list["Block"] = field(default_factory=list)

    @property
    def open(self) -> bool:
        return any(shown.open for shown in self.events) or any(block.open for block in self.blocks)

    @property
    def summary(self) -> str:
        """Describe the block's work, as in "Edited deploy.yml, read 3 files, ran 2 commands"."""
        calls = [shown for shown in self.events if shown.event.role is Role.CALL]
        edited = list(dict.fromkeys(name for shown in calls for name, _ in shown.diffs))
        counts = Counter(shown.event.action for shown in calls if not shown.diffs)
        counts[Action.OTHER] += counts[Action.EDIT]
        phrases = []
        if edited:
            phrases.append(f"edited {edited[0] if len(edited) == 1 else counted(len(edited), 'file')}")
        phrases += [
            f"{verb} {counted(counts[action], noun)}"
            for action, (verb, noun) in _ACTION_WORDS.items()
            if counts[action]
        ]
        if failures := sum(shown.failed for shown in self.events):
            phrases.append(f"{failures} failed")
        words = ", ".join(phrases) or self.events[0].name
        return words[0].upper() + words[1:]


class ConversationLayout:
    def __init__(self, find: MatchFinder | None, target: Event | None, now: datetime) -> None:
        # A relative link in a message starts at the agent's folder, which is not this file's.
        self._prose = Prose()
        self._prose.marker = Marker(find)
        self._target = target
        self._now = now

    def blocks(self, events: list[Event]) -> list[Block]:
        blocks: list[Block] = []
        waiting: list[ShownEvent] = []
        latest = None
        pictures: Counter[int] = Counter()
        for event in events:
            if event.is_link and event is not self._target:
                continue
            if event.time:
                time = local(event.time, self._now)
                if not latest or (time - latest).total_seconds() > LONG_PAUSE:
                    label = f"{day_name(time, self._now)}, {time.hour}:{time:%M}"
                    blocks.append(Block("time", label=label, rewound=event.rewound))
                latest = time
            shown = self._show(event)
            shown.pictures = range(pictures[event.offset], pictures[event.offset] + len(event.pictures))
            pictures[event.offset] = shown.pictures.stop
            if event.role is Role.RESULT and (call := _call_of(event, waiting)):
                call.result = shown
                continue
            if event.role is Role.CALL:
                waiting.append(shown)
            kind = _block_kind(event)
            if kind != "work" or not blocks or (blocks[-1].kind, blocks[-1].rewound) != (kind, event.rewound):
                blocks.append(Block(kind, rewound=event.rewound))
            blocks[-1].events.append(shown)
        return _with_rewound_folded(blocks)

    def show_whole(self, event: Event) -> ShownEvent:
        """Return an event by itself, with its edits as long as they can be shown."""
        shown = self._show(event, whole=True)
        texts = (text for edit in event.edits for text in (edit.before, edit.after))
        shown.cut = any(text.count("\n") > _COMPARED_LINES or len(text) > MAX_SPEECH_LENGTH for text in texts)
        return shown

    def _show(self, event: Event, *, whole: bool = False) -> ShownEvent:
        marker, target = self._prose.marker, event is self._target
        # A marker gives the id `match` to its first mark.
        marker.found = 0 if target else 1
        limit = MAX_SPEECH_LENGTH if target else MESSAGE_LENGTH if event.is_speech else TOOL_LENGTH
        text = mask_and_shorten(without_colours(event.text), limit).strip("\n")
        html = message_html(self._prose, text, by_person=event.role is not Role.AGENT)
        cut, diffs = len(event.text) > limit, []
        most = 2 * _COMPARED_LINES if target or whole else DIFF_LINES
        for edit in event.edits:
            lines = list(islice(_diff_lines(edit), most + 1))
            cut |= len(lines) > most
            marked = [
                (line[0], marker.text(line[1:] if target else line[1:TOOL_LENGTH])) for line in lines[:most]
            ]
            diffs.append((_file_name(mask_and_shorten(edit.path, TOOL_LENGTH)), marked))
        return ShownEvent(event, html, diffs, cut and not target, target, target and not marker.found)


def message_html(prose: Prose, text: str, *, by_person: bool) -> Markup:
    """Render a message. People type plain text, and agents answer in Markdown."""
    return prose.marker.text(text) if by_person else prose.markdown(escape_tags(text))


def escape_tags(markdown: str) -> str:
    """Escape HTML tags outside code, since in a message they are talked about, as in `List<Bed>`."""
    parts, position = [], 0
    for match in _TAG_OR_CODE.finditer(without_code_blocks(markdown)):
        if match[0] == "<":
            parts += [markdown[position : match.start()], "\\"]
            position = match.start()
    return "".join(parts) + markdown[position:]


def _with_rewound_folded(blocks: list[Block]) -> list[Block]:
    folded = []
    for rewound, group in groupby(blocks, key=lambda block: block.rewound):
        if rewound:
            inner = list(group)
            messages = sum(block.kind in ("person", "agent", "task") for block in inner)
            label = f"{counted(messages, 'message')} that no longer " + (
                "counts" if messages == 1 else "count"
            )
            folded.append(
                Block("branch", label=label if messages else "Work that no longer counts", blocks=inner)
            )
        else:
            folded += group
    return folded


def _block_kind(event: Event) -> str:
    if event.is_speech or event.role is Role.ASIDE:
        return event.role.value
    edits_memory = event.edits and all(edit.is_to_memory for edit in event.edits)
    return "memory" if edits_memory else "work"


def _call_of(result: Event, waiting: list[ShownEvent]) -> ShownEvent | None:
    for index in reversed(range(len(waiting))):
        if waiting[index].event.call == result.call:
            return waiting.pop(index)
    return None


def _diff_lines(edit: FileEdit) -> Iterator[str]:
    before, after = (
        mask_and_shorten(text, MAX_SPEECH_LENGTH).splitlines()[:_COMPARED_LINES]
        for text in (edit.before, edit.after)
    )
    # The first three lines name the files and the first hunk.
    return ("@" if line[0] == "@" else line for line in islice(unified_diff(before, after, n=2), 3, None))


def _file_name(path: str) -> str:
    return re.split(r"[/\\]", path)[-1]
