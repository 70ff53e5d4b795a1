"""The SftpStore reads a folder on an SSH server.

sshfs makes the connection. Its own reads fetch whole files and follow any link, so requests go straight to
the SFTP channel beneath it.
"""

import asyncio
import posixpath
import threading
from collections.abc import Generator, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote_to_bytes

import asyncssh
from asyncssh.constants import FILEXFER_TYPE_DIRECTORY, FILEXFER_TYPE_REGULAR, FILEXFER_TYPE_SYMLINK

from pocketleaf.backends.sftp import SshSettings
from pocketleaf.backends.sftp.session import SshSession
from pocketleaf.errors import NotFound, Refused
from pocketleaf.model import Node, NodeType
from pocketleaf.settings import urls
from pocketleaf.storage import failures, names
from pocketleaf.storage.chunks import CHUNK_BYTES
from pocketleaf.storage.concurrency import run_in_background
from pocketleaf.storage.store import Store

_TYPES = {FILEXFER_TYPE_REGULAR: NodeType.FILE, FILEXFER_TYPE_DIRECTORY: NodeType.FOLDER}
_MISSING = (asyncssh.SFTPNoSuchFile, asyncssh.SFTPNoSuchPath, asyncssh.SFTPNotADirectory)
# OpenSSH reports a name that is too long as a bad message.
_UNNAMEABLE = (asyncssh.SFTPBadMessage, asyncssh.SFTPInvalidFilename)
_CHUNKS_AHEAD = 3


class SftpStore(Store):
    def __init__(self, settings: SshSettings, data_dir: Path) -> None:
        self._connect = lambda: SftpChannel(settings, data_dir)
        self._attempt: Future[SftpChannel] | None = None
        self._lock = threading.Lock()

    def list(self, path: str) -> list[Node]:
        with self._channel(path) as channel:
            return channel.run(channel.listing(path))

    def stat(self, path: str) -> Node:
        with self._channel(path) as channel:
            return channel.run(channel.stat(path))

    def identity(self) -> str:
        """Return the root's full path on the server."""
        with self._channel("") as channel:
            return _text(channel.run(channel.sftp.realpath(channel.remote(""))))

    def real_path(self, path: str) -> str:
        with self._channel(path) as channel:
            return channel.run(channel.resolve(path))

    def stream(self, path: str, start: int, end: int) -> Generator[bytes, None, None]:
        with self._channel(path) as channel:
            file, size = channel.run(channel.open(path))
            end = min(end, size)
            reads = (
                channel.read(file, at, min(at + CHUNK_BYTES, end)) for at in range(start, end, CHUNK_BYTES)
            )
            try:
                yield from channel.pipeline(reads, _CHUNKS_AHEAD)
            finally:
                channel.start(file.close())

    def close(self) -> None:
        if self._attempt:
            self._attempt.add_done_callback(lambda done: None if done.exception() else done.result().close())

    @contextmanager
    def _channel(self, path: str) -> Iterator["SftpChannel"]:
        # Threads share one attempt to connect, and so one timeout and one failed login.
        with self._lock:
            last = self._attempt
            if not last or (last.done() and (last.exception() or not last.result().is_open)):
                last = self._attempt = run_in_background(self._connect)
        channel = last.result()
        try:
            with _errors(path):
                yield channel
        except (asyncssh.SFTPConnectionLost, asyncssh.SFTPNoConnection, ConnectionError):
            # The SFTP process can die under a connection that lives on.
            channel.close()
            raise ConnectionResetError from None


class SftpChannel(SshSession):
    def __init__(self, settings: SshSettings, data_dir: Path) -> None:
        super().__init__(settings, data_dir)
        path = unquote_to_bytes(urls.split(settings.url).path) or b"/~"
        # A relative path starts at the account's home.
        self._root = b"." + path[2:] if (path + b"/").startswith((b"/~/", b"/./")) else path
        try:
            self.sftp = self.run(self.connection.start_sftp_client())
        except Exception:
            self.close()
            raise

    async def resolve(self, path: str) -> str:
        """Resolve a path's links. The root may be a link too, and is resolved in the same round trip."""
        root, real = await self.reply(
            asyncio.gather(self.sftp.realpath(self._root), self.sftp.realpath(self.remote(path)))
        )
        inside, target = _text(root).rstrip("/") + "/", _text(real).rstrip("/") + "/"
        if not target.startswith(inside):
            raise failures.leads_outside(path)
        return target.removeprefix(inside).rstrip("/")

    async def stat(self, path: str) -> Node:
        _, attributes = await asyncio.gather(self.resolve(path), self.sftp.stat(self.remote(path)))
        return _node(path.rpartition("/")[2], attributes)

    async def listing(self, path: str) -> list[Node]:
        # Asked for together, to save a round trip. The listing counts only if the folder passes.
        folder, nodes = await asyncio.gather(self.stat(path), self._entries(path), return_exceptions=True)
        if isinstance(folder, BaseException):
            raise folder
        if not folder.is_folder:
            raise failures.not_a_folder(path)
        if isinstance(nodes, BaseException):
            raise nodes
        links = await asyncio.gather(*(self._follow_link(path, node) for node in nodes if node.link))
        return [node for node in nodes if not node.link] + links

    async def open(self, path: str) -> tuple[asyncssh.SFTPClientFile, int]:
        node = await self.stat(path)
        # Opening a pipe would block the server's only SFTP process for ever.
        if node.type is not NodeType.FILE:
            raise failures.not_a_file(path)
        return await self.sftp.open(self.remote(path), "rb"), node.size

    async def read(self, file: asyncssh.SFTPClientFile, start: int, end: int) -> bytes:
        blocks = []
        async for block in await file.read_parallel(end - start, start):
            self.note_reply()
            blocks.append(block)
        return b"".join(data for _, data in sorted(blocks))

    async def _entries(self, path: str) -> list[Node]:
        nodes = []
        async for entry in self.sftp.scandir(self.remote(path)):
            self.note_reply()
            nodes.append(_node(_text(entry.filename), entry.attrs))
        return nodes

    async def _follow_link(self, folder: str, link: Node) -> Node:
        path = posixpath.join(folder, link.name)
        try:
            with _errors(path):
                return replace(await self.stat(path), link=True)
        except (NotFound, Refused, asyncssh.SFTPFailure):
            return link

    def remote(self, path: str) -> bytes:
        return posixpath.join(self._root, names.to_bytes(path)) if path else self._root


@contextmanager
def _errors(path: str) -> Iterator[None]:
    try:
        yield
    except _MISSING + _UNNAMEABLE:
        raise failures.missing(path) from None
    except asyncssh.SFTPPermissionDenied:
        raise failures.forbidden(path) from None


def _text(name: object) -> str:
    assert isinstance(name, bytes), "paths are sent as bytes, so they come back as bytes"
    return names.from_bytes(name)


def _node(name: str, attributes: asyncssh.SFTPAttrs) -> Node:
    node_type = _TYPES.get(attributes.type, NodeType.OTHER)
    size = attributes.size or 0 if node_type is NodeType.FILE else 0
    modified = attributes.mtime or 0
    link = attributes.type == FILEXFER_TYPE_SYMLINK
    return Node(name, node_type, size, float(modified), f"{size}-{modified}", link)
