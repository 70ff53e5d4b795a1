"""Video and audio: length, codec and tags, and a poster frame or cover."""

from typing import Any

import av
from av.container import InputContainer

from pocketleaf.content.file import File
from pocketleaf.errors import Unreadable

READS = "video or audio"

# A playlist in disguise would make FFmpeg open other files and addresses.
_OPTIONS = {"format_whitelist": "mov,matroska,avi,mpeg,mpegts,asf,flv,ogg,mp3,aac,flac,wav,aiff"}
# Up to version 18, a tag that is not UTF-8 is an error. Later ones let it pass, and refuse this argument.
_LENIENT: dict[str, Any] = {"metadata_errors": "replace"} if int(av.__version__.split(".")[0]) < 19 else {}


def facts(file: File) -> dict[str, Any]:
    with _open(file) as container:
        pictures, sounds = container.streams.video, container.streams.audio
        films = [stream for stream in pictures if not stream.disposition & stream.disposition.attached_pic]
        tags = {**(sounds[0].metadata if sounds else {}), **container.metadata}
        codecs = [stream.codec_context for stream in (*films[:1], *sounds[:1])]
        return {
            "seconds": (container.duration or 0) / av.time_base,
            "codecs": [context.codec.canonical_name for context in codecs if context],
            "is_video": bool(films),
            "has_picture": bool(pictures),
            "tags": {
                name.lower(): value[:200].encode(errors="replace").decode() for name, value in tags.items()
            },
        }


def draw(file: File, width: int, square: bool) -> bytes:
    from pocketleaf.content.decoders.picture import encode

    with _open(file) as container:
        if not container.streams.video:
            raise Unreadable("It has no picture.")
        stream = container.streams.video[0]
        if container.duration and not stream.disposition & stream.disposition.attached_pic:
            container.seek(container.duration // 10)  # Films often begin in black.
        frame = next(container.decode(stream), None)
    if frame is None:  # Without an index, a seek can land past the last key frame.
        with _open(file) as container:
            frame = next(container.decode(video=0))
    image = frame.to_image()  # type: ignore[no-untyped-call]
    return encode(image.rotate(frame.rotation, expand=True), width, square)


def _open(file: File) -> InputContainer:
    container: InputContainer = av.open(file.open(), "r", container_options=_OPTIONS, **_LENIENT)
    return container
