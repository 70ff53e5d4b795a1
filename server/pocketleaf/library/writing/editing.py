"""These functions save what the editor and the reading view change in a text."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace

from pocketleaf.content import front_matter, logseq
from pocketleaf.content.editable import Editable, changed_runs, merge, with_plain_ends
from pocketleaf.content.file import File
from pocketleaf.content.secrets import mask
from pocketleaf.content.text import one_line
from pocketleaf.content.vault import is_logseq
from pocketleaf.errors import Conflict, NotFound, Unreadable
from pocketleaf.filetypes.registry import type_by_name
from pocketleaf.library.access import Access
from pocketleaf.library.writing import organising, saving, trash
from pocketleaf.library.writing.texts import change_text, read_text
from pocketleaf.model import Location
from pocketleaf.rendering.markdown import tasks_of

_BOX = re.compile(r"\[[ xX]\]")


@dataclass(frozen=True)
class EditConflict:
    """The file is not the one that the editor started from."""

    # None if it is gone.
    theirs: Editable | None
    merged: str | None = None


def is_editable(access: Access, file: File) -> bool:
    file_type = type_by_name(file.location)
    if file.location not in access.writable or file.text_is_partial or file_type.is_picture:
        return False
    return not file.size or (not file_type.never_text and file.text is not None)


def save(
    access: Access,
    location: Location,
    text: str,
    version: str,
    *,
    start: str | None = None,
    overruling: bool = False,
    as_utf8: bool = False,
) -> Editable | EditConflict:
    """Save a text over `version`, whose text `start` allows a merge. An empty `version` makes a new file.

    With `overruling`, the text that is replaced is someone else's, and goes to the trash first.
    """
    text = with_plain_ends(text)

    def change(current: str) -> str:
        if overruling:
            theirs = read_text(access, location)
            if not as_utf8:
                # What can't be saved must not fill the trash.
                replace(theirs, is_guess=False).encode(text)
            trash.keep_copy(
                access, location, theirs.data, _note("The text that you overwrote", current, text)
            )
        # Typing at the very end is not meant to take the final line break away.
        return f"{text}\n" if text and current.endswith("\n") and not text.endswith("\n") else text

    try:
        if not version:
            saving.write(access, location, data := text.encode(), replacing=None)
            return Editable().with_content(data)
        return change_text(access, location, change, version=version, as_utf8=as_utf8)
    except (Conflict, NotFound):
        try:
            theirs = read_text(access, location)
        except NotFound:
            return EditConflict(None)
    # The save may have worked before, and only its reply was lost.
    if theirs.text in (text, f"{text}\n"):
        return theirs
    return EditConflict(theirs, None if start is None else merge(with_plain_ends(start), theirs.text, text))


def save_beside(access: Access, location: Location, text: str) -> Location:
    name = f"{location.stem} (my version){location.name[len(location.stem) :]}"
    copy = organising.free_name(access, location.parent.child(name))
    return saving.write(access, copy, with_plain_ends(text).encode(), replacing=None).location


def set_aside(access: Access, location: Location, text: str) -> None:
    """Put a draft that the person gives up into the trash."""
    text, kept = with_plain_ends(text), ""
    with suppress(NotFound, Unreadable):
        kept = read_text(access, location).text
    trash.keep_copy(access, location, text.encode(), _note("Your draft, not saved", text, kept))


def _note(what: str, loser: str, winner: str) -> str:
    """Tell a text apart in the trash, by the first words that only it has."""
    own = next(
        (run for is_changed, run in changed_runs(mask(loser), mask(winner)) if is_changed and run.strip()), ""
    )
    return f"{what}: “{one_line(own, 80)}”" if own else what


def tick(access: Access, location: Location, name: str, position: int, among: int, *, done: bool) -> None:
    """Tick or clear a task. Of the `among` that were shown with this name, it is the one at `position`."""

    def change(text: str) -> str:
        body = front_matter.split(text)[1]
        body = logseq.split(body)[1] if is_logseq(vault) else body
        found = [line for task, line in tasks_of(body, vault) if task == name]
        if len(found) != among or not 0 <= position < among:
            raise Conflict("This task has changed, or the file has another like it. Reload, or use Edit.")
        lines = body.split("\n")
        line = lines[found[position]]
        if is_logseq(vault) and logseq.is_task(line):
            lines[found[position]] = logseq.ticked(line, done=done, page=body)
        else:
            lines[found[position]] = _BOX.sub(
                lambda box: box[0] if (box[0] != "[ ]") == done else mark, line, 1
            )
        return text[: len(text) - len(body)] + "\n".join(lines)

    vault = access.catalog.links.resolver(location.source).vault_of(location)
    mark = "[x]" if done else "[ ]"
    change_text(access, location, change)
