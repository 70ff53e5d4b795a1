import pytest

from tests.support.documents import pdf
from tests.support.previews import drawn, first_picture, html_of, options_of, view_of

LONG = pdf(*(f"Clause {number}" for number in range(1, 20)), "The second bedroom")


def numbers(view):
    return [page["number"] for page in view.data["pages"]]


def test_all_three_pages_are_pictures(root):
    content = pdf("One", "Two", "Three")
    html = html_of(root, "a.pdf", content)

    assert html.count("<img ") == 3
    assert not any(tag in html for tag in ("<embed", "<object", "<iframe"))
    page = drawn(root, "a.pdf", content, width=800, page=3)
    assert page.width == 800
    assert page.convert("L").getextrema()[0] < 60


@pytest.mark.parametrize(
    ("start", "way", "expected"), [(1, "later", range(1, 21)), (15, "earlier", range(1, 21))]
)
def test_paging_gives_each_page_once(root, start, way, expected):
    view = view_of(root, "a.pdf", LONG, page=start)
    seen = numbers(view)
    while view.data[way]:
        view = view_of(root, "a.pdf", LONG, **options_of(view.data[way]))
        seen += numbers(view)
    assert sorted(seen) == list(expected)


@pytest.mark.parametrize("options", [{"entry": "page=20"}, {}])
def test_a_search_hit_opens_at_its_page_with_the_word_marked(root, options):
    assert numbers(view_of(root, "a.pdf", LONG, find="bedroom", **options)) == [20]
    page = first_picture(root, "a.pdf", LONG, find="bedroom", **options)
    assert sum(count for count, (red, _, blue) in page.getcolors(1 << 24) if red - blue > 100) > 1000


@pytest.mark.parametrize(("options", "first"), [({"page": 999}, 20), ({"page": "x"}, 1), ({"before": 1}, 1)])
def test_a_page_that_does_not_exist_gives_the_nearest(root, options, first):
    assert numbers(view_of(root, "a.pdf", LONG, **options))[0] == first


def test_the_text_can_be_read_reflowed(root):
    html = html_of(root, "a.pdf", pdf("word " * 60), view="text")
    assert ("word " * 60).strip() in html


def test_the_outline_leads_to_pages(root):
    heading = view_of(root, "a.pdf", LONG).outline[11]
    assert (heading.text, options_of(heading.url)) == ("Section 12", {"page": "12"})


def test_a_pdf_is_known_without_its_ending(root):
    assert numbers(view_of(root, "scan", pdf("One"))) == [1]
