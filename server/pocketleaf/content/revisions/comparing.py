"""Which statements were added, rewritten and removed."""

import re
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from pocketleaf.content.revisions.edits import START, Edit, anchor
from pocketleaf.content.revisions.statements import Shape, Statement

# The share of words that makes one statement a rewrite of another.
ALIKE = 0.4
ANCHORS = 8

# Both searches take quadratic time, so beyond these sizes less is matched up.
_MAX_PAIRS = 2500
_MAX_EXACT = 500
_WORD = re.compile(r"[\u3040-\u9fff]|\w+")

# A statement as it was and as it is. It is unchanged if both have the same key.
Pair = tuple[Statement | None, Statement | None]


def edits_between(old: Sequence[Statement], new: Sequence[Statement]) -> list[Edit]:
    """In reading order. A statement that only moved does not count."""
    return [edit for _, edit in placed_edits(aligned(old, new))]


def steps_between(old: Sequence[Statement], new: Sequence[Statement]) -> list[Edit]:
    """Edits that, made in turn, give the new statements in their very order. Both come from `split`."""
    old_keys, new_keys = {each.key for each in old}, {each.key for each in new}
    # By where it starts: what each old statement becomes, if it stays in its place.
    heirs: dict[int, Statement] = {}
    last = -1
    for before, after in aligned(old, new, moves=True):
        moved = (
            before and after and before.key != after.key and (before.key in new_keys or after.key in old_keys)
        )
        if before and after and before.start > last and not moved:
            heirs[before.start], last = after, before.start
    placed = {each.start for each in heirs.values()}
    dropping = placed_edits([(each, heirs.get(each.start)) for each in old])
    adding = placed_edits([(each if each.start in placed else None, each) for each in new])
    return [edit for _, edit in (*dropping, *adding)]


def placed_edits(pairs: Sequence[Pair]) -> Iterator[tuple[int, Edit]]:
    """Each edit with the index of its pair."""
    trail: deque[Statement] = deque(maxlen=ANCHORS)
    for index, (before, after) in enumerate(pairs):
        if is_same((before, after)):
            trail.extendleft(filter(None, [after]))
        else:
            anchors = (*map(anchor, trail), START)[:ANCHORS]
            yield index, Edit(before, after, anchors)
            trail.extendleft(filter(None, [before, after]))


def is_same(pair: Pair) -> bool:
    before, after = pair
    return before is not None and after is not None and before.key == after.key


def aligned(old: Sequence[Statement], new: Sequence[Statement], *, moves: bool = False) -> list[Pair]:
    """Both texts side by side."""
    stretches = list(_stretches([each.key for each in old], [each.key for each in new]))
    differing = [(old[before], new[after]) for same, before, after in stretches if not same]
    left = Counter(each.key for before, _ in differing for each in before)
    came = Counter(each.key for _, after in differing for each in after)
    moved_from = Counter[str]() if moves else left & came
    moved_to = moved_from.copy()

    pairs: list[Pair] = []
    for same, before, after in stretches:
        if same:
            pairs += zip(old[before], new[after], strict=True)
            continue
        gone = [each for each in old[before] if not _taken(moved_from, each)]
        arrivals = [(each, _taken(moved_to, each)) for each in new[after]]
        pairs += _paired(gone, arrivals)
    return pairs


def likeness(first: str, second: str) -> float:
    ours, theirs = (set(_WORD.findall(text[:2000].casefold())) for text in (first, second))
    return 2 * len(ours & theirs) / (len(ours) + len(theirs) or 1)


def _stretches(old: list[str], new: list[str]) -> Iterator[tuple[bool, slice, slice]]:
    shortest = min(len(old), len(new))
    head = next((index for index in range(shortest) if old[index] != new[index]), shortest)
    tail = next((back for back in range(shortest - head) if old[~back] != new[~back]), shortest - head)
    yield True, slice(head), slice(head)
    middles = old[head : len(old) - tail], new[head : len(new) - tail]
    matcher = SequenceMatcher(None, *middles, autojunk=len(middles[1]) > _MAX_EXACT)
    for tag, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        yield tag == "equal", slice(head + old_start, head + old_end), slice(head + new_start, head + new_end)
    yield True, slice(len(old) - tail, None), slice(len(new) - tail, None)


def _taken(counts: Counter[str], statement: Statement) -> bool:
    counts[statement.key] -= 1
    return counts[statement.key] >= 0


def _paired(gone: list[Statement], arrivals: list[tuple[Statement, bool]]) -> Iterator[Pair]:
    """Each arrival comes with whether it only moved here."""
    fresh = {index: each for index, (each, moved) in enumerate(arrivals) if not moved}
    rewrites = _rewrites(gone, fresh)
    yield from ((each, None) for index, each in enumerate(gone) if index not in rewrites.values())
    for index, (each, moved) in enumerate(arrivals):
        yield each if moved else gone[rewrites[index]] if index in rewrites else None, each


def _rewrites(gone: list[Statement], fresh: dict[int, Statement]) -> dict[int, int]:
    """For the index of a fresh statement, that of the one it replaces."""
    if len(gone) * len(fresh) > _MAX_PAIRS:
        return {}
    # One statement in the very place of another replaces it, whatever the words.
    counts = [sum(each.shape is not Shape.RECORD_FIELD for each in side) for side in (gone, fresh.values())]
    least = 0 if counts == [1, 1] else ALIKE
    scored = [
        # A record has each field once, so its old and new value always belong together.
        (-1 if before.shape is Shape.RECORD_FIELD else -likeness(before.key, after.key), new_index, old_index)
        for old_index, before in enumerate(gone)
        for new_index, after in fresh.items()
        if _comparable(before, after)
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
