"""Days and decisions: an agent's diary and reflection, a person's journal, and decision records."""

from collections.abc import Iterator

from pocketleaf.demo.file import DAY, HOUR, DemoFile, before_now

_SESSION = """\
# Session Diary Entry

**Date**: {0:%F}
**Time**: {0:%T}
**Project**: /home/demo/garden-api

## Task Summary

Tracked down the flaky login test. The fixture shared one clock between workers; each now gets its own.

## Design Decisions

No retries: they would hide the next one.
"""
_REFLECTION = """\
# What keeps going wrong with time

**Generated**: {0:%F %T}
**Entries Analyzed**: 6

## Summary

Four of six bugs came from reading the clock in the middle of a rule. Pass the time in instead.
"""
_JOURNAL = (
    (2 * HOUR, "An early walk", "Down to the river before anyone was up."),
    (2 * DAY, "Boxes", "Twelve of them, and all books."),
    (5 * DAY, "The viewing", "Good light, a loud road. The balcony faces north."),
    (9 * DAY, "Rye again", "Ten more minutes with the lid on made the crust."),
)
_DECISION = "# {}. {}\n\nDate: {:%F}\n\n## Status\n\n{}\n\n## Context\n\n{}\n\n## Decision\n\n{}\n"
# Number, file, age, title, status, context and decision.
_DECISIONS = (
    (
        2,
        "separate-queue",
        140 * DAY,
        "Run jobs from a separate queue",
        "Superseded by [3. Keep everything in one database](0003-one-database.md)",
        "A watering round has to survive a restart.",
        "Jobs go to a queue server of their own.",
    ),
    (
        3,
        "one-database",
        2 * DAY + 4 * HOUR,
        "Keep everything in one database",
        "Accepted",
        "The queue and the tables drifted apart twice after a crash.",
        "Jobs become rows, claimed in the same transaction that does the work.",
    ),
)


def files() -> Iterator[DemoFile]:
    session, reflection = before_now(3 * HOUR), before_now(7 * DAY)
    memory = "agents/.claude/memory"
    yield DemoFile(f"{memory}/diary/{session:%F}-session-1.md", 3 * HOUR, _SESSION.format(session))
    yield DemoFile(
        f"{memory}/reflections/{reflection:%Y-%m}-reflection-1.md", 7 * DAY, _REFLECTION.format(reflection)
    )

    today = before_now(0)
    # Every fourth year has the same days, 29 February included.
    back = 4 if f"{today:%m-%d}" == "02-29" else 1
    entries = [f"[{today.year - back}-{today:%m-%d} 19:30] First day in the new kitchen\nNo spoons yet.\n"]
    entries += [f"[{before_now(age):%F %H:%M}] {title}\n{text}\n" for age, title, text in reversed(_JOURNAL)]
    yield DemoFile("notes/Journal/journal.txt", 2 * HOUR, "\n".join(entries))
    yield DemoFile(
        f"notes/Journal/{before_now(DAY):%F}.md", DAY, "- Repotted the basil\n- Read the [[boiler]] notes\n"
    )

    for number, name, age, title, *parts in _DECISIONS:
        text = _DECISION.format(number, title, before_now(age), *parts)
        yield DemoFile(f"garden-api/docs/adr/{number:04}-{name}.md", age, text)
