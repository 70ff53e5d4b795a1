"""`match` tells from what a scan missed and what it found which files and folders were moved."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import dataclass, field

from pocketleaf.content.link_resolver import Relocation
from pocketleaf.model import Node


@dataclass
class Matches:
    # The new path of each moved file, by its old one.
    files: dict[str, str] = field(default_factory=dict)
    # What moved as a whole: folders, and the files that did not just go along with one.
    relocation: Relocation = field(default_factory=Relocation)
    # The moved folders that now hold files from elsewhere too.
    mixed: set[str] = field(default_factory=set)
    # Paths that are still there, although what they held has turned up elsewhere.
    doubtful: set[str] = field(default_factory=set)


def match(
    former: Mapping[str, Node], arrived: Mapping[str, Node], files_below: Callable[[str], set[str]]
) -> Matches:
    """Match what is gone or changed with what is new or changed. A changed one is in both."""
    pairs = dict(_pairs(former, arrived))
    found = Matches(_without_edits(pairs, former, arrived))
    found.doubtful = pairs.keys() - found.files.keys()
    folders: dict[str, str] = {}
    sizes = Counter(folder for path, node in former.items() if not node.is_folder for folder in _above(path))
    votes = Counter(each for pair in pairs.items() for each in _folder_pairs(*pair))
    candidates = {}
    for (old, new), count in votes.items():
        # Most of its files went there, and none of what was at either place has stayed.
        if (
            2 * count > sizes[old]
            and files_below(old) <= arrived.keys()
            and files_below(new) <= arrived.keys()
        ):
            candidates[old] = new
    taken = set(candidates.values())
    for old, new in sorted(candidates.items()):
        is_gone = old in taken or (old in former and old not in arrived)
        if not is_gone or not (new in arrived or new in candidates):
            found.doubtful.add(old)
        elif Relocation({}, folders).of_path(old) != new:
            folders[old] = new
            if not files_below(new) <= {to for path, to in pairs.items() if path.startswith(f"{old}/")}:
                found.mixed.add(old)
    whole = Relocation({}, folders)
    for old, new in list(found.files.items()):
        if former[old].is_folder:
            del found.files[old]
            # One without files is known only by its time.
            if not sizes[old] and whole.of_path(old) != new and not files_below(new):
                folders[old] = new
    single = {old: new for old, new in found.files.items() if whole.of_path(old) != new}
    found.relocation = Relocation(single, folders)
    return found


def _pairs(former: Mapping[str, Node], arrived: Mapping[str, Node]) -> Iterator[tuple[str, str]]:
    """Yield the paths between which a thing can only have moved, as no other has its size and time."""
    groups: dict[Hashable, tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
    for side, nodes in enumerate((former, arrived)):
        for path, node in nodes.items():
            if not node.link and (mark := _mark(node)):
                groups[mark][side].append(path)
    for group in groups.values():
        same = set(group[0]) & set(group[1])
        gone, came = ([path for path in side if path not in same] for side in group)
        # Files that were unpacked together share their time. More and more of the path tells them apart.
        for depth in range(max((path.count("/") + 2 for path in gone), default=0)):
            ends: dict[tuple[str, ...], tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
            for side, paths in enumerate((gone, came)):
                for path in paths:
                    ends[tuple(path.split("/")[::-1][:depth])][side].append(path)
            single = {old[0]: new[0] for old, new in ends.values() if len(old) == len(new) == 1}
            yield from single.items()
            used = set(single.values())
            gone, came = (
                [each for each in gone if each not in single],
                [each for each in came if each not in used],
            )


def _mark(node: Node) -> Hashable:
    """Return what a move leaves as it is. An object store changes the time, but not the digest."""
    if node.size and (digest := node.digest):
        return node.size, digest
    return node.modified and (node.type, node.size, node.modified)


def _without_edits(
    pairs: dict[str, str], former: Mapping[str, Node], arrived: Mapping[str, Node]
) -> dict[str, str]:
    """Drop what is also how programs save: they put the old file aside, or move a new one over it."""
    while True:
        targets = set(pairs.values())
        kept = {
            old: new
            for old, new in pairs.items()
            if (old not in arrived or old in targets) and (new not in former or new in pairs)
        }
        if len(kept) == len(pairs):
            return kept
        pairs = kept


def _folder_pairs(old: str, new: str) -> Iterator[tuple[str, str]]:
    """Yield the moves of folders that would have taken a file along."""
    while posixpath.basename(old) == posixpath.basename(new) and "/" in old and "/" in new:
        old, new = posixpath.dirname(old), posixpath.dirname(new)
        yield old, new


def _above(path: str) -> Iterator[str]:
    while path := posixpath.dirname(path):
        yield path
