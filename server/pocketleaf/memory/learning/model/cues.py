"""The model writes cues for the memories that have none."""

import re
from functools import partial

from pocketleaf.content.text import one_line
from pocketleaf.errors import BadInput, Conflict, NotFound
from pocketleaf.memory.learning.model.calls import Prompt, Reply, list_field, tidy
from pocketleaf.memory.learning.model.tables import Job
from pocketleaf.memory.learning.model.task import Done, Scope, Task
from pocketleaf.memory.recall import cues, passages
from pocketleaf.memory.recall.budget import awaits_keeping
from pocketleaf.memory.recall.obsolete import find_obsolete
from pocketleaf.model import Entry

MAX_WHEN, MAX_BEFORE = 6, 4
CUE_LENGTH = 100
_TEXT_LENGTH = 3000
_FIRST_LOOKED_AT = 20

_GUIDE = f"""\
Write cues for a memory of a coding agent, so that it is found when it is needed.
when: 3 to {MAX_WHEN} short, different things that a person might ask the agent to do when this memory is \
needed. Use their everyday words rather than the memory's own.
before: shell commands such as "git push", or file globs such as "migrations/*.sql", before which the agent \
must be reminded of it. Leave it empty unless the memory is about that very command or those very files."""
# One word, or a pattern such as `**/*.py`, would bring the memory at every other tool call.
_TOO_BROAD = re.compile(r"[a-z0-9_-]+(?: \*)?|[\W\d_]*|[*/.]*\*\.[\w{},]+")


class CuesReply(Reply):
    when: list[str] = list_field(MAX_WHEN, length=CUE_LENGTH)
    before: list[str] = list_field(MAX_BEFORE, length=CUE_LENGTH, optional=True)


def next_task(scope: Scope) -> Task[CuesReply] | None:
    limit = _FIRST_LOOKED_AT
    while True:
        entries, total = cues.without_cues(scope.sendable, "", limit)
        passed_over = {*find_obsolete(scope.sendable, entries), *awaits_keeping(scope.sendable, entries)}
        for entry in entries:
            body = passages.body_of(entry)
            key = f"cues/{entry.id}/{passages.digest_of(body)}"
            if body and entry.id not in passed_over and scope.is_open(key):
                text = "\n".join([passages.own_title(entry), passages.description_of(entry), body])
                prompt = Prompt(Job.CUES, _GUIDE, text.strip()[:_TEXT_LENGTH], entry.id)
                return Task(key, prompt, CuesReply, partial(_add, scope, entry))
        if total <= limit:
            return None
        limit *= 4


def usable_cues(when: list[str], before: list[str]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    phrases, actions = ([tidy(cue, CUE_LENGTH) for cue in given] for given in (when, before))
    return (
        tuple(dict.fromkeys(cue for cue in phrases if any(map(str.isalpha, cue))))[:MAX_WHEN],
        tuple(dict.fromkeys(cue for cue in actions if not _TOO_BROAD.fullmatch(cue)))[:MAX_BEFORE],
    )


def _add(scope: Scope, entry: Entry, reply: CuesReply) -> Done:
    when, before = usable_cues(reply.when, reply.before)
    if not when and not before:
        return Done("Gave no cue that can be used.")
    try:
        cues.add(scope.access, entry.id, when, before, scope.model)
    except (BadInput, Conflict, NotFound):
        return Done("The memory changed meanwhile, so nothing was added.")
    return Done(one_line(f"Added cues: {'; '.join([*when, *before])}"))
