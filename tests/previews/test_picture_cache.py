import os

import pytest

from pocketleaf.errors import Unreadable
from pocketleaf.previews.picture_cache import PictureCache


def test_the_cache_stays_within_its_limit_and_keeps_what_was_seen_last(tmp_path):
    cache = PictureCache(tmp_path, limit=10 * 4096)
    for number in range(10):
        cache.make(str(number), lambda: b"x" * 4096)
    for path in tmp_path.glob("*/*"):
        os.utime(path, (1, 1))
    cache.get("0")
    for number in range(10, 16):
        cache.make(str(number), lambda: b"x" * 4096)

    assert sum(path.stat().st_size for path in tmp_path.glob("*/*")) <= 10 * 4096
    assert all(cache.get(key) for key in ("0", "10", "15"))


def test_a_failure_is_remembered_for_a_while(tmp_path):
    def explode():
        raise Unreadable("Too big.")

    cache = PictureCache(tmp_path)
    for draw in (explode, lambda: b"picture"):
        with pytest.raises(Unreadable, match="Too big"):
            cache.make("key", draw)
    os.utime(next(tmp_path.glob("*/*")), (1, 1))
    assert cache.make("key", lambda: b"picture") == b"picture"


def test_a_cache_that_cannot_be_written_still_gives_pictures(tmp_path):
    (tmp_path / "taken").write_text("")
    assert PictureCache(tmp_path / "taken").make("key", lambda: b"picture") == b"picture"
