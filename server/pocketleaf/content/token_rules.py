"""This module runs Kingfisher's rules, which know the tokens of some hundreds of services.

Loading them takes 40 MB and half a second. So a looser copy of their patterns is kept beside Kingfisher's own
cache, and a process loads the rules only for a text that the copy matches, or that is long.
"""

import fcntl
import json
import os
import threading
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from pocketleaf.content import loose_patterns
from pocketleaf.content.loose_patterns import Patterns
from pocketleaf.footprint import release_memory

if TYPE_CHECKING:
    from kingfisher_sdk import Rules, Scanner

# The copy is ten times slower than the rules.
_LONG_TEXT = 20_000
_COPY = "patterns"
_loading = threading.Lock()
_scanner: "Scanner | None" = None


def find_tokens(text: bytes) -> Iterator[tuple[int, int]]:
    """Yield the start and end of each token in an ASCII text."""
    copy = None if _scanner or len(text) > _LONG_TEXT else _read_copy()
    if not copy or loose_patterns.any_matches(copy, text.decode()):
        for finding in load_rules().scan(text):
            if finding.visible:
                yield finding.location["start_offset"], finding.location["end_offset"]


def load_rules() -> "Scanner":
    global _scanner
    with _loading, ExitStack() as stack:
        if not _scanner:
            from kingfisher_sdk import Rules, Scanner

            # One process takes seconds to compile the rules, and the others find them in Kingfisher's cache.
            with suppress(OSError):
                _folder().mkdir(mode=0o700, parents=True, exist_ok=True)
                fcntl.flock(stack.enter_context((_folder() / "lock").open("w")), fcntl.LOCK_EX)
            rules = Rules(confidence="high")
            with suppress(OSError):
                if not _read_copy():
                    _write_copy(rules)
            _scanner = Scanner(rules, base64=False)
            release_memory()
        return _scanner


def patterns_of(rules: "Rules") -> Patterns:
    shown = (rule["id"] for rule in rules.metadata() if rule["visible"])
    return loose_patterns.loosen_all(rules.detail(each)["detection_regex"] for each in shown)


def _write_copy(rules: "Rules") -> None:
    content = json.dumps(patterns_of(rules)).encode()
    (_folder() / _COPY).write_bytes(_header(content) + b"\n" + content)


@cache
def _read_copy() -> Patterns | None:
    with suppress(OSError):
        header, _, content = (_folder() / _COPY).read_bytes().partition(b"\n")
        if header == _header(content):
            return dict(json.loads(content))
    return None


def _header(content: bytes) -> bytes:
    """Return a line that changes with Kingfisher, with the making of the copy, and with any damage to it."""
    from importlib.metadata import version

    code = Path(__file__).read_bytes() + Path(loose_patterns.__file__).read_bytes()
    return f"{version('kingfisher-secret-scanner')} {zlib.crc32(code + content)}".encode()


def _folder() -> Path:
    if folder := os.environ.get("KF_RULE_CACHE_DIR"):
        return Path(folder)
    raise FileNotFoundError("No data directory is open.")
