"""Whether a person stands behind an entry."""

from collections.abc import Sequence
from dataclasses import dataclass

from pocketleaf.library.access import Access
from pocketleaf.model import Verdict
from pocketleaf.state.review.books import Reviews


@dataclass(frozen=True)
class Standing:
    """The verdict holds for the text as it is now: an agent's change makes it `UNREVIEWED` again."""

    verdict: Verdict = Verdict.UNREVIEWED
    # How many of its changes are in the queue. None are, of what the first scan found.
    waiting: int = 0
    decided: float | None = None
    # Whether it reads differently here than in its source, which could not be changed.
    amended: bool = False
    # Of the words that the verdict is about.
    digest: str = ""

    @property
    def confirmed(self) -> bool:
        return self.verdict in (Verdict.KEPT, Verdict.CORRECTED, Verdict.WRITTEN)


def standings(access: Access, ids: Sequence[str]) -> dict[str, Standing]:
    """One for every id. The catalog's entries already read as the decisions leave them."""
    found = dict.fromkeys(ids, Standing())
    with Reviews(access.grant).reading() as books:
        for entry, _, verdict, decided, amended, digest, waiting in books.ledger.verdicts(ids):
            if verdict is Verdict.FORGOTTEN or not waiting:
                found[entry] = Standing(verdict, waiting, decided, amended, digest)
            else:
                found[entry] = Standing(waiting=waiting, amended=amended)
    return found
