"""A copy, and a move to another source, say how far they are and can be stopped."""

import pytest

from pocketleaf.library.writing import organising, progress
from tests.support.disk import fill, on_disk
from tests.support.files import at

FILES = {f"album/{number}.bin": bytes([number]) * 1000 for number in range(5)}


class StopsAfterTwoFiles(progress.Progress):
    def check(self):
        self.stopped = self.files_done >= 2
        super().check()


@pytest.fixture
def two(open_library, root, tmp_path):
    fill(root, FILES)
    (tmp_path / "other").mkdir()
    return open_library(notes={"url": str(root)}, other={"url": str(tmp_path / "other")})


def test_a_stopped_move_leaves_the_original_whole_and_can_be_finished(two, root, tmp_path):
    with progress.reporting_to(watched := StopsAfterTwoFiles()), pytest.raises(progress.Stopped):
        organising.move(two, at("notes/album"), at("other/album"))
    assert (watched.files, watched.size, watched.size_done) == (5, 5000, 2000)
    assert on_disk(root) == FILES

    with progress.reporting_to(rest := progress.Progress()):
        organising.move(two, at("notes/album"), at("other/album"))
    assert (rest.files, rest.files_done) == (3, 3)
    assert (on_disk(root), on_disk(tmp_path / "other")) == ({}, FILES)


def test_a_stopped_copy_says_what_it_lacks_and_holds_only_whole_files(two, tmp_path):
    with progress.reporting_to(StopsAfterTwoFiles()):
        copied = organising.copy(two, at("notes/album"), at("other/album"))

    arrived = on_disk(tmp_path / "other")
    assert (copied.left_out, len(arrived)) == (["3 of 5 files."], 2)
    assert arrived.items() <= FILES.items()
