"""A WebDAV write is a PUT to a temporary name and then a MOVE, as many servers would apply a broken PUT.

Nextcloud and ownCloud apply only a whole PUT, and tie shares and comments to a file's id, which a MOVE would
replace. There a file is saved by a conditional PUT.
"""

import weakref
from collections.abc import Iterable
from contextlib import ExitStack, closing, suppress
from functools import partial
from tempfile import TemporaryFile

import httpx2

from pocketleaf.backends.webdav import multistatus
from pocketleaf.backends.webdav.store import WebdavStore
from pocketleaf.errors import Conflict, Offline, Refused
from pocketleaf.model import Node
from pocketleaf.settings import urls
from pocketleaf.storage import failures, writer
from pocketleaf.storage.chunks import CountedChunks, read_range
from pocketleaf.storage.writer import SLOW_STEP_SECONDS, Commit, Content, Writer

_LARGE_BYTES = 32 * 1024 * 1024
_XML = {"Content-Type": "application/xml"}


class WritableWebdavStore(WebdavStore, Writer):
    _cuts_names: bool | None = None
    # Which spelling of a move's destination the server took last.
    _spelling = 0

    def stage(self, path: str, staged: str, content: Content, old: Node | None) -> Commit:
        writer.wait_for_next_second(old)
        if old and multistatus.has_file_id(self._properties(path, multistatus.FILE_ID)):
            return self._stage_here(path, content, old)
        # Behind some proxies, a body of unstated length arrives empty.
        headers = {} if content.size is None else {"Content-Length": str(content.size)}
        if content.modified:
            headers["X-OC-Mtime"] = str(int(content.modified))
        chunks = CountedChunks(content.chunks)
        self._change(path, "PUT", self._url(staged), headers, iter(chunks))
        if self.stat(staged).size != chunks.size:
            raise Offline(f"{self._server} stored only a part of {path}, so that was thrown away.")
        if not old:
            return lambda: self._move(path, self._url(staged), self._url(path), overwrite=False)
        if update := multistatus.property_update(self._properties(path, multistatus.ALL_PROPERTIES)):
            self._send("PROPPATCH", self._url(staged), _XML, update).close()
        return lambda: self._replace(path, staged, old)

    def make_folder(self, path: str) -> None:
        self._change(path, "MKCOL", f"{self._url(path)}/", {})

    def rename(self, path: str, to: str, node: Node) -> None:
        slash = "/" if node.is_folder else ""
        self._move(to, self._url(path) + slash, self._url(to) + slash, overwrite=False)

    def remove_file(self, path: str) -> None:
        self._change(path, "DELETE", self._url(path), {})

    def remove_folder(self, path: str) -> None:
        # DELETE would take all that is in it too.
        if self.list(path):
            raise writer.not_allowed(path, "it is not empty")
        self._change(path, "DELETE", f"{self._url(path)}/", {})

    def _properties(self, path: str, request: bytes) -> bytes:
        with closing(self._send("PROPFIND", self._url(path), _XML | {"Depth": "0"}, request)) as response:
            return response.read() if response.status_code == 207 else b"<none/>"

    def _stage_here(self, path: str, content: Content, old: Node) -> Commit:
        """Keep the bytes on this machine until all have arrived, and commit them by a conditional PUT."""
        with ExitStack() as stack:
            spool = stack.enter_context(TemporaryFile())
            spool.writelines(content.chunks)
            size, cleanup = spool.tell(), stack.pop_all()

        def commit() -> None:
            headers = {"Content-Length": str(size), "If-Match": writer.etag_of(old)}
            try:
                self._change(path, "PUT", self._url(path), headers, read_range(spool, 0, size))
            except Conflict:
                raise writer.changed(path) from None

        weakref.finalize(commit, cleanup.close)  # A commit may never be called.
        return commit

    def _replace(self, path: str, staged: str, old: Node) -> None:
        move = partial(self._move, path, self._url(staged), self._url(path), overwrite=True)
        try:
            move(condition=f"<{urls.split(self._url(path)).path}> ([{writer.etag_of(old)}])")
        except Conflict:
            # Some servers take no ETag in this header, and fail it whatever the file's is.
            if self.stat(path).version != old.version:
                raise writer.changed(path) from None
            move()

    def _move(self, path: str, url: str, to: str, *, overwrite: bool, condition: str = "") -> None:
        if "?" in path or ";" in path:
            if self._cuts_names is None:
                self._cuts_names = self._test_name_cutting()
            if self._cuts_names:
                raise writer.not_allowed(path, "this server would cut the name off at its ? or ;")
        headers = {"Overwrite": "T" if overwrite else "F"} | ({"If": condition} if condition else {})
        # Behind an HTTPS proxy, Apache takes only its own scheme, and nginx only a path or its own name.
        spellings = (to, to.replace("https://", "http://", 1), urls.split(to).path)
        for number in dict.fromkeys((self._spelling, *range(len(spellings)))):
            response = self._ask("MOVE", url, headers | {"Destination": spellings[number]})
            if response.status_code not in (400, 502):
                self._spelling = number
                break
        self._check(path, response)

    def _test_name_cutting(self) -> bool:
        """Test whether a move to `why?.md` would replace the file `why`, as it does on WsgiDAV."""
        name = self.begin("")
        self._change(name, "PUT", self._url(name), {})
        with suppress(Refused, Conflict):
            self._move(name, self._url(name), self._url(f"{name}?"), overwrite=False)
            self.remove_file(f"{name}?")
            return False
        self.remove_file(name)
        return True

    def _change(
        self, path: str, method: str, url: str, headers: dict[str, str], body: bytes | Iterable[bytes] = b""
    ) -> None:
        self._check(path, self._ask(method, url, headers, body))

    def _ask(
        self, method: str, url: str, headers: dict[str, str], body: bytes | Iterable[bytes] = b""
    ) -> httpx2.Response:
        large = int(headers.get("Content-Length", 0)) > _LARGE_BYTES
        with closing(self._send(method, url, headers, body, SLOW_STEP_SECONDS if large else 0)) as response:
            response.read()
        return response

    def _check(self, path: str, response: httpx2.Response) -> None:
        match response.status_code:
            case 200 | 201 | 204:
                return
            case 412:
                raise writer.already_exists(path)
            case 400 | 423 | 501 if "If" in response.request.headers:
                raise writer.changed(path)
            case 507:
                raise writer.no_space(path)
            case 409:
                raise failures.missing(path)
            case 403 | 405:
                raise writer.not_allowed(path)
            case 413:
                raise writer.not_allowed(path, "the server takes no file of this size")
            case 423:
                raise writer.not_allowed(path, "another program has locked it")
        raise self._failure(path, response)
