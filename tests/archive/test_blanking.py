import json
import sqlite3
import unicodedata
from contextlib import closing
from dataclasses import replace
from datetime import datetime

import pytest
import zstandard
from hypothesis import given
from hypothesis import strategies as st

from pocketleaf.catalog.blanking import entry_without_erased
from pocketleaf.content import erased
from pocketleaf.content.blanking import blank_bytes
from pocketleaf.content.erased import Erasure, Finder, Passage
from pocketleaf.content.secrets import MASK, mask
from pocketleaf.errors import BadInput
from pocketleaf.facts import Facts
from pocketleaf.formats.reading.masking import mask_entry
from pocketleaf.library.erasing.files import blank_file, file_holds
from pocketleaf.model import Entry, Kind
from tests.archive.conftest import conversation
from tests.support.files import at, write
from tests.support.remains import files_holding

WORDS = 'Zoë said "quokka" twice'
FINDER = Finder([Erasure.of(WORDS)])


@pytest.mark.parametrize(
    "spelling",
    [
        WORDS,
        WORDS.upper(),
        unicodedata.normalize("NFD", WORDS),
        "Zoë said\r\n> **“quokka”**  twice",
        json.dumps('Zoë said\n"quokka" twice')[1:-1],
        json.dumps(json.dumps('Zoë said\n"quokka" twice')[1:-1])[1:-1],
    ],
)
def test_words_are_known_by_their_digest_however_they_are_spelled(spelling):
    erased.use(FINDER.erasures)
    assert mask(f"🙂 Then {spelling}. Zoë said twice quokka.") == f"🙂 Then {MASK}. Zoë said twice quokka."


@pytest.mark.parametrize(
    ("words", "text", "masked"),
    [
        ("hunter2", "hunter2, hunter23, a_hunter2", f"{MASK}, hunter23, a_{MASK}"),
        ("k9Xw2mQp7Lz4", "?a=%20k9Xw2mQp7Lz4\x1b[0m", f"?a=%20{MASK}\x1b[0m"),
        ("他下个月要离婚", "听说他下个月要离婚了", f"听说{MASK}了"),
        ("nightowl-4711", "HOST\\nightowl-4711", f"HOST\\{MASK}"),
    ],
)
def test_long_words_are_found_inside_others_and_short_ones_alone(words, text, masked):
    erased.use([Erasure.of(words)])
    assert mask(text) == masked


def test_words_are_found_across_the_pieces_of_a_long_text():
    assert FINDER.spans("a" * (2**20 - 5) + WORDS) == [(2**20 - 5, 2**20 - 5 + len(WORDS))]


@pytest.mark.parametrize("words", ["", "1234", "!!! ??? !!!", "x" * 10_001])
def test_too_few_or_too_many_characters_are_refused(words):
    with pytest.raises(BadInput):
        Erasure.of(words)


@given(st.text(), st.text(), st.booleans(), st.integers(0, 2))
def test_json_keeps_its_length_and_all_other_values(before, after, ascii_only, depth):
    def nested(text):
        for _ in range(depth):
            text = json.dumps(text, ensure_ascii=ascii_only)
        return text

    record = {"a": before, "text": nested(f"{before} {WORDS} {after}"), "b": [after, 1]}
    data = json.dumps(record, ensure_ascii=ascii_only).encode()
    blanked = blank_bytes(data, FINDER)
    assert len(blanked) == len(data)
    assert b"quokka" not in blanked
    assert json.loads(blanked) | {"text": ""} == record | {"text": ""}


@pytest.mark.parametrize("word", ["assistant", "message", "2026-01-05T10:00", "1767607200"])
def test_what_makes_a_record_readable_is_never_blanked(word):
    [record] = map(json.loads, conversation("", f"Say {word}.", n=1767607200).splitlines()[1:])
    blanked = json.loads(blank_bytes(json.dumps(record).encode(), Passage(word)))
    assert word not in blanked["message"].pop("content")
    assert blanked == record | {"message": {"role": "assistant"}}


@pytest.mark.parametrize("word", ["finished", "conversation", "project_folder"])
def test_a_word_that_the_facts_use_too_leaves_them_whole(word):
    entry = Entry(at("notes/a.md"), "A", Kind.MEMORY, datetime.now(), 0, text=f"It is {word}.")
    entry = replace(entry, facts=Facts(project_folder="/home/u/api"))
    erased.use([Erasure.of(word)])
    masked = entry_without_erased(mask_entry(entry))
    assert (masked.text, replace(masked.facts, secrets=())) == (f"It is {MASK}.", entry.facts)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32", "cp1252"])
def test_a_text_keeps_its_encoding_and_reads_as_if_masked(encoding):
    text = "# Café\r\n\r\nAt the café, près de la fenêtre, {} and left.\r\n"
    data = text.format(WORDS).encode(encoding)
    blanked = blank_bytes(data, Passage(WORDS))
    assert len(blanked) == len(data)
    assert mask(blanked.decode(encoding)) == text.format(MASK)


def test_words_that_arrive_in_two_appends_are_blanked(root):
    data = conversation("Hello.", "Hi.", f"So {WORDS}.").encode()
    cut = data.index(b"uokka")
    file = write(root, "talk.jsonl", data[:cut])
    blank_file(file, FINDER)
    file = write(root, "talk.jsonl", file.read_bytes() + data[cut:], age=50)
    before = file.stat()
    blank_file(file, FINDER, cut)

    assert files_holding(root, "quokka") == []
    assert (file.stat().st_size, file.stat().st_mtime_ns) == (before.st_size, before.st_mtime_ns)
    assert len([json.loads(line) for line in file.read_text().splitlines()]) == 3


def test_a_compressed_transcript_and_a_database_are_blanked(root):
    packed = write(root, "rollout.jsonl.zst", zstandard.compress(conversation(WORDS, "Stays.").encode()))
    with closing(sqlite3.connect(root / "mem.db")) as database, database:
        database.executescript("""
            CREATE TABLE notes (text); CREATE VIRTUAL TABLE words USING fts5(text, content=notes);
            CREATE TRIGGER added AFTER INSERT ON notes BEGIN INSERT INTO words VALUES (new.text); END""")
        database.executemany("INSERT INTO notes VALUES (?)", [("a " * 4090 + WORDS,), ("Stays.",)])
    for file in (packed, root / "mem.db"):
        assert file_holds(file, FINDER)
        blank_file(file, FINDER)

    assert files_holding(root, "quokka") == []
    assert files_holding(root, "Stays.") == ["mem.db", "rollout.jsonl.zst"]
