"""These rules say which files are hidden (never listed, served or indexed) or ignored (only browsable).

Clutter is ignored, and a folder lists it only when asked to.
"""

import re
from collections.abc import Collection, Iterable
from copy import copy

from pathspec import GitIgnoreSpec

from pocketleaf.model import Node, fold_path, is_within
from pocketleaf.settings.allow_list import SECRET_NAME
from pocketleaf.storage.sync_conflicts import is_conflict_copy

# Of all that Pocketleaf puts into a source: the trash, temporary files, and what keeps an empty S3 folder.
OWN_PREFIX = ".pocketleaf-"
TRASH = f"{OWN_PREFIX}trash"
FOLDER_MARKER = f"{OWN_PREFIX}folder"

# Names that are secrets only in a certain folder.
_SECRET_PLACE = re.compile(
    r"""
    /(?: \.claude/(?:backups|shell-snapshots|session-env|ide|settings(?:\.local)?\.json)
       | \.codex/(?:auth\.json|config\.toml|shell_snapshots)
       | \.gemini/(?:settings|google_accounts|mcp-oauth-tokens[^/]*)\.json
       | \.openclaw/(?:credentials|identity|devices|openclaw\.json[^/]*)
       | \.claude-mem/settings\.json | \.mem0/config\.json
       | \.docker/config\.json | \.config/(?:gh/hosts\.yml|gcloud|pocketleaf) | opencode/auth\.json
    )(?:/|\Z)
    """,
    re.VERBOSE | re.IGNORECASE,
)
# How far below the folder that names it such a secret can lie.
SECRET_PLACE_DEPTH = 2

# Folders in which systems keep deleted files, snapshots, old versions and thumbnails.
_COPIES = re.compile(
    r"""
      \#recycle | \#snapshot | @eaDir | @sharesnap | @sharebin | \.SynologyWorkingDirectory  # Synology
    | @Recycle | @Recently-Snapshot | \.@__thumb | Network\ Recycle\ Bin(?:\ \d+)?  # QNAP
    | [.~]snapshot | \.snapshots | \.snap | \.zfs  # NetApp, Snapper, Ceph, ZFS
    | \.recycle | @GMT-[\d.-]+ | trashbox  # Samba, Buffalo
    | \$RECYCLE\.BIN | RECYCLER | System\ Volume\ Information  # Windows
    | \.Trash(?:es|-\d+)? | Network\ Trash\ Folder | Backups\.backupdb  # macOS and Linux
    | \.stversions | \.sync | \.dropbox\.cache | files_trashbin | files_versions  # Programs that sync
    | \.DocumentRevisions-V100 | rdiff-backup-data | lost\+found
    """,
    re.VERBOSE | re.IGNORECASE,
)
# What else systems and programs leave among a person's files, for their own use.
_LEFTOVERS = re.compile(
    r"""
      @tmp | @Syno\w+ | \.Synology\w+ | \.SYNOPPSDB.* | .*@Syno(?:EAStream|Resource)  # Synology
    | \.@.+ | @Transcode | \.streams | \.qsync\w*  # QNAP
    | \.stfolder(?:\.removed-[\d-]+)? | \.stignore | [.~]syncthing[.~].*\.tmp  # Syncthing
    | \.dropbox(?:\.attr)? | \.sync_\w+\.db.* | \.(?:own|next)cloudsync\.log | \.tmp\.drive(?:up|down)load
    | \._.* | \.DS_Store | __MACOSX | Icon\r | \.localized | \.Apple(?:Double|DB|Desktop) | \.apdisk  # macOS
    | \.Spotlight-V100 | \.fseventsd | \.TemporaryItems | Temporary\ Items | \.VolumeIcon\.icns
    | \.com\.apple\.timemachine\..+ | \.metadata_never_index
    | (?:eh)?Thumbs(?:_vista)?\.db(?::encryptable)? | desktop\.ini | .*:Zone\.Identifier  # Windows
    | ~\$.+ | ~\w+\.tmp | \.~lock\..*  # Office's and LibreOffice's locks and drafts
    | \.smbdelete\w+ | \.nfs[0-9a-f]{8,} | \.fuse_hidden\w+ | \.directory  # Deleted while open, and KDE
    | \.thumbnails | \.nomedia | \.(?:trashed|pending)-\d+-.+ | \.picasa\.ini  # Android and Picasa
    """,
    re.VERBOSE | re.IGNORECASE,
)
# A file's earlier or rival version beside it, as editors and programs that sync leave them.
_OLD_VERSION = re.compile(
    r"\.(?:bak|old|orig)\Z|\A#.*#\Z|\.sync-conflict-\d|conflicted copy[^/]*\)", re.IGNORECASE
)
_BULK_NAMES = frozenset(
    {
        *("node_modules", "bower_components", ".npm", ".yarn", ".pnpm-store", ".next", ".nuxt", ".turbo"),
        *(".venv", "venv", "site-packages", "__pycache__", ".tox", ".nox", ".hypothesis"),
        *(".cache", ".mypy_cache", ".pytest_cache", ".ruff_cache", ".gradle", ".terraform"),
        *(".hg", ".svn", ".idea", ".obsidian"),
    }
)
# Editors' swap and backup files, and downloads under way.
_BULK_ENDINGS = ("~", ".swp", ".swx", ".tmp", ".pyc", ".crdownload", ".part")
_BULK_PATTERNS = ("**/logseq/bak/", "**/logseq/version-files/")


