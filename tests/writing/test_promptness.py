import pytest

from pocketleaf.errors import Conflict
from pocketleaf.library import writing
from pocketleaf.model import Location
from tests.support.servers.following import following


def test_writes_reach_the_catalog_without_a_scan(tmp_path, root):
    note = Location("remote", "new/deep/plan.md")
    with following(tmp_path / "data", remote={"url": str(root), "writable": True}) as library:
        library.settle()
        access = library.access
        writing.write(access, note, b"one\r\n", replacing=None)
        writing.write(access, note.parent.child("other.md"), b"other", replacing=None)
        with pytest.raises(Conflict):
            writing.write(access, note, b"two", replacing=None)
        writing.change_text(access, note, lambda text: text + "two\n")
        assert writing.settle(access, 60)
        assert library.text(note.path).split() == ["one", "two"]

        trashed = writing.move_to_trash(access, Location("remote", "new"))
        assert writing.settle(access, 60)
        assert library.text(note.path) is None
        assert library.state().online

        writing.restore(access, trashed.id)
        assert writing.settle(access, 60)
        assert library.text(note.path).split() == ["one", "two"]
        assert (root / note.path).read_bytes() == b"one\r\ntwo\r\n"
