import io
import json
import random
import shutil
import struct
import subprocess
from contextlib import suppress

import av
import pytest
from PIL import Image, PngImagePlugin

from pocketleaf.content.metadata.photos import read_metadata
from pocketleaf.content.metadata.places import without_place
from pocketleaf.errors import Refused
from tests.support import nas, photos
from tests.support.files import local_source, opened, write
from tests.support.photos import box

TAKEN = "2024-08-06 14:30:00"
KINDS = ("JPEG", "HEIF", "AVIF", "PNG", "WEBP", "TIFF")


def given(root, name, content):
    file = without_place(opened(root, name, content))
    data = file.read(0, file.size)
    assert len(data) == file.size
    return data


def frames(data):
    return [frame.to_ndarray().tobytes() for frame in av.open(io.BytesIO(data)).decode(video=0)]


def placed(kind):
    return photos.photo(TAKEN, kind, size=(32, 32), placed=True, xmp=nas.SIDECAR.encode())


@pytest.mark.parametrize("kind", KINDS)
def test_photo_loses_its_place_and_keeps_its_pixels_and_date_whatever_it_is_called(root, kind):
    original = placed(kind)

    data = given(root, "photo.bin", original)

    assert photos.has_place(original)
    assert not photos.has_place(data)
    assert Image.open(io.BytesIO(data)).tobytes() == Image.open(io.BytesIO(original)).tobytes()
    assert str(read_metadata(opened(root, "given.bin", data)).time) == TAKEN


def test_pictures_and_clips_inside_a_photo_lose_theirs(root):
    clip = photos.clip("mp4", location=photos.ISO_6709)
    motion = given(root, "motion.jpg", placed("JPEG") * 2 + clip)

    assert not photos.has_place(motion + given(root, "a.nef", photos.raw(TAKEN, placed("JPEG"), placed=True)))
    assert "location" not in av.open(io.BytesIO(motion[-len(clip) :])).metadata
    assert frames(motion[-len(clip) :]) == frames(clip)


def test_early_canon_raw_and_jpeg_2000_lose_theirs(root):
    canon = b"II\x1a\0\0\0HEAPCCDR" + bytes(12) + nas.SIDECAR.encode()
    iptc = bytes.fromhex("33c7a4d2b81d4723a0baf1a3e097ad38 1c025a0005") + b"Paris"
    photos.scene(1, (32, 32)).save(picture := io.BytesIO(), "JPEG2000")
    boxed = picture.getvalue() + box(b"uuid", iptc)

    assert not photos.has_place(given(root, "a.crw", canon))
    assert given(root, "a.jp2", boxed) == boxed.replace(b"Paris", b"     ")


def test_compressed_text_of_a_png_goes_only_if_it_names_a_place(root):
    texts = PngImagePlugin.PngInfo()
    texts.add_itxt("XML:com.adobe.xmp", nas.SIDECAR, zip=True)
    texts.add_text("Raw profile type exif", "4d4d002a", zip=True)
    texts.add_text("Title", "Hills", zip=True)

    data = given(root, "a.png", photos.photo(TAKEN, "PNG", pnginfo=texts))

    assert Image.open(io.BytesIO(data)).text == {"Title": "Hills"}


@pytest.mark.parametrize(
    ("container", "tag"),
    [
        ("mov", "location"),
        ("mp4", "location"),
        ("mov", "com.apple.quicktime.location.ISO6709"),
        ("matroska", "location"),
    ],
)
def test_video_loses_its_place_and_keeps_its_frames_and_title(root, container, tag):
    original = photos.clip(container, title="Walk", **{tag: photos.ISO_6709})

    data = given(root, "a.mp4", original)

    before, after = (av.open(io.BytesIO(each)).metadata for each in (original, data))
    assert ("48.858" in str(before), "48.858" in str(after), after["title"]) == (True, False, "Walk")
    assert frames(data) == frames(original)


