"""An `Exchange` sends what has changed here, and fetches the decisions that wait there."""

from __future__ import annotations

import base64
import os
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from pocketleaf.link.config import (
    CONFIG_FILE,
    READ_ONLY_FILE,
    Config,
    Progress,
    Stamp,
    dropped_among,
    note_dropped,
)
from pocketleaf.link.connection import Connection, Declined, NoRoom, Unreachable
from pocketleaf.link.files import Inventory, stamp_of
from pocketleaf.link.projects import is_transcript
from pocketleaf.link.uploads import Uploader
from pocketleaf.link.writes import apply_write
from pocketleaf.settings.cleanup import cleanup_period

PROTOCOL = 1
# The latest files are looked at every second, and all of them as often as this share of a core allows.
_RECENT_FILES = 20
_SHARE_OF_CORE = 0.0025
_ASK_SECONDS = 4
# Folders that are not watched are walked again after this, and files that failed are tried again.
_INVENTORY_SECONDS = 600
# A first upload of transcripts gives way to memory after this.
_TURN_SECONDS = 5
_VERIFY_AFTER_SECONDS = 60
# A database goes whole each time, so it gets only this many bytes a second.
_DATABASE_RATE = 100_000
_RETRY_SECONDS = (1, 2, 4, 8, 15, 30, 60)


def report(message: object) -> None:
    print(message, file=sys.stderr, flush=True)


