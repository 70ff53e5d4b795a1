"""These queries tell a person why an entry ranks as it does, and when agents were given it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from pocketleaf.library.access import Access
from pocketleaf.memory.recall.added_cues import AddedCues
from pocketleaf.memory.recall.candidates import is_recalled
from pocketleaf.memory.recall.cues import RuleMarks, Rules
from pocketleaf.memory.recall.log import RecallLog, RecallRecord, Verdicts
from pocketleaf.memory.recall.obsolete import Obsolescence, find_obsolete
from pocketleaf.memory.recall.weights import Weight, weights_of
from pocketleaf.model import Entry

SHOWN = 5


@dataclass(frozen=True)
class CueSettings:
    marks: RuleMarks
    # Who gave the entry its cues. It is empty for those of its file.
    added_by: str
    # The commands and files that stand in for `before` cues.
    quoted: Sequence[str]
    may_edit: bool


@dataclass(frozen=True)
class Explanation:
    weight: Weight
    obsolescence: Obsolescence | None
    times_recalled: int
    successor: Entry | None = None
    recalls: Sequence[RecallRecord] = ()
    # Whether each recall that the person judged helped.
    verdicts: Sequence[bool] = ()
    cues: CueSettings | None = None


def explain_all(access: Access, heads: Sequence[Entry]) -> dict[str, Explanation]:
    """Explain briefly those entries of a list that recall looks at."""
    entries = list(filter(is_recalled, heads))
    if not entries:
        return {}
    lookup, outdated = weights_of(access, entries), find_obsolete(access, entries)
    times = RecallLog(access.grant).counts(list(lookup))
    return {one: Explanation(weight, outdated.get(one), times.get(one, 0)) for one, weight in lookup.items()}


def explain(access: Access, entry: Entry) -> Explanation | None:
    if not (found := explain_all(access, [entry]).get(entry.id)):
        return None
    newer = found.obsolescence.successor if found.obsolescence else ""
    recalls = RecallLog(access.grant).latest(entry.id, SHOWN)
    return replace(
        found,
        successor=access.catalog.entries.heads([newer]).get(newer),
        recalls=recalls,
        verdicts=[helped for _, _, helped in Verdicts(access.grant).of([entry.id])],
        cues=cue_settings(access, entry),
    )


def cue_settings(access: Access, entry: Entry) -> CueSettings:
    added = AddedCues(access.grant).of([entry.id]).get(entry.id)
    in_force = added and (added.when, added.before) == (entry.facts.when, entry.facts.before)
    return CueSettings(
        Rules(access.grant).of(entry.id),
        (added.agent or "You") if added and in_force else "",
        access.catalog.recall_queries.quoted_by(entry.id),
        access.limits.review and entry.location in access.may_write,
    )
