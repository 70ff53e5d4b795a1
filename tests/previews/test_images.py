import io

import pytest
from PIL import Image

from tests.support.documents import BLUE, RED, picture
from tests.support.previews import drawn, html_of, is_near, view_of


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("a.jpg", "JPEG"),
        ("IMG.HEIC", "HEIF"),
        ("a.avif", "AVIF"),
        ("a.tif", "TIFF"),
        ("a.webp", "WEBP"),
        ("a.png", "PNG"),
    ],
)
def test_a_photo_taken_on_its_side_is_upright_as_thumbnail_and_in_full(root, name, kind):
    content = picture(kind, (1200, 600), orientation=6)
    thumbnail, full = drawn(root, name, content), drawn(root, name, content, width=800)

    assert (thumbnail.size, full.size) == ((320, 320), (600, 1200))
    assert view_of(root, name, content).data["size"] == (600, 1200)
    for image in (thumbnail, full):
        assert is_near(image.getpixel((image.width - 5, 5)), RED)
        assert is_near(image.getpixel((5, image.height - 5)), BLUE)


def test_the_date_and_the_camera_are_shown(root):
    html = html_of(root, "a.heic", picture("HEIF"))
    assert "<dd>7 Mar 2026, 18:04</dd>" in html
    assert "<dd>Apple iPhone 15</dd>" in html


@pytest.mark.parametrize(("asked", "given"), [(1, 800), (801, 1280), (10**9, 3200)])
def test_a_rendition_is_one_of_a_few_widths(root, asked, given):
    assert drawn(root, "wide.jpg", picture("JPEG", (4000, 100)), width=asked).width == given


def test_an_animation_is_shown_as_it_is(root):
    buffer = io.BytesIO()
    Image.new("RGB", (9, 9), RED).save(buffer, "GIF", append_images=[Image.new("RGB", (9, 9), BLUE)])
    assert '<img src="/raw/notes/a.gif"' in html_of(root, "a.gif", buffer.getvalue())


def test_a_photo_under_another_photo_ending_is_shown(root):
    assert is_near(drawn(root, "a.jpg", picture("HEIF")).getpixel((2, 2)), RED)


def test_a_drawing_is_an_image_and_never_part_of_the_page(root):
    html = html_of(root, "a.svg", '<svg xmlns="http://www.w3.org/2000/svg"><circle r="4"/></svg>')
    assert '<img src="/raw/notes/a.svg"' in html
    assert "circle" not in html
