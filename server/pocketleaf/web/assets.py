"""The stylesheet, the script and the other static files.

All of `static/css` is put inside every page, which spares a slow phone a round trip before it can draw.
All of `static/js` becomes one script. Any other file under `static` is served as it is.
"""

import gzip
import mimetypes
import re
from base64 import b64encode
from dataclasses import dataclass
from functools import cached_property
from hashlib import blake2b, sha256
from itertools import chain
from pathlib import Path
from urllib.parse import quote

from markupsafe import Markup

import pocketleaf

# Base styles and shared helpers come before the screens that build on them.
_STYLE_ORDER = ("css/base", "css/shell", "css/parts")
_SCRIPT_ORDER = ("vendor/htmx/htmx.min.js", "js/shell")
_OF_PAGES = ("templates", "manifest")
_STYLE_SLACK = re.compile(rb"/\*.*?\*/\s*|(?<=[{};])\s+|\s+(?=[{}])|\r", re.DOTALL)
_SCRIPT_COMMENT = re.compile(rb"^[ \t]*//.*\n", re.MULTILINE)


def folder(name: str) -> Path:
    """A wheel holds `static`, `templates` and `manifest` in the package; a checkout, at its root."""
    package = Path(pocketleaf.__file__).parent
    return package / name if (package / name).is_dir() else package.parents[1] / name


@dataclass(frozen=True)
class Asset:
    media_type: str
    content: bytes

    @cached_property
    def gzipped(self) -> bytes:
        return gzip.compress(self.content, mtime=0)


class Assets:
    def __init__(self) -> None:
        root = folder("static")
        self._files = {
            file.relative_to(root).as_posix(): file for file in sorted(root.rglob("*")) if file.is_file()
        }
        self._loaded = {
            "app.js": Asset("text/javascript", _SCRIPT_COMMENT.sub(b"", self._joined(*_SCRIPT_ORDER, "js/"))),
        }
        style = _STYLE_SLACK.sub(b"", self._joined(*_STYLE_ORDER, "css/"))
        self.style = Markup(style.decode())
        # What the content security policy knows it by.
        self.style_hash = f"sha256-{b64encode(sha256(style).digest()).decode()}"
        # Inside every page too, which spares a request.
        self.icon = "data:image/svg+xml," + quote((folder("manifest") / "icons/leaf.svg").read_text(), " =/:")
        digest = blake2b(digest_size=5)
        # With the templates and the worker, so that a device's saved pages never outlast them.
        for file in chain(self._files.values(), *(sorted(folder(name).rglob("*.*")) for name in _OF_PAGES)):
            digest.update(file.read_bytes())
        # Part of every asset's address, so that browsers may keep them for ever.
        self.version = digest.hexdigest()

    def path(self, name: str) -> str:
        return f"/static/{self.version}/{name}"

    def names_in(self, subfolder: str) -> list[str]:
        return [name for name in self._files if name.startswith(f"{subfolder}/")]

    def get(self, name: str) -> Asset | None:
        if name not in self._loaded and name in self._files:
            media_type = mimetypes.guess_type(name)[0] or "text/plain"
            self._loaded[name] = Asset(media_type, self._files[name].read_bytes())
        return self._loaded.get(name)

    def _joined(self, *prefixes: str) -> bytes:
        names = dict.fromkeys(name for prefix in prefixes for name in self._files if name.startswith(prefix))
        separator = b"\n;" if prefixes[-1] == "js/" else b"\n"
        return separator.join(self._files[name].read_bytes() for name in names)
