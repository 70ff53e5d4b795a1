import io
import struct

import pytest
from PIL import Image, ImageCms

from pocketleaf.filetypes import colour
from pocketleaf.previews.renditions import draw
from pocketleaf.rendering.pictures import PictureOptions
from tests.support import documents, photos
from tests.support.documents import encoded
from tests.support.files import opened, shared
from tests.support.photos import box
from tests.support.previews import drawn, is_near, view_of

TAKEN = "2024-08-06 14:30:00"
# A green in Display P3, and the same in sRGB.
IN_P3, IN_SRGB = (100, 180, 100), (69, 183, 91)


def is_close(found, expected):
    return found == pytest.approx(expected, abs=5)


def p3():
    (image := Image.new("RGB", (1, 1))).info["nclx_profile"] = {"color_primaries": 12}
    return colour.profile_of(image)


@pytest.mark.parametrize(("mode", "kind"), [("RGB", "JPEG"), ("RGBA", "PNG"), ("P", "PNG")])
def test_thumbnail_is_converted_and_a_large_picture_keeps_its_profile(root, mode, kind):
    image = Image.new("RGB", (40, 40), IN_P3).convert(mode, palette=Image.Palette.ADAPTIVE)
    content = encoded(image, kind, icc_profile=(profile := p3()))

    large = draw(opened(root, "a.png", content), PictureOptions.parse({"width": "800"}))

    assert is_close(drawn(root, "a.png", content).getpixel((5, 5)), IN_SRGB)
    assert Image.open(io.BytesIO(large)).info["icc_profile"] == profile


def test_adobe_rgb_that_only_exif_names_is_respected(root):
    (tags := Image.Exif()).get_ifd(0x8769)[0xA005] = {1: "R03"}

    thumbnail = drawn(root, "a.jpg", encoded(Image.new("RGB", (40, 40), IN_P3), "JPEG", exif=tags))

    assert is_close(thumbnail.getpixel((5, 5)), (0, 181, 93))


def test_lab_picture_is_converted_through_its_profile(root):
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("LAB")).tobytes()
    content = encoded(Image.new("RGB", (40, 40), IN_SRGB).convert("LAB"), "TIFF", icc_profile=profile)

    assert is_close(drawn(root, "a.tif", content, width=800).getpixel((5, 5)), IN_SRGB)


def test_cmyk_picture_is_converted_through_its_profile(root):
    flyer = drawn(root, "a.jpg", shared("field/B120/input/flyer.jpg").read_bytes(), width=800)

    bars = [flyer.getpixel((flyer.width * sixth // 6, flyer.height // 2)) for sixth in (1, 3, 5)]
    assert all(map(is_close, bars, [(0, 173, 240), (0, 164, 74), (29, 36, 144)]))


@pytest.mark.parametrize("mode", ["RGB", "L", "CMYK"])
def test_damaged_profile_is_passed_over(root, mode):
    content = encoded(
        Image.new("RGB", (40, 40), "grey").convert(mode), "JPEG", icc_profile=b"no profile" * 20
    )

    assert is_close(drawn(root, "a.jpg", content).getpixel((5, 5)), (128, 128, 128))


def test_raw_file_shows_its_embedded_picture_upright(root):
    content = photos.raw(TAKEN, documents.picture("JPEG"), orientation=6)

    view, picture = view_of(root, "a.ARW", content), drawn(root, "a.ARW", content, width=800)

    assert view.data["facts"] == {
        "Taken": "6 Aug 2024, 14:30",
        "Camera": "Canon EOS R6",
        "Preview": "60 × 120",
    }
    assert picture.size == (60, 120)
    assert is_near(picture.getpixel((30, 10)), documents.RED)


def test_raw_files_of_fujifilm_and_canon_show_theirs(root):
    jpeg = photos.photo(TAKEN, size=(90, 60))
    fujifilm = b"FUJIFILMCCD-RAW 0201".ljust(84, b"\0") + struct.pack(">II", 92, len(jpeg)) + jpeg
    preview = bytes.fromhex("eaf42b5e1c984b88b9fbb7dc406e4d16") + bytes(8) + box(b"PRVW", bytes(16) + jpeg)
    canon = box(b"ftyp", b"crx \0\0\0\1") + box(b"uuid", preview)

    assert (
        drawn(root, "a.raf", fujifilm, width=800).size
        == drawn(root, "a.cr3", canon, width=800).size
        == (90, 60)
    )


def test_raw_file_without_a_picture_says_so(root):
    assert "no preview" in view_of(root, "a.nef", photos.raw(TAKEN, b"not a picture")).data["cause"]
