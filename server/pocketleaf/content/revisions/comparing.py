"""Two texts are compared to find which statements were added, rewritten and removed."""

import re
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from pocketleaf.content.revisions.edits import START, Edit, anchor
from pocketleaf.content.revisions.statements import Shape, Statement

# The share of words that makes one statement a rewrite of another.
MIN_SIMILARITY = 0.4
ANCHORS = 8

# Both searches take quadratic time, so beyond these sizes less is matched up.
_MAX_PAIRS = 2500
_MAX_EXACT = 500
_WORD = re.compile(r"[\u3040-\u9fff]|\w+")

# A statement as it was and as it is. It is unchanged if both have the same key.
Pair = tuple[Statement | None, Statement | None]


def edits_between(old: Sequence[Statement], new: Sequence[Statement]) -> list[Edit]:
    """Return the edits in reading order. A statement that only moved does not count."""
    return [edit for _, edit in indexed_edits(align(old, new))]


def steps_between(old: Sequence[Statement], new: Sequence[Statement]) -> list[Edit]:
    """Return edits that, made in turn, give the new statements in their order. Both come from `split`."""
    old_keys, new_keys = {each.key for each in old}, {each.key for each in new}
    # By where it starts: what each old statement becomes, if it stays in its place.
    successors: dict[int, Statement] = {}
    last = -1
    for before, after in align(old, new, moves=True):
        moved = (
            before and after and before.key != after.key and (before.key in new_keys or after.key in old_keys)
        )
        if before and after and before.start > last and not moved:
            successors[before.start], last = after, before.start
    placed = {each.start for each in successors.values()}
    dropping = indexed_edits([(each, successors.get(each.start)) for each in old])
    adding = indexed_edits([(each if each.start in placed else None, each) for each in new])
    return [edit for _, edit in (*dropping, *adding)]


def indexed_edits(pairs: Sequence[Pair]) -> Iterator[tuple[int, Edit]]:
    """Yield an edit for each pair that differs, with the pair's index."""
    preceding: deque[Statement] = deque(maxlen=ANCHORS)
    for index, (before, after) in enumerate(pairs):
        if is_same((before, after)):
            preceding.extendleft(filter(None, [after]))
        else:
            anchors = (*map(anchor, preceding), START)[:ANCHORS]
            yield index, Edit(before, after, anchors)
            preceding.extendleft(filter(None, [before, after]))


def is_same(pair: Pair) -> bool:
    before, after = pair
    return before is not None and after is not None and before.key == after.key


def align(old: Sequence[Statement], new: Sequence[Statement], *, moves: bool = False) -> list[Pair]:
    """Pair the old statements with the new. Without `moves`, one that only moved is paired with itself."""
    runs = list(_runs([each.key for each in old], [each.key for each in new]))
    differing = [(old[before], new[after]) for same, before, after in runs if not same]
    left = Counter(each.key for before, _ in differing for each in before)
    arrived = Counter(each.key for _, after in differing for each in after)
    moved_from = Counter[str]() if moves else left & arrived
    moved_to = moved_from.copy()

    pairs: list[Pair] = []
    for same, before, after in runs:
        if same:
            pairs += zip(old[before], new[after], strict=True)
            continue
        removed = [each for each in old[before] if not _take(moved_from, each)]
        arrivals = [(each, _take(moved_to, each)) for each in new[after]]
        pairs += _pair_up(removed, arrivals)
    return pairs


def similarity(first: str, second: str) -> float:
    ours, theirs = (set(_WORD.findall(text[:2000].casefold())) for text in (first, second))
    return 2 * len(ours & theirs) / (len(ours) + len(theirs) or 1)


def _runs(old: list[str], new: list[str]) -> Iterator[tuple[bool, slice, slice]]:
    shortest = min(len(old), len(new))
    head = next((index for index in range(shortest) if old[index] != new[index]), shortest)
    tail = next((back for back in range(shortest - head) if old[~back] != new[~back]), shortest - head)
    yield True, slice(head), slice(head)
    middles = old[head : len(old) - tail], new[head : len(new) - tail]
    matcher = SequenceMatcher(None, *middles, autojunk=len(middles[1]) > _MAX_EXACT)
    for tag, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        yield tag == "equal", slice(head + old_start, head + old_end), slice(head + new_start, head + new_end)
    yield True, slice(len(old) - tail, None), slice(len(new) - tail, None)


def _take(counts: Counter[str], statement: Statement) -> bool:
    counts[statement.key] -= 1
    return counts[statement.key] >= 0


def _pair_up(removed: list[Statement], arrivals: list[tuple[Statement, bool]]) -> Iterator[Pair]:
    """Pair the statements of one differing run. Each arrival comes with whether it only moved here."""
    added = {index: each for index, (each, moved) in enumerate(arrivals) if not moved}
    rewrites = _rewrites(removed, added)
    yield from ((each, None) for index, each in enumerate(removed) if index not in rewrites.values())
    for index, (each, moved) in enumerate(arrivals):
        yield each if moved else removed[rewrites[index]] if index in rewrites else None, each


def _rewrites(removed: list[Statement], added: dict[int, Statement]) -> dict[int, int]:
    """Map the index of each added statement that replaces a removed one to the index of that."""
    if len(removed) * len(added) > _MAX_PAIRS:
        return {}
    # One statement in the very place of another replaces it, whatever the words.
    texts = [
        [each for each in side if each.shape is not Shape.RECORD_FIELD] for side in (removed, added.values())
    ]
    least = 0 if len(texts[0]) == len(texts[1]) == 1 else MIN_SIMILARITY
    scored = [
        # A record has each field once, so its old and new value always belong together.
        (-1 if old.shape is Shape.RECORD_FIELD else -similarity(old.key, new.key), new_index, old_index)
        for old_index, old in enumerate(removed)
        for new_index, new in added.items()
        if _comparable(old, new)
    ]
    found: dict[int, int] = {}
    for score, new_index, old_index in sorted(scored):
        if -score >= least and new_index not in found and old_index not in found.values():
            found[new_index] = old_index
    return found


def _comparable(before: Statement, after: Statement) -> bool:
    if before.is_field or after.is_field:
        return before.shape is after.shape and before.mark.strip() == after.mark.strip()
    return (before.shape is Shape.HEADING) == (after.shape is Shape.HEADING)
