"""This is the server's side of the hook. It picks the memories to add to an agent's event."""

from collections.abc import Callable, Collection, Hashable, Sequence
from dataclasses import dataclass
from typing import Any

from pocketleaf.agents import replies
from pocketleaf.agents.callers import Caller, conversation_id
from pocketleaf.agents.events import Event, Moment
from pocketleaf.catalog.recall_queries import CueRow
from pocketleaf.content import token_rules
from pocketleaf.content.cues import Strength
from pocketleaf.library.access import Access
from pocketleaf.memory.conflicts.index import ClaimIndex, index_for
from pocketleaf.memory.recall import briefing, feedback, selection, tool_calls
from pocketleaf.memory.recall.budget import Recalled, confirmed, within_budget
from pocketleaf.memory.recall.candidates import RecallFilter, open_folders
from pocketleaf.memory.recall.conversations import Conversations, Given
from pocketleaf.memory.recall.cues import Rules
from pocketleaf.memory.recall.disputes import with_disputes
from pocketleaf.memory.recall.log import Evidence, Occasion, RecallLog, RecallRecord
from pocketleaf.memory.recall.selection import RecallRequest
from pocketleaf.storage.concurrency import run_in_background

BUDGET = 1200
LIMIT = 3


@dataclass(frozen=True)
class Answer:
    text: str = ""
    records: Sequence[RecallRecord] = ()
    # What the person is told, if the call is refused.
    refusal: str = ""
    judged: Collection[Hashable] = ()


def answer_event(
    access: Access, event: Event, conversations: Conversations, has_given_up: Callable[[], bool]
) -> dict[str, Any]:
    """Return the hook's output for an event. The conversation then counts as having had these memories."""
    is_call = event.moment in (Moment.BEFORE_TOOL, Moment.AFTER_TOOL)
    named = tool_calls.named_cues(access, event.call, event.folder) if is_call else []
    # Most tool calls end here.
    if event.moment is Moment.OTHER or (is_call and not named):
        return {}
    ClaimIndex.make_way()
    only = RecallFilter.at(access, event.folder)
    cues = tool_calls.best_cues(access, named, only)
    recalls = RecallLog(access.grant)
    conversation = conversation_id(access, f"{event.session}{event.subagent}") if event.session else ""
    if event.moment in (Moment.START, Moment.COMPACTION):
        given = conversations.start_afresh(recalls, conversation)
    else:
        given = conversations.get(recalls, conversation)
    with given.lock:
        given.awaits_briefing |= event.moment in (Moment.START, Moment.RESUME, Moment.COMPACTION)
        if event.moment is Moment.COMPACTION:
            return {}
        answer = (
            _for_call(access, event, only, cues, given) if is_call else _for_turn(access, event, only, given)
        )
        # A hook that has given up adds nothing, so a later event may still have these memories.
        if answer.text and has_given_up():
            return {}
        given.add(answer.records)
        given.judged.update(answer.judged)
        given.awaits_briefing &= is_call
    if answer.records:
        asker = Caller(access).name
        conversations.write(lambda: recalls.add(answer.records, asker, conversation, event.session))
    if answer.refusal:
        return event.refused(answer.text, answer.refusal)
    return event.with_context(answer.text) if answer.text else {}


def prompt_request(
    prompt: str, only: RecallFilter, agent: str = "", known: Collection[str] = ()
) -> RecallRequest:
    return RecallRequest(prompt, only, BUDGET, LIMIT, deliberate=False, agent=agent, known=known)


def warm_up(access: Access) -> None:
    """Load in the background all that a first prompt has no time to wait for."""
    run_in_background(access.index.warm_up)
    index_for(access, patience=0)
    if open_folders(access):
        run_in_background(token_rules.load_rules)


def _for_turn(access: Access, event: Event, only: RecallFilter, given: Given) -> Answer:
    agent = event.agent.label
    texts, records = [], []
    if given.awaits_briefing:
        warm_up(access)
        after = None if event.moment is Moment.RESUME else event.session
        brief = briefing.brief(access, event.folder, agent, given.digests, after=after)
        texts.append(replies.format_briefing(brief))
        records += _records(brief.rules, Occasion.START)
        records += (RecallRecord(each.entry.id, Occasion.START, [each.digest]) for each in brief.corrections)
    if event.moment is Moment.PROMPT:
        known = given.digests.union(*(record.digests for record in records))
        found = selection.recall(access, prompt_request(event.prompt, only, agent, known))
        texts.append(replies.format_recall(found) if found.memories else "")
        records += _records(found, Occasion.PROMPT, feedback.prompt_evidence(event.prompt))
    return Answer("\n".join(filter(None, texts)), records)


def _for_call(
    access: Access, event: Event, only: RecallFilter, cues: Sequence[CueRow], given: Given
) -> Answer:
    # Without a session, a second try could not be told from the first.
    can_stop = event.moment is Moment.BEFORE_TOOL and event.session
    marked = Rules(access.grant).stopping() - given.stopped if can_stop else set()
    stops = {row.entry for row in cues if row.entry in marked and row.strength is Strength.STATED}
    if not stops and (not event.takes_context or given.judged.issuperset(cues[: tool_calls.JUDGED])):
        return Answer()
    memories = tool_calls.memories_for(access, cues, only, event.agent.label, stops)
    memories = with_disputes(access, memories, only)
    if stops and (rules := confirmed(access, [each for each in memories if each.entry.id in stops])):
        found = within_budget(rules, briefing.RULES_BUDGET, len(rules))
        refusal = f"Stopped once by your rule: {rules[0].entry.title}"
        return Answer(replies.format_stop(found), _records(found, Occasion.STOP), refusal)
    if not event.takes_context:
        return Answer()
    found = within_budget(memories, BUDGET, LIMIT, given.digests)
    text = replies.format_recall(found) if found.memories else ""
    # Those that were left out may come with another call.
    judged = () if found.left_out and text else cues[: tool_calls.JUDGED]
    return Answer(text, _records(found, Occasion.TOOL_CALL), judged=judged)


def _records(found: Recalled, occasion: Occasion, evidence: Evidence = frozenset()) -> list[RecallRecord]:
    by_cue = occasion in (Occasion.TOOL_CALL, Occasion.STOP)
    return [
        RecallRecord(
            each.entry.id,
            occasion,
            each.digests,
            feedback.cue_evidence(each.fit.words[0]) if by_cue else evidence,
        )
        for each in found.memories
    ]
