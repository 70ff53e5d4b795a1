"""`KnownFolders` finds the one folder that a repository, a working folder or an encoded name stands for."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from hashlib import blake2b

from pocketleaf.catalog.projects import Clue, Root
from pocketleaf.content import folder_paths
from pocketleaf.content.folder_paths import below_home, encode, is_encoded, lineage, without_worktree
from pocketleaf.model import Location


@dataclass(eq=False)
class KnownFolder:
    """A KnownFolder is a project's folder on one computer, or only a name where no folder is known."""

    id: str
    # Absolute or encoded.
    path: str
    name: str
    remotes: set[str] = field(default_factory=set)
    # Where the sources hold it, if it is a repository.
    locations: list[Location] = field(default_factory=list)
    # Whether a conversation that was started further down belongs to it.
    owns_subfolders: bool = False
    is_vault: bool = False
    worktree_of: "KnownFolder | None" = None
    # False while only its repository tells of it, as it may lie in a source that is hidden from the asker.
    is_shown: bool = True
    # Other ids and names that have stood for it.
    other_ids: set[str] = field(default_factory=set)
    other_names: set[str] = field(default_factory=set)


def id_for(key: str) -> str:
    return blake2b(key.encode(), digest_size=6).hexdigest()


class KnownFolders:
    """`decode` gives the absolute paths of the sources' folders that have an encoded name."""

    def __init__(self, roots: Mapping[Location, Root], decode: Callable[[str], Iterable[str]]) -> None:
        self.all: list[KnownFolder] = []
        self._decode = decode
        self._by_encoding: dict[str, list[KnownFolder]] = defaultdict(list)
        self._by_ending: dict[str, list[KnownFolder]] = defaultdict(list)
        self._by_root: dict[tuple[str, str], tuple[KnownFolder, Root]] = {}
        # Outer folders come before inner ones, and repositories before their worktrees.
        for location in sorted(roots, key=lambda each: (_main_of(roots[each]) is not None, len(each.path))):
            self._add_root(location, roots[location])
        # Those that no source holds, such as an agent's own, are known only to their repository.
        for folder, root in self._by_root.values():
            for path in root.git.worktrees if root.git else ():
                self._add_worktree(path, folder, is_shown=False)

    def root_above(self, location: Location) -> str | None:
        """Return the path of the innermost root that holds a file."""
        above = (folder.path for folder in reversed(location.parent.lineage))
        return next((path for path in above if (location.source.id, path) in self._by_root), None)

    def holding(self, clue: Clue) -> KnownFolder | None:
        """Return the repository that an entry belongs to by lying in it."""
        if clue.root is None or (clue.source, clue.root) not in self._by_root:
            return None
        folder, root = self._by_root[clue.source, clue.root]
        # Memory that is merely kept in Git holds everywhere: no agent ever works in that repository.
        return None if root.is_vault or (clue.is_memory and not root.has_instructions) else folder

    def add(self, clue: Clue) -> KnownFolder:
        """Return the folder that a clue names, which is known from now on."""
        path = without_worktree(clue.folder)
        found = self.find(clue)
        if not found and is_encoded(path) and len(decoded := set(self._decode(path))) == 1:
            path = without_worktree(decoded.pop())
            found = self.find(clue._replace(folder=path))
        folder = found or self._new(path)
        folder.is_shown = True
        folder.other_ids.add(id_for(encode(without_worktree(clue.folder))))
        if is_encoded(clue.folder) and (inside := below_home(clue.folder)):
            folder.other_names.add(inside.path)
        if clue.remote and not folder.remotes:
            folder.remotes.add(clue.remote)
        folder.owns_subfolders |= clue.has_branch and encode(folder.path) == encode(path)
        return folder

    def find(self, clue: Clue) -> KnownFolder | None:
        path = without_worktree(clue.folder)
        for above in [path] if is_encoded(path) else lineage(path):
            found = [
                each
                for each in self._at(above)
                if (above == path or each.owns_subfolders or each.worktree_of)
                # The same path here has had its remote changed. Elsewhere it is another repository.
                and (_remote_fits(each, clue.remote) or (each.path == path and each.locations))
            ]
            beside = [each for each in found if any(one.source.id == clue.source for one in each.locations)]
            if found:
                return _only(beside or found)
        return None

    def around(self, working_folder: str) -> KnownFolder | None:
        """Return the innermost known folder at or above a path, unless two are equally likely."""
        path = without_worktree(folder_paths.normalise(working_folder))
        return _only(next(filter(None, map(self._at, lineage(path))), []))

    def _at(self, path: str) -> list[KnownFolder]:
        """Return the folders with this path, or else those at the same place in another home folder."""
        encoded = encode(path)
        if exact := [each for each in self._by_encoding.get(encoded, ()) if _agree(each.path, path)]:
            return exact
        inside = below_home(path)
        ending = inside.path if inside else path[1:]
        return [
            each
            for each in self._by_ending.get(encode(ending), ())
            if (is_encoded(path) or is_encoded(each.path) or each.path.endswith(f"/{ending}"))
            and _may_be_copy(each, path)
        ]

    def _add_root(self, location: Location, root: Root) -> None:
        outer = self.root_above(location) if location.path else None
        if outer is not None and not (root.git or root.is_vault):
            folder, above = self._by_root[location.source.id, outer]
            # Instructions for one part of a repository make no project of their own.
            if above.git or above.has_readme or above.is_vault:
                merged = Root(above.path, above.git, True, above.has_readme, above.is_vault)
                self._by_root[location.source.id, location.path] = folder, merged
                return
        remotes = {root.git.remote} - {""} if root.git else set()
        main = _main_of(root)
        path = main or root.path or f"/{location.source}"
        same = (each for each in self._at(path) if main or each.path == path)
        folder = next(
            (each for each in same if not (remotes and each.remotes) or remotes == each.remotes), None
        ) or self._new(path, is_copy=True)
        if main:
            self._add_worktree(root.path, folder, is_shown=True)
        folder.remotes |= remotes
        folder.is_vault, folder.owns_subfolders = root.is_vault, True
        folder.locations += [] if root.is_vault else [location]
        self._by_root[location.source.id, location.path] = folder, root

    def _add_worktree(self, path: str, repository: KnownFolder, *, is_shown: bool) -> None:
        is_known = any(each.path == path for each in self._by_encoding.get(encode(path), ()))
        if not is_known and without_worktree(path) == path and not folder_paths.is_home(path):
            worktree = self._new(path, is_copy=True)
            worktree.worktree_of, worktree.is_shown = repository, is_shown

    def _new(self, path: str, *, is_copy: bool = False) -> KnownFolder:
        # A folder has the id of its encoded name, so that the id stays when a transcript tells its path.
        same = self._by_encoding[encode(path)]
        key = f"{path} {len(same)}" if same else encode(path)
        folder = KnownFolder(id_for(key), path, folder_paths.name_of(path) or path.rpartition("/")[2])
        self.all.append(folder)
        same.append(folder)
        self._index_endings(folder, is_copy=is_copy)
        return folder

    def _index_endings(self, folder: KnownFolder, *, is_copy: bool) -> None:
        """A repository outside any home folder may be a mount or a copy of one whose path it ends with."""
        parts = folder.path.split("/")
        if inside := below_home(folder.path):
            self._by_ending[encode(inside.path)].append(folder)
        elif is_copy:
            for start in range(1, len(parts)):
                self._by_ending[encode("/".join(parts[start:]))].append(folder)


def _main_of(root: Root) -> str | None:
    """Return the path of a worktree's repository, or None if the root is no worktree."""
    main = (root.git and root.git.main) or without_worktree(root.path)
    return main if main != root.path else None


def _remote_fits(folder: KnownFolder, remote: str) -> bool:
    return not (remote and folder.remotes) or remote in folder.remotes


def _agree(first: str, second: str) -> bool:
    """Tell whether two paths with the same encoding may be one folder, as `a/b` and `a-b` are not."""
    return first == second or is_encoded(first) or is_encoded(second)


def _may_be_copy(folder: KnownFolder, path: str) -> bool:
    known, given = below_home(folder.path), below_home(path)
    if not known:
        return True
    return given is not None and (known.user == given.user or not (known.user and given.user))


def _only(folders: list[KnownFolder]) -> KnownFolder | None:
    """Return the first, if all are one folder or clones of one repository."""
    same = all(each is folders[0] or each.remotes & folders[0].remotes for each in folders)
    return folders[0] if folders and same else None
