"""A sample is a few of a source's files, by which the same folder is recognised at another address."""

from contextlib import suppress
from hashlib import blake2b
from typing import Any

from pocketleaf.errors import NotFound, Refused
from pocketleaf.model import Node
from pocketleaf.storage.source import Source

SAMPLE_SIZE = 8
_HEAD_BYTES = 64 * 1024

# A file's `path`, `size`, `version`, and the `digest` of its first bytes.
SampledFile = dict[str, Any]


def sample_file(source: Source, path: str, node: Node) -> SampledFile:
    head = source.file(path, node).read(0, min(node.size, _HEAD_BYTES))
    digest = blake2b(head, digest_size=16).hexdigest()
    return {"path": path, "size": node.size, "version": node.version, "digest": digest}


def holds_sample(source: Source, sample: list[SampledFile]) -> bool | None:
    """Tell whether most of the files are there, unchanged. Return None for what may be a bare mount point."""
    source.store.refresh()
    if not source.list(""):
        return None
    found = 0
    for file in sample:
        with suppress(NotFound, Refused):
            now = sample_file(source, file["path"], source.stat(file["path"]))
            found += (now["size"], now["digest"]) == (file["size"], file["digest"])
    return 2 * found > len(sample)
