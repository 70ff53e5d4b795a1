"""The model gives its opinion on two memories that seem to disagree. That settles and retires nothing."""

from functools import partial
from typing import Literal

from pocketleaf.content.secrets import mask
from pocketleaf.memory.conflicts import pairs
from pocketleaf.memory.conflicts.pairs import Pair, Side
from pocketleaf.memory.learning.model.calls import Prompt, Reply, text_field, tidy
from pocketleaf.memory.learning.model.tables import Job, Judgement, Judgements
from pocketleaf.memory.learning.model.task import Done, Scope, Task
from pocketleaf.memory.recall import passages

REASON_LENGTH = 240
_CONTEXT_LENGTH = 1200

_GUIDE = """\
Two statements from a coding agent's memory seem to disagree. Judge whether they really do.
reason: one short sentence, in the statements' language.
verdict: "disagree" if an agent could not follow or believe both at once; "both hold" if they are about \
different things, or one only adds a detail or an exception to the other; otherwise "unsure"."""


class PairReply(Reply):
    # The reason comes first, so that the verdict follows from it.
    reason: str = text_field(REASON_LENGTH)
    verdict: Literal["disagree", "both hold", "unsure"]


def next_task(scope: Scope) -> Task[PairReply] | None:
    for pair in pairs.unsettled(scope.sendable):
        if scope.is_open(key := f"pair/{pair.key}"):
            text = f"{_described('Newer', pair.ours)}\n\n{_described('Older', pair.theirs)}"
            prompt = Prompt(Job.PAIR, _GUIDE, text, pair.ours.entry.id)
            return Task(key, prompt, PairReply, partial(_note, scope, pair))
    return None


def _described(age: str, side: Side) -> str:
    # Each is masked as a whole, as a cut could halve a secret.
    body, sentence = passages.body_of(side.entry), mask(side.sentence)
    start = max(body.find(sentence) - _CONTEXT_LENGTH // 2, 0)
    return (
        f"{age} statement, for {mask(side.entry.project_name) or 'all projects'}: {sentence}\n"
        f"The text around it:\n{body[start : start + _CONTEXT_LENGTH]}"
    )


def _note(scope: Scope, pair: Pair, reply: PairReply) -> Done:
    judgement = Judgement(scope.model, reply.verdict, tidy(reply.reason, REASON_LENGTH))
    Judgements(scope.access.grant).set(pair.key, judgement)
    return Done(f"{judgement.verdict.capitalize()}. {judgement.reason}")
