"""Moves a file or a folder from one place to another."""

from pocketleaf.errors import Refused
from pocketleaf.library.access import Access
from pocketleaf.library.writing.places import Place
from pocketleaf.model import Node


def require_movable(place: Place, node: Node) -> None:
    if node.is_folder and place.source.visibility.holds_private(place.path):
        raise Refused(f"{place.path} holds Pocketleaf's own data or settings, so it stays where it is.")
    if node.is_folder and place.source.settings.only:
        raise Refused(f"Only some files of {place.source.name} are shown, so its folders stay as they are.")


def rename(access: Access, origin: Place, target: Place, node: Node) -> None:
    origin.writer.rename(origin.path, target.path, node)
