import json
import re

import pytest
from markupsafe import Markup

from tests.support.previews import html_of, options_of, view_of


def words(html):
    return Markup(html).striptags()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.json", '{"server": {"host": "nas", "port": 22}}'),
        ("windows.json", '{"server":\r\n{"host": "nas", "port": 22}}'.encode("utf-16")),
        ("a.yaml", "server:\n  host: nas\n  port: 22\n"),
        ("a.toml", '[server]\nhost = "nas"\nport = 22\n'),
        ("a.jsonl", '{"host": "nas", "port": 22}\n'),
    ],
)
def test_data_folds_and_its_source_is_a_tap_away(root, name, content):
    html = html_of(root, name, content)
    assert "<details open>" in html
    assert "host nas port 22" in words(html)
    assert f'href="/files/notes/{name}?view=source"' in html


def test_numbers_stay_as_written(root):
    assert "v 1.10 id 12345678901234567890" in words(
        html_of(root, "a.json", '{"v": 1.10, "id": 12345678901234567890}')
    )


def test_a_long_list_goes_on_through_a_link(root):
    content = json.dumps({"rows": [f"row {n}" for n in range(150)]})
    link = re.search(r'href="([^"]*)"><b>50 more', html_of(root, "a.json", content))[1]
    rest = words(html_of(root, "a.json", content, **options_of(link)))
    assert "row 149" in rest
    assert "row 99" not in rest


def test_a_broken_file_shows_its_source_and_says_where_it_breaks(root):
    view = view_of(root, "a.json", '{\n"a": }')
    assert view.template == "previews/code.html"
    assert "not valid JSON: Expecting value: line 2" in view.notices[0]


def test_a_torn_line_does_not_hide_the_rest(root):
    html = html_of(root, "a.jsonl", '{"a": "first"}\n{"a": \n{"a": "last"}\n')
    assert "1 line is not valid JSON" in html
    assert "a last" in words(html)


def test_yaml_aliases_that_multiply_stay_a_small_page(root):
    content = "a0: &a0 [x]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1},' * 9}]\n" for n in range(1, 12))
    html = html_of(root, "a.yaml", content)
    assert "<details" in html
    assert len(html) < 400_000
