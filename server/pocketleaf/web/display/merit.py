"""A memory's trust and record, in words."""

from collections.abc import Iterable

from pocketleaf.library.access import Access
from pocketleaf.memory.recall import explanations
from pocketleaf.memory.recall.explanations import Explanation
from pocketleaf.memory.recall.outcomes import Stage
from pocketleaf.memory.recall.weights import Trust, Weight
from pocketleaf.model import Entry
from pocketleaf.web.display.amounts import counted

# The words, and the class of their colour.
Badge = tuple[str, str]

_TRUST = {
    Trust.AUTHORITATIVE: ("Confirmed by you", "ok"),
    Trust.TRUSTED: ("Trusted", "ok"),
    Trust.UNCONFIRMED: ("Unconfirmed", ""),
}
_STAGE_TONES = {Stage.CANDIDATE: "", Stage.ACTIVE: "ok", Stage.RETIRED: "warn"}


def badges_by_entry(access: Access, entries: Iterable[Entry]) -> dict[str, list[Badge]]:
    return {
        entry: badges_of(found) for entry, found in explanations.explain_all(access, list(entries)).items()
    }


def badges_of(explanation: Explanation) -> list[Badge]:
    badges = merit_badges(explanation.weight)
    # An entry's own status has a badge already.
    if explanation.obsolescence and not explanation.obsolescence.own_status:
        badges.append((explanation.obsolescence.reason.capitalize(), "warn"))
    if explanation.times_recalled:
        badges.append((f"Recalled {counted(explanation.times_recalled, 'time')}", ""))
    return badges


def merit_badges(merit: Weight) -> list[Badge]:
    (trust, tone), record = _TRUST[merit.trust], merit.record
    badges = [(f"{trust}, not reviewed", "warn") if merit.awaits_review else (trust, tone)]
    if record.stage:
        badges.append((record.stage.capitalize(), _STAGE_TONES[record.stage]))
    if record.outcomes:
        badges.append((f"Helped {record.tally.successes} of {record.tally.total}", ""))
    return badges
