"""Converts a picture's colours through its profile. These functions run in a decoder."""

import io
import struct
from contextlib import suppress
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from PIL import Image

# The red, green and blue of the spaces that cameras name without embedding a profile, as XYZ under D50.
_ADOBE_RGB = ((0.6097, 0.3111, 0.0195), (0.2053, 0.6257, 0.0609), (0.1492, 0.0632, 0.7446))
_BY_HEIF_CODE = {
    9: ((0.6734, 0.2790, -0.0019), (0.1656, 0.6753, 0.0300), (0.1251, 0.0456, 0.7969)),  # BT.2020
    12: ((0.5151, 0.2412, -0.0011), (0.2920, 0.6922, 0.0419), (0.1571, 0.0666, 0.7841)),  # Display P3
}


def profile_of(image: "Image.Image") -> bytes | None:
    """Return the profile that a picture embeds, or one for the colour space that it names."""
    from PIL import ExifTags, ImageCms

    if embedded := image.info.get("icc_profile"):
        return bytes(embedded)
    primaries = _BY_HEIF_CODE.get(image.info.get("nclx_profile", {}).get("color_primaries"))
    with suppress(KeyError):
        if image.format in ("JPEG", "MPO") and image.getexif().get_ifd(ExifTags.IFD.Interop)[1] == "R03":
            primaries = _ADOBE_RGB
    if not primaries:
        return None
    # Their tone curves are sRGB's, or near it.
    profile = bytearray(ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes())
    for name, values in zip((b"rXYZ", b"gXYZ", b"bXYZ"), primaries, strict=True):
        (start,) = struct.unpack_from(">I", profile, profile.index(name) + 4)
        struct.pack_into(">3i", profile, start + 8, *(round(value * 65536) for value in values))
    return bytes(profile)


def is_rgb(profile: bytes | None) -> bool:
    return bool(profile and profile[16:20] == b"RGB ")


def in_srgb(image: "Image.Image", profile: bytes | None) -> "Image.Image":
    """Return the picture in sRGB. With a profile that is damaged or for other channels, it stays as it is."""
    from PIL import ImageCms

    if not profile:
        return image
    has_alpha = image.mode in ("LA", "RGBA")
    colours = image.convert(image.mode[:-1]) if has_alpha else image
    with suppress(ImageCms.PyCMSError):
        target = ImageCms.createProfile("sRGB")
        if converted := ImageCms.profileToProfile(colours, io.BytesIO(profile), target, outputMode="RGB"):
            if has_alpha:
                converted.putalpha(image.getchannel("A"))
            return converted
    return image
