"""Photos, RAW files and clips with the metadata that cameras give them."""

import io
import random
import struct

from PIL import Image, ImageDraw

LATITUDE = (48.0, 51.0, 30.13)
# The same place as videos write it.
ISO_6709 = "+48.8584+002.2945/"


def scene(seed, size=(600, 400)):
    """Hills under a sun, in colours of its own."""
    chance, (width, height) = random.Random(seed), size
    image = Image.new(
        "RGB", size, (chance.randint(90, 250), chance.randint(150, 210), chance.randint(170, 255))
    )
    draw, sun = ImageDraw.Draw(image), chance.uniform(0.3, 0.7) * width
    draw.circle((sun, height / 4), height / 10, "#ffe9a8")
    for level in (0.5, 0.65, 0.8):
        ridge = [(width * step / 5, height * (level + chance.uniform(-0.1, 0.1))) for step in range(6)]
        colour = (chance.randint(20, 120), int(230 - 160 * level), chance.randint(40, 120))
        draw.polygon([*ridge, size, (0, height)], colour)
    return image


def exif(taken, *, placed=False, orientation=1):
    tags = Image.Exif()
    tags.update({0x010F: "Canon", 0x0110: "Canon EOS R6", 0x0112: orientation})
    if taken:
        tags.get_ifd(0x8769)[0x9003] = taken.replace("-", ":")
    if placed:
        tags.get_ifd(0x8825).update({1: "N", 2: LATITUDE, 3: "E", 4: (2.0, 17.0, 40.13)})
    return tags.tobytes()


def photo(taken, kind="JPEG", *, size=(600, 400), placed=False, **options):
    """`taken` is written like 2024-08-06 14:30:00."""
    import pillow_heif

    pillow_heif.register_heif_opener()
    scene(taken, size).save(buffer := io.BytesIO(), kind, exif=exif(taken, placed=placed), **options)
    return buffer.getvalue()


def raw(taken, preview=None, *, placed=False, orientation=1):
    """As Sony's and Nikon's are: Exif's directories, one that names a JPEG, and the sensor's data."""
    start, preview = (
        bytearray(exif(taken, placed=placed, orientation=orientation)[6:]),
        preview or photo(taken),
    )
    struct.pack_into(">I", start, 10 + 12 * int.from_bytes(start[8:10]), len(start))
    table = struct.pack(">H HHII HHII I", 2, 0x201, 4, 1, len(start) + 30, 0x202, 4, 1, len(preview), 0)
    return bytes(start) + table + preview + random.Random(taken).randbytes(100_000)


def clip(container="mov", codec="libx264", *, seconds=2, **tags):
    import av

    options = {"movflags": "use_metadata_tags"} if any("." in name for name in tags) else {}
    with av.open(buffer := io.BytesIO(), "w", container, options=options) as output:
        output.metadata.update(tags)
        stream = output.add_stream(codec, rate=1, width=192, height=128)
        frame = av.VideoFrame.from_image(scene(str(tags), (192, 128)))
        for frame.pts in range(seconds):
            output.mux(stream.encode(frame))
        output.mux(stream.encode())
    return buffer.getvalue()


def iphone_clip(taken, seconds=2):
    tags = {"creationdate": f"{taken.replace(' ', 'T')}+0200", "location.ISO6709": ISO_6709}
    return clip(seconds=seconds, **{f"com.apple.quicktime.{name}": value for name, value in tags.items()})


def box(kind, *content):
    """One of those that MP4 and Canon's RAW files are made of."""
    return struct.pack(">I4s", 8 + sum(map(len, content)), kind) + b"".join(content)


def has_place(data):
    """Whether the bytes hold this module's place, as Exif's fractions or as text."""
    fractions = (struct.pack(f"{order}4I", 48, 1, 51, 1) for order in "<>")
    return any(each in data for each in (*fractions, b"48.858", b"48,51.5"))
