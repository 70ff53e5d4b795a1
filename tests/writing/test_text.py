"""Saving changes only what was changed."""

import codecs

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pocketleaf.content.editable import Editable, NotEncodable, merge
from pocketleaf.errors import Conflict, Unreadable
from pocketleaf.library import writing
from pocketleaf.library.writing import editing, trash
from pocketleaf.rendering.markdown import tasks_of
from tests.support.disk import fill, on_disk
from tests.support.files import at

NOTE = at("notes/a.md")
LATIN = "Café plan\n\nMeet on Monday, près de la forêt. Ça coûte très cher.\n"
CHINESE = "会议记录\n\nMonday 我们讨论了下个季度的预算和招聘计划，大家都同意这个方案。\n"
SAVED_AS = {
    "lf": LATIN.encode(),
    "crlf": LATIN.replace("\n", "\r\n").encode(),
    "cr": LATIN.replace("\n", "\r").encode(),
    "mixed": b"one\r\ntwo\nMonday\r\nfour\nfive\n",
    "no final newline": LATIN.rstrip().encode(),
    "leading newline": b"\n\nMonday\n\n\n",
    "bom": LATIN.encode("utf-8-sig"),
    "utf-16-le": codecs.BOM_UTF16_LE + LATIN.replace("\n", "\r\n").encode("utf-16-le"),
    "utf-16-be": codecs.BOM_UTF16_BE + LATIN.encode("utf-16-be"),
    "windows-1252": LATIN.encode("cp1252"),
    "gbk": CHINESE.encode("gbk"),
    "malformed header": b"---\ntitle: Plan: phase two\n  tags: [\n---\nMonday\t \n",
    "other separators": "Monday\u2028a\x85b\x0cc\n".encode(),
}


def as_form(text):
    return text.replace("\n", "\r\n")


@pytest.mark.parametrize("name", SAVED_AS)
def test_an_unchanged_save_writes_nothing_and_one_word_changes_alone(local, root, name):
    fill(root, {"a.md": SAVED_AS[name]})
    opened, status = writing.read_text(local, NOTE), (root / "a.md").stat()

    editing.save(local, NOTE, as_form(opened.text), opened.version)
    assert (root / "a.md").stat().st_mtime_ns == status.st_mtime_ns

    editing.save(local, NOTE, as_form(opened.text.replace("Monday", "Friday")), opened.version)
    old, new = (word.encode(name if "utf-16" in name else "ascii") for word in ("Monday", "Friday"))
    assert on_disk(root) == {"a.md": SAVED_AS[name].replace(old, new)}


@given(*[st.text("ab \r\n", max_size=30)] * 2)
def test_any_mix_of_line_ends_comes_back_and_takes_any_edit(raw, typed):
    opened = Editable().with_content(raw.encode())

    assert opened.encode(opened.text) == raw.encode()
    assert opened.with_content(opened.encode(typed)).text == Editable().with_content(typed.encode()).text


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (bytes(500), "not text"),
        (codecs.BOM_UTF8 + b"caf\xe9", "damage"),
        (b"line\n" * 500_000, "more than 2 MB"),
    ],
    ids=["binary", "damaged", "huge"],
)
def test_what_would_not_come_back_the_same_is_refused(local, root, data, reason):
    fill(root, {"a.md": data})
    with pytest.raises(Unreadable, match=reason):
        writing.read_text(local, NOTE)


@pytest.mark.parametrize("data", [b"", b"plain\n"], ids=["empty", "ascii"])
def test_a_file_that_shows_no_encoding_is_utf8(local, root, data):
    fill(root, {"a.md": data})
    writing.change_text(local, NOTE, lambda text: text + "é🌱")
    assert on_disk(root) == {"a.md": data + "é🌱".encode()}


def test_a_character_that_the_encoding_lacks_needs_consent(local, root):
    fill(root, {"a.md": SAVED_AS["windows-1252"]})
    version = writing.read_text(local, NOTE).version

    with pytest.raises(NotEncodable, match="has no 🌱"):
        editing.save(local, NOTE, "🌱\n", version)
    assert on_disk(root) == {"a.md": SAVED_AS["windows-1252"]}
    editing.save(local, NOTE, "🌱\n", version, as_utf8=True)
    assert on_disk(root) == {"a.md": "🌱\n".encode()}


def test_overwriting_is_checked_again_and_keeps_their_text(local, root):
    fill(root, {"a.md": b"start\n"})
    opened = writing.read_text(local, NOTE)
    fill(root, {"a.md": b"start\nagent\n"})
    clash = editing.save(local, NOTE, "mine\n", opened.version, start=opened.text)
    assert (clash.theirs.text, clash.merged) == ("start\nagent\n", "mine\nagent\n")

    fill(root, {"a.md": b"start\nagent\nagain\n"})
    clash = editing.save(local, NOTE, "mine\n", clash.theirs.version, overruling=True)
    assert on_disk(root) == {"a.md": b"start\nagent\nagain\n"}

    editing.save(local, NOTE, "mine\n", clash.theirs.version, overruling=True)
    [kept] = trash.in_trash(local)
    writing.restore(local, kept.id, at("notes/theirs.md"))
    assert on_disk(root) == {"a.md": b"mine\n", "theirs.md": b"start\nagent\nagain\n"}


def test_a_save_whose_reply_was_lost_can_be_sent_again(local, root):
    fill(root, {"a.md": b"start\n"})
    version = writing.read_text(local, NOTE).version
    assert [editing.save(local, NOTE, "mine", version).text for _ in range(2)] == ["mine\n"] * 2


def test_a_file_deleted_under_the_editor_comes_back_only_when_asked(local, root):
    assert editing.save(local, NOTE, "mine", "old").theirs is None
    assert on_disk(root) == {}
    editing.save(local, NOTE, "mine", "", overruling=True)
    assert on_disk(root) == {"a.md": b"mine"}


@pytest.mark.parametrize(
    ("theirs", "mine", "merged"),
    [
        ("a\nb\nc\nd\n", "A\nb\nc\n", "A\nb\nc\nd\n"),
        ("a\nb\nc\ntheirs\n", "a\nb\nc\nmine\n", "a\nb\nc\ntheirs\nmine\n"),
        ("a\nB\nc\n", "a\nB\nc\nd\n", "a\nB\nc\nd\n"),
        ("a\nB\nc\n", "a\nbee\nc\n", None),
        ("a\nc\n", "a\nbee\nc\n", None),
    ],
)
def test_merge(theirs, mine, merged):
    assert merge("a\nb\nc\n", theirs, mine) == merged


def test_only_the_task_that_was_shown_is_ticked(local, root):
    text = "---\nlist:\n- [ ] Go\n---\n```\n- [ ] Go\n```\n> 1. [ ] Go\n\n* [X] Stay [ ]\n"
    fill(root, {"a.md": text.encode()})
    [(go, _)], [(stay, _)] = tasks_of("- [ ] Go"), tasks_of("- [ ] Stay [ ]")

    editing.tick(local, NOTE, go, 0, 1, done=True)
    editing.tick(local, NOTE, stay, 0, 1, done=False)
    with pytest.raises(Conflict):
        editing.tick(local, NOTE, go, 0, 2, done=False)

    assert (root / "a.md").read_text() == text.replace("1. [ ]", "1. [x]").replace("[X]", "[ ]")
