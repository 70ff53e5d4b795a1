"""When each file was last committed, as `git log -1 -- FILE` would say, in one pass for all files."""

import heapq
from collections.abc import Iterable, Mapping

from dulwich.diff_tree import tree_changes
from dulwich.object_store import BaseObjectStore
from dulwich.objects import Commit, ObjectID


def commit_at(objects: BaseObjectStore, name: ObjectID) -> Commit:
    commit = objects[name]
    if not isinstance(commit, Commit):
        raise ValueError("the branch does not point at a commit")
    return commit


def last_commit_times(
    objects: BaseObjectStore,
    tip: ObjectID,
    paths: Iterable[bytes],
    known_tip: bytes = b"",
    known: Mapping[bytes, int] | None = None,
) -> dict[bytes, int]:
    """Each path is handed back to the first parent that has it unchanged, until none has.

    `known` is the answer for an earlier tip, where the walk can stop.
    """
    times: dict[bytes, int] = {}
    waiting = {tip: set(paths)}
    newest_first = [(0, tip)]
    while newest_first:
        _, name = heapq.heappop(newest_first)
        open_paths = waiting.pop(name)
        if known and name == known_tip:
            times |= {path: known[path] for path in open_paths}
            continue
        commit = commit_at(objects, name)
        # A shallow repository lacks the parents of its oldest commits.
        for parent in (commit_at(objects, parent) for parent in commit.parents if parent in objects):
            changes = tree_changes(objects, parent.tree, commit.tree)
            changed = open_paths.intersection(change.new.path for change in changes if change.new)
            open_paths -= changed
            if parent.id in waiting:
                waiting[parent.id] |= open_paths
            elif open_paths:
                waiting[parent.id] = open_paths
                heapq.heappush(newest_first, (-parent.commit_time, parent.id))
            open_paths = changed
            if not open_paths:
                break
        times |= dict.fromkeys(open_paths, commit.commit_time)
    return times
