import pytest

from pocketleaf.errors import Conflict
from pocketleaf.library import writing
from pocketleaf.library.status import wait_until_idle
from tests.support.servers.following import following


def test_writes_reach_the_catalog_without_a_scan(tmp_path, root):
    with following(tmp_path / "data", remote={"url": str(root), "writable": True}) as library:
        library.settle()
        access, note = library.access, library.at("remote/new/deep/plan.md")
        writing.write(access, note, b"one\r\n", replacing=None)
        writing.write(access, note.parent.child("other.md"), b"other", replacing=None)
        with pytest.raises(Conflict):
            writing.write(access, note, b"two", replacing=None)
        writing.change_text(access, note, lambda text: text + "two\n")
        assert wait_until_idle(access, 60)
        assert library.text(note.path).split() == ["one", "two"]

        trashed = writing.move_to_trash(access, library.at("remote/new"))
        assert wait_until_idle(access, 60)
        assert library.text(note.path) is None
        assert library.state().online

        writing.restore(access, trashed.id)
        assert wait_until_idle(access, 60)
        assert library.text(note.path).split() == ["one", "two"]
        assert (root / note.path).read_bytes() == b"one\r\ntwo\r\n"
