"""Reads Claude Diary, which has an entry for each session, and reflections on many."""

import re

from pocketleaf.content.dates import leading_date, parse_date
from pocketleaf.content.file import File
from pocketleaf.content.note import plain_words
from pocketleaf.content.secrets import mask
from pocketleaf.facts import Facts
from pocketleaf.formats.format import Format, ReadResult
from pocketleaf.formats.reading.markdown import is_markdown, note_of, title_and_rest, whole_note
from pocketleaf.formats.reading.projects import in_project
from pocketleaf.formats.rewriting.text import TEXT_REWRITER
from pocketleaf.model import Kind

_SESSION_NAME = re.compile(r"\d{4}-\d\d-\d\d-session-\w+")
_REFLECTION_NAME = re.compile(r"\d{4}-\d\d(?:-\d\d)?-reflection(?:-\w+)?")


def recognises(file: File) -> bool:
    return is_markdown(file) and (_is_reflection(file) or _is_session(file))


def read(file: File) -> ReadResult:
    note = note_of(file)
    labels = {name: value.strip("`") for name, value in note.labels.items()}
    named = leading_date(file.location.stem)
    day = labels.get("date") or labels.get("generated") or (f"{named[0]:%F}" if named else "")
    time = (
        parse_date(f"{day} {labels.get('time', '')}") or parse_date(day) or note.time or (named and named[0])
    )
    by_claude = ".claude" in file.full_parts or _is_session(file) or "entries analyzed" in labels
    facts = Facts(
        agent="Claude Code" if by_claude else "",
        session=labels.get("session id") or labels.get("session", ""),
        branch=labels.get("git branch") or labels.get("branch", ""),
    )
    facts = in_project(facts, labels.get("project", ""))
    summary = note.section("task summary", "summary")
    if _is_reflection(file):
        time = time or parse_date(f"{file.location.stem[:7]}-01")
        return whole_note(file, Kind.REFLECTION, time=time, snippet=plain_words(mask(summary)), facts=facts)
    # Every entry has the same heading.
    title, snippet = title_and_rest(summary)
    snippet = snippet or plain_words(mask(note.section("work summary")))
    return whole_note(file, Kind.DIARY, title=title, time=time, snippet=snippet, facts=facts)


def _is_session(file: File) -> bool:
    note = note_of(file)
    if _SESSION_NAME.fullmatch(file.location.stem) or "Session Diary" in note.body[:100]:
        return True
    return bool(note.section("task summary")) and "date" in note.labels


def _is_reflection(file: File) -> bool:
    if _REFLECTION_NAME.fullmatch(file.location.stem):
        return True
    in_folder = file.full_parts[-2:-1] == ("reflections",) and file.location.stem.lower() != "readme"
    return in_folder or "entries analyzed" in note_of(file).labels


FORMAT = Format("claude-diary", recognises, read, TEXT_REWRITER, version=3)
