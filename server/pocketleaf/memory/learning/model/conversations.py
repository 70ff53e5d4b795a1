"""The model reads what the person said in a conversation, and proposes what should be remembered."""

from collections.abc import Mapping
from functools import partial
from typing import Literal

from pocketleaf.content.secrets import mask
from pocketleaf.content.text import one_line
from pocketleaf.errors import BadInput
from pocketleaf.memory.learning import GUIDE, excerpts, messages, proposals
from pocketleaf.memory.learning.excerpts import Excerpt
from pocketleaf.memory.learning.model.calls import Prompt, Reply, list_field, text_field
from pocketleaf.memory.learning.model.cues import CUE_LENGTH, MAX_BEFORE, MAX_WHEN, usable_cues
from pocketleaf.memory.learning.model.tables import Job
from pocketleaf.memory.learning.model.task import Done, Scope, Task
from pocketleaf.memory.learning.proposals import Draft, Effect, QuoteRef
from pocketleaf.memory.recall import passages
from pocketleaf.model import Kind

READER = "model"
EXCERPT_LENGTH = 8000
MAX_PROPOSALS, MAX_QUOTES, MAX_REPLACED = 3, 2, 3
QUOTE_LENGTH, TEXT_LENGTH = 300, 900
_LISTED_LENGTH = 300

_FIELDS = """\
`scope` is "everywhere" only if the user says or plainly means that it holds in all their projects.
If a waiting proposal says the same, name its id in `replaces`, and it gets your quote."""
_INVENTED = "refused, as you did not type the words quoted"
_OUTCOMES = {
    Effect.PROPOSED: "proposed",
    Effect.STRENGTHENED: "said again",
    Effect.REPEATED: "in a memory already",
    Effect.OVERRULED: "decided on before",
}


class ProposalReply(Reply):
    # The quotes come first, so that the model words the rest from them.
    quotes: list[str] = list_field(MAX_QUOTES, length=QUOTE_LENGTH)
    text: str = text_field(TEXT_LENGTH)
    kind: Literal["memory", "decision", "skill"] = "memory"
    scope: Literal["project", "everywhere"] = "project"
    when: list[str] = list_field(MAX_WHEN, length=CUE_LENGTH, optional=True)
    before: list[str] = list_field(MAX_BEFORE, length=CUE_LENGTH, optional=True)
    replaces: list[str] = list_field(MAX_REPLACED, length=20, optional=True)


class ProposalsReply(Reply):
    proposals: list[ProposalReply] = list_field(MAX_PROPOSALS)


def next_task(scope: Scope) -> Task[ProposalsReply] | None:
    passed_over = {key.partition("/")[0] for key in scope.passed_over("conversation")}
    found = excerpts.pending(
        scope.sendable,
        reader=READER,
        characters=EXCERPT_LENGTH,
        quiet_seconds=scope.quiet_seconds,
        without=passed_over,
    )
    if not found:
        return None
    excerpt, talk = found[0], found[0].conversation
    memories = {
        each.id: f"{passages.own_title(each)} {passages.body_of(each)}"
        for each in excerpt.related
        if not passages.has_many_statements(each)
    }
    waiting = {each.id: each.suggestion.text for each in proposals.waiting(scope.sendable)}
    blocks = [
        f"Project: {mask(talk.project_name)}" if talk.project else "",
        _listed("Memories on the same subjects", memories),
        _listed("Proposals that wait", waiting),
        f"The conversation:\n{excerpt.text}",
    ]
    prompt = Prompt(Job.CONVERSATION, f"{GUIDE}\n\n{_FIELDS}", "\n\n".join(filter(None, blocks)), talk.id)
    key = f"conversation/{talk.id}/{excerpt.messages[0].offset}-{excerpt.end}"
    return Task(key, prompt, ProposalsReply, partial(_propose_all, scope, excerpt, {*memories, *waiting}))


def _listed(heading: str, texts: Mapping[str, str]) -> str:
    lines = [f"- id={wanted}: {one_line(text, _LISTED_LENGTH)}" for wanted, text in texts.items()]
    return "\n".join([f"{heading}:", *lines]) if lines else ""


def _propose_all(scope: Scope, excerpt: Excerpt, listed: set[str], reply: ProposalsReply) -> Done:
    outcomes = [_propose(scope, excerpt, listed, each) for each in reply.proposals[:MAX_PROPOSALS]]
    excerpts.mark_reflected(scope.access, excerpt, READER)
    counts = "; ".join(f"{outcomes.count(each)} {each}" for each in dict.fromkeys(outcomes))
    return Done(f"{counts}." if counts else "Found nothing to remember.")


def _propose(scope: Scope, excerpt: Excerpt, listed: set[str], reply: ProposalReply) -> str:
    """Hand one proposal over to be checked, and return what became of it."""
    talk = excerpt.conversation
    quotes = [quote[:TEXT_LENGTH] for quote in reply.quotes[:MAX_QUOTES]]
    try:
        for quote in quotes or [""]:
            messages.evidence_of(scope.access, talk, quote)
    except BadInput:
        return _INVENTED
    when, before = usable_cues(reply.when, reply.before)
    draft = Draft(
        reply.text[: 2 * TEXT_LENGTH],
        [QuoteRef(talk.id, quote) for quote in quotes],
        origin=scope.model,
        kind=Kind(reply.kind),
        project=proposals.EVERYWHERE if reply.scope == "everywhere" else "",
        when=when,
        before=before,
        # It may touch only what it was shown.
        replaces=[each for each in reply.replaces if each in listed][:MAX_REPLACED],
    )
    try:
        return _OUTCOMES[proposals.propose(scope.access, draft).effect]
    except BadInput:
        return "refused, as it made no sense"
