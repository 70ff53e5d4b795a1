"""Builds a conversation's digest, one event at a time. The builder is bounded, as the bookmark holds it."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher
from typing import Any, Self, TypedDict

from pocketleaf.content.text import one_line
from pocketleaf.conversation_facts import (
    ActivePeriod,
    ChangedFile,
    Commit,
    ConversationFacts,
    Ending,
    PullRequest,
    Quote,
    Run,
    SavedMemory,
)
from pocketleaf.formats.transcripts import tools
from pocketleaf.formats.transcripts.commands import PULL_REQUEST_URL, Command
from pocketleaf.formats.transcripts.events import (
    OWN_COMMAND,
    Action,
    Aside,
    Event,
    FileEdit,
    Role,
    mask_and_shorten,
    without_colours,
)
from pocketleaf.formats.transcripts.questions import closing_question

# After this many seconds of silence, a conversation is taken up anew.
LONG_PAUSE = 3600
# Of a shorter silence, at most this much counts as active time.
MAX_ACTIVE_GAP = 300
MAX_LISTED = 500
QUOTE_LENGTH = 1500

_MAX_PERIODS = 100
_MAX_OPEN_CALLS = 50
_LINE_LENGTH = 200
_COMMAND_LENGTH = 4000
_OUTPUT_LENGTH = 20_000
# Above this many pairs of lines, changed lines are counted without regard to their order.
_MAX_COMPARISONS = 250_000
_SAVED = re.compile(r"Saved for the user's review\. id=([0-9a-f]{20})")
# `/clear` and `!ls` say less about a conversation than the words around them.
_SAYS_LITTLE = re.compile(r"/\S+|/(?:model|effort|resume|rename) .*|!.*|\[Image(?: #\d+)?\]", re.DOTALL)
# The program carries these out itself, so they start no turn of the agent's.
_LOCAL_COMMAND = re.compile(
    r"/(?:add-dir|agents|clear|compact|config|context|copy|cost|doctor|effort|exit|export|fast|help|hooks|ide"
    r"|login|logout|mcp|memory|model|new|permissions|plugin|quit|rename|resume|stats|status|usage)(?:\s|$)"
)
_PLAN_QUESTION = "Do you approve the plan?"


class _Place(TypedDict):
    offset: int
    time: float | None


@dataclass(frozen=True)
class OpenCall:
    """An OpenCall holds what the digest needs of a call until its result shows whether it took effect."""

    tool: str = ""
    command: str = ""
    title: str = ""
    files: tuple[ChangedFile, ...] = ()
    question: Quote | None = None
    # If it looks at a running command, the key under which that one is open.
    polls: str = ""
    offset: int | None = None


@dataclass
class DigestBuilder:
    facts: ConversationFacts = field(default_factory=ConversationFacts)
    # By their ids, oldest first.
    open_calls: dict[str, OpenCall] = field(default_factory=dict)

    def copy(self) -> Self:
        return replace(self, open_calls=dict(self.open_calls))

    def finish(self) -> ConversationFacts:
        """Return the digest as it stands if the transcript ends here."""
        facts = self.facts
        asked = next((call.question for call in self.open_calls.values() if call.question), None)
        if facts.ending is not Ending.WORKING:
            return facts
        if asked:
            return replace(facts, ending=Ending.WAITING, question=asked)
        last = next((call for call in self.open_calls.values() if call.offset == facts.last_offset), None)
        words = last and (last.command or " ".join([last.tool, *(file.path for file in last.files)]))
        return replace(facts, pending=Quote(_line(words), offset=facts.last_offset) if words else None)

    def follows_pause(self, event: Event) -> bool:
        if not event.time or event.is_link:
            return False
        return not self.facts.periods or event.time.timestamp() > self.facts.periods[-1].end + LONG_PAUSE

    def add(self, event: Event) -> list[ChangedFile]:
        """Take note of an event, and return the changes to files that it completes."""
        if event.time and not event.is_link:
            self._add_time(event, event.time.timestamp())
        if event.rewound:
            return []
        match event.role:
            case Role.PERSON | Role.TASK:
                self._add_request(event)
            case Role.AGENT:
                self._add_answer(event)
            case Role.CALL:
                self._end(Ending.WORKING, event)
                self._open(event.call, _open_call(event))
            case Role.RESULT:
                return self._add_result(event)
            case Role.ASIDE:
                self._add_aside(event)
        return []

    def _set(self, **values: Any) -> None:
        self.facts = replace(self.facts, **values)

    def _list(self, name: str, items: Iterable[object]) -> None:
        listed = tuple(items)
        self._set(**{name: listed[-MAX_LISTED:]}, shortened=self.facts.shortened or len(listed) > MAX_LISTED)

    def _end(self, ending: Ending, event: Event, **values: Any) -> None:
        self._set(ending=ending, last_offset=event.offset, **{"question": None, "error": None} | values)

    def _open(self, key: str, call: OpenCall) -> None:
        self.open_calls[key[:200]] = call
        if len(self.open_calls) > _MAX_OPEN_CALLS:
            del self.open_calls[next(iter(self.open_calls))]

    def _add_time(self, event: Event, seconds: float) -> None:
        periods = self.facts.periods
        if self.follows_pause(event):
            self._set(periods=(*periods[-_MAX_PERIODS:], ActivePeriod(seconds, seconds, event.offset)))
        elif (gap := min(seconds - (last := periods[-1]).end, MAX_ACTIVE_GAP)) > 0:
            longer = replace(last, end=seconds, active_seconds=last.active_seconds + gap)
            self._set(periods=(*periods[:-1], longer), active_seconds=self.facts.active_seconds + gap)

    def _add_request(self, event: Event) -> None:
        facts, said = self.facts, quote(event)
        self._set(prompts=facts.prompts + (event.role is Role.PERSON))
        # A question that was passed over is no longer open.
        self.open_calls = {key: call for key, call in self.open_calls.items() if not call.question}
        if event.call == OWN_COMMAND:
            self._open(OWN_COMMAND, OpenCall(command=mask_and_shorten(event.text[1:], _COMMAND_LENGTH)))
        if not facts.asked or (
            _SAYS_LITTLE.fullmatch(facts.asked.text) and not _SAYS_LITTLE.fullmatch(said.text)
        ):
            self._set(asked=said)
        if event.call == OWN_COMMAND or _LOCAL_COMMAND.match(said.text):
            if facts.ending is Ending.WAITING and said.text in ("/exit", "/quit", "/clear"):
                self._end(Ending.FINISHED, event)
            return
        self._end(Ending.WORKING, event, last_asked=quote_line(event, 2 * _LINE_LENGTH))
        if facts.periods and not facts.periods[-1].asked:
            first = replace(facts.periods[-1], asked=one_line(said.text, _LINE_LENGTH // 2))
            self._set(periods=(*facts.periods[:-1], first))

    def _add_answer(self, event: Event) -> None:
        if event.interim:
            self._end(Ending.WORKING, event, outcome=quote(event))
        elif asked := closing_question(event.text):
            self._end(Ending.WAITING, event, outcome=quote(event), question=quote(event, asked))
        else:
            self._end(Ending.FINISHED, event, outcome=quote(event))

    def _add_aside(self, event: Event) -> None:
        if event.name == Aside.INTERRUPTED:
            self._end(Ending.INTERRUPTED, event)
        elif event.name == Aside.ERROR:
            self._end(Ending.ERROR, event, error=quote_line(event, _LINE_LENGTH))
        elif event.is_link:
            self._add_pull_request(event, "")

    def _add_result(self, event: Event) -> list[ChangedFile]:
        call = self.open_calls.pop(event.call[:200], OpenCall())
        if call.polls:
            if "<status>running" in event.text[:300]:
                return []
            call = self.open_calls.pop(call.polls, OpenCall())
        # A file that is read may begin with any words, so only these calls are taken as declined.
        if event.declined and (event.failed or call.command or call.files):
            return []
        if event.process and call.command:
            self._open(_process_key(event.process), call)
        if call.command:
            self._add_run(Command(call.command), event)
        if event.failed:
            return []
        if call.tool.endswith(("create_pull_request", "create_merge_request")):
            self._add_pull_request(event, call.title)
        if call.tool.endswith("remember") and (saved := _SAVED.search(event.text, 0, 300)):
            self._list("saved", (*self.facts.saved, SavedMemory(saved[1], **_place(event))))
        changes = _changes(event, event.applied) if event.applied else list(call.files)
        if changes:
            self._list("files", add_up((*self.facts.files, *changes)))
        return changes

    def _add_run(self, command: Command, event: Event) -> None:
        text = event.text
        output = without_colours(
            text
            if len(text) <= _OUTPUT_LENGTH
            else f"{text[: _OUTPUT_LENGTH // 2]}\n{text[-_OUTPUT_LENGTH // 2 :]}"
        )
        bad = event.failed or tools.states_failure(output)
        # Without a status, a commit counts only once Git has printed it.
        has_status = not event.process and event.call != OWN_COMMAND
        for short_hash, subject in command.commits(output, exited_badly=bad or not has_status):
            commit = Commit(short_hash, _line(subject), **_place(event))
            earlier = self.facts.commits[:-1] if command.amends else self.facts.commits
            if not any(is_same_commit(commit, other) for other in earlier):
                self._list("commits", (*earlier, commit))
        if command.opens_pull_request and "already exists" not in output:
            self._add_pull_request(event, command.option("--title|-t", after=" create"))
        run = Run(one_line(command.text, _LINE_LENGTH), **_place(event))
        if has_status:
            self._set(last_command=replace(run, failed=command.failed(output, exited_badly=bad)))
        if command.runs_tests:
            failed = command.tests_failed(output, exited_badly=bad if has_status else None)
            self._set(last_test=replace(run, failed=failed))

    def _add_pull_request(self, event: Event, title: str) -> None:
        urls = [url for url in PULL_REQUEST_URL.findall(event.text[-_OUTPUT_LENGTH:]) if "//api." not in url]
        known = {each.url: each for each in self.facts.pull_requests}
        if urls and (title or urls[-1] not in known):
            known[urls[-1]] = PullRequest(urls[-1], _line(title), **_place(event))
            self._list("pull_requests", known.values())


def quote(event: Event, text: str | None = None) -> Quote:
    return Quote(mask_and_shorten(text or event.text, QUOTE_LENGTH).strip(), **_place(event))


def quote_line(event: Event, length: int) -> Quote:
    return Quote(one_line(mask_and_shorten(event.text, QUOTE_LENGTH), length), **_place(event))


def add_up(changes: Iterable[ChangedFile]) -> list[ChangedFile]:
    """Return one item for each file, in the order of their last changes."""
    files: dict[str, ChangedFile] = {}
    for change in changes:
        before = files.pop(change.path, None)
        files[change.path] = (
            replace(change, added=before.added + change.added, removed=before.removed + change.removed)
            if before
            else change
        )
    return list(files.values())


def is_same_commit(one: Commit, other: Commit) -> bool:
    return bool(one.hash) and one.hash[:7] == other.hash[:7]


def shown_path(edit: FileEdit) -> str:
    return mask_and_shorten(edit.path.strip(), 500)


def _line(text: str) -> str:
    return one_line(mask_and_shorten(text, QUOTE_LENGTH), _LINE_LENGTH)


def _place(event: Event) -> _Place:
    return {"offset": event.offset, "time": event.time.timestamp() if event.time else None}


def _process_key(process: str) -> str:
    return f"process {process}"


def _open_call(event: Event) -> OpenCall:
    title = re.search(r"^title: (.*)", event.text, re.MULTILINE) if event.name.endswith("_request") else None
    return OpenCall(
        event.name[-80:],
        mask_and_shorten(event.subject, _COMMAND_LENGTH) if event.action is Action.RUN else "",
        _line(title[1]) if title else "",
        tuple(_changes(event, event.edits)),
        quote(event, event.subject.strip() or _PLAN_QUESTION) if event.action is Action.ASK else None,
        _process_key(event.process) if event.process else "",
        event.offset,
    )


def _changes(event: Event, edits: Iterable[FileEdit]) -> list[ChangedFile]:
    return add_up(
        ChangedFile(shown_path(edit), *_count_lines(edit), edit.is_to_memory, **_place(event))
        for edit in edits
        if edit.path
    )


def _count_lines(edit: FileEdit) -> tuple[int, int]:
    """Return how many lines an edit adds, and how many it removes."""
    before, after = edit.before.splitlines(), edit.after.splitlines()
    if len(before) * len(after) > _MAX_COMPARISONS:
        kept = (Counter(before) & Counter(after)).total()
    else:
        kept = sum(block.size for block in SequenceMatcher(None, before, after).get_matching_blocks())
    return len(after) - kept, len(before) - kept
