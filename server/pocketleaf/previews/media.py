"""Video and audio, in the browser's own player."""

from pocketleaf.content import decoding
from pocketleaf.content.documents import AUDIO_SUFFIXES, VIDEO_SUFFIXES, clock
from pocketleaf.model import Location
from pocketleaf.previews.pictures import WIDTHS, picture_url
from pocketleaf.previews.preview import Preview, View, Viewing

MAX_SUBTITLES = 12
TRACKS_BEFORE, TRACKS_AFTER = 30, 200

_CODEC_NAMES = {
    "h264": "H.264",
    "hevc": "HEVC",
    "mpeg4": "MPEG-4",
    "mpeg2video": "MPEG-2",
    "prores": "ProRes",
}


def show(viewing: Viewing) -> View:
    location = viewing.file.location
    found = decoding.run("media.facts", viewing.file)
    tags = found["tags"]
    codecs = " and ".join(_CODEC_NAMES.get(name, name.partition("_")[0].upper()) for name in found["codecs"])
    data = {
        "is_video": found["is_video"],
        "source": viewing.links.raw(location),
        "download": viewing.links.raw(location, download=1),
        "poster": picture_url(viewing, WIDTHS[found["is_video"]]) if found["has_picture"] else None,
        "title": tags.get("title") or location.stem,
        "codecs": f"{codecs} in {location.suffix}",
        "sound": found["codecs"][-1] if found["codecs"] else "",
        "facts": {
            "Artist": tags.get("artist"),
            "Album": tags.get("album"),
            "Length": found["seconds"] and clock(found["seconds"]),
        },
        "subtitles": _subtitles(viewing) if found["is_video"] else [],
        "tracks": [] if found["is_video"] else _tracks(viewing),
    }
    return View("previews/media.html", data)


def _subtitles(viewing: Viewing) -> list[tuple[str, str]]:
    """`film.srt`, `film.en.vtt` and the like, each with what its name adds as its label."""
    stem = f"{viewing.file.location.stem}."
    found = [
        other
        for other in viewing.beside()
        if other.suffix in (".srt", ".vtt") and other.name.casefold().startswith(stem.casefold())
    ]
    return [
        (other.stem[len(stem) :] or "Subtitles", viewing.links.rendition(other, form="subtitles"))
        for other in found[:MAX_SUBTITLES]
    ]


def _tracks(viewing: Viewing) -> list[dict[str, object]]:
    here = viewing.file.location
    tracks: list[Location] = [other for other in viewing.beside() if other.suffix in AUDIO_SUFFIXES]
    if len(tracks) < 2 or here not in tracks:
        return []
    at, links = tracks.index(here), viewing.links
    return [
        {"name": track.stem, "page": links.page(track), "source": links.raw(track), "current": track == here}
        for track in tracks[max(at - TRACKS_BEFORE, 0) : at + TRACKS_AFTER]
    ]


PREVIEW = Preview(AUDIO_SUFFIXES | VIDEO_SUFFIXES, show, drawn_by="media")
