"""An office file is a zip archive of XML parts. This module opens it, and helps to walk those."""

import posixpath
import zipfile
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import unquote
from xml.etree.ElementTree import Element, fromstring

from pocketleaf.content.decoding import ENCRYPTED
from pocketleaf.content.file import File
from pocketleaf.content.metadata.containers import OLD_OFFICE
from pocketleaf.errors import Unreadable

MAX_XML_BYTES = 50 << 20
_LOCKED_OR_OLD = "It is protected by a password, or is in Office's older format."


class Relation(NamedTuple):
    # The last word of its type, such as `header`.
    kind: str
    # A part's path, or an address outside the file.
    target: str


class Package:
    def __init__(self, file: File, max_bytes: int = MAX_XML_BYTES) -> None:
        if file.head.startswith(OLD_OFFICE):
            raise Unreadable(ENCRYPTED if is_locked_container(file) else _LOCKED_OR_OLD)
        self.zip = zipfile.ZipFile(file.open())
        self._max_bytes = self._bytes_left = max_bytes
        self._counted: set[str] = set()
        # Office ignores letter case in the names of parts.
        self._parts = {part.filename.lower(): part for part in self.zip.infolist()}
        if b"encryption-data" in self.read("META-INF/manifest.xml"):
            raise Unreadable(ENCRYPTED)

    def __contains__(self, path: str) -> bool:
        return path.lower() in self._parts

    def read(self, path: str) -> bytes:
        """Return a part, or nothing if it is missing."""
        if not (part := self._parts.get(path.lower())):
            return b""
        if part.filename not in self._counted:
            self._counted.add(part.filename)
            self._bytes_left -= part.file_size
        if self._bytes_left < 0:
            raise Unreadable(
                f"Its text unpacks to more than {self._max_bytes >> 20} MB, the limit for its kind."
            )
        return self.zip.read(part)

    def xml(self, path: str) -> Element:
        return fromstring(self.read(path) or "<missing/>")

    def relations(self, path: str) -> dict[str, Relation]:
        """Return what a part refers to, by the ids that it uses."""
        found = {}
        for link in self.xml(relations_path(path)):
            target = link.get("Target", "")
            if link.get("TargetMode") != "External":
                target = posixpath.normpath(posixpath.join("/", posixpath.dirname(path), unquote(target)))[1:]
            found[link.get("Id", "")] = Relation(link.get("Type", "").rpartition("/")[2], target)
        return found

    def related(self, path: str, *kinds: str) -> list[str]:
        return [each.target for each in self.relations(path).values() if each.kind in kinds]

    def main_part(self, usual: str) -> str:
        """Return the path of the document itself. Without one, this is no office file."""
        return next(path for path in (*self.related("", "officeDocument"), usual) if path in self)


def is_locked_container(file: File) -> bool:
    import olefile

    try:
        return bool(olefile.OleFileIO(file.open()).exists("EncryptedPackage"))
    except (OSError, ValueError):
        return False


def relations_path(path: str) -> str:
    folder, name = posixpath.split(path)
    return posixpath.join(folder, "_rels", f"{name}.rels")


def name_of(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def attribute(element: Element | None, name: str) -> str:
    """Return an attribute that has a namespace, whichever that is."""
    attributes = {} if element is None else element.attrib
    return next((value for key, value in attributes.items() if key.endswith(f"}}{name}")), "")


def outermost(element: Element, *names: str) -> Iterator[Element]:
    """Yield the elements below this one that have one of the names, but not those within them."""
    for child in shown_children(element):
        if name_of(child) in names:
            yield child
        else:
            yield from outermost(child, *names)


def shown_children(element: Element) -> Iterator[Element]:
    """Yield an element's children. Of what is stored for both new and old programs, take the former."""
    for child in element:
        if name_of(child) == "AlternateContent":
            yield from shown_children(next(filter(len, child), Element("empty")))
        else:
            yield child
