"""For people: why an entry ranks as it does, and when agents were given it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from pocketleaf.library.access import Access
from pocketleaf.memory.recall.gathering import is_recalled
from pocketleaf.memory.recall.merit import Merit, merits_of
from pocketleaf.memory.recall.superseding import Lapse, lapses
from pocketleaf.memory.recall.tables import Handover, Handovers
from pocketleaf.model import Entry

SHOWN = 5


@dataclass(frozen=True)
class Explanation:
    merit: Merit
    lapse: Lapse | None
    times_recalled: int
    successor: Entry | None = None
    handovers: Sequence[Handover] = ()


def explain_all(access: Access, heads: Sequence[Entry]) -> dict[str, Explanation]:
    """In short, for those in a list that recall looks at."""
    entries = list(filter(is_recalled, heads))
    if not entries:
        return {}
    merits, lapsed = merits_of(access, entries), lapses(access, entries)
    times = Handovers(access.grant).counts(list(merits))
    return {one: Explanation(merit, lapsed.get(one), times.get(one, 0)) for one, merit in merits.items()}


def explain(access: Access, entry: Entry) -> Explanation | None:
    if not (found := explain_all(access, [entry]).get(entry.id)):
        return None
    newer = found.lapse.successor if found.lapse else ""
    handovers = Handovers(access.grant).latest(entry.id, SHOWN)
    return replace(found, successor=access.catalog.entries.heads([newer]).get(newer), handovers=handovers)
