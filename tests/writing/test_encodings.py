"""A guessed encoding is named, can be changed, and never damages a file."""

import gzip
import io
import zipfile
from dataclasses import replace

import pytest

from pocketleaf import previews
from pocketleaf.content.blanking import blank_bytes
from pocketleaf.content.editable import Editable, EncodingGuessed, NotEncodable
from pocketleaf.content.encodings import LegacyEncoding
from pocketleaf.content.erased import Erasure, Finder
from pocketleaf.content.text import decode
from pocketleaf.errors import BadInput, Refused
from pocketleaf.library import files, writing
from pocketleaf.library.access import Access
from pocketleaf.library.computers.merging import merge_files
from pocketleaf.library.writing import editing, organising
from pocketleaf.memory.review.encodings import choose_encoding
from pocketleaf.model import SourceSet
from pocketleaf.previews import encodings, renditions
from pocketleaf.rendering.view import ViewRequest
from tests.support.disk import fill, on_disk
from tests.support.files import at
from tests.support.previews import Links

NOTE = at("notes/a.md")
FRENCH = "Où sont les clés? Là, à côté de la boîte.\n"
# No guess is ever Mac Roman, so only a choice reads this right.
TEXT = "- [ ] Crème brûlée für Zoë\n"
MISREAD = TEXT.encode("mac-roman")


def request_for(access, location, **options):
    return ViewRequest(files.open_file(access, location), Links(), options)


def view_of(access, location, **options):
    return previews.render(request_for(access, location, **options))


def zip_with_names(members, encoding):
    """Python marks every name beyond ASCII as UTF-8, so the bytes are put in afterwards."""
    buffer, names = io.BytesIO(), {}
    with zipfile.ZipFile(buffer, "w") as archive:
        for letter, (name, data) in zip("QWXYZ", members.items(), strict=False):
            raw = name.encode(encoding)
            names[letter.encode() * len(raw)] = raw
            archive.writestr(letter * len(raw), data)
    data = buffer.getvalue()
    for stand_in, raw in names.items():
        data = data.replace(stand_in, raw)
    return data


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (FRENCH, "cp1252"),
        ("Courses: pâté, crêpes, bière", "cp1252"),
        ("It costs £5.", "cp1252"),
        ('<meta charset="iso-8859-9"><p>şğ', "iso8859-9"),
        ("Zażółć gęślą jaźń, proszę się śpieszyć.", "iso8859-2"),
        ("Где лежат ключи от дома?", "cp1251"),
        ("会議の資料を確認してください。", "cp932"),
    ],
)
def test_a_short_text_is_guessed_right(text, encoding):
    assert decode(text.encode(encoding)) == text


@pytest.mark.parametrize(
    "data", [b"plain", b"a bell\a" + b" rings" * 50, FRENCH.encode(), FRENCH.encode("utf-16")]
)
def test_unicode_has_no_encoding_to_name_and_ignores_a_choice(local, root, data):
    fill(root, {"a.md": data})
    before = files.open_file(local, NOTE).text

    choose_encoding(local, NOTE, "", "cp1251")

    assert view_of(local, NOTE).encoding is None
    assert files.open_file(local, NOTE).text == writing.read_text(local, NOTE).text == before
    assert writing.read_text(local, NOTE).legacy_encoding is None


@pytest.mark.parametrize(
    ("name", "template"),
    [
        ("a.md", "{}"),
        ("a.txt", "{}"),
        ("a.csv", "dish;price\n{};4\n"),
        ("a.json", '{{"dish": "{}"}}'),
        ("a.eml", "Subject: Menu\n\n{}"),
        ("a.log.gz", "{}"),
    ],
)
def test_a_choice_holds_for_each_kind_of_page(local, root, name, template):
    data, location = template.format("Crème brûlée").encode("mac-roman"), at(f"notes/{name}")
    fill(root, {name: gzip.compress(data) if name.endswith(".gz") else data})
    guessed = view_of(local, location)
    assert not guessed.encoding.is_chosen
    assert "Crème brûlée" not in repr(guessed.data)

    choose_encoding(local, location, "", "mac-roman")

    chosen = view_of(local, location)
    assert chosen.encoding == LegacyEncoding("mac-roman", True)
    assert "Crème brûlée" in repr(chosen.data)
    current, samples = encodings.samples(encodings.shown_file(files.open_file(local, location), ""))
    assert current == chosen.encoding
    assert "Crème brûlée" in samples[0].text

    choose_encoding(local, location, "", "")
    assert view_of(local, location).encoding == guessed.encoding


def test_a_mail_that_states_its_encoding_has_no_guess(local, root):
    header = b"Subject: Keys\nContent-Type: text/plain; charset=iso-8859-1\n\n"
    fill(root, {"a.eml": header + FRENCH.encode("cp1252")})

    assert view_of(local, at("notes/a.eml")).encoding is None


def test_subtitles_follow_the_choice_and_new_content_does_not(local, root):
    fill(root, {"a.srt": b"1\n00:00:01,000 --> 00:00:02,000\n" + MISREAD})
    choose_encoding(local, at("notes/a.srt"), "", "mac-roman")
    request = request_for(local, at("notes/a.srt"))

    assert TEXT in renditions.subtitles(request)
    assert request.file.with_content(FRENCH.encode()).text == FRENCH


