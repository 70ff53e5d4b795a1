"""Two versions that came from one text are merged, statement by statement."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator

from pocketleaf.content.revisions.alignment import align, find_moves, is_same
from pocketleaf.content.revisions.joining import Pick, join
from pocketleaf.content.revisions.statements import Statement
from pocketleaf.content.revisions.wording import Wording

# It is given ours and theirs where both changed a statement, and returns one. None stands for a removal.
Resolver = Callable[[Statement | None, Statement | None], Statement | None]


def take_ours(ours: Statement | None, theirs: Statement | None) -> Statement | None:
    return ours


def take_theirs(ours: Statement | None, theirs: Statement | None) -> Statement | None:
    return theirs


def merge(base: Wording, ours: Wording, theirs: Wording, resolve: Resolver) -> Wording:
    """Return the text with the changes of both. Of two additions at one place, ours comes first."""
    if ours in (base, theirs):
        return theirs
    if theirs == base:
        return ours
    return join([theirs, ours, base], list(_picks(base, _Side(base, ours), _Side(base, theirs), resolve)))


class _Side:
    """This is what one version has made of each statement of the base, by that statement's index."""

    def __init__(self, base: Wording, version: Wording) -> None:
        indexes = {id(each): index for index, each in enumerate(base.statements)}
        pairs = align(base.statements, version.statements)
        moves = find_moves(pairs)
        self.now: dict[int, Statement] = {}
        self.moved: set[int] = set()
        # What stands before that statement: new ones, and the indexes of those that were moved there.
        self.before: dict[int, list[Statement | int]] = defaultdict(list)
        following = 0
        for at, (old, new) in enumerate(pairs):
            if old:
                following = max(following, indexes[id(old)] + 1)
            if new and (origin := old or (at in moves and pairs[moves[at]][0])):
                self.now[index := indexes[id(origin)]] = new
                if not old:
                    self.moved.add(index)
                    self.before[following].append(index)
            elif new:
                self.before[following].append(new)

    def brought(self, base: Wording) -> Counter[str]:
        """Count the words that this version has and the base lacks, by their keys."""
        added = (each for here in self.before.values() for each in here if isinstance(each, Statement))
        rewritten = (new for index, new in self.now.items() if new.key != base.statements[index].key)
        return Counter(each.key for each in (*added, *rewritten))


def _picks(base: Wording, ours: _Side, theirs: _Side, resolve: Resolver) -> Iterator[Pick]:
    def pick(index: int) -> Iterator[Pick]:
        old, mine, other = base.statements[index], ours.now.get(index), theirs.now.get(index)
        if chosen := _merged(old, mine, other, resolve):
            yield Pick(chosen, [other, mine, old])

    twice = theirs.brought(base)
    for index in range(len(base.statements) + 1):
        for each in ours.before[index]:
            if isinstance(each, int):
                yield from () if each in theirs.moved else pick(each)
            elif twice[each.key]:
                twice[each.key] -= 1
            else:
                yield Pick(each, [None, each, None])
        for each in theirs.before[index]:
            yield from pick(each) if isinstance(each, int) else [Pick(each, [each, None, None])]
        if index < len(base.statements) and index not in ours.moved and index not in theirs.moved:
            yield from pick(index)


def _merged(
    old: Statement, ours: Statement | None, theirs: Statement | None, resolve: Resolver
) -> Statement | None:
    if ours and ours.text == old.text:
        return theirs
    if is_same((old, theirs)):
        return ours
    if is_same((old, ours)) or is_same((ours, theirs)) or not (ours or theirs):
        return theirs
    return resolve(ours, theirs)
