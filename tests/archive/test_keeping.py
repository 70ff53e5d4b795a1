import io
import json
import os
import random
import shutil
import time
from contextlib import closing

import pytest
import zstandard

from pocketleaf.errors import NotFound, Unreadable
from pocketleaf.settings import Settings
from pocketleaf.settings.cleanup import cleanup_period
from pocketleaf.state import State
from pocketleaf.storage import seekable_zstd
from pocketleaf.storage.archive_space import ArchiveSpace, files_in
from pocketleaf.sync.archiving import prepare_archive
from tests.archive.conftest import DAY, TALK, agent_source, conversation, noise
from tests.support.files import write

CHAT = "tmp/api/chats/session-1.json"
TEXT = conversation("Why does the kettle leak?", "Its seal is worn.")


@pytest.fixture
def data(tmp_path):
    return tmp_path / "data"


@pytest.fixture
def source(root, data):
    return agent_source(root, data)


def seen(source, root, text=TEXT, *, days, path=TALK):
    file = write(root, path, text, age=days * DAY)
    source.archive.copy(path)
    return file


def text_of(source, path=TALK):
    try:
        return source.open(path).read_all(2**30).decode()
    except NotFound:
        return None


def retention(**rules):
    return json.dumps({"general": {"sessionRetention": rules}})


@pytest.mark.parametrize(
    ("path", "settings", "days"),
    [
        (TALK, None, 30),
        ("projects/p/talk/subagents/agent-1.jsonl", "{}", 30),
        (TALK, '{"cleanupPeriodDays": 7}', 7),
        (TALK, '{\r\n"cleanupPeriodDays": 7\r\n}'.encode("utf-8-sig"), 7),
        (TALK, '{"cleanupPeriodDays": 7}'.encode("utf-16"), 7),
        (TALK, '{"cleanupPeriodDays": 0}', None),
        *(
            (TALK, odd, 30)
            for odd in ('{"cleanupPeriodDays": true}', '{"cleanupPeriodDays": -1}', "[1]", "{")
        ),
        (CHAT, None, 30),
        (CHAT, "// See https://example.com\n" + retention(maxAge="2w", url="https://example.com"), 14),
        (CHAT, retention(maxAge="12h"), 0.5),
        (CHAT, retention(enabled=False), None),
        (CHAT, retention(maxAge="soon"), None),
        ("sessions/2026/01/05/rollout-1.jsonl", None, None),
        ("projects/p/memory/tea.md", None, None),
    ],
)
def test_the_period_is_the_agents_own(root, path, settings, days):
    if settings:
        write(root, "settings.json", settings)
    assert cleanup_period(root, path, 0) == (days and days * DAY)


def test_a_chat_beyond_geminis_count_is_due_at_any_age(root):
    write(root, "settings.json", retention(maxCount=2))
    for number in (2, 3):
        write(root, f"tmp/api/chats/session-{number}.json", age=number * DAY)
    assert cleanup_period(root, CHAT, time.time() - 4 * DAY) == 0
    assert cleanup_period(root, CHAT, time.time() - DAY) == 30 * DAY


def test_any_range_reads_back_and_zstd_unpacks_the_whole():
    chance = random.Random(1)
    data = bytes(chance.choices(b"abc\n", k=2**18)) * 9
    packed = b"".join(seekable_zstd.compress([data[:5], data[5:]]))
    edges = [0, 2**20 - 1, 2**20, 2**21, len(data), *chance.sample(range(len(data)), 4)]
    for start, end in ((a, b) for a in edges for b in edges if a < b):
        assert b"".join(seekable_zstd.read_range(io.BytesIO(packed), start, end)) == data[start:end]
    assert zstandard.ZstdDecompressor().stream_reader(packed, read_across_frames=True).read() == data


def test_a_cleaned_up_transcript_stays_with_its_folder_and_time(source, root, data):
    modified = seen(source, root, TEXT * 500, days=31).stat().st_mtime
    shutil.rmtree(root / "projects")

    assert {node.name for node in source.list("")} == {"CLAUDE.md", "projects"}
    [node] = source.list("projects/-home-u-api")
    assert (node.name, node.modified, node.is_archived) == ("talk.jsonl", modified, True)
    assert text_of(source) == TEXT * 500
    assert ArchiveSpace(Settings(data)).usage.used == files_in(data)[0].stat().st_size < node.size / 20


def test_one_that_went_early_is_not_kept(source, root, data):
    seen(source, root, days=29).unlink()
    assert (source.list("projects/-home-u-api"), files_in(data)) == ([], [])


