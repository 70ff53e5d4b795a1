from PIL import Image

from tests.support.documents import BLUE, RED, tiff
from tests.support.formats import read
from tests.support.previews import drawn, is_near, view_of


def test_every_page_is_shown(root):
    content = tiff(
        Image.new("1", (60, 80)), Image.new("RGB", (90, 40), RED), Image.new("RGB", (60, 80), BLUE)
    )
    pages = view_of(root, "a.tiff", content).data["pages"]

    assert [page["size"] for page in pages] == [(60, 80), (90, 40), (60, 80)]
    assert is_near(drawn(root, "a.tiff", content, width=800, page=2).getpixel((5, 5)), RED)
    assert is_near(drawn(root, "a.tiff", content, width=800, page=3).getpixel((5, 5)), BLUE)
    assert read(root, "a.tiff").entry.facts.extent == "3 pages"


def test_a_fax_is_not_squashed(root):
    content = tiff(
        Image.new("1", (200, 100)), Image.new("1", (200, 100)), dpi=(200, 100), compression="group4"
    )
    assert drawn(root, "fax.tif", content, width=800, page=2).size == (200, 200)


def test_a_smaller_copy_is_no_page(root):
    small = Image.new("RGB", (6, 8))
    small.encoderinfo = {"tiffinfo": {254: 1}}
    assert view_of(root, "a.tif", tiff(Image.new("RGB", (60, 80)), small)).template == "previews/image.html"
