"""This module checks a proposal against its conversations and the memory, and lists those that wait."""

import secrets
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import StrEnum

from pocketleaf.content.cues import MAX_CUES
from pocketleaf.content.secrets import mask
from pocketleaf.errors import BadInput, NotFound, Rebuilding, Refused
from pocketleaf.library import files
from pocketleaf.library.access import Access
from pocketleaf.memory import likeness
from pocketleaf.memory.learning import gemini_inbox, messages
from pocketleaf.memory.learning.tables import Proposal, Proposals, Status, Suggestion
from pocketleaf.memory.recall import cues, passages, selection
from pocketleaf.memory.recall.candidates import RecallFilter, is_recalled
from pocketleaf.memory.review import queue
from pocketleaf.model import Entry, Kind, Project

MAX_WAITING = 10
# So many more are held back until there is room.
MAX_STORED = 500
MAX_QUOTES = 10
MAX_REPLACED = 10
# As a project's name, this says that it holds in all of them.
EVERYWHERE = "*"

# With a cue or a message in common, fewer words have to agree.
_WITH_SUPPORT = 0.3
_SAME_MEANING = 0.75


@dataclass(frozen=True)
class QuoteRef:
    conversation: str
    text: str


@dataclass(frozen=True)
class Draft:
    text: str
    quotes: Sequence[QuoteRef]
    origin: str
    kind: Kind = Kind.MEMORY
    # Without one, it holds in the project of its conversations.
    project: str = ""
    when: Sequence[str] = ()
    before: Sequence[str] = ()
    replaces: Sequence[str] = ()


class Effect(StrEnum):
    PROPOSED = "proposed"
    # One that waits says the same, and has got the quotes.
    STRENGTHENED = "strengthened"
    # A memory says this already, so the person is offered their words as a cue for it.
    REPEATED = "repeated"
    # The person has decided on this before.
    OVERRULED = "overruled"


@dataclass(frozen=True)
class Outcome:
    effect: Effect
    proposal: Proposal


def propose(access: Access, draft: Draft) -> Outcome:
    access.grant.require_write()
    new = _checked(access, draft)
    table = Proposals(access.grant)
    with access.locks.hold("proposals"):
        known = [each for each in table.with_status(*Status) if each.location in access.may_write]
        waiting = [each for each in known if each.status is Status.WAITING]
        if decided := _same(access, new, [each for each in known if _settles(each, new)]):
            return Outcome(Effect.OVERRULED, replace(new, id=decided.id, status=decided.status))
        if queue.rejecting(access, new.suggestion.text):
            return Outcome(Effect.OVERRULED, replace(new, status=Status.REJECTED))
        named = (each for each in waiting if each.id in draft.replaces)
        if same := next(named, None) or _same(access, new, waiting):
            table.put(_strengthened(same, new))
            return Outcome(Effect.STRENGTHENED, table.get(same.id) or same)
        if len(waiting) >= MAX_STORED:
            raise Refused(
                f"{MAX_STORED} proposals wait already. The user has to decide on some of them first."
            )
        table.put(new)
    return Outcome(Effect.REPEATED if new.suggestion.repeats else Effect.PROPOSED, new)


def waiting(access: Access, project: Project | None = None, *, decidable: bool = True) -> list[Proposal]:
    """Return the proposals that wait: at most ten, those said in the most conversations first."""
    access = access.within(access.may_write) if decidable else access
    found = [*Proposals(access.grant).with_status(Status.WAITING), *gemini_inbox.waiting(access)]
    strongest = sorted(found, key=lambda each: (-each.conversations, -each.changed, each.id))[:MAX_WAITING]
    return [each for each in strongest if not project or each.suggestion.project in project.ids]


def find(access: Access, wanted: str) -> Proposal | None:
    stored = Proposals(access.grant).get(wanted)
    return stored or next((each for each in gemini_inbox.waiting(access) if each.id == wanted), None)


def count_to_review(access: Access) -> int:
    """Count the screens that Review has for the asker: the files that wait, and the proposals."""
    return queue.count_files(access, queue.QueueFilter(decidable=True)) + len(waiting(access))


def _checked(access: Access, draft: Draft) -> Proposal:
    text = mask(draft.text.replace("\r\n", "\n").strip())
    if not any(map(str.isalnum, text)):
        raise BadInput("text has no words. Give what is to be remembered.")
    if not 0 < len(draft.quotes) <= MAX_QUOTES:
        raise BadInput(f"quotes needs 1 to {MAX_QUOTES} passages of the user's messages.")
    sources = [messages.find_conversation(access, quote.conversation) for quote in draft.quotes]
    for conversation in sources:
        access.grant.require_right(conversation.location)
    quotes = [
        messages.evidence_of(access, each, quote.text)
        for each, quote in zip(sources, draft.quotes, strict=True)
    ]
    project = _project(access, draft.project, sources)
    replaced = _replaced(access, draft.replaces)
    suggestion = Suggestion(
        text,
        draft.kind,
        when=cues.checked("when", draft.when),
        before=cues.checked("before", draft.before),
        replaces=tuple(each.id for each in replaced),
    ).within(project)
    if not replaced and (memory := _memory_that_says(access, suggestion)):
        suggestion = replace(suggestion, repeats=memory.id)
    return Proposal(secrets.token_hex(10), sources[0].location, draft.origin, time.time(), suggestion, quotes)


