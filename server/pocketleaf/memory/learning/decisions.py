"""These functions keep, correct and reject proposals, and save what a person picks from a conversation."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime

from pocketleaf.content.cues import MAX_CUE_LENGTH, MAX_CUES
from pocketleaf.content.revisions.agent_text import agent_text
from pocketleaf.content.secrets import mask
from pocketleaf.content.text import one_line
from pocketleaf.errors import BadInput, Conflict, NotFound, PocketleafError
from pocketleaf.formats.reading.markdown import title_and_rest
from pocketleaf.library import files, writing
from pocketleaf.library.access import Access
from pocketleaf.memory.conflicts import pairs, settling
from pocketleaf.memory.conflicts.pairs import Pair, Side
from pocketleaf.memory.conflicts.tables import SettledPairs
from pocketleaf.memory.learning import gemini_inbox, proposals, saving
from pocketleaf.memory.learning.tables import Proposal, Proposals, Status, Suggestion
from pocketleaf.memory.recall import cues, passages
from pocketleaf.memory.review import decide, queue
from pocketleaf.memory.review.decide import Correction, Decision, DecisionTransaction, open_transaction
from pocketleaf.memory.review.undo import undo_decision
from pocketleaf.model import Entry, Kind, entry_id

BY_HAND = "You"


def replaced_by(access: Access, suggestion: Suggestion) -> list[Entry]:
    """Return the memories that are replaced or repeated, as far as they are still there."""
    ids = suggestion.replaces or tuple(filter(None, [suggestion.repeats]))
    found = access.catalog.entries.load(ids)
    return [found[each] for each in ids if each in found]


def version_of(access: Access, proposal: Proposal) -> str:
    """Return a fingerprint of the words that are proposed, and of those that they would replace."""
    replaced = (agent_text(each).digest for each in replaced_by(access, proposal.suggestion))
    return queue.fingerprint([repr(proposal.suggestion), *replaced])


def cue_of(proposal: Proposal) -> str:
    """Return the words that are offered as a cue for a memory which the person had to repeat."""
    return one_line(proposal.quotes[-1].text, MAX_CUE_LENGTH) if proposal.quotes else ""


def conversation_of(access: Access, proposal: Proposal) -> Entry | None:
    return next(iter(access.catalog.entries.heads([entry_id(proposal.location)]).values()), None)


def neighbours(access: Access, proposal: Proposal) -> list[Pair]:
    """Return the memories that a proposed new one disagrees with, or is close to."""
    suggestion = proposal.suggestion
    is_new = not (suggestion.replaces or suggestion.repeats or proposal.origin == gemini_inbox.ORIGIN)
    if not is_new or suggestion.kind is Kind.SKILL:
        return []
    try:
        file = saving.plan(access, suggestion, conversation_of(access, proposal), proposal.origin)
    except PocketleafError:
        return []
    projects, now = access.projects.matching(suggestion.project) if suggestion.project else [], datetime.now()
    draft = Entry(file.location, suggestion.title, Kind.MEMORY, now, now.timestamp(), text=suggestion.text)
    return pairs.neighbours_of_draft(access, replace(draft, project=next(iter(projects), None)))


def keep(
    access: Access,
    wanted: str,
    version: str | None = None,
    edited: Suggestion | None = None,
    instead_of: Side | None = None,
) -> Decision:
    """Carry a proposal out, as it is or as the person has `edited` it, and retire `instead_of`."""
    with access.locks.hold(f"proposal/{wanted}"):
        proposal = _waiting(access, wanted, version)
        suggestion = _checked(edited) if edited else proposal.suggestion
        is_reworded = suggestion.text != proposal.suggestion.text
        action, status = ("Corrected", Status.CORRECTED) if is_reworded else ("Kept", Status.KEPT)
        if proposal.origin == gemini_inbox.ORIGIN and not is_reworded:
            decision = _apply_patch(access, proposal)
        elif suggestion.repeats and not is_reworded and (memories := replaced_by(access, suggestion)):
            suggestion = replace(suggestion, when=_add_cue(access, memories[0], cue_of(proposal)))
            decision = _record(access, proposal, "Cue added", memories[0].title)
        else:
            suggestion = replace(suggestion, repeats="")
            decision = _save(
                access,
                suggestion,
                conversation_of(access, proposal),
                proposal.origin,
                action,
                proposal,
                instead_of,
            )
        # The words stay as they were proposed, so that Undo can ask about them again.
        kept = replace(proposal.suggestion, added_cues=suggestion.when if suggestion.repeats else ())
        Proposals(access.grant).put(replace(proposal, suggestion=kept, status=status), decision.id)
    return decision


def reject(access: Access, wanted: str, version: str | None = None) -> Decision:
    with access.locks.hold(f"proposal/{wanted}"):
        proposal = _waiting(access, wanted, version)
        decision = _record(access, proposal, "Rejected", proposal.suggestion.title)
        Proposals(access.grant).put(replace(proposal, status=Status.REJECTED), decision.id)
    return decision


def remember(access: Access, suggestion: Suggestion, conversation: Entry) -> Decision:
    """Save what the person has picked from a conversation. They wrote it, so nothing waits."""
    access.grant.require_right(conversation.location)
    return _save(access, _checked(suggestion), conversation, BY_HAND, "Remembered", None)


def undo(access: Access, number: int) -> list[str]:
    """Undo any decision. A proposal that it was about waits again, and a pair is unsettled again."""
    entries = undo_decision(access, number)
    SettledPairs(access.grant).undo(number)
    table = Proposals(access.grant)
    if proposal := table.of_decision(number):
        suggestion = proposal.suggestion
        for memory in replaced_by(access, suggestion) if suggestion.added_cues else ():
            _set_cues(
                access, memory, [each for each in memory.facts.when if each not in suggestion.added_cues]
            )
        table.put(replace(proposal, suggestion=replace(suggestion, added_cues=()), status=Status.WAITING))
    return entries


def _waiting(access: Access, wanted: str, version: str | None) -> Proposal:
    access.grant.require_review()
    if not (proposal := proposals.find(access, wanted)):
        raise NotFound("There is no proposal with this id.")
    access.grant.require_right(proposal.location)
    if proposal.status is not Status.WAITING or version not in (None, version_of(access, proposal)):
        raise Conflict(
            "This proposal has changed since it was shown, or was decided elsewhere. Nothing was done."
        )
    return proposal


def _checked(suggestion: Suggestion) -> Suggestion:
    correction = Correction(suggestion.text)
    correction.check()
    if not any(map(str.isalnum, correction.clean)):
        raise BadInput("The text is empty. Say what is to be remembered.")
    when, before = cues.checked("When", suggestion.when), cues.checked("Before", suggestion.before)
    return replace(suggestion, text=mask(correction.clean), when=when, before=before)


def _record(access: Access, proposal: Proposal, action: str, title: str) -> Decision:
    with open_transaction(access, action, title, []) as transaction:
        transaction.concern(proposal.location)
    return transaction.decision


def _save(
    access: Access,
    suggestion: Suggestion,
    conversation: Entry | None,
    origin: str,
    action: str,
    proposal: Proposal | None,
    instead_of: Side | None = None,
) -> Decision:
    access.grant.require_review()
    replaced = replaced_by(access, suggestion)
    file = None if replaced else saving.plan(access, suggestion, conversation, origin)
    locked = filter(None, [file.location, file.index]) if file else decide.files_of(access, replaced)
    retired = decide.files_of(access, [instead_of.entry] if instead_of else [])
    with open_transaction(access, action, suggestion.title, [*locked, *retired]) as transaction:
        if instead_of:
            settling.retire(transaction, instead_of)
        if file:
            saving.write(transaction, file)
        else:
            _replace(transaction, replaced, suggestion)
        if proposal:
            transaction.concern(proposal.location)
    if (
        replaced
        and (suggestion.when or suggestion.before)
        and not (replaced[0].facts.when or replaced[0].facts.before)
    ):
        with suppress(Conflict, NotFound):
            cues.add(access, replaced[0].id, suggestion.when, suggestion.before, origin)
    return transaction.decision


def _replace(transaction: DecisionTransaction, memories: Sequence[Entry], suggestion: Suggestion) -> None:
    """Give the first memory the new words, and forget the others."""
    access = transaction.access
    first, *others = (decide.reread_target(access, decide.find_target(access, each.id)) for each in memories)
    title = title_and_rest(suggestion.text)[0]
    decide.rewrite_entry(
        transaction, first.tracked, Correction(suggestion.text, suggestion.description, title)
    )
    for other in others:
        decide.forget_entry(transaction, transaction.current(other.tracked), is_wrong=False)


def _apply_patch(access: Access, proposal: Proposal) -> Decision:
    if not (patch := gemini_inbox.patch_of(access, proposal)):
        raise Conflict("Gemini CLI has taken this patch out of its inbox. Nothing was done.")
    target = gemini_inbox.target_of(proposal, patch)
    with open_transaction(access, "Kept", target.name, [target]) as transaction:
        if writing.exists(access, target):
            decide.patch_file(transaction, target, patch.applied_to)
        else:
            transaction.create(target, patch.applied_to("").encode())
        transaction.concern(proposal.location)
    return transaction.decision


def _add_cue(access: Access, memory: Entry, cue: str) -> tuple[str, ...]:
    """Add a cue to a memory, and return it unless the memory had it or can have none."""
    if not cue or cue in memory.facts.when or passages.has_many_statements(memory):
        return ()
    if len(memory.facts.when) >= MAX_CUES:
        raise BadInput(f"{memory.title} has {MAX_CUES} cues already. Remove one on its page first.")
    _set_cues(access, memory, [*memory.facts.when, cue])
    return (cue,)


def _set_cues(access: Access, memory: Entry, when: Sequence[str]) -> None:
    memory = files.entry(access, memory.id)
    cues.edit(access, memory.id, when, memory.facts.before, cues.Rules(access.grant).of(memory.id))
