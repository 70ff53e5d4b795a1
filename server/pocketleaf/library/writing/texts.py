"""These functions change a text file, keeping its encoding, BOM and line ends."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from pocketleaf.content.editable import Editable
from pocketleaf.content.file import MAX_TEXT_BYTES
from pocketleaf.errors import BadInput, Conflict, NotFound, Unreadable
from pocketleaf.library.access import Access
from pocketleaf.library.files import spelled_as_stored
from pocketleaf.library.writing import places, saving, temp_files
from pocketleaf.model import Location, Node
from pocketleaf.storage import writer
from pocketleaf.storage.writer import Content

# How often a change is worked out again when another program gets in between.
ATTEMPTS = 5
# A store is parsed several times over for one decision, and kept twice for its undo.
MAX_REWRITTEN_BYTES = 16 * 1024 * 1024
_LIMIT = f"{MAX_TEXT_BYTES // 2**20} MB"


def read_text(access: Access, location: Location) -> Editable:
    """Read a text from its source. Raise `Unreadable`, with the reason, if it can't be edited safely."""
    return _read(access, location)[1]


def change_text(
    access: Access,
    location: Location,
    change: Callable[[str], str],
    *,
    version: str | None = None,
    create: bool = False,
    own: bool = True,
    as_utf8: bool = False,
    only_links: bool = False,
) -> Editable:
    """Apply `change` to the file's current text, perhaps more than once, and return the result.

    With `version`, an `Editable.version`, any other content is a `Conflict`. Whoever has it was shown the
    text with its encoding, so their change confirms a guess. With `create`, a missing file counts as empty.
    `only_links` is as in `FileChange`.
    """
    place = places.to_write(access, location)
    temp_files.sweep(access, location.source)
    attempts_left = ATTEMPTS
    with place.locked():
        while True:
            try:
                node, current = _read(access, spelled_as_stored(access, location))
            except NotFound:
                if not create:
                    raise
                node, current = None, Editable()
            if version not in (None, current.version):
                raise writer.changed(location.path)
            text = change(current.text)
            spelling = replace(current, is_guess=False) if version else current
            if as_utf8:
                spelling = replace(spelling, encoding="utf-8", mark=b"")
            data = spelling.encode(text)
            if node and data == current.data:
                return current
            if len(data) > MAX_TEXT_BYTES:
                raise BadInput(f"A text can have at most {_LIMIT}.")
            if current.is_guess and version:
                # Or the new bytes might be guessed to be something else.
                access.store_encoding(location, "", current.encoding)
            try:
                before = current.data if node else None
                saving.put(
                    access, place, Content([data], len(data)), node, before, own=own, only_links=only_links
                )
            except Conflict:
                attempts_left -= 1
                if not attempts_left:
                    raise
            else:
                return spelling.with_content(data)


def rewrite(
    access: Access, location: Location, change: Callable[[Editable], bytes], records: Sequence[str] = ()
) -> tuple[bytes, bytes]:
    """Change a file and return its bytes before and after. `change` is repeated if the file changes."""
    place = places.to_write(access, location)
    for _ in range(ATTEMPTS):
        file = place.source.open(location.path)
        if file.size > MAX_REWRITTEN_BYTES:
            raise Unreadable(f"{location.name} has more than {MAX_REWRITTEN_BYTES >> 20} MB.")
        current = Editable.of_file(file)
        data = change(current)
        try:
            if data != current.data:
                before = None if file.text_is_partial else current.data
                saving.put(access, place, Content([data], len(data)), file.node, before, records=records)
        except Conflict:
            continue
        return current.data, data
    raise Conflict(f"{location.name} keeps changing, so nothing was done. Try again in a moment.")


def _read(access: Access, location: Location) -> tuple[Node | None, Editable]:
    file = access.source(location.source).open(location.path)
    if file.text_is_partial:
        raise Unreadable(f"{location.name} has more than {_LIMIT}, which is too much to edit here.")
    return file.node, Editable.of_file(file)
