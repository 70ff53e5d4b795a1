"""This module gathers what a page needs to show two memories side by side, and to ask which holds."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from markupsafe import Markup

from pocketleaf.library.access import Access
from pocketleaf.memory.conflicts import pairs, settling
from pocketleaf.memory.conflicts.pairs import Pair, Side
from pocketleaf.memory.learning.model.tables import Judgement, Judgements
from pocketleaf.memory.review import decide
from pocketleaf.memory.review.queue import QueueFile
from pocketleaf.web.display import diffs

# So many are shown below a file or a proposal. Those that are only close fill up to the second number.
MAX_CONFLICTS, MAX_NEIGHBOURS = 5, 2


@dataclass(frozen=True)
class ShownSide:
    side: Side
    html: Markup
    may_change: bool
    # Why its file stays as it is; empty if decisions change it.
    unwritten: str


@dataclass(frozen=True)
class PairCard:
    pair: Pair
    # The id of the entry or the proposal that is `ours`.
    id: str
    ours: ShownSide
    theirs: ShownSide
    # What the form for merging starts with, and the name of the file that gets it. A proposal has none yet.
    merged: str
    merged_into: str
    # What the language model made of the pair, if one has judged it.
    judgement: Judgement | None


def pair_card(access: Access, pair: Pair, proposal: str = "") -> PairCard:
    return PairCard(
        pair,
        proposal or pair.ours.entry.id,
        _shown(access, pair.ours),
        _shown(access, pair.theirs),
        f"{pair.ours.text}\n\n{pair.theirs.text}",
        "" if proposal else settling.merged_into(pair).entry.location.name,
        Judgements(access.grant).of(pair.key),
    )


def nearest_cards(access: Access, found: Sequence[Pair], proposal: str = "") -> list[PairCard]:
    conflicts = [each for each in found if each.sort][:MAX_CONFLICTS]
    close = [each for each in found if not each.sort][: max(MAX_NEIGHBOURS - len(conflicts), 0)]
    return [pair_card(access, each, proposal) for each in (*conflicts, *close)]


def cards_for_file(access: Access, file: QueueFile) -> list[PairCard]:
    """Return the neighbours of the words that are new in a file."""
    brought: dict[str, list[str]] = {}
    for item in file.first_screen.items:
        brought.setdefault(item.tracked.id, []).extend(
            each.new.text for each in item.change.edits if each.new
        )
    entries = access.catalog.entries.load([entry for entry, texts in brought.items() if texts])
    found: dict[str, Pair] = {}
    for pair in pairs.neighbours(access, list(entries.values())):
        is_new = pair.ours.is_whole or any(pair.ours.sentence in text for text in brought[pair.ours.entry.id])
        # Of two new lines of one file, the later is offered in the place of the earlier.
        if is_new and (pair.key not in found or pair.is_ours_newer):
            found[pair.key] = pair
    return nearest_cards(access, list(found.values()))


def _shown(access: Access, side: Side) -> ShownSide:
    text = diffs.plain_words(side.sentence)
    # Scripts without spaces have no word boundaries.
    words = (rf"(?<![A-Za-z\d]){re.escape(each)}(?![A-Za-z\d])" for each in side.marked)
    pieces = re.split(f"({'|'.join(words)})", text) if side.marked else [text]
    html = Markup().join(
        Markup("<mark>{}</mark>").format(piece) if at % 2 else piece for at, piece in enumerate(pieces)
    )
    unwritten = decide.why_file_stays(access, decide.TrackedEntry(side.entry))
    return ShownSide(side, html, side.entry.location in access.may_write, unwritten)
