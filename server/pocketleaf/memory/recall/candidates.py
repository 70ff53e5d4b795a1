"""This module picks the candidates that recall has to judge for a text."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from pocketleaf.errors import Rebuilding
from pocketleaf.library.access import Access
from pocketleaf.memory.recall.relevance import Question
from pocketleaf.memory.recall.words import Term, key_terms, stem_sequence
from pocketleaf.model import Entry, Kind, entry_id
from pocketleaf.search import Candidates

KINDS = (Kind.MEMORY, Kind.INSTRUCTIONS, Kind.REFLECTION, Kind.DECISION, Kind.SKILL, Kind.DIARY)
# Of a long prompt, the start and the end count: between them lies whatever was pasted.
END_LENGTH = 1500
MAX_WORDS = 120
JUDGED = 40
JUDGED_LENGTH = 80_000
_SHORT_LENGTH = 2000
# When only a project or a namespace is wanted, these are looked through for its entries.
_NARROWED = 5000
_UNINDEXED = 100


@dataclass(frozen=True)
class RecallFilter:
    kinds: Sequence[Kind] = ()
    project: str = ""
    namespace: str = ""


def ends_of(text: str) -> str:
    return text if len(text) <= 2 * END_LENGTH else f"{text[:END_LENGTH]}\n{text[-END_LENGTH:]}"


def gather(
    access: Access,
    text: str,
    recall_filter: RecallFilter,
    also: Sequence[str] = (),
    *,
    needs_index: bool = True,
) -> tuple[Question, list[Entry]]:
    """Return the question and its candidates. `also` names entries to judge whatever their words and kind."""
    kinds = recall_filter.kinds or KINDS
    terms, recall_queries = _terms(text), access.catalog.recall_queries
    # Asked before the index, so that nothing slips between the two.
    fresh = recall_queries.unindexed(kinds, _UNINDEXED)
    limit = _NARROWED if recall_filter.project or recall_filter.namespace else JUDGED
    weights = {term.typed: term.weight for term in terms.values()}
    found = access.index.candidates(weights, kinds, limit)
    if found is None and needs_index:
        raise Rebuilding("The search index is being built. Try again in a moment.")
    found = found or Candidates()
    ids = recall_queries.within([*also, *fresh, *found.ids], recall_filter.project, recall_filter.namespace)
    ids = list(dict.fromkeys(ids))[: len(also) + len(fresh) + JUDGED]
    loaded = access.catalog.entries.load(ids)
    entries = (
        entry
        for entry in map(loaded.get, ids)
        if entry and (entry.kind in kinds if recall_filter.kinds else entry.id in also or is_recalled(entry))
    )
    return Question(terms, found.frequencies, found.total), list(_within_time_budget(entries, also))


def is_recalled(entry: Entry) -> bool:
    """Tell whether recall looks at an entry unasked. It does not at a person's own diary."""
    if entry.kind is Kind.DIARY:
        return bool(entry.facts.agent or entry.facts.has_reasoning or entry.facts.type)
    return entry.kind in KINDS and not entry.part


def _terms(text: str) -> Mapping[str, Term]:
    terms = list(key_terms(ends_of(text)).items())
    return dict(terms if len(terms) <= MAX_WORDS else terms[: MAX_WORDS // 2] + terms[-MAX_WORDS // 2 :])


def _within_time_budget(entries: Iterable[Entry], also: Sequence[str]) -> Iterator[Entry]:
    """Pass on the short texts, and of the long ones only the likeliest, as a prompt is waiting."""
    room = JUDGED_LENGTH
    for entry in entries:
        if len(entry.full_text) <= _SHORT_LENGTH or entry.id in also:
            yield entry
        elif room > 0:
            room -= len(entry.full_text)
            yield entry


MAX_TRIGGER_LENGTH = 60


def triggers_in_indexes(access: Access, said: str) -> dict[str, str]:
    """Return the triggers in the stemmed prompt `said`, by the id of the entry that each leads to."""
    hits = [
        (index, entry_id(target), keyword)
        for index, target, keyword in access.catalog.recall_queries.keywords(said)
        if _holds(said, keyword)
    ]
    indexes = access.catalog.entries.load(list({index for index, _, _ in hits}))
    # The title and gist in a list of links describe a file, but are no triggers.
    return {
        target: keyword
        for index, target, keyword in hits
        if index in indexes
        and any("|" in line and keyword in line for line in indexes[index].text.split("\n"))
    }


def trigger_in_header(entry: Entry, said: str) -> str:
    return next((keyword for keyword in entry.facts.triggers if _holds(said, keyword)), "")


def _holds(said: str, keyword: str) -> bool:
    return len(keyword) <= MAX_TRIGGER_LENGTH and stem_sequence(keyword) in said and bool(key_terms(keyword))
