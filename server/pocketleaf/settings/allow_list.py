"""These rules tell by a path alone which files may be seen. They are part of `/link.py`."""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase

# A name that hides itself and all below it. Letter case is ignored, as some disks do.
SECRET_NAME = re.compile(
    r"""
      \.git | \.ssh | \.gnupg | \.aws | \.azure | \.kube | \.password-store
    | \.pocketleaf-(?:trash|folder|[0-9a-f]{16}\.tmp)
    | \.env(?!\.(?:example|sample|template|dist)\Z)(?:[._-].*)? | .*\.env | \.envrc
    | id_(?:rsa|dsa|ecdsa|ed25519)(?!.*\.pub\Z).* | ssh_host_.*_key
    | .*\.(?:pem|p12|pfx|ppk|jks|keystore|kdbx)
    | [._]netrc | \.pgpass | \.npmrc | \.pypirc | \.git-credentials | \.htpasswd | \.s3cfg | rclone\.conf
    | \.?credentials\.json | \.claude\.json.* | \.?mcp\.json | oauth_creds\.json | auth-profiles\.json
    """,
    re.VERBOSE | re.IGNORECASE | re.DOTALL,
)


class AllowList:
    """An AllowList limits a source to its `only` patterns, which start at the source's root.

    `*` stands within one name, and `**` for any number of folders.
    """

    def __init__(self, patterns: Iterable[str]) -> None:
        self._patterns = [pattern.strip("/").split("/") for pattern in patterns]

    def allows(self, path: str, *, folder: bool) -> bool:
        """Tell whether a file is allowed, or could lie below a folder. With no patterns, all are."""
        parts = path.split("/") if path else []
        return not self._patterns or any(_matches(pattern, parts, folder) for pattern in self._patterns)


def _matches(pattern: list[str], parts: list[str], folder: bool) -> bool:
    if not parts or not pattern:
        return bool(pattern) if folder else not pattern and not parts
    if pattern[0] == "**":
        return folder or any(_matches(pattern[1:], parts[skip:], folder) for skip in range(len(parts) + 1))
    is_match = any(fnmatchcase(name, pattern[0]) for name in (parts[0], with_lower_ending(parts[0])))
    return is_match and _matches(pattern[1:], parts[1:], folder)


def with_lower_ending(name: str) -> str:
    """Return `MEMORY.md` for `MEMORY.MD`. The disks of macOS and Windows take one for the other."""
    stem, dot, ending = name.rpartition(".")
    return f"{stem}{dot}{ending.lower()}" if stem else name
