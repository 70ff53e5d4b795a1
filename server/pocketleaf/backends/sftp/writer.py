"""An SFTP write makes a temporary file, syncs it where the server can, and ends with a POSIX rename."""

import asyncio
import re
from collections.abc import Awaitable, Iterator
from contextlib import contextmanager, suppress

import asyncssh

from pocketleaf.backends.sftp.store import SftpChannel, SftpStore
from pocketleaf.errors import NotFound, Refused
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
                if old:
                    channel.run(_replace(channel, staged, path, old))
                else:
                    channel.run(channel.sftp.rename(channel.remote(staged), channel.remote(path)))

        return commit

    def discard(self, path: str, staged: str) -> None:
        with suppress(NotFound):
            self.remove_file(_spare_path(staged))
        self.remove_file(staged)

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
        if before.mtime and before.mtime == int(modified or now.mtime or 0):
            await asyncio.sleep(1)
            modified = before.mtime + 1
    if modified:
        wanted.append(asyncssh.SFTPAttrs(atime=int(modified), mtime=int(modified)))
    for attributes in wanted:
        with suppress(*_OPTIONAL):
            await channel.reply(channel.sftp.setstat(channel.remote(path), attributes))


async def _replace(channel: SftpChannel, staged: str, path: str, old: Node) -> None:
    """Replace a file, and keep it beside the new one if another program has written to it at the last moment.

    SFTP has no conditional rename. The old file is held by a hard link, asked for together with the rename.
    """
    sftp = channel.sftp
    origin, target, spare = map(channel.remote, (staged, path, _spare_path(staged)))
    linking = asyncio.ensure_future(_link(channel, target, spare))
    await asyncio.sleep(0)  # Lets that request go out first.
    try:
        await channel.reply(sftp.posix_rename(origin, target))
    except asyncssh.SFTPOpUnsupported:
        await channel.reply(sftp.remove(target))
        await channel.reply(sftp.rename(origin, target))
    finally:
        linked = await linking
    if linked:
        held, new = await channel.reply(asyncio.gather(sftp.stat(spare), sftp.stat(target)))
        # A server that answers out of order has linked the new file.
        if (held.size, held.mtime) in ((old.size, old.modified), (new.size, new.mtime)):
            await sftp.remove(spare)
        else:
            await sftp.rename(spare, channel.remote(writer.conflict_path(path)))


async def _link(channel: SftpChannel, path: bytes, link: bytes) -> bool:
    with suppress(asyncssh.SFTPError):
        await channel.sftp.link(path, link)
        return True
    return False


def _spare_path(staged: str) -> str:
    """Return a second temporary name, which follows from the first so that it is found after a crash."""
    return re.sub(r"[0-9a-f]{16}(?=\.tmp\Z)", lambda digits: digits[0][::-1], staged)


async def _is_full(channel: SftpChannel) -> bool:
    try:
        disk = await channel.sftp.statvfs(channel.remote(""))
    except _OPTIONAL:
        return False
    return disk.blocks > 0 and disk.bavail * disk.frsize < CHUNK_BYTES
