"""A `LinkResolver` tells which file of a source a link means, by the rules of the vault that it stands in."""

import posixpath
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache

from pocketleaf.content.vault import Vault, innermost, is_logseq
from pocketleaf.model import Location, SourceName, fold_path

FileLookup = Callable[[str], Sequence[Location]]


@dataclass(frozen=True)
class Relocation:
    """It holds the new paths of files and of folders that move within a source, by their old paths."""

    files: Mapping[str, str] = field(default_factory=dict)
    folders: Mapping[str, str] = field(default_factory=dict)

    @property
    def reversed(self) -> "Relocation":
        return Relocation(*({new: old for old, new in each.items()} for each in (self.files, self.folders)))

    def of(self, location: Location) -> Location:
        return Location(location.source, self.of_path(location.path))

    def of_path(self, path: str) -> str:
        if path in self.files:
            return self.files[path]
        folder = path
        while folder and folder not in self.folders:
            folder = posixpath.dirname(folder)
        return self.folders[folder] + path[len(folder) :] if folder else path


@dataclass(frozen=True)
class LinkResolver:
    # The files of a name, in any folder, letter case and Unicode form.
    named: FileLookup
    # The notes that give themselves a name, as a title, an alias or a block's id.
    declaring: FileLookup = lambda _: ()
    vaults: Sequence[Vault] = ()
    exists: Callable[[Location], bool] = lambda _: True

    def vault_of(self, location: Location) -> Vault | None:
        return innermost(self.vaults, location.path)

    def resolve(self, target: str, origin: Location, *, by_name: bool) -> Location | None:
        """Return where a link leads. A path is returned even if nothing is there."""
        if by_name:
            return next(iter(self.matches(target, origin)), None)
        location, vault = origin.resolve(target), self.vault_of(origin)
        # Obsidian writes a bare name for a file in any folder, and other paths from the vault's top.
        may_be_name = vault or ("/" not in target and "." in target.lstrip("."))
        if target.endswith("/") or (target.isascii() and not may_be_name):
            return location
        if location and (found := _at(location.path, self.named(location.name))):
            return found[0]
        return next(iter(self.matches(target, origin)), location) if may_be_name else location

    def matches(self, target: str, origin: Location) -> list[Location]:
        """Return the files that a wiki link may mean. There are several only if no rule picks one.

        Obsidian's order is: from the vault's top, in the note's own folder, then the shortest path.
        """
        target, vault = target.strip(), self.vault_of(origin)
        if vault and is_logseq(vault) and (pages := self._pages(target, vault)):
            return pages[:1]
        has_ending = "." in posixpath.basename(target)
        for path in (target, f"{target}.md") if has_ending else (f"{target}.md", target):
            named = sorted(
                self.named(posixpath.basename(path)), key=lambda each: (len(each.parts), each.path)
            )
            from_top = None if path.startswith(("./", "../")) else f"/{vault.outer(path) if vault else path}"
            for reference in filter(None, (from_top, path)):
                if (wanted := origin.resolve(reference)) and (found := _at(wanted.path, named)):
                    return found[:1]
            ending = fold_path(f"/{path}")
            inside = (each for each in named if not vault or vault.holds(each.path))
            if found := [each for each in inside if fold_path(each.path).endswith(ending)]:
                return found
        return []

    def after(self, relocation: Relocation, source: SourceName) -> "LinkResolver":
        """Return the resolver of this source as it is after a relocation."""
        back = relocation.reversed
        arrivals: dict[str, list[Location]] = {}
        for path in relocation.files.values():
            location = Location(source, path)
            arrivals.setdefault(fold_path(location.name), []).append(location)

        def named(name: str) -> list[Location]:
            stayed = (relocation.of(each) for each in self.named(name) if each.path not in relocation.files)
            return list(dict.fromkeys([*stayed, *arrivals.get(fold_path(name), ())]))

        def exists(location: Location) -> bool:
            former = back.of(location)
            return relocation.of(former) == location and self.exists(former)

        return LinkResolver(
            cache(named),
            lambda name: list(map(relocation.of, self.declaring(name))),
            [replace(vault, path=relocation.of_path(vault.path)) for vault in self.vaults],
            exists,
        )

    def _pages(self, name: str, graph: Vault) -> list[Location]:
        """Return the Logseq pages of a name: those whose file has it, and then those that declare it."""
        files = [
            each
            for stem in graph.file_stems(name)
            for each in sorted(self.named(f"{stem}.md"), key=str)
            if fold_path(each.stem) == fold_path(stem)
        ]
        return [each for each in (*files, *self.declaring(name)) if graph.holds(each.path)]


def _at(path: str, files: Sequence[Location]) -> list[Location]:
    """Return the file with exactly this path, or else those that differ in letter case or Unicode form."""
    exact = [each for each in files if each.path == path]
    return exact or [each for each in files if fold_path(each.path) == fold_path(path)]