def test_nor_is_one_that_went_early_while_the_server_was_off(source, root):
    file = seen(source, root, days=45)
    file.unlink()
    os.utime(file.parent, (time.time() - 40 * DAY,) * 2)
    assert text_of(source) is None


def test_nor_is_a_long_one_that_was_resumed_and_then_deleted(source, root):
    seen(source, root, days=31)
    seen(source, root, TEXT * 8000, days=0).unlink()
    assert text_of(source) is None


def test_a_renamed_project_is_not_doubled(source, root):
    seen(source, root, days=31).parent.rename(root / "projects/-home-u-shop")
    assert [node.name for node in source.list("projects")] == ["-home-u-shop"]


def test_a_file_that_returns_takes_its_path_and_nothing_is_lost(source, root):
    seen(source, root, days=31).unlink()
    assert text_of(source) == TEXT
    seen(source, root, TEXT + conversation("And the lid?"), days=31)
    assert [node.is_archived for node in source.list("projects/-home-u-api")] == [False]

    (root / TALK).unlink()
    source.list("projects/-home-u-api")
    write(root, TALK, conversation("Only the newest line."))
    names = {node.name for node in source.list("projects/-home-u-api")}
    assert names == {"talk.jsonl", "talk.earlier-1.jsonl"}
    assert "And the lid?" in text_of(source, "projects/-home-u-api/talk.earlier-1.jsonl")


def test_at_the_budget_it_stops_and_drops_nothing(root, data):
    source, space = agent_source(root, data, archive_mb=1), ArchiveSpace(Settings(data, archive_mb=1))
    first = noise(600_000)
    seen(source, root, first, days=40).unlink()
    assert not space.is_full
    seen(source, root, noise(600_000), days=31, path="projects/p/later.jsonl").unlink()

    assert space.is_full
    assert (text_of(source), text_of(source, "projects/p/later.jsonl")) == (first, None)
    assert not ArchiveSpace(Settings(data, archive_mb=3)).is_full
    source.archive.delete(TALK)
    assert (space.is_full, space.usage.used) == (False, 0)


def test_turned_off_it_keeps_what_it_has_and_takes_no_more(source, root, data):
    seen(source, root, days=31).unlink()
    assert text_of(source) == TEXT
    waiting = seen(source, root, days=31, path="projects/p/waiting.jsonl")

    off = agent_source(root, data, no_archive=True)
    ArchiveSpace(Settings(data, no_archive=True)).tidy()
    off.archive.copy("projects/p/waiting.jsonl")
    waiting.unlink()
    assert (text_of(off), off.list("projects/p"), len(files_in(data))) == (TEXT, [], 1)


@pytest.mark.parametrize(
    ("days", "period", "kept"), [(8, 7 * DAY, True), (6, 7 * DAY, False), (90, None, False)]
)
def test_a_linked_computers_file_is_copied_only_when_it_goes(data, days, period, kept):
    source = agent_source(mirror := data / "computers/1", data)
    file = seen(source, mirror, days=days)
    assert files_in(data / "archive") == []
    source.archive.retire(TALK, period, days * DAY)
    assert (file.exists(), text_of(source)) == (False, TEXT if kept else None)


def test_a_damaged_copy_is_listed_and_says_so(source, root, data):
    seen(source, root, days=31).unlink()
    source.list("projects/-home-u-api")
    [packed] = files_in(data)
    whole = packed.read_bytes()
    for damaged in (whole[:-3], whole[:30] + b"??" + whole[32:], b""):
        packed.write_bytes(damaged)
        assert len(source.list("projects/-home-u-api")) == 1
        with pytest.raises(Unreadable, match="damaged"):
            text_of(source)


def test_a_source_that_proves_to_be_an_earlier_one_brings_its_archive_along(root, data):
    data.mkdir()
    state = State(data)
    with closing(state.database):
        earlier = state.sources.create("claude")
        later = state.sources.create("claude", earlier.id)
        seen(source := agent_source(root, data, later.id), root, days=31).unlink()
        assert text_of(source) == TEXT
        state.sources.merge_into_predecessor(state.sources.all()[later.id])
        source = agent_source(root, data, earlier.id)
        prepare_archive(Settings(data, (source.settings,)), state.sources)
    assert text_of(source) == TEXT


def test_an_unmounted_folder_looks_empty_and_decides_nothing(source, root, data):
    seen(source, root, days=3)
    root.rename(root.with_name("away"))
    root.mkdir()
    assert (source.list(""), len(files_in(data))) == ([], 1)
