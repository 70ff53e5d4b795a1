import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pocketleaf.rendering.prose import Prose
from pocketleaf.rendering.sanitise import sanitise
from tests.support.files import write
from tests.support.previews import html_of, view_of


@pytest.mark.parametrize(
    "note",
    [
        "# Plan\n\nText",
        "---\ntitle: Plan\n---\n# Plan\n\nText",
        "---\ntitle: Plan\n---\nText",
        "Plan\n===\nText",
    ],
)
def test_the_title_shows_once(root, note):
    assert html_of(root, "a.md", note).count("Plan") == 1


def test_a_header_that_is_not_yaml_still_shows(root):
    html = html_of(root, "a.md", "---\ntitle: Plan: phase two\nowner: <b>me</b>\ntags: [home]\n---\nText")
    assert "<h1>Plan: phase two</h1>" in html
    assert "&lt;b&gt;me" in html
    assert 'href="/search?q=%23home"' in html


@pytest.mark.parametrize(
    ("markdown", "expected"),
    [
        ("| a |\n|--:|\n| 1 |", '<div class="scroller" tabindex="0"><table>'),
        ("| a |\n|--:|\n| 1 |", '<td align="right">1</td>'),
        ("- [x] milk", 'aria-label="Done"></span> milk'),
        ("- [ ] milk", 'aria-label="To do"></span> milk'),
        ("```python\nimport os\n```", '<span class="c-purple">import</span>'),
        ("```nonsense\na < b\n```", "<code>a &lt; b</code>"),
        ("```mermaid\ngraph TD\n```", 'data-needs="previews/diagram.js"'),
        (
            "> [!warning] Hot\n> Wait",
            '<div class="callout callout-warning">\n<p class="callout-title">Hot</p>',
        ),
        ("> [!tip]-\n> Wait", '<summary class="callout-title">Tip</summary>'),
        ("Yes[^a]\n\n[^a]: Why", 'href="#h-fn1"'),
        ("Yes[^a]\n\n[^a]: Why", '<li id="h-fn1">'),
        ("So $x^2$ is", "<msup><mi>x</mi><mn>2</mn></msup>"),
        ("$$\n\\frac{a}{b}\n$$", '<math display="block">'),
        ("From $5 to $10", "From $5 to $10"),
        ("A ==bright **one**== %%aside%%.", "A <mark>bright <strong>one</strong></mark> ."),
        ("if a==b and c==d", "if a==b and c==d"),
        ("See setup.py", "<p>See setup.py</p>"),
        ("See https://example.com/a", 'href="https://example.com/a" target="_blank"'),
        ("A claim ^why", '<span id="h-why"></span>A claim</p>'),
        ("- [Only a link](#top)", '<a class="lone" href="#h-top">'),
    ],
)
def test_syntax(markdown, expected):
    assert expected in Prose().markdown(markdown)


def test_anchors_are_distinct_and_apart_from_the_apps_ids(root):
    view = view_of(root, "a.md", "# Match\n## Café & tea\n## Café & tea\n[go](#café--tea)")
    assert [heading.url for heading in view.outline] == ["#h-match", "#h-café--tea", "#h-café--tea-1"]
    assert 'href="#h-café--tea"' in view.data["html"]


def test_relative_links_and_images(root):
    html = html_of(root, "a/b.md", "[x](../why%3F.md#Part) ![y](<my pic.svg>) [out](../../etc/passwd)")
    assert 'href="/files/notes/why%3F.md#h-part"' in html
    assert 'src="/rendition/notes/a/my%20pic.svg?width=1280"' in html
    assert "passwd" not in html


@pytest.mark.parametrize(
    "address", ["https://example.com/a.png", "//example.com/a.png", "HTTP://example.com/a"]
)
def test_remote_images_wait_for_a_tap(root, address):
    held = html_of(root, "a.md", f"![chart]({address})")
    assert "example.com" not in held
    assert 'href="/files/notes/a.md?images=1"' in held
    asked = view_of(root, "a.md", f"![chart]({address})", images=1)
    assert asked.remote_images
    assert f'src="{address}"' in asked.data["html"]


@pytest.mark.parametrize(
    ("files", "link", "expected"),
    [
        (["about.md", "blog/about.md"], "about", "about.md"),
        (["a/about.md", "blog/about.md"], "about", "blog/about.md"),
        (["a/b/about.md", "z/about.md"], "About", "z/about.md"),
        (["about.md", "x/team/about.md"], "team/about", "x/team/about.md"),
        (["about.md", "blog/about.md"], "./about", "blog/about.md"),
        (["v1.2.md"], "v1.2#Fixes|the fixes", "v1.2.md#h-fixes"),
        (["files/lease.pdf"], "lease.pdf", "files/lease.pdf"),
    ],
)
def test_wiki_links_resolve_in_a_fixed_order(root, files, link, expected):
    for path in files:
        write(root, path, "x")
    assert f'href="/files/notes/{expected}"' in html_of(root, "blog/post.md", f"See [[{link}]]")


def test_a_wiki_link_to_nothing_is_no_link(root):
    assert 'class="missing">nowhere' in html_of(root, "a.md", "See [[nowhere]]")


def test_embeds_show_a_section_and_stop_at_a_loop(root):
    write(root, "deep/b.md", "# One\nfirst\n## Two ##\nsecond ![[a]]\n\nA claim ^why\n## Three\nthird")
    html = html_of(root, "a.md", "![[b#Two]]\n\n![[b#^why]]\n\n![[a]]")
    assert (html.count("second"), html.count("A claim")) == (1, 2)
    assert "first" not in html
    assert "third" not in html


def test_matches_are_marked_across_tags_and_never_inside_them(root):
    html = html_of(root, "a.md", "[x](os.path)\n\n```python\nos.path\nos.path\n```", find="os.path")
    assert 'href="/files/notes/os.path"' in html
    assert html.count('id="match"') == 1
    assert "".join(re.findall("<mark[^>]*>(.*?)</mark>", html)) == "os.path" * 2


def test_a_match_deep_in_a_long_note_is_shown(root):
    html = html_of(root, "a.md", ("word " * 200 + "\n\n") * 600 + "The needle.", find="needle")
    assert '<mark id="match">needle</mark>' in html


def test_angle_brackets_stand_only_for_tags_after_sanitising():
    assert sanitise('<img alt="<pre>a</pre>">') == '<img alt="&lt;pre&gt;a&lt;/pre&gt;">'


PIECES = [
    *("<", ">", '"', "\n", "\n\n", "```", "$", "$$", "[[", "]]", "![", "](", ")", "|", "> [!a]", "==", "# "),
    *(
        "<a href='javascript:x'",
        "<img src=x onerror=x",
        " hx-get=/ ",
        " data-hx-get=/ ",
        " style=a ",
        "<pre>",
    ),
    *(
        "<script>",
        "<div class='sheet' id=main",
        "<math>",
        "<svg>",
        "\\text{",
        "\\href{",
        "}",
        " title=",
        "<h1>",
    ),
]


@given(st.lists(st.sampled_from(PIECES), max_size=25))
def test_nothing_active_survives(pieces):
    for tag in re.findall(r"<[^>]*>", Prose().markdown("".join(pieces))):
        assert not re.match(r"<(script|svg|style|form|iframe|hx-)", tag)
        assert not re.search(r" (on\w+|hx-\w+|data-hx-\w+|style)=", re.sub(r'"[^"]*"', "", tag))
        assert not re.search(r'href="javascript|id="main|class="sheet', tag)
