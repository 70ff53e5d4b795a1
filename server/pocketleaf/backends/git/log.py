"""This module lists a repository's latest commits, in a mirror or in a local folder."""

from contextlib import suppress
from pathlib import Path

from dulwich.objects import Commit
from dulwich.refs import Ref
from dulwich.repo import Repo

from pocketleaf.storage.repositories import MAX_LOGGED, GitLog, LoggedCommit


def read_log(folder: Path, known: str) -> GitLog | None:
    """Return the commits of all local branches, as agents work on their own. None means as `known`."""
    # Damage shows in too many ways to list, and the next scan tries again.
    with suppress(Exception), Repo(folder) as repository:
        tips = set(repository.refs.as_dict(Ref(b"refs/heads")).values())
        with suppress(KeyError):
            tips.add(repository.head())
        version = b" ".join(sorted(tips)).decode()
        if version != known:
            walk = repository.get_walker(sorted(tips), max_entries=MAX_LOGGED) if tips else ()
            return GitLog(version, [_logged(each.commit) for each in walk])
    return None


def _logged(commit: Commit) -> LoggedCommit:
    subject = commit.message.decode(errors="replace").strip().partition("\n")[0]
    return LoggedCommit(commit.id.decode(), commit.commit_time, subject)
