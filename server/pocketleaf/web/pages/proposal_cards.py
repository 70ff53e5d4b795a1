"""This module gathers what a page needs to ask for a decision on a proposal."""

from dataclasses import dataclass

from pocketleaf.content.revisions.agent_text import agent_text
from pocketleaf.content.revisions.alignment import align
from pocketleaf.content.revisions.statements import Statement, split
from pocketleaf.errors import PocketleafError
from pocketleaf.library.access import Access
from pocketleaf.memory.learning import decisions, gemini_inbox, saving
from pocketleaf.memory.learning.gemini_inbox import FilePatch
from pocketleaf.memory.learning.tables import Proposal, Proposals, Share
from pocketleaf.memory.recall import passages
from pocketleaf.model import Entry, Location
from pocketleaf.web.display import diffs
from pocketleaf.web.display.diffs import DiffRow


@dataclass(frozen=True)
class ProposalCard:
    proposal: Proposal
    version: str
    # All of its words that the title leaves out, or the difference to what it changes.
    rows: list[DiffRow]
    # The memories that it changes, merges or repeats.
    memories: list[Entry]
    # The words that are offered as a cue for a memory which was repeated.
    cue: str
    # The file that Keep writes, or why there is none.
    destination: Location | None
    obstacle: str
    share: Share | None


def proposal_card(access: Access, proposal: Proposal) -> ProposalCard:
    memories = decisions.replaced_by(access, proposal.suggestion)
    is_repeat = bool(proposal.suggestion.repeats and memories)
    patch = gemini_inbox.patch_of(access, proposal)
    try:
        destination, obstacle = _destination(access, proposal, patch, memories), ""
    except PocketleafError as error:
        destination, obstacle = None, str(error)
    return ProposalCard(
        proposal,
        decisions.version_of(access, proposal),
        _rows(proposal, patch, [] if is_repeat else memories),
        memories,
        decisions.cue_of(proposal) if is_repeat and not passages.has_many_statements(memories[0]) else "",
        destination,
        obstacle,
        Proposals(access.grant).shares().get(proposal.origin),
    )


def _destination(
    access: Access, proposal: Proposal, patch: FilePatch | None, memories: list[Entry]
) -> Location:
    if memories:
        return memories[0].location
    if patch:
        target = gemini_inbox.target_of(proposal, patch)
        access.require_writable(target)
        return target
    conversation = decisions.conversation_of(access, proposal)
    return saving.plan(access, proposal.suggestion, conversation, proposal.origin).location


def _rows(proposal: Proposal, patch: FilePatch | None, replaced: list[Entry]) -> list[DiffRow]:
    text = proposal.suggestion.text
    if patch:
        pairs = (pair for edit in patch.edits for pair in align(_body(edit.before), _body(edit.after)))
        return diffs.rows_of(pairs)
    if replaced:
        old = [each for memory in replaced for each in split(agent_text(memory).text) if not each.is_field]
        return diffs.rows_of(align(old, _body(text)))
    rest = _body(text.removeprefix(proposal.suggestion.title).removeprefix("."))
    return diffs.rows_of(align(rest, rest))


def _body(text: str) -> list[Statement]:
    return split(text.strip(), with_header=False)
