"""Lays events out as a conversation: speech in bubbles, and the work between them folded."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from difflib import unified_diff
from itertools import islice

from markupsafe import Markup

from pocketleaf.content.text import one_line
from pocketleaf.formats.transcripts.chunks import MAX_SPEECH_LENGTH
from pocketleaf.formats.transcripts.events import Action, Event, FileEdit, Role, mask_and_shorten
from pocketleaf.formats.transcripts.summary import LONG_PAUSE
from pocketleaf.rendering.matches import Marker
from pocketleaf.rendering.prose import Prose
from pocketleaf.rendering.view import MatchFinder
from pocketleaf.web.display.amounts import counted
from pocketleaf.web.display.times import day_name, local
from pocketleaf.web.entries.speech import spoken

# In characters. The event that a page opens at is shown in full.
SPEECH_LENGTH = 12_000
TOOL_LENGTH = 1_500
DIFF_LINES = 60

_COMPARED_LINES = 2000
_MEMORY_FILE = re.compile(r"memor(?:y|ies|y-bank)[/\\].*\.md$|(?:CLAUDE|AGENTS|GEMINI|MEMORY)\.md$")
_COLOURS = re.compile(r"\x1b\[[\d;]*[A-Za-z]")
_DEEDS = {
    Action.READ: ("read", "file"),
    Action.RUN: ("ran", "command"),
    Action.SEARCH: ("made", "lookup"),
    Action.OTHER: ("used", "tool"),
}


@dataclass
class Piece:
    """One event, ready for the page."""

    event: Event
    html: Markup
    # For each edit, its file's name and its lines, each with `+`, `-`, ` ` or `@` for a gap.
    diffs: list[tuple[str, list[tuple[str, Markup]]]]
    cut: bool
    target: bool
    # True for the target, unless a marked word in it already has the id.
    anchor: bool
    result: "Piece | None" = None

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
    # `time`, `person`, `agent`, `aside`, `memory` or `work`.
    form: str
    pieces: list[Piece] = field(default_factory=list)
    label: str = ""

    @property
    def summary(self) -> str:
        """Such as "Edited deploy.yml, read 3 files, ran 2 commands"."""
        calls = [piece for piece in self.pieces if piece.event.role is Role.CALL]
        edited = list(dict.fromkeys(name for piece in calls for name, _ in piece.diffs))
        counts = Counter(piece.event.action for piece in calls if not piece.diffs)
        counts[Action.OTHER] += counts[Action.EDIT]
        deeds = (
            [f"edited {edited[0] if len(edited) == 1 else counted(len(edited), 'file')}"] if edited else []
        )
        deeds += [
            f"{verb} {counted(counts[action], noun)}"
            for action, (verb, noun) in _DEEDS.items()
            if counts[action]
        ]
        if failures := sum(piece.failed for piece in self.pieces):
            deeds.append(f"{failures} failed")
        words = ", ".join(deeds) or self.pieces[0].name
        return words[0].upper() + words[1:]


class Layout:
    def __init__(self, find: MatchFinder | None, target: Event | None, now: datetime) -> None:
        # A relative link in a message starts at the agent's folder, which is not this file's.
        self._prose = Prose()
        self._prose.marker = Marker(find)
        self._target = target
        self._now = now

    def blocks(self, events: list[Event]) -> list[Block]:
        blocks: list[Block] = []
        waiting: list[Piece] = []
        latest = None
        for event in events:
            if event.time:
                time = local(event.time, self._now)
                if not latest or (time - latest).total_seconds() > LONG_PAUSE:
                    blocks.append(Block("time", label=f"{day_name(time, self._now)}, {time.hour}:{time:%M}"))
                latest = time
            piece = self._piece(event)
            if event.role is Role.RESULT and (call := _call_of(event, waiting)):
                call.result = piece
                continue
            if event.role is Role.CALL:
                waiting.append(piece)
            form = _form(event)
            if form != "work" or not blocks or blocks[-1].form != form:
                blocks.append(Block(form))
            blocks[-1].pieces.append(piece)
        return blocks

    def _piece(self, event: Event) -> Piece:
        marker, target = self._prose.marker, event is self._target
        # A marker gives the id `match` to its first mark.
        marker.found = 0 if target else 1
        limit = MAX_SPEECH_LENGTH if target else SPEECH_LENGTH if event.is_speech else TOOL_LENGTH
        text = mask_and_shorten(_COLOURS.sub("", event.text), limit).strip("\n")
        html = spoken(self._prose, text, by_person=event.role is not Role.AGENT)
        cut, diffs = len(event.text) > limit, []
        most = 2 * _COMPARED_LINES if target else DIFF_LINES
        for edit in event.edits:
            lines = list(islice(_diff(edit), most + 1))
            cut |= len(lines) > most
            marked = [
                (line[0], marker.text(line[1:] if target else line[1:TOOL_LENGTH])) for line in lines[:most]
            ]
            diffs.append((_file_name(mask_and_shorten(edit.path, TOOL_LENGTH)), marked))
        return Piece(event, html, diffs, cut and not target, target, target and not marker.found)


def _form(event: Event) -> str:
    if event.is_speech or event.role is Role.ASIDE:
        return event.role.value
    return (
        "memory"
        if event.edits and all(_MEMORY_FILE.search(edit.path[-300:]) for edit in event.edits)
        else "work"
    )


def _call_of(result: Event, waiting: list[Piece]) -> Piece | None:
    for index in reversed(range(len(waiting))):
        if waiting[index].event.call == result.call:
            return waiting.pop(index)
    return None


def _diff(edit: FileEdit) -> Iterator[str]:
    before, after = (
        mask_and_shorten(text, MAX_SPEECH_LENGTH).splitlines()[:_COMPARED_LINES]
        for text in (edit.before, edit.after)
    )
    # The first three lines name the files and the first hunk.
    return ("@" if line[0] == "@" else line for line in islice(unified_diff(before, after, n=2), 3, None))


def _file_name(path: str) -> str:
    return re.split(r"[/\\]", path)[-1]
