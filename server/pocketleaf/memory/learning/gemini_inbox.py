"""Gemini CLI keeps the memories that it has extracted as patches, until a person approves them.

Each file that such a patch changes is shown as a proposal. The patch itself is never changed.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from hashlib import blake2b

from pocketleaf.content.secrets import mask
from pocketleaf.errors import BadInput, Conflict, Refused
from pocketleaf.formats.transcripts.events import FileEdit
from pocketleaf.formats.transcripts.tools import hunks
from pocketleaf.library.access import Access
from pocketleaf.memory.learning.tables import Proposal, Proposals, Suggestion
from pocketleaf.model import Entry, Location, entry_id

ORIGIN = "Gemini CLI's inbox"

_FILE_HEAD = re.compile(r"^--- .*\n\+\+\+ ([^\t\n]+).*\n(?=@@)", re.MULTILINE)
_FROM_GEMINI_FOLDER = re.compile(r"(?:.*/)?\.gemini/(.+\.md)")


@dataclass(frozen=True)
class FilePatch:
    # As the patch names it.
    path: str
    edits: tuple[FileEdit, ...]

    def applied_to(self, text: str) -> str:
        for edit in self.edits:
            if not edit.before.strip():
                text = f"{text.rstrip()}\n{edit.after}\n".lstrip("\n")
            elif f"\n{text}\n".count(f"\n{edit.before}\n") == 1:
                text = f"\n{text}\n".replace(f"\n{edit.before}\n", f"\n{edit.after}\n")[1:-1]
            else:
                raise Conflict(
                    "The patch does not fit its file any more. Reject it here, and discard it in Gemini CLI."
                )
        return text


def waiting(access: Access) -> list[Proposal]:
    """Return the inbox's proposals that were never decided on. After an undo, one is in the table."""
    table = Proposals(access.grant)
    return [proposal for proposal, _ in _all(access) if not table.get(proposal.id)]


def patch_of(access: Access, proposal: Proposal) -> FilePatch | None:
    """Return the patch that a proposal stands for, if it came from the inbox and is still there."""
    if proposal.origin != ORIGIN:
        return None
    return next((patch for each, patch in _all(access) if each.id == proposal.id), None)


def target_of(proposal: Proposal, patch: FilePatch) -> Location:
    """Return the file to change: one in the inbox's own memory folder, or Gemini's GEMINI.md."""
    memory = proposal.location.parent.parent.parent
    top = memory.parent.parent.parent
    found = _FROM_GEMINI_FOLDER.fullmatch(patch.path.replace("\\", "/"))
    try:
        target = top.child(found[1]) if found else None
    except BadInput:
        target = None
    if not target or not (target == top.child("GEMINI.md") or memory in target.parent.lineage):
        raise Refused(
            f"The patch is for {patch.path}, which is not Gemini CLI's memory, so it is not applied."
        )
    return target


def _all(access: Access) -> Iterator[tuple[Proposal, FilePatch]]:
    named = (
        place for source in access.readable for place in access.catalog.tree.named(source, "extraction.patch")
    )
    ids = [entry_id(place) for place in named if place.parts[-3:-2] == [".inbox"]]
    for entry in access.catalog.entries.load(ids).values() if ids else ():
        _, *pieces = _FILE_HEAD.split(entry.text)
        for path, diff in zip(pieces[::2], pieces[1::2], strict=True):
            patch = FilePatch(path.strip(), tuple(hunks(path, diff)))
            if patch.edits:
                yield _proposal(access, entry, patch), patch


def _proposal(access: Access, entry: Entry, patch: FilePatch) -> Proposal:
    added = (
        line for edit in patch.edits for line in edit.after.split("\n") if line not in edit.before.split("\n")
    )
    index = entry.location.parent.parent.parent.child("MEMORY.md")
    is_private = entry.location.parent.name != "global"
    project = next(
        (each.project for each in access.catalog.entries.heads([entry_id(index)]).values() if is_private),
        None,
    )
    suggestion = Suggestion(mask("\n".join(added))).within(project)
    wanted = blake2b(f"{entry.id}{patch}".encode(), digest_size=10).hexdigest()
    return Proposal(wanted, entry.location, ORIGIN, entry.changed, suggestion)
