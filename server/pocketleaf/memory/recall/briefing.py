"""A briefing is what a conversation starts with: standing rules, corrections, and how the last one ended."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from pocketleaf.catalog.memory_queries import EntryFilter
from pocketleaf.library.access import Access
from pocketleaf.memory.recall import passages
from pocketleaf.memory.recall.budget import (
    Recalled,
    RecalledMemory,
    confirmed,
    in_force,
    within_budget,
    without_repeats,
)
from pocketleaf.memory.recall.candidates import KINDS, RecallFilter, is_recalled
from pocketleaf.memory.recall.cues import Always, Rules
from pocketleaf.memory.recall.disputes import with_disputes
from pocketleaf.memory.recall.relevance import Relevance
from pocketleaf.memory.recall.startup_files import loaded_digests, may_read
from pocketleaf.memory.recall.weights import Trust, importance_of
from pocketleaf.memory.review.queue import unwritten
from pocketleaf.model import Entry, Kind

# With the rest of a briefing this stays below what Codex and Claude Code take from a hook.
RULES_BUDGET = 1400
CORRECTIONS_LENGTH = 2400
_HEAD_LENGTH = 200
IMPORTANT = 0.8
MAX_IMPORTANT = 3
_LOOKED_AT = 200
_CONVERSATIONS_LOOKED_AT = 5


@dataclass(frozen=True)
class Correction:
    """This is what the person decided of an entry whose file could not be changed."""

    entry: Entry
    # What now holds, and what was struck out. Both are empty if all of it was forgotten.
    added: str = ""
    removed: str = ""

    @property
    def digest(self) -> str:
        return passages.digest_of(f"{self.entry.id} {self.added} {self.removed}")


@dataclass(frozen=True)
class Briefing:
    rules: Recalled
    corrections: Sequence[Correction]
    corrections_left_out: int
    last_conversation: Entry | None


def brief(
    access: Access, working_folder: str, agent: str, known: Collection[str], *, after: str | None
) -> Briefing:
    """`after` is the session that starts. It is None for one that resumes, which knows where things stand."""
    only = RecallFilter.at(access, working_folder or "/")
    rules = list(
        without_repeats(_standing_rules(access, only), {*known, *loaded_digests(access, only, agent)})
    )
    rules = with_disputes(access, rules, only)
    corrections = [each for each in _corrections(access, working_folder, agent) if each.digest not in known]
    shown, room = [], CORRECTIONS_LENGTH
    for each in corrections:
        size = len(each.added) + len(each.removed) + _HEAD_LENGTH
        if size <= room:
            shown.append(each)
            room -= size
    last = None if after is None else _last_conversation(access, working_folder, after)
    return Briefing(
        within_budget(rules, RULES_BUDGET, len(rules)), shown, len(corrections) - len(shown), last
    )


def _standing_rules(access: Access, only: RecallFilter) -> list[RecalledMemory]:
    """Return the confirmed memories to tell always, and then the few that are important and trusted."""
    queries, marked = access.catalog.memory_queries, Rules(access.grant).always()
    here = EntryFilter(KINDS, project=only.clues)
    always = [
        *(head.id for head in queries.with_fact(here, "always", _LOOKED_AT) if head.id not in marked),
        *access.catalog.recall_queries.within(
            [one for one in marked if marked[one] is Always.IN_PROJECT], only.clues
        ),
        *(one for one in marked if marked[one] is Always.EVERYWHERE),
    ]
    heads = queries.with_fact(here, "importance", _LOOKED_AT)
    important = [head.id for head in heads if importance_of(head) >= IMPORTANT and head.id not in always]
    return [
        *confirmed(access, _weighed(access, always)),
        *[each for each in _weighed(access, important) if each.weight.trust is not Trust.UNCONFIRMED][
            :MAX_IMPORTANT
        ],
    ]


def _weighed(access: Access, ids: Sequence[str]) -> list[RecalledMemory]:
    entries = filter(is_recalled, access.catalog.entries.load(ids).values())
    return in_force(access, [(entry, Relevance(1, passages.excerpt(entry))) for entry in entries])


def _corrections(access: Access, working_folder: str, agent: str) -> Iterator[Correction]:
    for tracked in unwritten(access, _LOOKED_AT):
        entry = tracked.entry
        if not (may_read(agent, entry) and access.projects.holds_at(entry, working_folder)):
            continue
        if tracked.review.forgotten:
            yield Correction(entry)
        elif edits := tracked.unwritten:
            added = "\n".join(edit.new.text for edit in edits if edit.new)
            removed = "\n".join(edit.old.text for edit in edits if edit.old and not edit.new)
            yield Correction(entry, _shortened(added), _shortened(removed))


def _shortened(text: str) -> str:
    return text if len(text) <= passages.WHOLE_LENGTH else f"{text[: passages.WHOLE_LENGTH]}…"


def _last_conversation(access: Access, working_folder: str, session: str) -> Entry | None:
    if not (project := access.projects.at(working_folder)):
        return None
    of_project = EntryFilter([Kind.TRANSCRIPT], project=project.clues)
    earlier = access.catalog.conversations.latest(of_project, None, _CONVERSATIONS_LOOKED_AT)
    others = (each for each in earlier if not session or each.facts.session != session)
    return next(
        (each for each in others if each.facts.conversation.outcome or each.facts.conversation.question), None
    )
