"""A GitRemote is the repository that is mirrored, over HTTP, SSH or this machine's disk."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import unquote

from dulwich.client import (
    GitClient,
    HTTPUnauthorized,
    LocalGitClient,
    Urllib3HttpGitClient,
    default_urllib3_manager,
)
from dulwich.config import ConfigDict
from dulwich.errors import GitProtocolError, HangupException, NotGitRepository
from dulwich.objects import ObjectID
from dulwich.refs import Ref
from dulwich.repo import Repo
from urllib3 import Retry
from urllib3.exceptions import HTTPError

from pocketleaf.backends.git import GitSettings
from pocketleaf.errors import Offline
from pocketleaf.settings import urls
from pocketleaf.storage import failures

_HEADS = b"refs/heads/"


class GitRemote:
    def __init__(self, settings: GitSettings, data_dir: Path) -> None:
        self._settings = settings
        self._data_dir = data_dir
        self._url = urls.split(settings.url)
        self._ref = Ref(_HEADS + settings.branch.encode() if settings.branch else b"HEAD")

    def tip(self) -> ObjectID:
        with self._client() as (client, path):
            refs = client.get_refs(path.encode()).refs
        branches = {
            ref[len(_HEADS) :].decode(errors="replace"): refs[ref] for ref in refs if ref.startswith(_HEADS)
        }
        if tip := refs.get(self._ref):
            return tip
        # A bare repository's HEAD often names `master`, while only `main` was ever pushed.
        if not self._settings.branch and len(branches) == 1 and (tip := next(iter(branches.values()))):
            return tip
        if not branches:
            raise Offline(f"{self._settings.address} has no commits yet.")
        wanted = f"branch {self._settings.branch}" if self._settings.branch else "default branch"
        choices = ", ".join(sorted(branches)[:10])
        raise Offline(f"{self._settings.address} has no {wanted}. Set branch to one of: {choices}.")

    def fetch(self, repository: Repo, tip: ObjectID) -> None:
        with self._client() as (client, path):
            if isinstance(client, LocalGitClient):
                _borrow_objects(repository, path)
            elif tip not in repository.object_store:
                client.fetch(path, repository, lambda refs, depth=None: [tip])

    @contextmanager
    def _client(self) -> Iterator[tuple[GitClient, str]]:
        """Yield a client. Only the remote's errors become `Offline`, as others may mean a damaged mirror."""
        settings, url = self._settings, self._url
        try:
            if url.scheme == "git+file":
                yield LocalGitClient(), str(Path(unquote(url.server + url.path)).expanduser())
            elif url.scheme == "git+ssh":
                from pocketleaf.backends.git.ssh import ssh_client

                with ssh_client(settings, self._data_dir) as client:
                    # As in `git@host:me/wiki.git`, whose path has no slash before it.
                    yield client, unquote(url.path).removeprefix("/./")
            else:
                with self._http_client() as client:
                    yield client, url.path
        except HTTPUnauthorized:
            raise failures.login_refused(settings, "the username, and the password or token") from None
        except (NotGitRepository, HangupException) as error:
            if isinstance(error, HangupException) and not error.stderr_lines:
                raise failures.explain(ConnectionResetError(), settings) from None
            raise Offline(f"There is no repository that this login may read at {settings.address}.") from None
        except (GitProtocolError, HTTPError, ConnectionError, TimeoutError) as error:
            raise failures.explain(error, settings) from None

    @contextmanager
    def _http_client(self) -> Iterator[GitClient]:
        settings = self._settings
        base = f"{self._url.scheme.removeprefix('git+')}://{self._url.server}/"
        pool = default_urllib3_manager(ConfigDict(), base_url=base, timeout=settings.timeout)
        if context := failures.ssl_context(settings):
            pool.connection_pool_kw["ssl_context"] = context
        pool.connection_pool_kw["retries"] = Retry(connect=0, read=0, other=0, redirect=3)
        try:
            yield Urllib3HttpGitClient(
                base, pool_manager=pool, username=settings.username, password=settings.password
            )
        finally:
            pool.clear()


def _borrow_objects(mirror: Repo, path: str) -> None:
    """Have the mirror read a local repository's objects in place. A shallow one can't be fetched."""
    with Repo(path) as origin:
        objects, oldest = os.path.abspath(origin.object_store.path), origin.get_shallow()
    if not mirror.object_store.alternates:
        mirror.object_store.add_alternate_path(objects)
    mirror.update_shallow(oldest, mirror.get_shallow() - oldest)