def test_letters_far_into_a_large_file_can_be_chosen_for(local, root):
    start = b"all is well\n" * 200_000
    fill(root, {"a.log": start + MISREAD})
    log = at("notes/a.log")

    assert view_of(local, log, byte=str(len(start))).encoding
    current, samples = encodings.samples(files.open_file(local, log))
    assert current
    assert {each.codec: each.text for each in samples}["mac-roman"] == "Crème brûlée für Zoë"


@pytest.mark.parametrize(
    ("names", "encoding"),
    [
        (["合同/付款计划.txt", "合同/产品说明书.txt"], "gbk"),
        # The second byte of 表 and of ソ is a backslash.
        (["資料/予定表.txt", "資料/ソフトの説明.txt"], "cp932"),
        (["文件/會議許可.txt"], "big5"),
        (["Büro/Größe.txt"], "cp437"),
        (["Büro/資料.txt"], "utf-8"),
    ],
)
def test_a_zips_names_are_read_in_its_makers_encoding(local, root, names, encoding):
    fill(root, {"a.zip": zip_with_names(dict.fromkeys(names, b"inside"), encoding)})
    view = view_of(local, at("notes/a.zip"))

    assert {row["name"] for row in view.data["rows"]} == {name.partition("/")[2] for name in names}
    assert (view.encoding is None) == (encoding == "utf-8")
    assert "inside" in repr(view_of(local, at("notes/a.zip"), member=names[0]).data)


def test_a_zip_and_each_member_have_a_choice_that_follows_a_move(local, root):
    fill(root, {"old/a.zip": zip_with_names({"Crème.txt": FRENCH.encode("cp850")}, "mac-roman")})
    choose_encoding(local, at("notes/old/a.zip"), "", "mac-roman")
    choose_encoding(local, at("notes/old/a.zip"), "Crème.txt", "cp850")

    organising.move(local, at("notes/old"), at("notes/new"))

    assert [row["name"] for row in view_of(local, at("notes/new/a.zip")).data["rows"]] == ["Crème.txt"]
    assert "à côté" in repr(view_of(local, at("notes/new/a.zip"), member="Crème.txt").data)


def test_choosing_takes_the_right_to_write_but_no_writable_source(open_library, root):
    fill(root, {"inner/a.md": MISREAD})
    owner = open_library(notes={"url": str(root), "writable": False}, inner={"url": str(root / "inner")})
    reader = Access(owner._library, replace(owner.grant, may_write=SourceSet(())))
    location = at("notes/inner/a.md")

    with pytest.raises(Refused):
        choose_encoding(reader, location, "", "mac-roman")
    with pytest.raises(BadInput, match="one of"):
        choose_encoding(owner, location, "", "rot13")
    choose_encoding(owner, location, "", "mac-roman")

    assert files.open_file(reader, location).text == files.open_file(owner, at("inner/a.md")).text == TEXT


def test_under_a_guess_only_ascii_is_written(local, root):
    fill(root, {"a.md": MISREAD})

    with pytest.raises(EncodingGuessed, match="only a guess"):
        writing.change_text(local, NOTE, lambda text: text + "Café\n")
    writing.change_text(local, NOTE, lambda text: text.replace("[ ]", "[x]") + "Tea\n")
    assert on_disk(root) == {"a.md": MISREAD.replace(b"[ ]", b"[x]") + b"Tea\n"}

    choose_encoding(local, NOTE, "", "mac-roman")
    writing.change_text(local, NOTE, lambda _: TEXT + "Café\n")
    assert on_disk(root) == {"a.md": (TEXT + "Café\n").encode("mac-roman")}


def test_a_save_in_the_editor_confirms_the_guess(local, root):
    fill(root, {"a.md": FRENCH.encode("cp1252")})
    opened = writing.read_text(local, NOTE)
    assert opened.legacy_encoding == LegacyEncoding("cp1252", False)

    # Alone, these letters would be taken for another encoding.
    editing.save(local, NOTE, "½ naïve\n", opened.version)

    assert on_disk(root) == {"a.md": "½ naïve\n".encode("cp1252")}
    assert files.open_file(local, NOTE).text == "½ naïve\n"


def test_a_draft_of_misread_letters_is_not_converted_after_another_choice(local, root):
    fill(root, {"a.md": MISREAD})
    misread = writing.read_text(local, NOTE)
    choose_encoding(local, NOTE, "", "mac-roman")

    draft = misread.text + "✓\n"
    clash = editing.save(local, NOTE, draft, misread.version, start=misread.text, as_utf8=True)
    assert (clash.merged, on_disk(root)) == (TEXT + "✓\n", {"a.md": MISREAD})

    with pytest.raises(NotEncodable, match="Mac Roman"):
        editing.save(local, NOTE, clash.merged, clash.theirs.version)
    editing.save(local, NOTE, clash.merged, clash.theirs.version, as_utf8=True)
    assert on_disk(root) == {"a.md": clash.merged.encode()}
    assert files.open_file(local, NOTE).text == clash.merged


def test_a_linked_computers_merge_converts_nothing_by_a_guess():
    base = MISREAD + b"\nOne.\n"
    ours, theirs = base + "\nCafé.\n".encode("mac-roman"), b"First.\n\n" + base

    assert merge_files(base, ours, theirs).data == b"First.\n\n" + ours
    assert merge_files(base, ours, converted := (TEXT + "\nOne.\n").encode()).data == converted


def test_erased_words_are_blanked_in_an_encoding_that_only_a_choice_gives():
    finder = Finder([Erasure.of("Crème brûlée für Zoë")])

    assert Editable.of(blank_bytes(MISREAD, finder), "", "mac-roman").text.count("è") == 0
