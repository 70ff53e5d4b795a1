"""What is read is stored whole, and a file that can't be holds up no other."""

from dataclasses import replace

import pytest

from pocketleaf import formats
from pocketleaf.formats import markdown_note
from pocketleaf.memory.review import observe, queue
from pocketleaf.model import Location
from tests.support.files import write
from tests.support.stepping import stepping


def test_each_append_to_a_long_note_with_times_is_a_version(root, tmp_path):
    text = "09:14:00 Watered the beds.\n" * 6000
    with stepping(tmp_path / "data", root) as steps:
        for added in ("", "One.\n", "One.\nTwo.\n"):
            write(root, "work.txt", text + added)
            steps.all()

        assert [len(each) - len(text) for each in steps.history("work.txt")[1]] == [10, 5, 0]


def test_half_a_character_in_a_canvas_is_read(root, tmp_path):
    write(root, "a.canvas", r'{"nodes": [{"type": "text", "text": "quince [[cut \ud83d]]"}]}')
    with stepping(tmp_path / "data", root) as steps:
        steps.all()

        assert steps.found("quince") == ["a.canvas"]


def test_a_reading_that_cannot_be_stored_gets_a_notice(root, tmp_path, monkeypatch):
    def read(file):
        for entry in markdown_note.read(file):
            yield replace(entry, names=("\ud83d",)) if file.location.stem == "bad" else entry

    monkeypatch.setattr(formats, "FORMATS", (replace(markdown_note.FORMAT, read=read),))
    for name in ("a", "bad", "c"):
        write(root, f"{name}.md", "quince")
    with stepping(tmp_path / "data", root) as steps:
        steps.all()

        assert steps.found("quince") == ["a.md", "c.md"]
        assert "could not be read" in steps.catalog.tree.notices(Location(steps.source.name, "bad.md"))[0]


@pytest.mark.parametrize("is_placed", [True, False])
def test_a_file_needs_no_review_that_is_noted_as_placed_while_it_is_read(
    root, tmp_path, monkeypatch, is_placed
):
    write(root, "top.md", "A wall.")
    with stepping(tmp_path / "data", root) as steps:
        steps.all()
        write(root, "app/CLAUDE.md", "- Use tabs.\n")
        was_at_baseline = observe.SourceObserver.was_at_baseline

        def place_meanwhile(observer, file):
            if is_placed:
                observe.accept_as_placed(steps.access, file.location)
            return was_at_baseline(observer, file)

        monkeypatch.setattr(observe.SourceObserver, "was_at_baseline", place_meanwhile)
        steps.all()

        waiting = queue.page(steps.access, queue.QueueFilter([steps.source.name]), None, 10).items
        assert len(waiting) == (not is_placed)
