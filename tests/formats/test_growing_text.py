"""Reading a long text on from its bookmark gives what reading all of it gives."""

import json
import random

import pytest

from pocketleaf.content import text_parts
from pocketleaf.content.secrets import mask
from pocketleaf.formats import plain
from pocketleaf.formats.format import Bookmark
from pocketleaf.model import Entry
from tests.support.files import opened


def texts_and_bookmark(items):
    items = list(items)
    (state,) = (each.state for each in items if isinstance(each, Bookmark))
    texts = {each.key: each.text for each in items if isinstance(each, Entry)}
    return texts, Bookmark(json.loads(json.dumps(state)))


def lines(chance, count):
    return "".join(
        f"09:14:{chance.randrange(60):02} café {'x' * chance.randrange(90)}\n" for _ in range(count)
    )


@pytest.fixture(autouse=True)
def small_parts(monkeypatch):
    monkeypatch.setattr(text_parts, "PART_BYTES", 1024)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_only_the_last_part_is_read_again(tmp_path, encoding):
    chance = random.Random(1)
    text = lines(chance, 100)
    known, bookmark = texts_and_bookmark(plain.read(opened(tmp_path, "a.txt", text.encode(encoding))))
    for _ in range(30):
        text += lines(chance, 30)[: chance.randrange(1500)]
        file = opened(tmp_path, "a.txt", text.encode(encoding))
        new, bookmark = texts_and_bookmark(plain.resume(file, bookmark))

        assert len(new.keys() & known.keys()) == 2
        known |= new
        assert known == texts_and_bookmark(plain.read(file))[0]


@pytest.mark.parametrize("at", [0, 3000, -1])
@pytest.mark.parametrize("change", [lambda data: b"#" + data[1:] + b"more\n", lambda data: data[1:]])
def test_any_other_change_has_all_of_it_read(tmp_path, at, change):
    data = lines(random.Random(1), 100).encode()
    _, bookmark = texts_and_bookmark(plain.read(opened(tmp_path, "a.log", data)))

    assert plain.resume(opened(tmp_path, "a.log", data[:at] + change(data[at:])), bookmark) is None


def test_long_prose_stays_one_entry(tmp_path):
    text = "We met at 09:14:00.\n" + "It rained all day.\n" * 200

    assert [each.text for each in plain.read(opened(tmp_path, "a.txt", text))] == [text]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_no_part_ends_within_a_key(tmp_path, encoding):
    key = (
        "-----BEGIN PRIVATE KEY-----\n"
        + "MIIEvQIBADANBgkqhkiG9w0BAQEFAASC\n" * 4
        + "-----END PRIVATE KEY-----"
    )
    for before in range(1, 1200, 13):
        text = "x\n" * before + key + "\ny" * 600
        texts, _ = texts_and_bookmark(plain.read(opened(tmp_path, "a.log", text.encode(encoding))))

        assert "".join(texts.values()).replace("\ufeff", "") == text
        assert not any("MIIE" in mask(each) for each in texts.values())
