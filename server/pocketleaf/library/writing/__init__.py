"""This is the one way to change a source. A write states what it replaces, and is never half done."""

from pocketleaf.library.writing.places import exists, require_writable
from pocketleaf.library.writing.saving import Saved, write
from pocketleaf.library.writing.texts import change_text, read_text, rewrite
from pocketleaf.library.writing.trash import move_to_trash, restore
from pocketleaf.storage.writer import Content

__all__ = [
    "Content",
    "Saved",
    "change_text",
    "exists",
    "move_to_trash",
    "read_text",
    "require_writable",
    "restore",
    "rewrite",
    "write",
]
