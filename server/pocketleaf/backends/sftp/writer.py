"""An SFTP write makes a temporary file, syncs it where the server can, and ends with a POSIX rename."""

import asyncio
from collections.abc import Awaitable, Iterator
from contextlib import contextmanager, suppress

import asyncssh

from pocketleaf.backends.sftp.store import SftpChannel, SftpStore
from pocketleaf.errors import Refused
from pocketleaf.model import Node
from pocketleaf.storage import writer
from pocketleaf.storage.chunks import CHUNK_BYTES, rechunk
from pocketleaf.storage.writer import Commit, Content, Writer

# Small enough that a slow line still answers within the timeout.
_PIECE_BYTES = 128 * 1024
_PIECES_AHEAD = 16
# Syncing gigabytes at the end would keep the server silent for too long.
_SYNC_EVERY = 512 * _PIECE_BYTES
_OPTIONAL = (asyncssh.SFTPOpUnsupported, asyncssh.SFTPPermissionDenied, asyncssh.SFTPFailure)


class WritableSftpStore(SftpStore, Writer):
    def stage(self, path: str, staged: str, content: Content, old: Node | None) -> Commit:
        with self._writing(path) as channel:
            before = channel.run(channel.sftp.stat(channel.remote(path))) if old else None
            if before and before.permissions is not None and not before.permissions & 0o222:
                raise writer.not_allowed(path, "it is read-only")
            mode = asyncssh.SFTPAttrs(permissions=0o600 if old else content.mode)
            file = channel.run(channel.sftp.open(channel.remote(staged), "xb", mode))
            try:
                for _ in channel.pipeline(_writes(channel, file, content), _PIECES_AHEAD):
                    pass
                channel.run(_finish(channel, file, staged, before, content.modified))
            except BaseException:
                channel.start(file.close())
                raise

        def commit() -> None:
            with self._writing(path) as channel:
                origin, target = channel.remote(staged), channel.remote(path)
                channel.run(_replace(channel, origin, target) if old else channel.sftp.rename(origin, target))

        return commit

    def make_folder(self, path: str) -> None:
        with self._writing(path) as channel:
            channel.run(channel.sftp.mkdir(channel.remote(path)))

    def rename(self, path: str, to: str, node: Node) -> None:
        with self._writing(path) as channel:
            channel.run(channel.sftp.rename(channel.remote(path), channel.remote(to)))

    def remove_file(self, path: str) -> None:
        with self._writing(path) as channel:
            channel.run(channel.sftp.remove(channel.remote(path)))

    def remove_folder(self, path: str) -> None:
        with self._writing(path) as channel:
            channel.run(channel.sftp.rmdir(channel.remote(path)))

    def mode(self, path: str) -> int | None:
        with self._channel(path) as channel:
            permissions = channel.run(channel.sftp.stat(channel.remote(path))).permissions
        return permissions and permissions & 0o777

    @contextmanager
    def _writing(self, path: str) -> Iterator[SftpChannel]:
        with self._channel(path) as channel:
            try:
                yield channel
            except (asyncssh.SFTPPermissionDenied, asyncssh.SFTPWriteProtect):
                raise writer.not_allowed(path) from None
            except (asyncssh.SFTPNoSpaceOnFilesystem, asyncssh.SFTPQuotaExceeded):
                raise writer.no_space(path) from None
            except asyncssh.SFTPFileAlreadyExists:
                raise writer.already_exists(path) from None
            except asyncssh.SFTPFailure:
                # OpenSSH has this one answer for every other cause.
                if channel.run(_is_full(channel)):
                    raise writer.no_space(path) from None
                raise Refused(
                    f"The server could not change {path}, and gave no reason. Its disk or your quota may be "
                    "full, or the name may be taken."
                ) from None


def _writes(
    channel: SftpChannel, file: asyncssh.SFTPClientFile, content: Content
) -> Iterator[Awaitable[int]]:
    offset = 0
    for piece in rechunk(content.chunks, _PIECE_BYTES):
        yield file.write(piece, offset)
        offset += len(piece)
        if offset % _SYNC_EVERY == 0:
            channel.run(_sync(file))


async def _sync(file: asyncssh.SFTPClientFile) -> None:
    with suppress(asyncssh.SFTPOpUnsupported):
        await file.fsync()


async def _finish(
    channel: SftpChannel,
    file: asyncssh.SFTPClientFile,
    path: str,
    before: asyncssh.SFTPAttrs | None,
    modified: float | None,
) -> None:
    await channel.reply(_sync(file))
    await channel.reply(file.close())
    wanted = []
    if before:
        now = await channel.reply(channel.sftp.stat(channel.remote(path)))
        if (now.uid, now.gid) != (before.uid, before.gid):
            wanted += [asyncssh.SFTPAttrs(uid=owner, gid=before.gid) for owner in (now.uid, before.uid)]
        wanted.append(asyncssh.SFTPAttrs(permissions=before.permissions and before.permissions & 0o7777))
        # Times are whole seconds, and the new version needs another than the old. One in the future could be
        # shared by a later edit.
        if before.mtime and before.mtime == now.mtime:
            await asyncio.sleep(1)
            modified = before.mtime + 1
    if modified:
        wanted.append(asyncssh.SFTPAttrs(atime=int(modified), mtime=int(modified)))
    for attributes in wanted:
        with suppress(*_OPTIONAL):
            await channel.reply(channel.sftp.setstat(channel.remote(path), attributes))


async def _replace(channel: SftpChannel, origin: bytes, target: bytes) -> None:
    try:
        await channel.sftp.posix_rename(origin, target)
    except asyncssh.SFTPOpUnsupported:
        await channel.reply(channel.sftp.remove(target))
        await channel.sftp.rename(origin, target)


async def _is_full(channel: SftpChannel) -> bool:
    try:
        disk = await channel.sftp.statvfs(channel.remote(""))
    except _OPTIONAL:
        return False
    return disk.blocks > 0 and disk.bavail * disk.frsize < CHUNK_BYTES
