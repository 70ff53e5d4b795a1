"""A person settles a pair with Replace it, Merge or Both hold. Each is one decision, which can be undone."""

from pocketleaf.content.revisions.joining import with_statements
from pocketleaf.content.secrets import mask
from pocketleaf.content.text import one_line
from pocketleaf.errors import BadInput
from pocketleaf.formats.reading.markdown import title_and_rest
from pocketleaf.library.access import Access
from pocketleaf.memory.conflicts.pairs import Pair, Side
from pocketleaf.memory.conflicts.tables import SettledPairs
from pocketleaf.memory.review import decide, queue
from pocketleaf.memory.review.decide import Correction, Decision, DecisionTransaction, TrackedEntry

_SUMMARY_LENGTH = 150


def both_hold(access: Access, pair: Pair) -> Decision:
    # Whoever may change one of the two could end the conflict anyway.
    own = pair.ours if pair.ours.entry.location in access.may_write else pair.theirs
    with decide.open_transaction(access, "Both hold", _title(pair.theirs), []) as transaction:
        transaction.concern(own.entry.location)
    SettledPairs(access.grant).add(pair.key, transaction.decision.id)
    return transaction.decision


def replace(access: Access, pair: Pair) -> Decision:
    """Retire `theirs`. If `ours` waits for review, it goes on waiting."""
    files = decide.files_of(access, [pair.theirs.entry])
    with decide.open_transaction(access, "Replaced", _title(pair.theirs), files) as transaction:
        retire(transaction, pair.theirs)
    return transaction.decision


def merge(access: Access, pair: Pair, text: str) -> Decision:
    """Put the person's words in the place of one side, and retire the other."""
    words = Correction(text)
    words.check()
    if not any(map(str.isalnum, words.clean)):
        raise BadInput("The text is empty. Say what holds.")
    kept, retired = merged_into(pair), pair.theirs if merged_into(pair) is pair.ours else pair.ours
    files = decide.files_of(access, [kept.entry, retired.entry])
    with decide.open_transaction(access, "Merged", _title(kept), files) as transaction:
        # Both are checked before either is changed.
        tracked, other = _as_shown(access, kept), _as_shown(access, retired)
        if tracked.id == other.id:
            _reword(transaction, tracked, {retired.sentence: "", kept.sentence: words.clean})
        else:
            _rewrite(transaction, tracked, kept, words.clean)
            _retire(transaction, transaction.current(other), retired)
    return transaction.decision


def merged_into(pair: Pair) -> Side:
    """Return the side that gets the merged words: one that holds everywhere, else a memory of its own."""
    return max((pair.ours, pair.theirs), key=lambda side: (not side.entry.project, side.is_whole))


def retire(transaction: DecisionTransaction, side: Side) -> None:
    """Forget a memory, or take one sentence out of a file that says more."""
    _retire(transaction, _as_shown(transaction.access, side), side)


def _retire(transaction: DecisionTransaction, tracked: TrackedEntry, side: Side) -> None:
    if side.is_whole:
        decide.forget_entry(transaction, tracked, is_wrong=False)
    else:
        _reword(transaction, tracked, {side.sentence: ""})


def _rewrite(transaction: DecisionTransaction, tracked: TrackedEntry, side: Side, text: str) -> None:
    if side.is_whole:
        title, rest = title_and_rest(text)
        summary = one_line(f"{title} {rest}", _SUMMARY_LENGTH)
        decide.rewrite_entry(transaction, tracked, Correction(text, summary, title))
    else:
        _reword(transaction, tracked, {side.sentence: text})


def _reword(transaction: DecisionTransaction, tracked: TrackedEntry, sentences: dict[str, str]) -> None:
    wording = tracked.current
    for old, new in sentences.items():
        holding = [(at, each) for at, each in enumerate(wording.statements) if old in each.words]
        if not holding:
            raise queue.outdated(tracked)
        at, statement = min(holding, key=lambda found: (found[1].is_field, len(found[1].words)))
        before, _, after = statement.words.partition(old)
        words = " ".join(filter(None, (before.rstrip(), " ".join(new.split()), after.lstrip())))
        has_words = any(map(str.isalnum, words))
        wording = with_statements(wording, {at: statement.mark + words if has_words else ""})
    if tracked.entry.key and not wording.text.strip():
        decide.forget_entry(transaction, tracked, is_wrong=False)
    else:
        decide.carry_out(transaction, [tracked.reword(wording)])


def _as_shown(access: Access, side: Side) -> TrackedEntry:
    """Read the file again, and refuse if it no longer has the words that were shown."""
    tracked = decide.reread_target(access, decide.find_target(access, side.entry.id)).tracked
    text = mask(tracked.given.text)
    if not (text.split() == mask(side.entry.text).split() if side.is_whole else side.sentence in text):
        raise queue.outdated(tracked)
    return tracked


def _title(side: Side) -> str:
    return side.entry.title if side.is_whole else one_line(side.sentence, 100)
