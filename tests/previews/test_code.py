import re
from urllib.parse import parse_qsl, urlsplit

import pytest

from pocketleaf.rendering.ansi import ansi_lines
from pocketleaf.rendering.text_chunks import read_chunk
from tests.support.previews import html_of, request_of, view_of


def test_the_name_chooses_the_language(root):
    assert '<span class="c-purple">import</span>' in html_of(root, "A.PY", "import os\n")
    assert "c-purple" not in html_of(root, "script", "#!/usr/bin/python\nimport os\n")


def test_a_minified_line_is_not_highlighted(root):
    html = html_of(root, "app.js", "var a=1;" * 25_000)
    assert "var a=1;var a=1;" in html
    assert "c-purple" not in html


def test_a_diff_is_in_colour(root):
    html = html_of(root, "fix.patch", "@@ -1 +1 @@\n-old\n+new\n")
    assert '<span class="c-removed">-old</span>' in html
    assert '<span class="c-added">+new</span>' in html


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "\x1b[1;31ma\nb\x1b[0m<",
            ['<span class="c-red c-bold">a</span>', '<span class="c-red c-bold">b</span>&lt;'],
        ),
        (
            "\x1b[38;5;46ma\x1b[48;2;1;31;1mb",
            ['<span class="c-green">a</span><span class="c-green">b</span>'],
        ),
        ("\x1b[2K\x1b]0;title\x07a", ["a"]),
        ("an ERROR", ['an <span class="c-red c-bold">ERROR</span>']),
    ],
)
def test_terminal_colours(text, expected):
    assert ansi_lines(text) == expected


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_text_reads_the_same_however_it_was_saved(root, encoding):
    text = "Le café de la gare est fermé à cause des fêtes.\r\nDésolé, à bientôt."
    assert text.replace("\r", "") in html_of(root, "a.txt", text.encode(encoding))


def test_zero_bytes_are_offered_as_a_download(root):
    html = html_of(root, "big.txt", bytes(50 << 20))
    assert "not text" in html
    assert 'href="/raw/notes/big.txt?download=1"' in html


def test_a_long_log_opens_at_its_end_and_says_that_it_is_partial(root):
    html = html_of(root, "app.log", "a line of the log\n" * 1_400_000 + "the last line\n")
    assert len(html) < 100_000
    assert all(words in html for words in ("the last line", "Part of", "Show earlier", "data-follow"))


def test_a_match_deep_in_a_file_opens_at_its_line(root):
    html = html_of(root, "app.log", "filler\n" * 99_999 + "a needle\n" + "filler\n" * 50_000, find="needle")
    assert re.search(r'id="L100000"[^>]*>a <mark id="match">needle', html)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("direction", ["later", "earlier"])
def test_chunks_cover_the_file_exactly_once(root, encoding, direction):
    text = "".join(f"{n} été {'東京' * (900 if n == 70 else n % 9)}\n" for n in range(1, 300))
    options, chunks = {}, []
    while options is not None:
        request = request_of(root, "a.log", text.encode(encoding), **options)
        chunks.append(read_chunk(request, 1024, at_end=direction == "earlier"))
        url = getattr(chunks[-1], direction)
        options = url and dict(parse_qsl(urlsplit(url).query))
    chunks.sort(key=lambda chunk: chunk.start)
    assert "".join(chunk.text for chunk in chunks) == text
    assert chunks[-1].text.startswith(f"{chunks[-1].first_line} ")


@pytest.mark.parametrize(
    "options", [{"start": "-1"}, {"start": 10**15}, {"end": "x"}, {"end": 1, "line": "²"}]
)
def test_any_place_gives_a_page(root, options):
    assert view_of(root, "a.py", "a = 1\n", **options).template == "previews/code.html"
