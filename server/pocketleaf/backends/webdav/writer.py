"""A WebDAV write is a PUT to a temporary name and then a MOVE, as many servers would apply a broken PUT."""

from collections.abc import Iterable
from contextlib import closing, suppress

from pocketleaf.backends.webdav.store import WebdavStore
from pocketleaf.errors import Conflict, Offline, Refused
from pocketleaf.model import Node
from pocketleaf.storage import failures, writer
from pocketleaf.storage.chunks import CountedChunks
from pocketleaf.storage.writer import SLOW_STEP_SECONDS, Commit, Content, Writer

_LARGE_BYTES = 32 * 1024 * 1024


class WritableWebdavStore(WebdavStore, Writer):
    _cuts_names: bool | None = None

    def stage(self, path: str, staged: str, content: Content, old: Node | None) -> Commit:
        writer.wait_for_next_second(old)
        # Behind some proxies, a body of unstated length arrives empty.
        headers = {} if content.size is None else {"Content-Length": str(content.size)}
        if content.modified:
            headers["X-OC-Mtime"] = str(int(content.modified))
        chunks = CountedChunks(content.chunks)
        self._change(path, "PUT", self._url(staged), headers, iter(chunks))
        if self.stat(staged).size != chunks.size:
            raise Offline(f"{self._server} stored only a part of {path}, so that was thrown away.")
        return lambda: self._move(path, self._url(staged), self._url(path), overwrite=bool(old))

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

    def _move(self, path: str, url: str, to: str, *, overwrite: bool) -> None:
        if "?" in path or ";" in path:
            if self._cuts_names is None:
                self._cuts_names = self._test_name_cutting()
            if self._cuts_names:
                raise writer.not_allowed(path, "this server would cut the name off at its ? or ;")
        self._change(path, "MOVE", url, {"Destination": to, "Overwrite": "T" if overwrite else "F"})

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
        large = int(headers.get("Content-Length", 0)) > _LARGE_BYTES
        with closing(self._send(method, url, headers, body, SLOW_STEP_SECONDS if large else 0)) as response:
            response.read()
        match response.status_code:
            case 200 | 201 | 204:
                return
            case 412:
                raise writer.already_exists(path)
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
