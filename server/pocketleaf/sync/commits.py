"""A `CommitReader` keeps the catalog's list of a source's latest commits up to date."""

import re
from collections.abc import Collection
from contextlib import suppress

from pocketleaf.catalog import Catalog
from pocketleaf.errors import NotFound, Offline, Refused
from pocketleaf.model import Location
from pocketleaf.storage.source import Source


class CommitReader:
    def __init__(self, source: Source, catalog: Catalog) -> None:
        self._source = source
        self._catalog = catalog

    def watched(self) -> set[str]:
        """Return the folders in which a commit, a new remote or a new worktree shows at once."""
        folders = (".git", ".git/logs", ".git/worktrees")
        return {f"{path}/{folder}".lstrip("/") for path in self._versions() for folder in folders}

    def refresh(self, touched: Collection[str] | None) -> None:
        """Read the repositories in which these folders changed, or all of them."""
        for path, version in self._versions().items():
            if touched is None or not version or _log_folder(path) in touched:
                with suppress(NotFound, Offline, Refused):
                    if log := self._source.store.git_log(path, version):
                        self._catalog.roots.set_log(Location(self._source.name, path), log)

    def _versions(self) -> dict[str, str]:
        # A source that shows only some files must not tell what happened to the others.
        return {} if self._source.settings.only else self._catalog.roots.log_versions(self._source.name)


def folder_to_list(touched: str) -> str:
    """Return the folder itself, or its repository's top, whose listing reads remotes and worktrees anew."""
    return re.sub(r"(?:^|/)\.git(?:/worktrees)?\Z", "", touched)


def _log_folder(repository: str) -> str:
    return f"{repository}/.git/logs".lstrip("/")