def test_action_cameras_track_of_positions_is_emptied(root):
    film, sample = photos.clip("mp4"), b"GPS5 48.858"
    movie = film.rindex(b"moov") - 4
    tables = (
        box(b"stsz", struct.pack(">5I", 0, 0, 2, len(sample), len(sample))),
        box(b"stsc", struct.pack(">5I", 0, 1, 1, 2, 1)),
        box(b"stco", struct.pack(">3I", 0, 1, movie + 8)),
    )
    track = box(b"trak", box(b"mdia", box(b"hdlr", bytes(8), b"meta"), box(b"minf", box(b"stbl", *tables))))

    data = given(
        root, "a.mp4", film[:movie] + box(b"mdat", sample * 2) + box(b"moov", film[movie + 8 :], track)
    )

    assert not photos.has_place(data)
    assert frames(data) == frames(film)


def test_video_whose_place_cannot_be_taken_out_is_refused(root):
    with pytest.raises(Refused, match="a link that includes places"):
        given(root, "a.wmv", photos.clip("asf", "wmv2", location=photos.ISO_6709))


def test_sidecars_lose_it_and_stay_valid(root):
    from xml.etree import ElementTree

    xmp = given(root, "a.xmp", nas.SIDECAR)
    takeout = given(
        root, "a.jpg.json", '{"geoData": {"latitude": 48.8584, "longitude": -2.2945}, "views": 3}'
    )
    drone = given(
        root, "a.SRT", "1\n00:00:00,000 --> 00:00:01,000\n[latitude: 48.8584] GPS(2.29,48.8584,18)\n"
    )

    assert not photos.has_place(xmp + drone)
    assert [list(each.attrib.values()) for each in ElementTree.fromstring(xmp)[0].iter()] == [[], ["4"]]
    assert json.loads(takeout) == {"geoData": {"latitude": 0, "longitude": 0}, "views": 3}


@pytest.mark.parametrize(
    "content",
    [photos.photo(TAKEN), photos.photo(TAKEN, "PNG"), photos.clip("mp4"), b"The free GPS: 48.8584 N", b""],
    ids=["JPEG", "PNG", "MP4", "text", "empty"],
)
def test_file_without_a_place_is_given_as_it_is(root, content):
    assert given(root, "a.bin", content) == content


def test_any_range_agrees_with_the_whole(root):
    whole, chance = given(root, "a.jpg", placed("JPEG")), random.Random(2)
    file = without_place(local_source(root).open("a.jpg"))

    for start, end in (sorted(chance.sample(range(file.size), 2)) for _ in range(200)):
        assert file.read(start, end) == whole[start:end]


def test_damaged_file_is_given_at_its_size_or_refused(root):
    chance, file = random.Random(3), opened(root, "a.bin", b"x")
    clips = [photos.clip(each, location=photos.ISO_6709) for each in ("mov", "matroska")]
    for number, whole in enumerate([*map(placed, KINDS), *clips] * 60):
        damaged = bytearray(whole[: chance.randint(20, 3 * len(whole))])
        for _ in range(8):
            damaged[chance.randrange(4, len(damaged))] = chance.choice([0, 1, 255, chance.randrange(256)])
        changed = file.with_content(bytes(damaged) + bytes(number))
        with suppress(Refused):
            assert len(without_place(changed).read(0, changed.size)) == changed.size


@pytest.mark.skipif(not shutil.which("exiftool"), reason="ExifTool is not installed")
def test_exiftool_finds_none_of_the_places_that_it_wrote(root):
    for kind in KINDS:
        write(root, f"a.{kind.lower()}", photos.photo(TAKEN, kind, size=(32, 32)))
    write(root, "a.mov", photos.clip())
    tags = ("GPSLatitude=48.8", "XMP:GPSLatitude=48.8", "IPTC:City=Paris", "XMP:LocationShownCity=Paris")
    tags += tuple(f"{group}:GPSCoordinates=48.8, 2.2" for group in ("Keys", "UserData", "ItemList"))

    def exiftool(*options):
        return subprocess.run(["exiftool", "-q", *options, root], capture_output=True, check=True).stdout

    exiftool("-overwrite_original", *(f"-{tag}" for tag in tags))
    assert all(len(each) > 2 for each in json.loads(exiftool("-j", "-location:all")))
    for path in root.iterdir():
        path.write_bytes(given(root, path.name, path.read_bytes()))

    assert not exiftool("-s3", "-a", "-location:all", "-warning").strip()
