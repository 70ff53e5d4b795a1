"""This module opens a picture that was pasted into a conversation as if it were a file of its own."""

from base64 import b64decode
from dataclasses import replace

from pocketleaf.content.file import File
from pocketleaf.errors import NotFound, Unreadable
from pocketleaf.formats.transcripts import transcript_in
from pocketleaf.model import Location


def picture_location(transcript: Location, offset: int, number: int) -> Location:
    # The ending only picks the file type. What kind of picture it is, is told by its content.
    return transcript.child(f"picture-{offset}-{number}.png")


def pasted_picture(file: File, offset: int, number: int) -> File:
    transcript = transcript_in(file)
    events = transcript.events(offset, offset + 1) if transcript else ()
    pictures = [picture for event in events for picture in event.pictures]
    if number >= len(pictures):
        raise NotFound(f"{file.location.name} has no picture at this place.")
    try:
        data = b64decode(pictures[number])
    except ValueError as error:
        raise Unreadable("Its data is cut off or damaged.") from error
    return replace(file.with_content(data), location=picture_location(file.location, offset, number))
