"""A `Directory` joins known folders into projects, and finds the project of a clue, a name or a path."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from hashlib import sha256

from pocketleaf.catalog.projects import Clue
from pocketleaf.content import folder_paths
from pocketleaf.content.folder_paths import is_absolute, is_encoded
from pocketleaf.library.projects.choices import ProjectChoices
from pocketleaf.library.projects.folders import KnownFolder, KnownFolders, id_for
from pocketleaf.model import Project, fold_path

# The folders of one project. The first gives it its id and its name.
_Group = list[KnownFolder]


class Directory:
    """It never changes once it is made, so requests may share it."""

    def __init__(self, folders: KnownFolders, clues: Mapping[str, Clue], choices: ProjectChoices) -> None:
        self.folders = folders
        self._choices = choices
        self._named: dict[str, KnownFolder] = {}
        # Outer folders come first, and paths before the encoded names that are matched against them.
        ordered = sorted(clues.items(), key=lambda item: (is_encoded(item[1].folder), len(item[1].folder)))
        owners = {stored: self._add(clue) for stored, clue in ordered}
        self._with_more_than_files = {owners[stored] for stored, clue in ordered if clue.name}
        self._groups = {folder: [folder] for folder in (*folders.all, *self._named.values())}
        self._join_all()
        self._projects = self._describe(owners)
        self.projects = list(dict.fromkeys(self._projects.values()))
        self.by_stored_clue = {
            stored: self._projects[owner] if owner else None for stored, owner in owners.items()
        }
        self.clues_without_project = ("", *(stored for stored, owner in owners.items() if not owner))

    def of_clue(self, clue: Clue) -> Project | None:
        """Return the project of any clue, also of an entry that the catalog no longer has."""
        if clue.folder:
            folder = self.folders.find(clue)
            return self._projects[folder] if folder else Project(id_for(clue.folder), clue.name)
        if not clue.name:
            folder = self.folders.holding(clue)
            return self._projects[folder] if folder else None
        if named := self._named.get(_key(clue.name)):
            return self._projects[named]
        same = self._with_name(clue.name)
        return self._projects[same[0][0]] if len(same) == 1 else Project(id_for(clue.name), clue.name)

    def at(self, working_folder: str) -> list[Project]:
        """Return the project of a path, and then those that are known only by the name of a folder in it."""
        folder = self.folders.around(working_folder)
        found = [self._projects[folder]] if folder else []
        for name in reversed(folder_paths.normalise(working_folder).split("/")):
            named = self._named.get(_key(name))
            if named and not self._with_name(name) and self._projects[named] not in found:
                found.append(self._projects[named])
        return found

    def matching(self, text: str) -> list[Project]:
        """Return the projects that an id, a name or a path may mean."""
        if is_absolute(text):
            return self.at(text)[:1]
        wanted = fold_path(text.strip())
        by_id = [each for each in self.projects if wanted in each.ids]
        # The name `api` also means `job/api` and `hobby/api`.
        by_name = [
            each
            for each in self.projects
            if wanted in (name := fold_path(each.name), name.rpartition("/")[2])
        ]
        return by_id or by_name or [self._projects[group[0]] for group in self._with_name(text)]

    def _add(self, clue: Clue) -> KnownFolder | None:
        if clue.folder:
            return self.folders.add(clue)
        if not clue.name:
            return self.folders.holding(clue)
        key = _key(clue.name)
        return self._named.setdefault(key, KnownFolder(id_for(f"name {key}"), "", clue.name))

    def _join_all(self) -> None:
        by_remote: dict[str, KnownFolder] = {}
        for folder in self.folders.all:
            self._join(folder.worktree_of or folder, folder)
            for remote in sorted(folder.remotes):
                self._join(by_remote.setdefault(remote, folder), folder)
        by_id = {one: folder for folder in self._groups for one in folder.other_ids}
        by_id |= {folder.id: folder for folder in self._groups}
        for merged, into in self._choices.merged.items():
            if merged in by_id and into in by_id:
                self._join(by_id[into], by_id[merged])
        self._by_name: dict[str, list[KnownFolder]] = defaultdict(list)
        for folder in self.folders.all:
            for name in self._names_of(folder):
                self._by_name[_key(name)].append(folder)
        for named in self._named.values():
            same = self._with_name(named.name)
            if len(same) == 1 and not any(each.path for each in self._groups[named]):
                self._join(same[0][0], named)

    def _join(self, first: KnownFolder, second: KnownFolder) -> None:
        group, other = self._groups[first], self._groups[second]
        if group is not other:
            group += other
            self._groups |= dict.fromkeys(other, group)

    def _names_of(self, folder: KnownFolder) -> set[str]:
        """Return all that a memory's header or an agent's folder may call a folder."""
        ids, parts = {folder.id, *folder.other_ids}, folder.path.split("/")
        given = (name for one in ids for name in self._choices.names.get(one, ()))
        # Gemini CLI used to name a project's folder by this digest.
        digest = sha256(folder.path.encode()).hexdigest()[:32]
        endings = ("/".join(parts[start:]) for start in range(len(parts) - 1))
        return {folder.name, digest, *ids, *given, *endings, *folder.other_names}

    def _with_name(self, name: str) -> list[_Group]:
        groups = (self._groups[folder] for folder in self._by_name.get(_key(name), ()))
        return list({id(group): group for group in groups}.values())

    def _describe(self, owners: Mapping[str, KnownFolder | None]) -> dict[KnownFolder, Project]:
        groups = list({id(group): group for group in self._groups.values()}.values())
        stored: dict[KnownFolder | None, list[str]] = defaultdict(list)
        for clue, owner in owners.items():
            stored[owner].append(clue)
        projects: dict[KnownFolder, Project] = {}
        for group, name in zip(groups, self._distinct_names(groups), strict=True):
            ids = frozenset(one for folder in group for one in (folder.id, *folder.other_ids))
            own = tuple(clue for folder in group for clue in stored[folder])
            locations = tuple(location for folder in group for location in folder.locations)
            project = Project(
                group[0].id,
                name,
                paths=tuple(
                    dict.fromkeys(
                        _shown(each.path) for each in group if each.is_shown and is_absolute(each.path)
                    )
                ),
                remotes=tuple(sorted({remote for folder in group for remote in folder.remotes})),
                repositories=locations,
                hidden=not ids.isdisjoint(self._choices.hidden),
                is_merged=any(one in ids and into in ids for one, into in self._choices.merged.items()),
                is_vault=all(folder.is_vault for folder in group),
                has_only_files=self._with_more_than_files.isdisjoint(group),
                ids=ids,
                clues=own,
            )
            projects |= dict.fromkeys(group, project)
        return projects

    def _distinct_names(self, groups: Sequence[_Group]) -> list[str]:
        """Name each group. Where two would have one name, the folders above tell them apart."""
        candidates = [self._candidate_names(group[0]) for group in groups]
        while True:
            counts = Counter(fold_path(names[0]) for names in candidates)
            clashing = [names for names in candidates if counts[fold_path(names[0])] > 1 and len(names) > 1]
            if not clashing:
                return [names[0] for names in candidates]
            for names in clashing:
                del names[0]

    def _candidate_names(self, folder: KnownFolder) -> list[str]:
        for one in (folder.id, *sorted(folder.other_ids)):
            if (given := self._choices.names.get(one)) and given[-1]:
                return [given[-1]]
        if is_encoded(folder.path):
            return [folder.name, *sorted(folder.other_names), folder.path]
        parts = folder.path.split("/")
        endings = ["/".join(parts[start:]) for start in range(len(parts) - 2, 0, -1)]
        return [folder.name, *endings, *sorted(folder.remotes)]


def _key(name: str) -> str:
    """Return a spelling in which `Garden API` and `garden_api` are equal."""
    return "-".join(fold_path(name).replace("_", " ").replace("-", " ").split())


def _shown(path: str) -> str:
    return path.removeprefix("/") if path.startswith("/~") else path
