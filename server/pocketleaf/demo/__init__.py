"""A made-up library that shows every screen. Each module in `_PARTS` has a `files()`."""

import os
import time
from pathlib import Path

from pocketleaf.demo import agent_memory, conversations, diaries, notes, project, shelf
from pocketleaf.library.access import Access
from pocketleaf.memory.review.observe import observe_past

_PARTS = (agent_memory, conversations, diaries, notes, project, shelf)


def write_library(root: Path) -> list[Path]:
    """Gives the top folders, which are the sources."""
    now = time.time()
    folders: dict[Path, float] = {}
    for file in (file for part in _PARTS for file in part.files()):
        path, changed = root / file.path, now - file.age
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(file.content.encode() if isinstance(file.content, str) else file.content)
        os.utime(path, (changed, changed))
        for folder in path.relative_to(root).parents:
            folders[folder] = max(folders.get(folder, 0), changed)
    for folder, changed in folders.items():
        os.utime(root / folder, (changed, changed))
    return [root / folder for folder in folders if len(folder.parts) == 1]


def write_history(access: Access) -> None:
    for file in (file for part in (agent_memory, notes) for file in part.files()):
        if file.earlier:
            location = access.readable.locate(file.path)
            written = access.source(location.source).stat(location.path).modified + file.age
            observe_past(access, location, [(written - age, text.encode()) for age, text in file.earlier])
