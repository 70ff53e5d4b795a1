"""Turns a tool call into an event. The agents name their tools differently, but use them alike."""

import re
from collections.abc import Iterator
from typing import Any

from pocketleaf.formats.fields import as_text, prune
from pocketleaf.formats.reading.json_values import list_in, map_in, text_in
from pocketleaf.formats.transcripts.events import Action, Event, FileEdit, Role

_NAMES = {
    Action.READ: "read read_file read_many_files view_image notebookread",
    Action.RUN: "bash powershell shell shell_command local_shell exec exec_command run_shell_command",
    Action.SEARCH: "grep glob ls list_directory search_file_content grep_search websearch web_search "
    "google_web_search webfetch web_fetch",
}
_ACTIONS = {name: action for action, names in _NAMES.items() for name in names.split()}
_PATHS = ("file_path", "absolute_path", "notebook_path", "path")
_SUBJECTS = ("command", "cmd", "pattern", "query", "url", *_PATHS, "description", "skill")
_PATCHED_FILE = re.compile(r"^\*\*\* (?:Add|Update|Delete) File: (.+)\n?", re.MULTILINE)
_HUNK = re.compile(r"^@@.*\n?", re.MULTILINE)


def call(name: Any, arguments: Any, call_id: Any = "") -> Event:
    name = text_in(name).removeprefix("functions.") or "tool"
    given = map_in(arguments) or {"input": arguments}
    edits = tuple(_edits(name.lower(), given))
    subject = next((_words(given[field]) for field in _SUBJECTS if given.get(field)), "")
    rest = (
        f"{field}: {words}" for field, value in given.items() if (words := _words(value)) not in ("", subject)
    )
    return Event(
        Role.CALL,
        text="" if edits else "\n".join(filter(None, [subject, *rest])),
        name=name,
        subject=edits[0].path if edits else subject,
        action=Action.EDIT if edits else _ACTIONS.get(name.lower(), Action.OTHER),
        edits=edits,
        call=text_in(call_id),
    )


def result(text: str, call_id: Any, *, failed: bool) -> Event:
    return Event(Role.RESULT, text, call=text_in(call_id), failed=failed)


def hunks(path: str, diff: str) -> Iterator[FileEdit]:
    for hunk in _HUNK.split(diff):
        lines = [line for line in hunk.rstrip("\n").split("\n") if not line.startswith(("*** ", "\\"))]
        before, after = ("\n".join(line[1:] for line in lines if line[:1] != mark) for mark in "+-")
        if before or after:
            yield FileEdit(path, before, after)


def _words(value: Any) -> str:
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return " ".join(value[2:] if value[1:2] in (["-lc"], ["-c"]) else value)
    return as_text(prune(value))


def _edits(name: str, given: dict[str, Any]) -> Iterator[FileEdit]:
    path = next((text_in(given[field]) for field in _PATHS if field in given), "")
    if name in ("write", "write_file"):
        yield FileEdit(path, "", text_in(given.get("content")))
    for change in map(map_in, list_in(given.get("edits")) or [given]):
        if "new_string" in change:
            yield FileEdit(path, text_in(change.get("old_string")), text_in(change["new_string"]))
    patch = _words(given.get("input") or given.get("patch") or given.get("command"))
    if "*** Begin Patch" in patch[:200]:
        _, *pieces = _PATCHED_FILE.split(patch.partition("\n*** End Patch")[0])
        for patched, diff in zip(pieces[::2], pieces[1::2], strict=True):
            yield from list(hunks(patched, diff)) or [FileEdit(patched, "", "")]
