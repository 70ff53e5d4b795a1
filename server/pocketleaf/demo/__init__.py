"""The demo is a made-up library that shows every screen."""

import os
import time
from pathlib import Path

from pocketleaf.demo.conversations import conversation_files, write_proposal, write_recalls
from pocketleaf.demo.files import generated_files, listed_files
from pocketleaf.demo.repository import repository_files
from pocketleaf.library.access import Access
from pocketleaf.memory.review.observe import observe_past


def write_library(root: Path) -> list[Path]:
    """Write the demo's files, and return the top folders, which are the sources."""
    now = time.time()
    folders: dict[Path, float] = {}
    for file in (*listed_files(), *generated_files(), *conversation_files(), *repository_files()):
        path, changed = root / file.path, now - file.age
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(_encode(file.content))
        os.utime(path, (changed, changed))
        for folder in path.relative_to(root).parents:
            folders[folder] = max(folders.get(folder, 0), changed)
    for folder, changed in folders.items():
        os.utime(root / folder, (changed, changed))
    return [root / folder for folder in folders if len(folder.parts) == 1]


def write_history(access: Access) -> None:
    """Record the files' earlier versions, a recall and a proposal, for their screens to show."""
    write_proposal(access)
    for file in listed_files():
        if file.earlier:
            location = access.readable.locate(file.path)
            written = access.source(location.source).stat(location.path).modified + file.age
            observe_past(access, location, [(written - age, _encode(old)) for age, old in file.earlier])
    write_recalls(access)


def _encode(content: str | bytes) -> bytes:
    return content.encode() if isinstance(content, str) else content
