"""Runs the functions of `content.decoders` in helper processes, with limits on time and memory.

A helper has no access to the sources. It asks for the ranges that it needs, so a file on a remote
source is never copied whole, and a decoder that crashes or explodes takes only its helper with it.
"""

from typing import Any

from pocketleaf.content.decoding.pool import Pool
from pocketleaf.content.file import File

_pool = Pool()


def run(task: str, file: File, **arguments: Any) -> Any:
    """`run("pdf.texts", file)` gives `decoders.pdf.texts(file)`. Raises `Unreadable`, naming the cause."""
    return _pool.run(task, file, arguments)
