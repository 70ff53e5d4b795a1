"""The WebdavStore reads a folder with PROPFIND and GET."""

import builtins
import re
from collections.abc import Generator, Iterable
from contextlib import closing
from dataclasses import replace
from urllib.parse import quote, unquote_to_bytes
from xml.etree.ElementTree import ParseError

import httpx2

from pocketleaf.backends.webdav import multistatus
from pocketleaf.errors import Offline, Refused
from pocketleaf.model import Node
from pocketleaf.settings import SourceSettings, urls
from pocketleaf.storage import failures, names
from pocketleaf.storage.chunks import cut_range
from pocketleaf.storage.store import Store

_PATH_HINT = "Check the path. Nextcloud's is /remote.php/dav/files/USERNAME."


class WebdavStore(Store):
    def __init__(self, settings: SourceSettings) -> None:
        url = urls.split(settings.url)
        scheme = "https" if url.scheme == "webdavs" else "http"
        # A proxy may match the start of the path letter for letter, so what needs no quoting gets none.
        root = quote(unquote_to_bytes(url.path), safe="/@:,=")
        self._root = f"{scheme}://{url.server}{root.rstrip('/')}/"
        self._settings = settings
        self._server = settings.server
        self._auth: httpx2.Auth | None = None
        self._http = httpx2.Client(
            verify=failures.ssl_context(settings) or True,
            timeout=settings.timeout,
            limits=httpx2.Limits(max_connections=None, max_keepalive_connections=None),
        )

    def list(self, path: str) -> list[Node]:
        itself, members = self._propfind(path, depth=1)
        if not itself.is_folder:
            raise failures.not_a_folder(path)
        return members

    def stat(self, path: str) -> Node:
        return replace(self._propfind(path, depth=0)[0], name=path.rpartition("/")[2])

    def stream(self, path: str, start: int, end: int) -> Generator[bytes, None, None]:
        headers = {"Range": f"bytes={start}-{end - 1}", "Accept-Encoding": "identity"}
        with closing(self._send("GET", self._url(path), headers)) as response:
            if response.status_code == 416:
                return
            if response.status_code not in (200, 206):
                raise self._failure(path, response)
            # A server that ignores the range sends the whole file.
            sent = re.match(r"bytes (\d+)-", response.headers.get("Content-Range", ""))
            position = int(sent[1]) if sent else 0
            if position > start:
                raise Offline(f"{self._server} sent another part of {path} than was asked for.")
            yield from cut_range(response.iter_bytes(), position, start, end)

    def close(self) -> None:
        self._http.close()

    def _url(self, path: str) -> str:
        return self._root + quote(names.to_bytes(path))

    def _propfind(self, path: str, depth: int) -> tuple[Node, builtins.list[Node]]:
        headers = {"Depth": str(depth), "Content-Type": "application/xml"}
        plain = self._url(path).removesuffix("/")
        # Servers disagree on whether a folder's address may go without its slash, and a file's with one.
        likely, other = (plain + "/", plain) if depth or not path else (plain, plain + "/")
        for url in (likely, other):
            with closing(self._send("PROPFIND", url, headers, multistatus.REQUEST_BODY)) as response:
                answer = response.read()
            if not path or not (response.is_redirect or response.status_code == 400):
                break
        if response.status_code != 207:
            raise self._failure(path, response)
        try:
            return multistatus.parse(answer)
        except ParseError:
            raise Offline(f"{self._server} sent a listing that is cut off or damaged.") from None

    def _send(
        self,
        method: str,
        url: str,
        headers: dict[str, str],
        body: bytes | Iterable[bytes] = b"",
        wait_seconds: float = 0,
    ) -> httpx2.Response:
        """Send a request. The password goes out only once the server has said how it wants it."""
        while True:
            auth = self._auth
            request = self._http.build_request(
                method, url, headers=headers, content=body, timeout=max(wait_seconds, self._settings.timeout)
            )
            # Some servers hand downloads to a CDN. The login is not sent on to another host.
            response = self._http.send(request, auth=auth, stream=True, follow_redirects=method == "GET")
            if response.status_code != 401 or auth or not self._settings.username:
                return response
            response.close()
            digest = "digest " in response.headers.get("WWW-Authenticate", "").lower()
            kind = httpx2.DigestAuth if digest else httpx2.BasicAuth
            self._auth = kind(self._settings.username, self._settings.password or "")

    def _has_web_page(self) -> bool:
        """Tell whether the root holds an index.html that is served by WebDAV."""
        with closing(self._send("PROPFIND", self._url("index.html"), {"Depth": "0"})) as response:
            return response.status_code == 207

    def _failure(self, path: str, response: httpx2.Response) -> Exception:
        status = response.status_code
        if status == 401:
            self._auth = None
            return failures.login_refused(self._settings)
        if status == 403:
            return failures.forbidden(path)
        if path and status in (404, 410, 414):
            return failures.missing(path)
        if response.is_redirect:
            target = response.url.join(response.headers.get("Location", ""))
            place = self._settings.redact(f"{target.scheme}://{target.netloc.decode()}{target.path}")
            return Offline(f"{self._server} sends Pocketleaf on to {place}. Give the final WebDAV address.")
        # Apache hands such a request on to the folder's index.html, which takes no PROPFIND.
        if status == 405 and response.request.method == "PROPFIND" and (path or self._has_web_page()):
            return (Refused if path else Offline)(
                f"{self._server} does not list {path or 'this folder'}. Apache does that where there is an "
                "index.html: add `DirectoryIndex disabled` beside its `Dav On`."
            )
        if not path and status in (200, 404, 405, 501):
            return Offline(f"There is no WebDAV folder at {self._settings.address}. {_PATH_HINT}")
        return Offline(
            f"{self._server} answered with error {status}, {httpx2.codes.get_reason_phrase(status)}."
        )
