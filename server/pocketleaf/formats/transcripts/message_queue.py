"""Follows Claude Code's queue of what a person types while the agent is at work.

Such a message is usually written again when the agent gets it. Some versions write it only into the queue.
"""

from dataclasses import dataclass, field
from zlib import crc32

_MAX_WAITING = 50


@dataclass
class QueuedMessage:
    offset: int
    checksum: int
    is_repeated: bool = False


@dataclass
class MessageQueue:
    waiting: list[QueuedMessage] = field(default_factory=list)
    # Those that were handed to the agent since it last spoke.
    handed_over: list[QueuedMessage] = field(default_factory=list)
    # The offsets of the messages that stand nowhere but in the queue.
    shown: list[int] = field(default_factory=list)

    def apply(self, operation: str, text: str, offset: int) -> None:
        if operation == "enqueue":
            self.waiting = [*self.waiting[-_MAX_WAITING:], QueuedMessage(offset, _checksum(text))]
            return
        named = [each for each in self.waiting if not text or each.checksum == _checksum(text)]
        for message in named if operation == "popAll" else named[:1]:
            self.waiting.remove(message)
            if operation == "remove":
                self.handed_over = [*self.handed_over[-_MAX_WAITING:], message]
            else:
                # It begins a turn of its own, or the person took it back to edit it.
                self._hide(message)

    def note_repeat(self, text: str) -> None:
        """Take note of a message that has a record of its own."""
        for message in (*self.handed_over, *self.waiting):
            if message.checksum == _checksum(text) and not message.is_repeated:
                self._hide(message)
                return

    def note_answer(self, *, ends_turn: bool) -> None:
        """Show what the agent has been handed. At the end of its turn, what still waits may never be."""
        for message in (*self.handed_over, *(self.waiting if ends_turn else ())):
            if not message.is_repeated and message.offset not in self.shown:
                self.shown.append(message.offset)
        self.handed_over = []

    def _hide(self, message: QueuedMessage) -> None:
        message.is_repeated = True
        self.shown = [offset for offset in self.shown if offset != message.offset]


def _checksum(text: str) -> int:
    return crc32(text.strip().encode(errors="replace"))
