"""Two versions of a text are aligned to find which statements were added, rewritten, moved and removed."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import pairwise

from pocketleaf.content.revisions.statements import Edit, Shape, Statement

# The share of words that makes one statement a rewrite of another.
MIN_SIMILARITY = 0.4

# Both searches take quadratic time, so beyond these sizes less is matched up.
_MAX_PAIRS = 2500
_MAX_EXACT = 500
_WORD = re.compile(r"[\u3040-\u9fff]|\w+")
_SUBJECT = re.compile(r"`[^`]+`|\*\*[^*]+\*\*|\[[^\]]+\]\(")

# A statement as it was and as it is.
Pair = tuple[Statement | None, Statement | None]
# Whether the statements are equal, and those of the old and of the new version.
_Run = tuple[bool, Sequence[Statement], Sequence[Statement]]


def align(old: Sequence[Statement], new: Sequence[Statement]) -> list[Pair]:
    """Pair the old statements with the new, in the order of both. One that moved leaves and arrives."""
    (old_fields, old_header, old_body), (new_fields, new_header, new_body) = parts(old), parts(new)
    by_name = {each.name: each for each in old_fields}
    fields: list[Pair] = [(by_name.pop(each.name, None), each) for each in new_fields]
    fields += [(each, None) for each in by_name.values()]
    return [*fields, *_align_part(old_header, new_header), *_align_part(old_body, new_body)]


def parts(statements: Sequence[Statement]) -> tuple[list[Statement], list[Statement], list[Statement]]:
    """Divide statements into a record's fields, the header's fields, and the body."""
    return (
        [each for each in statements if each.shape is Shape.RECORD_FIELD],
        [each for each in statements if each.shape is Shape.FIELD],
        [each for each in statements if not each.is_field],
    )


def find_moves(pairs: Sequence[Pair]) -> dict[int, int]:
    """Map the index of each statement that arrived by moving to the index at which it left."""
    left = defaultdict(list)
    for index, (old, new) in enumerate(pairs):
        if old and not new:
            left[old.is_field, old.key].append(index)
    return {
        index: places.pop(0)
        for index, (old, new) in enumerate(pairs)
        if new and not old and (places := left[new.is_field, new.key])
    }


def heading_above(pairs: Sequence[Pair], index: int, side: int) -> str:
    """Return the heading that a pair stands under in the old (0) or the new (1) version."""
    above = (pairs[each][side] for each in reversed(range(index)))
    return next((each.words for each in above if each and each.level), "")


def is_same(pair: Pair) -> bool:
    """Tell whether a statement still says the same. Its wrapping and its bullet may differ."""
    old, new = pair
    if not (old and new) or old.key != new.key:
        return False
    if Shape.ITEM not in (old.shape, new.shape):
        return old.is_field or old.indent == new.indent
    in_order = new.number in (old.number, new.ordinal, 1, None)
    return in_order and (old.indent == new.indent or (old.shape, old.depth) == (new.shape, new.depth))


def edits_between(old: Sequence[Statement], new: Sequence[Statement]) -> list[Edit]:
    return [Edit(*pair) for pair in align(old, new) if not is_same(pair)]


def similarity(first: str, second: str) -> float:
    ours, theirs = (set(_WORD.findall(text[:2000].casefold())) for text in (first, second))
    return 2 * len(ours & theirs) / (len(ours) + len(theirs) or 1)


def _align_part(old: Sequence[Statement], new: Sequence[Statement]) -> list[Pair]:
    runs = [run for before, after in _sections(old, new) for run in _runs(before, after)]
    left = {each.key for same, before, _ in runs if not same for each in before}
    moved = {each.key for same, _, after in runs if not same for each in after} & left
    # The only statement of a text replaces the only one that it had, whatever their words.
    least = 0 if len(old) == len(new) == 1 else MIN_SIMILARITY
    pairs: list[Pair] = []
    for same, before, after in runs:
        pairs += zip(before, after, strict=True) if same else _pair_up(before, after, moved, least)
    return pairs


def _sections(
    old: Sequence[Statement], new: Sequence[Statement]
) -> Iterator[tuple[Sequence[Statement], Sequence[Statement]]]:
    """Cut both at the headings that they share, so that a line moves past a heading and not the reverse."""
    ours, theirs = _unique_headings(old), _unique_headings(new)
    ours = {key: index for key, index in ours.items() if key in theirs}
    theirs = {key: index for key, index in theirs.items() if key in ours}
    keys = list(ours)
    blocks = SequenceMatcher(None, keys, list(theirs), autojunk=False).get_matching_blocks()
    cuts = [(ours[key], theirs[key]) for start, _, size in blocks for key in keys[start : start + size]]
    for (old_start, new_start), (old_end, new_end) in pairwise([(0, 0), *cuts, (len(old), len(new))]):
        yield old[old_start:old_end], new[new_start:new_end]


def _unique_headings(statements: Sequence[Statement]) -> dict[str, int]:
    headings = [(each.key, index) for index, each in enumerate(statements) if each.shape is Shape.HEADING]
    counts = Counter(key for key, _ in headings)
    return {key: index for key, index in headings if counts[key] == 1}


def _runs(old: Sequence[Statement], new: Sequence[Statement]) -> Iterator[_Run]:
    shortest = min(len(old), len(new))
    head = next((index for index in range(shortest) if old[index].key != new[index].key), shortest)
    rest = shortest - head
    tail = next((back for back in range(rest) if old[~back].key != new[~back].key), rest)
    yield True, old[:head], new[:head]
    before, after = old[head : len(old) - tail], new[head : len(new) - tail]
    matcher = SequenceMatcher(
        None, [each.key for each in before], [each.key for each in after], autojunk=len(after) > _MAX_EXACT
    )
    for tag, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        yield tag == "equal", before[old_start:old_end], after[new_start:new_end]
    yield True, old[len(old) - tail :], new[len(new) - tail :]


def _pair_up(
    removed: Sequence[Statement], added: Sequence[Statement], moved: set[str], least: float
) -> Iterator[Pair]:
    old_start = new_start = 0
    for old_index, new_index in [*_rewrites(removed, added, moved, least), (len(removed), len(added))]:
        yield from ((each, None) for each in removed[old_start:old_index])
        yield from ((None, each) for each in added[new_start:new_index])
        if old_index < len(removed):
            yield removed[old_index], added[new_index]
        old_start, new_start = old_index + 1, new_index + 1


def _rewrites(
    removed: Sequence[Statement], added: Sequence[Statement], moved: set[str], least: float
) -> list[tuple[int, int]]:
    """Return the indexes of the statements that replace each other, the most alike first served."""
    if len(removed) * len(added) > _MAX_PAIRS:
        return []
    in_place = len(removed) == len(added) == 1
    scored = [
        (-_likeness(old, new, in_place), old_index, new_index)
        for old_index, old in enumerate(removed)
        for new_index, new in enumerate(added)
        if old.key not in moved and new.key not in moved
    ]
    found: list[tuple[int, int]] = []
    for score, old_index, new_index in sorted(scored):
        if -score >= least and all((old_index - old) * (new_index - new) > 0 for old, new in found):
            found.append((old_index, new_index))
    return sorted(found)


def _likeness(old: Statement, new: Statement, in_place: bool) -> float:
    if old.is_field:
        return 1 if old.mark.strip() == new.mark.strip() else -1
    if (bool(old.level), old.is_table_head) != (bool(new.level), new.is_table_head):
        return -1
    # In the very place of another, little is needed. A heading or a table's head needs nothing.
    if in_place and (old.level or old.is_table_head or _long_words(old) & _long_words(new)):
        return 1
    score = similarity(old.key, new.key)
    if old.depth != new.depth:
        return score if score > 2 * MIN_SIMILARITY else 0
    # Items of a list of files or terms keep the name that they start with.
    subject = _SUBJECT.match(old.key)
    return max(score, MIN_SIMILARITY) if subject and new.key.startswith(subject[0]) else score


def _long_words(statement: Statement) -> set[str]:
    return {word for word in _WORD.findall(statement.key[:2000].casefold()) if len(word) > 4}
