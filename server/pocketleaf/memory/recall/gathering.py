"""The entries that recall has to judge for a text."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from pocketleaf.errors import Rebuilding
from pocketleaf.library.access import Access
from pocketleaf.memory.recall.relevance import Question
from pocketleaf.memory.recall.words import Term, telling
from pocketleaf.model import Entry, Kind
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
class Narrowing:
    kinds: Sequence[Kind] = ()
    project: str = ""
    namespace: str = ""


def ends_of(text: str) -> str:
    return text if len(text) <= 2 * END_LENGTH else f"{text[:END_LENGTH]}\n{text[-END_LENGTH:]}"


def gather(
    access: Access, text: str, narrowing: Narrowing, also: Sequence[str] = (), *, needs_index: bool = True
) -> tuple[Question, list[Entry]]:
    """`also` names entries to judge whatever their words and their kind."""
    kinds = narrowing.kinds or KINDS
    terms, recollection = _terms(text), access.catalog.recollection
    # Asked before the index, so that nothing slips between the two.
    fresh = recollection.unindexed(kinds, _UNINDEXED)
    limit = _NARROWED if narrowing.project or narrowing.namespace else JUDGED
    weights = {term.typed: term.weight for term in terms.values()}
    found = access.index.candidates(weights, kinds, limit)
    if found is None and needs_index:
        raise Rebuilding("The search index is being built. Try again in a moment.")
    found = found or Candidates()
    ids = recollection.within([*also, *fresh, *found.ids], narrowing.project, narrowing.namespace)
    ids = list(dict.fromkeys(ids))[: len(also) + len(fresh) + JUDGED]
    loaded = access.catalog.entries.load(ids)
    entries = (
        entry
        for entry in map(loaded.get, ids)
        if entry and (entry.kind in kinds if narrowing.kinds else entry.id in also or is_recalled(entry))
    )
    return Question(terms, found.frequencies, found.total), list(_affordable(entries, also))


def is_recalled(entry: Entry) -> bool:
    """A person's own diary goes to an agent only when it asks for that kind."""
    if entry.kind is Kind.DIARY:
        return bool(entry.facts.agent or entry.facts.has_reasoning or entry.facts.type)
    return entry.kind in KINDS and not entry.part


def _terms(text: str) -> Mapping[str, Term]:
    terms = list(telling(ends_of(text)).items())
    return dict(terms if len(terms) <= MAX_WORDS else terms[: MAX_WORDS // 2] + terms[-MAX_WORDS // 2 :])


def _affordable(entries: Iterable[Entry], also: Sequence[str]) -> Iterator[Entry]:
    """Of long texts only the likeliest, as a prompt is waiting."""
    room = JUDGED_LENGTH
    for entry in entries:
        if len(entry.full_text) <= _SHORT_LENGTH or entry.id in also:
            yield entry
        elif room > 0:
            room -= len(entry.full_text)
            yield entry
