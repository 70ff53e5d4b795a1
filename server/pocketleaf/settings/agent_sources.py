"""`--agents` makes a source of each agent's folder in this machine's home."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from pocketleaf.settings.agent_folders import AGENT_FOLDERS
from pocketleaf.settings.sources import SourceSettings


def find_sources(
    environment: Mapping[str, str], beside: Sequence[SourceSettings], *, writable: bool = False
) -> list[SourceSettings]:
    """Return a source for each agent's folder that exists and is not a source already."""
    home = Path(environment.get("HOME") or os.path.expanduser("~"))
    names, urls = {source.name for source in beside}, {source.url for source in beside}
    sources = []
    for folder in AGENT_FOLDERS:
        path = folder.locate(home, environment)
        if path.is_dir() and str(path) not in urls:
            name = f"{folder.name}-agent" if folder.name in names else folder.name
            sources.append(
                SourceSettings(
                    name,
                    str(path),
                    writable and bool(folder.writable),
                    agent=folder.agent,
                    only=(*folder.writable, *folder.read_only),
                    only_writable=folder.writable,
                )
            )
    return sources
