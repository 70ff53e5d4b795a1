"""This module splits a source's URL into its parts.

`urlsplit` would cut a folder called `a #1` or a password with a `?` short, and its errors quote the input.
"""

import re
from typing import NamedTuple
from urllib.parse import unquote

_SCHEME = re.compile(r"([a-z][a-z0-9+.-]*)://", re.IGNORECASE)
_URL = re.compile(r"(?P<scheme>.*?)://(?:(?P<login>[^/]*)@)?(?P<server>[^/]*)(?P<path>.*)", re.DOTALL)
_SERVER = re.compile(r"(?P<host>[\w.-]*|\[[0-9A-Fa-f:.]+\])(?::(?P<port>[0-9]{1,5}))?")


class Url(NamedTuple):
    scheme: str
    username: str | None
    password: str | None
    # Host and port, as written.
    server: str
    # As written: empty, or starting with a slash.
    path: str

    @property
    def without_login(self) -> str:
        return f"{self.scheme}://{self.server}{self.path}"

    def host_and_port(self) -> tuple[str, int | None]:
        match = _SERVER.fullmatch(self.server)
        if re.search(r"\s", self.server):
            raise ValueError("a server's name can't have a space in it")
        if not match or not 0 < int(match["port"] or 1) <= 65535:
            raise ValueError(
                "the part after // is not HOST or HOST:PORT. Start the path with a slash, "
                "and write a slash in a password as %2F"
            )
        return match["host"].strip("[]"), int(match["port"]) if match["port"] else None


def scheme_of(text: str) -> str:
    """Return a URL's scheme in lower case, or an empty text for a path."""
    return match[1].lower() if (match := _SCHEME.match(text)) else ""


def split(text: str) -> Url:
    match = _URL.fullmatch(text)
    if not match:
        raise ValueError("give a URL, such as sftp://me@nas.lan/srv/docs")
    username, _, password = (match["login"] or "").partition(":")
    return Url(
        match["scheme"].lower(),
        unquote(username) or None,
        unquote(password) or None,
        match["server"],
        match["path"],
    )


def default_name(url: str) -> str:
    """Return the last segment of a path or URL, or else its host."""
    if not scheme_of(url):
        return url.rstrip("/").rpartition("/")[2] or "root"
    parts = split(url)
    last = unquote(parts.path.partition("?")[0]).removesuffix(".git").rstrip("/~.").rpartition("/")[2]
    return last or re.sub(r":\d+\Z|\?.*", "", parts.server) or parts.scheme
