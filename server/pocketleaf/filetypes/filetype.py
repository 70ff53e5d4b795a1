"""Defines what a file type declares."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from pocketleaf.content.file import File
from pocketleaf.content.metadata import Metadata
from pocketleaf.filetypes.scans import Prepared
from pocketleaf.rendering.pictures import PictureOptions
from pocketleaf.rendering.view import View, ViewRequest


class Label(NamedTuple):
    """A Label is what a list calls a thing, with the name of its icon and the class of its colour."""

    name: str
    plural: str
    icon: str
    tone: str = "leaf"


CODE = Label("Code", "Code", "code")
DATA = Label("Data", "Data", "code")
DOCUMENT = Label("Document", "Documents", "note")
PHOTO = Label("Photo", "Photos", "picture")
RAW_PHOTO = Label("RAW photo", "RAW photos", "picture")
TABLE = Label("Table", "Tables", "table")
TEXT = Label("Text", "Texts", "note")


class TextPart(NamedTuple):
    """A TextPart is a page, sheet or chapter. Its key, such as `page=3`, is the option that opens it."""

    key: str
    name: str
    text: str


@dataclass(frozen=True)
class SearchText:
    """A SearchText is what search knows of a file whose words only a decoder can read."""

    text: str
    parts: Sequence[TextPart] = ()
    title: str = ""
    time: datetime | None = None
    # How long it is, such as "12 pages" or "2:41".
    extent: str = ""
    # What the person should know, such as that its pages are pictures.
    notice: str = ""
    # Not all of it is searched.
    cut: bool = False
    # It records where it was made.
    has_place: bool = False


class Scans(NamedTuple):
    """Scans say which pages of a file OCR is to read, and draw each for it."""

    list_pages: Callable[[File], list[int]]
    prepare: Callable[[File, int], list[Prepared]]


@dataclass(frozen=True)
class FileType:
    """A FileType says how files with certain endings are named, searched and shown.

    Its functions raise `Unreadable` for a file that is damaged or past a limit.
    """

    # In lower case, with their dots, and with spaces between them.
    endings: str
    label: Label | None
    show: Callable[[ViewRequest], View]
    # Of a plain `str`, search takes the beginning. Without this function, it reads the file as text.
    search_text: Callable[[File], SearchText | str] | None = None
    # Raise it when `search_text` or the endings change, and only the files of this type are read again.
    version: int = 1
    # Returns when it was made, from the few bytes that say so. A time from `search_text` goes first.
    read_metadata: Callable[[File], Metadata] | None = None
    # Makes a thumbnail or a larger picture.
    draw: Callable[[File, PictureOptions], bytes] | None = None
    # What OCR finds is then in `File.recognised`, for `search_text` and `show`.
    scans: Scans | None = None
    # Returns the file that is packed inside under a path, if there is one.
    read_member: Callable[[File, str], bytes | None] | None = None
    # Returns the names of the packed files in a folder, in the order in which its view lists them.
    list_members: Callable[[File, str], list[str]] | None = None
    # Returns the path of the packed file that is shown in place of this one, if there is one.
    only_member: Callable[[File], str | None] | None = None
    # For a type of which only a part lacks a stated encoding, such as a zip's names. Returns the start of
    # that part, and the encoding in which it is read, which is empty for Unicode.
    guessed_part: Callable[[File], tuple[bytes, str]] | None = None
    # Returns the file as a page of its own, for a sandboxed frame.
    render_frame: Callable[[ViewRequest], str] | None = None
    # What its view is called beside "Source". Such a file is shown and searched as text if it is damaged.
    view_name: str = ""
    # How such a file begins, by which it is shown under an unknown ending too.
    signature: bytes = b""
    # Other programs use these endings too, so search takes a file without the signature for text.
    needs_signature: bool = False
    # It is not worth a read from a slow source to see whether it is text.
    never_text: bool = False
    # A list shows its first words, and not a summary as of code.
    is_prose: bool = False
    # Its thumbnail says more than its name.
    is_picture: bool = False

    @property
    def suffixes(self) -> list[str]:
        return self.endings.split()
