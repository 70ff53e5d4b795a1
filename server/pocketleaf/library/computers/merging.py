"""A file that both the person here and an agent on its computer have changed is merged."""

from contextlib import suppress
from typing import NamedTuple

from pocketleaf.content.editable import Editable, NotEncodable
from pocketleaf.content.file import MAX_TEXT_BYTES
from pocketleaf.content.revisions.merging import merge
from pocketleaf.content.revisions.statements import Statement
from pocketleaf.content.revisions.wording import Wording
from pocketleaf.errors import Unreadable


class Merged(NamedTuple):
    data: bytes | None
    # What the agent wrote in the very place that the person had changed.
    disputed: list[Statement]


def merge_files(base: bytes | None, ours: bytes | None, theirs: bytes | None) -> Merged:
    """None is a missing file. In a clash the agent's side stays, so that Review shows it against ours."""
    disputed: list[Statement] = []
    if theirs in (base, ours):
        return Merged(ours, disputed)
    if ours == base or ours is None or theirs is None or max(len(ours), len(theirs)) > MAX_TEXT_BYTES:
        return Merged(theirs, disputed)

    def resolve(wanted: Statement | None, written: Statement | None) -> Statement | None:
        disputed.extend(filter(None, [written]))
        return written or wanted

    try:
        # One guess serves for all three, so that even a wrong one gives the same bytes back.
        guess = Editable.of(theirs, "").legacy_encoding
        files = [Editable.of(each or b"", "", guess.codec if guess else "") for each in (base, ours, theirs)]
    except Unreadable:
        return Merged(theirs, disputed)
    if len({bool(each.legacy_encoding) for each in files[1:] if not each.data.isascii()}) > 1:
        return Merged(theirs, disputed)  # Letters would be converted by a guess.
    old, wanted, written = (Wording(each.text) for each in files)
    text = merge(old, wanted, written, resolve).text
    with suppress(NotEncodable):
        return Merged(files[-1].encode(text), disputed)
    return Merged(text.encode(), disputed)