def _project(access: Access, named: str, conversations: Sequence[Entry]) -> Project | None:
    """Return the project that is named, or else the one in which all of it was said."""
    own = {each.project for each in conversations}
    if not named or named == EVERYWHERE:
        return own.pop() if len(own) == 1 and not named else None
    if len(meant := own.intersection(access.projects.matching(named))) == 1:
        return meant.pop()
    try:
        return access.projects.find(named)
    except NotFound as error:
        raise BadInput(f"project: {error} Leave it out, or give {EVERYWHERE} for all projects.") from None


def _replaced(access: Access, ids: Sequence[str]) -> list[Entry]:
    if len(ids) > MAX_REPLACED:
        raise BadInput(f"replaces takes at most {MAX_REPLACED} ids.")
    found = []
    for wanted in dict.fromkeys(ids):
        if Proposals(access.grant).get(wanted):
            continue
        try:
            entry = files.entry(access, wanted)
        except NotFound:
            raise BadInput(f"replaces: there is no memory with the id {wanted}.") from None
        access.grant.require_right(entry.location)
        if not is_recalled(entry) or passages.has_many_statements(entry):
            raise BadInput(f"replaces: {entry.title} is not one memory, so it can't be replaced as a whole.")
        found.append(entry)
    return found


def _memory_that_says(access: Access, suggestion: Suggestion) -> Entry | None:
    request = selection.RecallRequest(
        suggestion.text, RecallFilter.named(access, suggestion.project), limit=3
    )
    with suppress(Rebuilding):
        for memory in selection.recall(access, request).memories:
            entry = memory.entry
            own = [
                entry.title,
                passages.description_of(entry),
                *(each.text for each in passages.statements_of(entry)[:2]),
            ]
            said = own if memory.is_one_thought else [each.text for each in memory.fit.passages]
            if any(
                _says_the_same(access, suggestion.text, each, likeness.SAME_SUBJECT + 0.1)
                for each in said
                if each
            ):
                return entry
    return None


def _settles(decided: Proposal, new: Proposal) -> bool:
    """Tell whether a decision also answers a new proposal, should that say the same.

    One that was kept does so only for the very messages that it quoted: said again, it was not recalled.
    """
    is_old = {(each.location, each.offset) for each in new.quotes} <= {
        (each.location, each.offset) for each in decided.quotes
    }
    is_kept = decided.status in (Status.KEPT, Status.CORRECTED)
    is_other_project = new.suggestion.project and decided.suggestion.project not in (
        "",
        new.suggestion.project,
    )
    if decided.status is Status.REJECTED:
        # That a cue was not wanted says nothing against the memory's words, nor of other messages.
        return is_old if decided.suggestion.repeats else not is_other_project
    return is_kept and is_old


def _same(access: Access, new: Proposal, others: Sequence[Proposal]) -> Proposal | None:
    ours = new.suggestion
    by_overlap = sorted(others, key=lambda each: -likeness.overlap(ours.text, each.suggestion.text))
    for other in by_overlap[:MAX_WAITING]:
        theirs = other.suggestion
        if ours.repeats and ours.repeats == theirs.repeats:
            return other
        has_support = not {*ours.before, *ours.when}.isdisjoint({*theirs.before, *theirs.when}) or any(
            likeness.overlap(first.text, second.text) >= likeness.SAME_SUBJECT
            for first in new.quotes
            for second in other.quotes
        )
        least = _WITH_SUPPORT if has_support else likeness.SAME_SUBJECT
        if set(ours.replaces) == set(theirs.replaces) and _says_the_same(
            access, ours.text, theirs.text, least
        ):
            return other
    return None


def _says_the_same(access: Access, first: str, second: str, least: float) -> bool:
    if not likeness.may_agree(first, second):
        return False
    return likeness.overlap(first, second) >= least or any(
        similarity >= _SAME_MEANING for similarity in access.index.similarities(first, [second])
    )


def _strengthened(old: Proposal, new: Proposal) -> Proposal:
    first, second = old.suggestion, new.suggestion
    when, before = (
        tuple(dict.fromkeys([*ours, *theirs]))[:MAX_CUES]
        for ours, theirs in ((first.when, second.when), (first.before, second.before))
    )
    merged = replace(first, when=when, before=before)
    # What the person says in two projects holds in all.
    merged = merged if first.project == second.project else merged.within(None)
    return replace(old, suggestion=merged, quotes=new.quotes)
