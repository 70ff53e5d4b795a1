"""This module words a project's work for its card: one headline, a few lines, and the counts."""

from collections.abc import Sequence
from dataclasses import dataclass

from pocketleaf.catalog.timeline import EntryName
from pocketleaf.content.note import plain_words
from pocketleaf.conversation_facts import Ending
from pocketleaf.library.work import MAX_COUNTED_FILES, Work
from pocketleaf.memory.review import queue
from pocketleaf.model import Kind
from pocketleaf.web.display.text import counted
from pocketleaf.web.visit import Visit

MAX_LINES = 2


@dataclass(frozen=True)
class WorkCard:
    work: Work
    url: str
    # Whether the address is that of one conversation, which opens beside the list.
    opens: bool
    title: str
    # Each has a commit's hash or nothing, and then its words.
    lines: list[tuple[str, str]]
    text: str
    counts: list[str]
    problems: list[str]


def work_cards(
    visit: Visit, works: Sequence[Work], span: tuple[float, float] | None = None
) -> list[WorkCard]:
    """`span` is the day or the week that the works are of, if they are not stretches."""
    rewritten = queue.rewritten(visit.access, [each.id for work in works for each in work.memory_names])
    return [_card(visit, work, rewritten, span) for work in works]


def _card(visit: Visit, work: Work, rewritten: set[str], span: tuple[float, float] | None) -> WorkCard:
    talks, commits = work.conversations, work.commits
    headline = [
        counted(len(each), name) for each, name in ((talks, "conversation"), (commits, "commit")) if each
    ]
    files = f"{MAX_COUNTED_FILES}+ files" if work.files > MAX_COUNTED_FILES else counted(work.files, "file")
    counts = [*([files] if work.files else []), *_memory_counts(work.memory_names, rewritten)]
    lines = [(each.hash[:7], each.subject) for each in commits[:MAX_LINES]]
    text = ""
    if work.waiting:
        question = work.waiting[0].digest.question
        title, text, lines = "Waiting for your answer", plain_words(question.text) if question else "", []
        counts = [*(headline if len(talks) > 1 else headline[1:]), *counts]
    elif len(talks) == 1:
        outcome = talks[0].digest.outcome
        title, counts = talks[0].entry.title, [*headline[1:], *counts]
        text = plain_words(outcome.text) if outcome and not lines else ""
    elif headline:
        title = ", ".join(headline)
        lines = lines or [("", each.entry.title) for each in talks[:MAX_LINES]]
    else:
        title, counts = ", ".join(counts[:2]), counts[2:]
        learned = [each.title for each in work.memory_names if each.kind is Kind.MEMORY and not each.is_index]
        names = [each.file_name for each in work.memory_names]
        text = " · ".join(learned or [*names, *(each.location.name for each in work.file_sample)])
    problems = ["last test run failed"] if work.failed else []
    problems += ["ended with an error"] if any(each.digest.ending is Ending.ERROR for each in talks) else []
    url, opens = _address(visit, work, span)
    return WorkCard(work, url, opens, title, lines, text, counts, problems)


def _memory_counts(entries: Sequence[EntryName], rewritten: set[str]) -> list[str]:
    """An index changes with its memories, so it counts only where it is all that changed."""
    memories = [each for each in entries if each.kind in (Kind.MEMORY, Kind.REFLECTION)]
    memories = [each for each in memories if not each.is_index] or memories
    changed = sum(each.id in rewritten for each in memories)
    named = (
        (len(memories) - changed, "new memory", "new memories"),
        (changed, "memory changed", "memories changed"),
        (sum(each.kind is Kind.INSTRUCTIONS for each in entries), "instruction file", ""),
        (sum(each.kind is Kind.SKILL for each in entries), "skill", ""),
    )
    return [counted(*each) for each in named if each[0]]


def _address(visit: Visit, work: Work, span: tuple[float, float] | None) -> tuple[str, bool]:
    """A conversation's own digest says it all if nothing else happened."""
    if len(work.conversations) == 1 and not (work.files_here or work.memory_names):
        only = work.conversations[0]
        if all(commit.conversation for commit in work.commits):
            periods = only.digest.periods
            if span and periods and periods[0] != only.entry.facts.conversation.periods[0]:
                return visit.urls.entry(only.entry, show=periods[0].offset) + "#match", True
            return visit.urls.entry(only.entry), True
    oldest, newest = span or (work.oldest, work.newest)
    options = {
        "oldest": oldest,
        "newest": newest,
        "since": work.since,
        "whole": span and 1,
        "source": visit.values("source"),
    }
    return visit.urls.project(work.project, "/work", **options), False
