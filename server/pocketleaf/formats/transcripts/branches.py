"""Follows a conversation's turns, to find the stretches of its file that a person rewound."""

from dataclasses import dataclass, field

# A rewind that goes further back is not noticed. The bookmark holds the turns, so they have to be bounded.
MAX_TURNS = 1000


@dataclass
class Turn:
    offset: int
    # The ids by which a later record can go back to before this turn.
    ids: list[str] = field(default_factory=list)


@dataclass
class RewoundBranch:
    start: int
    end: int
    # The ids of its last records. It holds after all if the conversation goes on from one of them.
    tip: list[str] = field(default_factory=list)


@dataclass
class Branches:
    turns: list[Turn] = field(default_factory=list)
    rewound: list[RewoundBranch] = field(default_factory=list)
    # The ids of the records from which the next turn would go on.
    tip: list[str] = field(default_factory=list)
    # Whether any message has named its parent.
    is_linked: bool = False

    def begin_turn(self, offset: int, ids: list[str]) -> None:
        self.turns.append(Turn(offset, ids))
        del self.turns[:-MAX_TURNS]

    def turn_with(self, wanted: str) -> int | None:
        """Return the index of the latest turn that has this id."""
        return next((n for n in reversed(range(len(self.turns))) if wanted in self.turns[n].ids), None)

    def rewind(self, index: int | None, offset: int) -> None:
        """Take back the turns from an index on, up to the line at an offset."""
        if index is not None and (undone := self.turns[index:]):
            self.rewound.append(RewoundBranch(undone[0].offset, offset, self.tip))
            self.turns, self.tip = self.turns[:index], undone[0].ids

    def go_on_from(self, wanted: str) -> None:
        """Restore a branch that ends with this id, as when one session is open in two terminals."""
        self.rewound = [branch for branch in self.rewound if wanted not in branch.tip]

    def spans(self) -> tuple[tuple[int, int], ...]:
        """Return the rewound stretches in order. Those that lie within another are left out."""
        spans: list[tuple[int, int]] = []
        for branch in sorted(self.rewound, key=lambda branch: (branch.start, -branch.end)):
            if not spans or branch.end > spans[-1][1]:
                spans.append((branch.start, branch.end))
        return tuple(spans)
