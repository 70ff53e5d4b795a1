"""This module marks the recalled memories that another one disagrees with."""

from collections.abc import Sequence
from dataclasses import replace

from pocketleaf.library.access import Access
from pocketleaf.memory.conflicts import pairs
from pocketleaf.memory.conflicts.pairs import Pair
from pocketleaf.memory.recall.budget import Dispute, RecalledMemory
from pocketleaf.memory.recall.candidates import RecallFilter
from pocketleaf.memory.review.queue import review_statuses

# How many seconds a hook, and a tool, waits for memories that have just changed to be compared.
HOOK_PATIENCE, TOOL_PATIENCE = 0.1, 5.0
MAX_DISPUTES = 2


def with_disputes(
    access: Access, memories: Sequence[RecalledMemory], only: RecallFilter, patience: float = HOOK_PATIENCE
) -> list[RecalledMemory]:
    found = pairs.conflicts_of(access, [each.entry for each in memories], patience) if memories else []
    if not found:
        return list(memories)
    # A memory that holds everywhere is not in dispute here because of another project's.
    here = access.catalog.recall_queries.within([each.theirs.entry.id for each in found], only.clues)
    disputes = disputes_of(access, [each for each in found if each.theirs.entry.id in here])
    return [
        replace(memory, disputes=[each for each in disputes if _is_given(each.pair, memory)][:MAX_DISPUTES])
        for memory in memories
    ]


def disputes_of(access: Access, found: Sequence[Pair]) -> list[Dispute]:
    statuses = review_statuses(access, list({pair.theirs.entry.id for pair in found}))
    return [Dispute(pair, statuses[pair.theirs.entry.id].confirms(pair.theirs.sentence)) for pair in found]


def _is_given(pair: Pair, memory: RecalledMemory) -> bool:
    ours = pair.ours
    return ours.entry.id == memory.entry.id and (
        ours.is_whole or any(ours.sentence in passage.text for passage in memory.fit.passages)
    )
