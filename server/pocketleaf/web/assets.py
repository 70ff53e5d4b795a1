"""Serves the files of `static`, with stylesheets and scripts minified.

`css/app.css` and `js/app.js` are joined with the files that they import. The stylesheet is put inside every
page, which spares a slow phone a round trip before it can draw, and the script costs one request.
"""

import gzip
import re
from base64 import b64encode
from dataclasses import dataclass
from functools import cached_property
from hashlib import blake2b, sha256
from pathlib import Path
from urllib.parse import quote

from markupsafe import Markup
from rcssmin import cssmin
from rjsmin import jsmin

import pocketleaf
from pocketleaf.content.media_types import media_type_of
from pocketleaf.web.urls import Urls

_IMPORT_LINE = re.compile(r'^(?:@import|import|export) (?:[^;"]* from )?"(.+)";$', re.MULTILINE)


def folder(name: str) -> Path:
    """Return `static`, `templates` or `manifest`, which are in a wheel's package and at a checkout's root."""
    package = Path(pocketleaf.__file__).parent
    return package / name if (package / name).is_dir() else package.parents[1] / name


def join_imports(file: Path, joined: set[Path]) -> str:
    """Return a file minified, after each file that it imports and that is not in `joined` yet.

    Joined modules share one scope, so their top-level names must differ and an import can't rename.
    """
    if file in joined:
        return ""
    joined.add(file)
    text = file.read_text(encoding="utf-8")
    imported = [join_imports((file.parent / name).resolve(), joined) for name in _IMPORT_LINE.findall(text)]
    return "".join(imported) + minify(file, _IMPORT_LINE.sub("", text))


def minify(file: Path, text: str) -> str:
    """Return the text minified, except for a `.min.js`. rjsmin damages nested template literals."""
    minifier = {".css": cssmin, ".js": jsmin}.get("".join(file.suffixes))
    return minifier(text) if minifier else text


@dataclass(frozen=True)
class Asset:
    media_type: str
    content: bytes

    @cached_property
    def gzipped(self) -> bytes:
        return gzip.compress(self.content, mtime=0)


class Assets:
    def __init__(self, urls: Urls) -> None:
        root, joined = folder("static").resolve(), set[Path]()
        self._urls = urls
        self.style = Markup(join_imports(root / "css/app.css", joined))
        # The content security policy allows the inline stylesheet by this hash.
        self.style_hash = f"sha256-{b64encode(sha256(self.style.encode()).digest()).decode()}"
        script = join_imports(root / "js/app.js", joined)
        self._loaded = {"js/app.js": Asset("text/javascript", script.encode())}
        # A joined module is not also served by itself, or it would run twice.
        self._files = {
            file.relative_to(root).as_posix(): file
            for file in root.rglob("*")
            if file.suffix in (".css", ".js") and file not in joined
        }
        # The icon is inside every page too, which spares a request.
        self.icon = "data:image/svg+xml," + quote((folder("manifest") / "icons/leaf.svg").read_text(), " =/:")
        digest = blake2b(digest_size=5)
        # The templates and the worker count too, so that a device's saved pages never outlast them.
        for name in ("static", "templates", "manifest"):
            for file in sorted(folder(name).rglob("*.*")):
                digest.update(file.read_bytes())
        # The version is part of every asset's address, so that browsers may keep them for ever.
        self.version = digest.hexdigest()

    def url(self, name: str) -> str:
        return self._urls.to(f"/static/{self.version}/{name}")

    def stylesheet(self, name: str, *, wide: bool = False) -> Markup:
        """Return a link to a stylesheet. A phone does not wait for one that is only for `wide` screens."""
        media = Markup(' media="(min-width: 1000px)"') if wide else ""
        return Markup('<link rel="stylesheet" href="{}"{}>').format(self.url(f"css/{name}.css"), media)

    def offline_names(self) -> list[str]:
        """Return what the service worker keeps from the start: all but the large vendored libraries."""
        return ["js/app.js", *sorted(name for name in self._files if not name.startswith("vendor/"))]

    def get(self, name: str) -> Asset | None:
        if name not in self._loaded and name in self._files:
            content = minify(self._files[name], self._files[name].read_text(encoding="utf-8")).encode()
            self._loaded[name] = Asset(media_type_of(name) or "text/plain", content)
        return self._loaded.get(name)
