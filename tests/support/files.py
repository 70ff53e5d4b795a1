"""Real files for tests."""

import os
import time
from pathlib import Path

import pytest

from pocketleaf.backends import open_source
from pocketleaf.model import SourceName, SourceSet
from pocketleaf.settings import Settings, SourceSettings

SHARED = Path(__file__).resolve().parents[3] / "shared"


def write(root, path, content="", *, age=None):
    """Makes the file and its folders. `age` is in seconds."""
    file = root / path
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(content.encode() if isinstance(content, str) else content)
    if age is not None:
        then = time.time() - age
        os.utime(file, (then, then))
    return file


def at(text):
    """The location `source/path`, in a source whose id is its name."""
    return SourceSet([SourceName(text.partition("/")[0])]).locate(text)


def local_source(root, **options):
    return open_source(SourceSettings(root.name, str(root), **options), Settings(root.parent / "data"))


def opened(root, path, content):
    """A `File`, as formats and previews get it."""
    write(root, path, content)
    return local_source(root).open(path)


def shared(path):
    """Reference material that is kept beside the checkout, not in it."""
    if not (SHARED / path).exists():
        pytest.skip(f"../shared/{path} is absent")
    return SHARED / path