def is_clutter(name: str) -> bool:
    return bool(_LEFTOVERS.fullmatch(name) or _COPIES.fullmatch(name))


def is_hidden_member(path: str) -> bool:
    """Tell whether a path within an archive is hidden, as it would be in a source."""
    return any(map(SECRET_NAME.fullmatch, path.split("/"))) or _SECRET_PLACE.search(f"/{path}") is not None


class Visibility:
    """Visibility applies the rules to one source, whose `private` paths hold Pocketleaf's own secrets."""

    def __init__(self, root_parts: tuple[str, ...], ignore: Iterable[str], private: Iterable[str]) -> None:
        self._root = "".join(f"/{part}" for part in root_parts[-2:])
        # A list has no use for comments, and folders such as `#snapshot` start so.
        patterns = [*_BULK_PATTERNS, *(f"\\{each}" if each.startswith("#") else each for each in ignore)]
        self._ignored = GitIgnoreSpec.from_lines(patterns)
        self._ignored_in_any_case = GitIgnoreSpec.from_lines(map(fold_path, patterns))
        self._private = tuple(private)
        self._hides_copies = False

    def hiding(self, folders: Collection[str]) -> "Visibility":
        """Hide these folders too, and with them the bins and snapshots, which may hold copies of them."""
        narrowed = copy(self)
        narrowed._private = (*self._private, *folders)  # noqa: SLF001
        narrowed._hides_copies = self._hides_copies or bool(folders)  # noqa: SLF001
        return narrowed

    def hides(self, path: str) -> bool:
        return any(map(SECRET_NAME.fullmatch, path.split("/"))) or self._hides_place(path)

    def hides_node(self, path: str, node: Node) -> bool:
        """Tell whether a node is hidden, given that the folder above it is visible."""
        return bool(SECRET_NAME.fullmatch(node.name)) or self._hides_place(path)

    def ignores(self, path: str, node: Node) -> bool:
        """Tell whether a path is listed, but left out of the feed and of search."""
        return _is_bulk(node.name) or self._ignored.match_file(f"{path}/" if node.is_folder else path)

    def keeps_from_guests(self, path: str, shared: str, *, folder: bool) -> bool:
        """Tell whether a path under a shared one is ignored, an old version or a dotfile, or lies in one.

        A dot-folder above what is shared does not count, as agents keep their memory in those.
        """
        parts = path.split("/") if path else []
        if any(name.startswith(".") for name in parts[shared.count("/") :]):
            return True
        for depth, name in enumerate(parts, 1):
            spelled = "/".join(parts[:depth]) + ("/" if folder or depth < len(parts) else "")
            if (
                _is_bulk(name)
                or _is_bulk(name.lower())
                or _OLD_VERSION.search(name)
                or is_conflict_copy(name)
            ):
                return True
            # On a disk that ignores letter case, `BUILD` opens `build`.
            if self._ignored.match_file(spelled) or self._ignored_in_any_case.match_file(fold_path(spelled)):
                return True
        return False

    def holds_private(self, folder: str) -> bool:
        return any(is_within(path, folder) for path in self._private)

    def _hides_place(self, path: str) -> bool:
        if any(is_within(path, folder) for folder in self._private):
            return True
        if self._hides_copies and any(map(_COPIES.fullmatch, path.split("/"))):
            return True
        return _SECRET_PLACE.search(f"{self._root}/{path}") is not None


def _is_bulk(name: str) -> bool:
    return name in _BULK_NAMES or name.endswith(_BULK_ENDINGS) or name.startswith(".#") or is_clutter(name)
