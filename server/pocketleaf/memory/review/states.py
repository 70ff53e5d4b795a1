"""This table holds every state that an entry can be in under review, and what moves it to another."""

from collections.abc import Set
from dataclasses import dataclass
from enum import Enum, auto

from pocketleaf.content.revisions.sentences import statement_digests
from pocketleaf.content.revisions.statements import split
from pocketleaf.model import Verdict


class ReviewEvent(Enum):
    # An agent changed the entry, and the change waits for review. The earlier state returns if it is undone.
    CHANGE_WAITS = auto()
    # The entry changed without review: before its source's first scan ended, or by the person's leave.
    CHANGE_PASSES = auto()
    # The person made the entry, changed it, or brought it back as it was, through Pocketleaf.
    CREATE = auto()
    EDIT = auto()
    RESTORE = auto()
    # The person decided on it.
    KEEP = auto()
    CORRECT = auto()
    FORGET = auto()
    WITHDRAW = auto()


_U, _K, _C, _W, _F = _STATES = (
    Verdict.UNREVIEWED, Verdict.KEPT, Verdict.CORRECTED, Verdict.WRITTEN, Verdict.FORGOTTEN,
)  # fmt: skip
_TRANSITIONS = {
    # The state before:         unreviewed  kept  corrected  written  forgotten
    ReviewEvent.CHANGE_WAITS:  (_U,         _U,   _U,        _U,      _F),
    ReviewEvent.CHANGE_PASSES: (_U,         _U,   _U,        _U,      _U),
    ReviewEvent.CREATE:        (_W,         _W,   _W,        _W,      _W),
    ReviewEvent.EDIT:          (_C,         _C,   _C,        _C,      _C),
    ReviewEvent.RESTORE:       (_U,         _K,   _C,        _W,      _U),
    ReviewEvent.KEEP:          (_K,         _K,   _K,        _K,      _K),
    ReviewEvent.CORRECT:       (_C,         _C,   _C,        _C,      _C),
    ReviewEvent.FORGET:        (_F,         _F,   _F,        _F,      _F),
    ReviewEvent.WITHDRAW:      (_U,         _U,   _U,        _U,      _U),
}  # fmt: skip
# In these states the person stands behind the entry's words, so recall calls them authoritative.
CONFIRMED = (_K, _C, _W)
# These events are no judgement of the words, so they leave the time of the last decision as it is.
UNDATED = (ReviewEvent.CHANGE_WAITS, ReviewEvent.CHANGE_PASSES, ReviewEvent.RESTORE)


def next_state(state: Verdict, event: ReviewEvent) -> Verdict:
    return _TRANSITIONS[event][_STATES.index(state)]


@dataclass(frozen=True)
class ReviewStatus:
    """This is an entry's state for its present words, so a waiting change makes it unreviewed."""

    verdict: Verdict = Verdict.UNREVIEWED
    # How many of its changes are in the queue. None are, of what the first scan found.
    waiting: int = 0
    decided: float | None = None
    # Whether it reads differently here than in its source, which could not be changed.
    amended: bool = False
    # Of the words that the verdict is about.
    digest: str = ""
    # The digests of the statements that the verdict is about. None stands for all.
    seen: Set[str] | None = None

    @property
    def confirmed(self) -> bool:
        return self.verdict in CONFIRMED

    def confirms(self, text: str | None = None) -> bool:
        """Tell whether the person stands behind this passage of the entry, or else behind all of it."""
        if not self.confirmed or self.seen is None:
            return self.confirmed
        return text is not None and statement_digests(split(text, with_header=False)) <= self.seen
