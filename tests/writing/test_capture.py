from datetime import datetime

import pytest

from pocketleaf.errors import Offline
from pocketleaf.library import writing
from pocketleaf.library.capture import saving
from pocketleaf.library.capture.destinations import CaptureKind
from pocketleaf.library.capture.saving import Capture, Photo
from tests.support.disk import fill, on_disk
from tests.support.servers.following import following

LATE = datetime.fromisoformat("2026-03-02T00:30:00+02:00")
DIARIES = {
    "plain/2026-03-01.md": (b"Rain.\n", "plain/2026-03-02.md", b"- 00:30 Home\n"),
    "today/2026-03-02.md": (b"Rain.\r\n", "today/2026-03-02.md", b"Rain.\r\n\r\n- 00:30 Home\r\n"),
    "journals/2026_02_27.md": (b"- Rain\n", "journals/2026_03_02.md", b"- 00:30 Home\n"),
    "years/2025/12/2025-12-31.md": (b"Rain.\n", "years/2026/03/2026-03-02.md", b"- 00:30 Home\n"),
    "days/2026/02/27.md": (b"Rain.\n", "days/2026/03/02.md", b"- 00:30 Home\n"),
    "journal.txt": (
        b"[2026-03-01 09:00] Rain\n",
        "journal.txt",
        b"[2026-03-01 09:00] Rain\n\n[2026-03-02 00:30] Home\n",
    ),
    "diary.md": (
        b"# 2026-03-01\nRain\n",
        "diary.md",
        b"# 2026-03-01\nRain\n\n# 2026-03-02\n\n- 00:30 Home\n",
    ),
    "newest-first.md": (
        b"## 2026-03-02\n- Sun\n\n## 2026-03-01\nRain\n",
        "newest-first.md",
        b"## 2026-03-02\n- Sun\n- 00:30 Home\n\n## 2026-03-01\nRain\n",
    ),
}


def capture(access, what, text, sender_id="made-by-phone", **more):
    return saving.save(access, Capture(sender_id, what, text, LATE, **more))


def test_a_diary_line_follows_the_diary_that_is_there(tmp_path, root):
    fill(root, {path: data for path, (data, _, _) in DIARIES.items()})
    with following(tmp_path / "data", notes={"url": str(root), "writable": True}) as library:
        library.settle()
        for number, (model, (_, path, data)) in enumerate(DIARIES.items()):
            capture(
                library.access,
                CaptureKind.DIARY,
                "Home",
                f"sender-{number}",
                to=library.at(f"notes/{model.split('/')[0]}"),
            )
            assert (root / path).read_bytes() == data


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("# Call: Ann/Bo?\r\nsoon", "Call Ann Bo.md"),
        (".env", "env.md"),
        ("../..", "Note 2026-03-02 0030.md"),
        ("https://example.com/a", "example.com a.md"),
        ("語" * 300, "語" * 59 + ".md"),
    ],
    ids=["heading", "hidden", "dots", "link", "long"],
)
def test_a_note_is_named_after_its_first_line(local, root, text, name):
    capture(local, CaptureKind.NOTE, text)
    assert on_disk(root) == {f"Inbox/{name}": text.replace("\r", "").encode() + b"\n"}


def test_a_memory_gets_a_topic_file_and_a_line_in_the_index(local, root):
    fill(root, {"memory/MEMORY.md": b"- [Old](old.md)"})
    topic = capture(local, CaptureKind.MEMORY, "Deploys: never on Friday")

    assert (root / topic.path).read_text().endswith("type: user\n---\n\nDeploys: never on Friday\n")
    assert (root / "memory/MEMORY.md").read_text() == (
        "- [Old](old.md)\n- [Deploys: never on Friday](user_deploys_never_on_friday.md)\n"
    )


@pytest.mark.parametrize("what", CaptureKind)
@pytest.mark.parametrize("breaks", ["before", "after", "never"])
def test_sent_again_it_is_written_once(local, root, monkeypatch, what, breaks):
    def send():
        photos = [Photo("image.JPG", "image/jpeg", writing.Content([b"jpeg"], 4))] * (
            what is CaptureKind.PHOTO
        )
        return capture(local, what, "Snow", photos=photos)

    def breaking(write):
        def broken(*arguments, **options):
            if breaks == "after":
                write(*arguments, **options)
            raise Offline("lost")

        return broken

    if breaks != "never":
        with monkeypatch.context() as patch:
            for name in ("write", "change_text"):
                patch.setattr(writing, name, breaking(getattr(writing, name)))
            with pytest.raises(Offline):
                send()

    assert send() == send()
    assert len(on_disk(root)) == (2 if what in (CaptureKind.MEMORY, CaptureKind.PHOTO) else 1)
    assert (root / send().path).read_text().count("Snow") == (3 if what is CaptureKind.MEMORY else 1)


def test_other_words_or_another_id_are_another_capture(local, root):
    for text, sender_id in (("Tea", "first-id"), ("Tea", "second-id"), ("Tea\n\nand cake", "second-id")):
        capture(local, CaptureKind.DIARY, text, sender_id)
    assert on_disk(root) == {"Diary/2026-03-02.md": b"- 00:30 Tea\n" * 3 + b"\n  and cake\n"}
