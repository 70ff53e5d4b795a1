"""After another program has moved files, the person is offered to have the links to them updated."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache

from pocketleaf.content.relinking import Relinker
from pocketleaf.library.access import Access
from pocketleaf.library.writing import links
from pocketleaf.library.writing.links import LinkCount, Reverts
from pocketleaf.model import Location, SourceName
from pocketleaf.state.moves import Move, Moves


@dataclass(frozen=True)
class Offer:
    """An Offer holds the moves in one source whose links may be left, each with where the thing is now."""

    moves: list[Move]
    relinker: Relinker
    # By where each note was before the moves.
    broken: Counter[Location]

    @property
    def source(self) -> SourceName:
        return self.moves[0].origin.source


def may_have_offers(access: Access) -> bool:
    return bool(_offered(access))


def offers(access: Access, about: Location | None = None) -> Iterator[Offer]:
    """Yield each source's offer, or only one that concerns a moved file."""
    by_source: dict[SourceName, list[Move]] = {}
    for move in _offered(access):
        by_source.setdefault(move.origin.source, []).append(move)
    for source, moves in by_source.items():
        if about and not any(move.target in about.lineage for move in moves):
            continue
        offer, state = _offer(access, moves), access.catalog.progress.source(source)
        if offer.broken:
            yield offer
        elif state.scanned and not (state.unread or access.is_scanning(state) or access.writable.excluded):
            Moves(access.grant).settle(moves)  # The other program has seen to them.


def accept(access: Access, source: SourceName) -> tuple[LinkCount, Reverts]:
    """Rewrite the links, and return also what `links.revert` needs to take that back."""
    access.source_to_write(source)
    if not (moves := [move for move in _offered(access) if move.origin.source == source]):
        return LinkCount(), Reverts()
    offer = _offer(access, moves)
    count, rewritten = links.rewrite(access, offer.relinker, offer.broken, Reverts())
    if not count.broken:
        Moves(access.grant).settle(moves)
    return count, Reverts(rewritten)


def decline(access: Access, source: SourceName) -> None:
    access.source_to_write(source)
    Moves(access.grant).settle([move for move in _offered(access) if move.origin.source == source])


def _offered(access: Access) -> list[Move]:
    return [move for move in Moves(access.grant).offered() if move.target in access.writable]


def _offer(access: Access, moves: list[Move]) -> Offer:
    source, catalog, log = moves[0].origin.source, access.catalog.links, Moves(access.grant)
    current = [replace(move, target=log.now_at(move.target, move.id)) for move in moves]
    # Of a file that was renamed twice, links have the first name.
    current = [
        move for move in reversed(current) if move.target.source == source and move.target != move.origin
    ]
    relocation, now = links.relocation_of(current, {}), catalog.resolver(source)
    back = relocation.reversed
    relinker = Relinker(
        now.after(back, source), now, relocation, cache(catalog.in_repository), only_broken=True
    )
    affected = [(back.of(note), link) for note, link in catalog.affected_by(source, relocation)]
    return Offer(current or moves, relinker, links.lost_links(relinker, affected))
