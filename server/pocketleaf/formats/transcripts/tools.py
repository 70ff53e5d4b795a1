"""Turns a tool call into an event. The agents name their tools differently, but use them alike."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from pocketleaf.formats.fields import as_text, prune
from pocketleaf.formats.reading.json_values import line_values, list_in, map_in, text_in
from pocketleaf.formats.transcripts.events import Action, Event, FileEdit, Role

_NAMES = {
    Action.READ: "read read_file read_many_files view_image notebookread",
    Action.RUN: "bash powershell shell shell_command local_shell exec exec_command run_shell_command",
    Action.SEARCH: "grep glob ls list_directory search_file_content grep_search websearch web_search "
    "google_web_search webfetch web_fetch",
    Action.ASK: "askuserquestion exitplanmode request_user_input ask_user exit_plan_mode",
}
_ACTIONS = {name: action for action, names in _NAMES.items() for name in names.split()}
_PATHS = ("file_path", "absolute_path", "notebook_path", "path")
_SUBJECTS = ("command", "cmd", "pattern", "query", "url", *_PATHS, "description", "skill")
# The tools that look at a command which was left running, and the fields that name its process.
_POLLS = ("write_stdin", "bashoutput", "taskoutput")
_PROCESSES = ("session_id", "bash_id", "task_id")
_STILL_RUNNING = re.compile(
    r"^(?:Process running with session ID|Command running in background with ID:) (\w+)", re.M
)
_EXIT_CODE = re.compile(r"^(?:Process exited with code |Exit code:? |<exit_code>)-?[1-9]", re.M | re.I)
_DECLINED = re.compile(
    r"The user doesn't want to|\[Request interrupted|<tool_use_error>|(?:Hook|Permission) [^\n]*denied"
    r"|Claude requested permissions"
    r"|PreToolUse:\S+ hook|aborted by user|[^\n]{0,80}rejected by user|\[Operation Cancelled\]"
)
_PATCHED_FILE = re.compile(r"^\*\*\* (?:Add|Update|Delete) File: (.+)\n?", re.MULTILINE)
_HUNK = re.compile(r"^@@.*\n?", re.MULTILINE)


def call(name: Any, arguments: Any, call_id: Any = "") -> Event:
    name = text_in(name).removeprefix("functions.") or "tool"
    given = map_in(decode(arguments)) or {"input": arguments}
    edits = tuple(_edits(name.lower(), given))
    action = Action.EDIT if edits else _ACTIONS.get(name.lower(), Action.OTHER)
    subject = next((_words(given[field]) for field in _SUBJECTS if given.get(field)), "")
    if action is Action.ASK:
        subject = " ".join(text_in(map_in(each).get("question")) for each in list_in(given.get("questions")))
    process = next((given[field] for field in _PROCESSES if field in given), "")
    rest = (
        f"{field}: {words}" for field, value in given.items() if (words := _words(value)) not in ("", subject)
    )
    return Event(
        Role.CALL,
        text="" if edits else "\n".join(filter(None, [subject, *rest])),
        name=name,
        subject=edits[0].path if edits else subject,
        action=action,
        edits=edits,
        call=text_in(call_id),
        process=_words(process)[:80] if name.lower() in _POLLS else "",
    )


def result(text: str, call_id: Any, *, failed: bool, applied: Iterable[FileEdit] = ()) -> Event:
    running = _STILL_RUNNING.search(text, 0, 300)
    return Event(
        Role.RESULT,
        text,
        call=text_in(call_id),
        failed=failed,
        declined=_DECLINED.match(text) is not None,
        applied=tuple(applied),
        process=running[1] if running else "",
    )


def states_failure(output: str) -> bool:
    """Tell whether the lines that an agent puts above a command's output give an exit code other than 0."""
    return _EXIT_CODE.search(output[:300].partition("Output:")[0]) is not None


def decode(value: Any) -> Any:
    """Return the JSON value inside a string, where arguments and outputs are kept, or else the value."""
    values, whole = line_values(value) if text_in(value).startswith("{") else ([], False)
    return values[0] if whole and values else value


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
    patch = _words(given.get("input") or given.get("patch") or given.get("command") or given.get("cmd"))
    # Codex's `exec` runs a script, whose patches are reported by themselves.
    if "*** Begin Patch" in patch[:200] and name != "exec":
        _, *pieces = _PATCHED_FILE.split(patch.partition("\n*** End Patch")[0])
        for patched, diff in zip(pieces[::2], pieces[1::2], strict=True):
            yield from list(hunks(patched, diff)) or [FileEdit(patched, "", "")]
