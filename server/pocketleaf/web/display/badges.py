"""This module makes the badges that show an entry's status, trust and outcomes."""

from collections.abc import Iterable

from pocketleaf.formats.fields import as_text
from pocketleaf.library.access import Access
from pocketleaf.memory.recall import explanations
from pocketleaf.memory.recall.explanations import Explanation
from pocketleaf.memory.recall.outcomes import SkillStage
from pocketleaf.memory.recall.weights import Trust, Weight
from pocketleaf.model import Entry
from pocketleaf.web.display.facts import format_fact, label_for
from pocketleaf.web.display.text import counted

# The words, and the class of their colour.
Badge = tuple[str, str]

_TRUST = {
    Trust.AUTHORITATIVE: ("Confirmed by you", "ok"),
    Trust.TRUSTED: ("Trusted", "ok"),
}
_TONES = {
    **dict.fromkeys(("accepted", "approved", "active", "validated", "proven", "complete", "success"), "ok"),
    **dict.fromkeys(
        ("superseded", "partly superseded", "deprecated", "rejected", "retired", "failure"), "warn"
    ),
}
_MAX_BADGES = 8
_STAGE_TONES = {SkillStage.CANDIDATE: "", SkillStage.ACTIVE: "ok", SkillStage.RETIRED: "warn"}


def fact_badges(entry: Entry) -> list[Badge]:
    """Return the badges for what an entry says of itself, such as its status."""
    facts, other = entry.facts, entry.facts.other
    outcome = other.get("outcome", [])
    outcomes = outcome if isinstance(outcome, list) else as_text(outcome).split(",")
    words = [as_text(value).strip() for value in (facts.status, facts.lesson_type, *outcomes)]
    found = [(label_for(word), _TONES.get(word.lower(), "")) for word in words if word]
    if "success_rate" in other:
        sample = f" of {as_text(other['sample_size'])}" if "sample_size" in other else ""
        found.append((f"Works in {format_fact('success_rate', other['success_rate']).text}{sample}", ""))
    if facts.starred:
        found.append(("Starred", "ok"))
    if facts.secrets:
        found.append(("Holds a secret", "warn"))
    return found[:_MAX_BADGES]


def badges_by_entry(access: Access, entries: Iterable[Entry]) -> dict[str, list[Badge]]:
    explained = explanations.explain_all(access, list(entries))
    return {entry: ranking_badges(explanation) for entry, explanation in explained.items()}


def ranking_badges(explanation: Explanation) -> list[Badge]:
    badges = weight_badges(explanation.weight)
    # An entry's own status has a badge already.
    if explanation.obsolescence and not explanation.obsolescence.own_status:
        badges.append((explanation.obsolescence.reason.capitalize(), "warn"))
    if explanation.times_recalled:
        badges.append((f"Recalled {counted(explanation.times_recalled, 'time')}", ""))
    return badges


def weight_badges(weight: Weight) -> list[Badge]:
    """Return the badges of a weight. Most entries are unconfirmed, so that has none."""
    record = weight.record
    badges = [_TRUST[weight.trust]] if weight.trust in _TRUST else []
    if weight.awaits_review:
        badges.append(("Not reviewed", "warn"))
    if record.stage:
        badges.append((record.stage.capitalize(), _STAGE_TONES[record.stage]))
    if record.outcomes:
        badges.append((f"Helped {record.tally.successes} of {record.tally.total}", ""))
    return badges