class Exchange:
    def __init__(self, config: Config, token: str) -> None:
        self.name = ""
        self.sent = self.written = 0
        # The stamp at which each file failed, which is not tried again until it changes.
        self.failed: dict[str, Stamp] = {}
        self._config_stamp = _config_stamp()
        self._progress = Progress()
        self._connection = Connection(config.url, token, self._progress.machine)
        self._uploader = Uploader(self._connection)
        self._saved = set(self._progress.sent)
        self.inventory = Inventory(self._progress)
        # What the server was last told of the projects, and which start of the server that was.
        self._told: dict[str, str] | None = None
        self._run = ""
        self._is_read_only = False
        self._recent: list[str] = []
        self._not_before: dict[str, float] = {}

    def once(self, *, transcripts: bool = True) -> None:
        try:
            self._greet()
            # A file that the agent has changed meanwhile is merged on the server, and then comes back.
            for _ in range(5):
                self._send(transcripts=False)
                if not self._fetch_writes():
                    break
            self._send(transcripts=False)
            while transcripts and self._send(transcripts=True):
                pass
        finally:
            self._save()

    def run(self) -> None:
        """Keep exchanging, until the link is revoked, installed anew or removed."""
        failures = 0
        while self._has_same_settings():
            began = time.monotonic()
            try:
                self._follow()
            except Unreachable as error:
                failures = 1 if time.monotonic() - began > 300 else failures + 1
                if failures == 1:
                    report(error)
                time.sleep(_RETRY_SECONDS[min(failures, len(_RETRY_SECONDS)) - 1])
                self._told = None
            finally:
                if self._has_same_settings():
                    self._save()

    def _has_same_settings(self) -> bool:
        return _config_stamp() == self._config_stamp

    def _follow(self) -> None:
        look = ask = walk = 0.0
        has_work = True
        while self._has_same_settings():
            now = time.monotonic()
            if now >= walk or self.inventory.has_left_out_changed():
                self.failed.clear()
                self._take_inventory()
                walk, has_work = now + _INVENTORY_SECONDS, True
            elif now >= look:
                began, is_outdated = time.process_time(), self.inventory.is_outdated()
                has_work |= is_outdated | self.inventory.look_at(list(self.inventory.files))
                look = now + (time.process_time() - began) / _SHARE_OF_CORE
                if is_outdated:
                    self._take_inventory()
            has_work |= self.inventory.look_at(self._recent) | self._release_due(now)
            if has_work:
                self._greet()
                self._send(transcripts=False)
            # The first question tells the server that it has all the memory, so it follows the sending.
            if now >= ask:
                ask = now + _ASK_SECONDS
                if self._fetch_writes():
                    self._send(transcripts=False)
                    has_work = True
            is_behind = has_work and self._send(transcripts=True)
            has_work = is_behind or self._told is None
            time.sleep(0 if is_behind else min(max(look - time.monotonic(), 0.5), 1))

    def _save(self) -> None:
        # The next start compares in full what was continued by its end alone.
        with suppress(OSError):
            self._progress.save(self._uploader.unverified)
        self._saved = set(self._progress.sent)

    def _take_inventory(self) -> None:
        self.inventory = Inventory(self._progress)

    def _release_due(self, now: float) -> bool:
        """Let the databases and the transcripts whose time has come be compared again. Tell if any has."""
        databases = [path for path, due in self._not_before.items() if due <= now]
        quiet = [path for path, at in self._uploader.unverified.items() if at + _VERIFY_AFTER_SECONDS <= now]
        for path in databases:
            del self._not_before[path]
        for path in quiet:
            del self._uploader.unverified[path]
            self._doubt(path)
        return bool(databases or quiet)

    def _doubt(self, path: str) -> None:
        """Have a file compared with the server's, or reported as gone."""
        self._progress.sent[path] = (), "", self._progress.sent.get(path, ((), "", 0.0))[2]

    def _greet(self) -> None:
        """Describe this computer, and learn what the server has, unless both are known."""
        if self._told == self.inventory.projects:
            return
        self._is_read_only = READ_ONLY_FILE.exists()
        description = {
            "protocol": PROTOCOL,
            "system": {"darwin": "macOS", "win32": "Windows"}.get(sys.platform, sys.platform.capitalize()),
            "home": Path.home().as_posix(),
            "writable": not self._is_read_only,
            "projects": self.inventory.projects,
        }
        reply = self._connection.ask("POST", "", description)
        try:
            self.name, self._run = "".join(filter(str.isprintable, reply["name"])), str(reply["run"])
            self._uploader.held = {
                sys.intern(path): (int(size), sys.intern(sha)) for path, (size, sha) in reply["files"].items()
            }
        except (AttributeError, LookupError, TypeError, ValueError):
            raise Unreachable(f"{self._connection.url} does not answer as Pocketleaf does.") from None
        # A backup brings back what was dropped since. Other files may be an earlier computer's, and stay.
        unknown = self._uploader.held.keys() - self._progress.sent.keys() - self.inventory.files.keys()
        for path, query in dropped_among(unknown).items():
            self._drop(path, query)
        self._told = self.inventory.projects

    def _send(self, *, transcripts: bool) -> bool:
        """Send the changed transcripts, or else all other files. Return True if some are left for later."""
        inventory, sent, held = self.inventory, self._progress.sent, self._uploader.held
        changed = [
            path
            for path, stamp in inventory.stamps.items()
            if is_transcript(path) == transcripts and stamp
            if sent.get(path, ())[:2] != (stamp, held.get(path, (0, None))[1])
            if self.failed.get(path) != stamp and path not in self._not_before
        ]
        deadline = time.monotonic() + _TURN_SECONDS
        for path in sorted(changed, key=inventory.modified, reverse=True):
            if transcripts and time.monotonic() > deadline:
                return True
            self._send_file(path)
        # What came goes before what went, so that the server can tell a rename.
        for path in sent.keys() | (held.keys() & inventory.withheld):
            if is_transcript(path) == transcripts and not inventory.stamps.get(path):
                self._report_gone(path)
        if self._saved != sent.keys():
            self._save()
        self._recent = sorted(sent, key=lambda path: -sent[path][2])[:_RECENT_FILES]
        return False

    def _send_file(self, path: str) -> None:
        file, held = self.inventory.files[path], self._uploader.held
        stamp = self.inventory.stamps[path] = stamp_of(file)
        # A summary may have come to name a project that is left out.
        if self.inventory.is_left_out(path):
            del self.inventory.files[path], self.inventory.stamps[path]
            return
        before = held.get(path)
        try:
            self._uploader.send(path, file)
        except FileNotFoundError:
            self.inventory.stamps[path] = ()
        except (OSError, Declined, NoRoom) as error:
            # One large file must not hold up the rest, but a first upload needs all the memory.
            if isinstance(error, NoRoom) and path.endswith(".md"):
                raise
            self.failed[path] = stamp
            report(f"{file} was not sent: {error}")
        else:
            self._progress.sent[path] = stamp, held[path][1], self.inventory.modified(path)
            self.sent += held[path] != before
            if path.endswith(".db"):
                self._not_before[path] = time.monotonic() + held[path][0] / _DATABASE_RATE

    def _report_gone(self, path: str) -> None:
        """Have the server drop a file that was deleted or is left out, but none that is just out of reach."""
        inventory = self.inventory
        if path in inventory.withheld or inventory.is_left_out(path) or inventory.has_moved(path):
            self._drop(path, {"left_out": 1})
        elif (place := inventory.locate(path)) and _is_deleted(*place):
            period = cleanup_period(*place, modified := self._progress.sent[path][2])
            # It went no later than its nearest folder last changed. The agent goes by the same clock.
            nearest = next(each for each in Path(*place).parents if each.exists())
            age = f"{max(nearest.stat().st_mtime - modified, 0):.3f}"
            self._drop(path, {} if period is None else {"cleanup_period": period, "age": age})

    def _drop(self, path: str, query: dict[str, Any]) -> None:
        with suppress(Declined):
            self._connection.ask("DELETE", f"/files/{path}", **query)
        note_dropped(path, query)
        self._progress.sent.pop(path, None)
        self._uploader.held.pop(path, None)

    def _fetch_writes(self) -> bool:
        """Carry out the decisions that wait. Return True if a file has to be compared again after that."""
        reply = self._connection.ask("POST", "/writes", {})
        # A server that has started anew may have been restored from a backup.
        if reply.get("run") != self._run or READ_ONLY_FILE.exists() != self._is_read_only:
            self._told = None
            return False
        refused, applied = {}, {}
        try:
            # Deletions go first, as a new name may differ from the old one in letter case alone.
            for write in sorted(reply["writes"], key=lambda each: each["content"] is not None):
                path, content = write["path"], write["content"]
                try:
                    if self._is_read_only:
                        raise PermissionError("the link there is read-only")
                    data = None if content is None else base64.b64decode(content)
                    applied[path] = apply_write(self.inventory, path, write["replaces"], data)
                except OSError as error:
                    refused[path] = error.strerror or str(error)
                    report(f"{path!r} was not written: {refused[path]}")
        except (AttributeError, LookupError, TypeError, ValueError):
            raise Unreachable(f"{self._connection.url} does not answer as Pocketleaf does.") from None
        if refused:
            self._connection.ask("POST", "/refusals", {"refused": refused})
        for path, is_deleted in applied.items():
            self._doubt(path)
            self._uploader.held.pop(path, None)
            if is_deleted:
                self._drop(path, {})
        if applied:
            self.written += len(applied)
            self._take_inventory()
        return bool(applied)


def _config_stamp() -> Stamp:
    # A backup program or `chmod` changes the rest of a stamp, and must not end the link.
    return stamp_of(str(CONFIG_FILE))[:2]


def _is_deleted(folder: Path, inside: str) -> bool:
    """Go by the folders' listings, as a disk that ignores letter case also finds a file by a former name."""
    # An empty folder may be a disk that is not mounted.
    with suppress(OSError):
        for name in inside.split("/") if os.listdir(folder) else ():
            if folder.is_file() or name not in os.listdir(folder):
                return True
            folder /= name
    return False
