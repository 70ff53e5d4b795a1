"""An `Access` is all that one asker can reach. It holds nothing that they may not."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace

from pocketleaf.catalog import CatalogView
from pocketleaf.catalog.file import CatalogDamaged
from pocketleaf.catalog.projects import ProjectQueries
from pocketleaf.catalog.readings import Reading
from pocketleaf.catalog.sources import SourceState
from pocketleaf.errors import NoSpace, NotFound, Refused
from pocketleaf.formats.reading.projects import path_of
from pocketleaf.library.archive_manager import ArchiveManager
from pocketleaf.library.computers.link import Link
from pocketleaf.library.computers.managing import ComputerManager, ComputerOverview
from pocketleaf.library.core import FileChange, Library
from pocketleaf.library.erasing.eraser import Eraser
from pocketleaf.library.household.people import People
from pocketleaf.library.household.sign_in import OwnAccount
from pocketleaf.library.index import IndexView
from pocketleaf.library.language_model import LanguageModel
from pocketleaf.library.projects import Projects
from pocketleaf.library.sources import SourceManager
from pocketleaf.model import Entry, Location, SourceName, SourceSet, Subfolder, entry_id, is_within
from pocketleaf.ocr.store import OcrStore
from pocketleaf.state.accounts import OWNER, Account
from pocketleaf.state.grant import Grant, Limits
from pocketleaf.state.personal import Pins, Preferences
from pocketleaf.state.rights import Right
from pocketleaf.state.shares import end_all_within
from pocketleaf.state.tokens import Token, Tokens
from pocketleaf.storage.nesting import read_only_part
from pocketleaf.storage.snapshots import EarlierCopy, earlier_copies
from pocketleaf.storage.source import Source


class Access:
    """It holds the sources, queries and tables of an account or a token, each narrowed to its rights."""

    def __init__(
        self, library: Library, grant: Grant, token: Token | None = None, projects: Projects | None = None
    ) -> None:
        self._library = library
        self._nested = library.nesting.all()
        self._sources = {
            name: source.narrowed(
                (each.folder.path for each in self._nested if each.folder.source == name),
                (each.path for each in grant.readable.excluded if each.source == name and not each.only),
            )
            for name, source in library.sources.items()
            if name in grant.readable
        }
        self.grant = grant
        self.account = grant.account
        # Set when a program is asking.
        self.token = token
        self.limits = grant.limits
        self.readable = grant.readable
        self.may_write = grant.may_write
        folders = [
            *((name, Subfolder(name, "")) for name in self._sources),
            *((each.name, each.folder) for each in self._nested),
        ]
        # Each source with a folder, its own or in an outer source, and the part of that which it protects.
        self._read_only = [
            (name, part)
            for name, folder in folders
            if (source := library.sources.get(name))
            and (part := read_only_part(source.settings, folder, may_review=self.limits.review))
        ]
        # Where the asker has the right to write, and the settings of each source that lies there allow it.
        self.writable = self.may_write.where(self._sources.__contains__).without(
            part for _, part in self._read_only
        )
        self.settings = library.settings.without_secrets()
        self.locks = library.locks
        self.projects: Projects = projects or Projects(
            ProjectQueries(library.catalog.file, self.readable, strict=False),
            grant,
            {name: path_of(source.root_parts) for name, source in self._sources.items()},
        )
        self.catalog = CatalogView(
            library.catalog.file, self.readable, project_of=self.projects.of_stored_clue
        )
        self.index = IndexView(library.searcher, self.readable, self.catalog, self.projects)
        self.with_recognised_words = OcrStore(self.settings.ocr_dir).with_words
        self.pins = Pins(grant)
        self.preferences = Preferences(grant)

    @classmethod
    def of(cls, library: Library, account: Account, token: Token | None = None) -> "Access":
        """Look up the account's rights as they are now, and apply the token's limits to them.

        Where a source lies inside another, its folder there has only the rights that both give.
        """
        limits = token.limits if token else Limits()
        names = SourceSet(library.sources)
        if limits.sources is not None:
            own = (name for name, each in library.sources.items() if _is_linked_by(token, each))
            names = names.where(SourceSet([*limits.sources, *own]).__contains__)
        rights = library.state.rights.on(account, names)
        readable = names.where(lambda name: rights[name] is not Right.NONE)
        may_write = names.where(lambda name: limits.write and rights[name] is Right.WRITE)
        nested = library.nesting.all()
        readable, may_write = (
            given.without(each.folder for each in nested if each.name not in given)
            for given in (readable, may_write)
        )
        return cls(library, Grant(account, readable, may_write, library.state.database, limits), token)

    @classmethod
    def unrestricted(cls, library: Library, sources: SourceSet | None = None) -> "Access":
        """Return the access of the command line. `sources` is for a command that opens none of them."""
        names = SourceSet(library.sources) if sources is None else sources
        return cls(library, Grant(OWNER, names, names, library.state.database))

    def only(self, names: Collection[str]) -> "Access":
        """Narrow this to some of its sources. Without any names, all of them stay."""
        return self.within(SourceSet(map(self.readable.named, names))) if names else self

    def within(self, sources: SourceSet) -> "Access":
        readable, may_write = self.readable & sources, self.may_write & sources
        # A project keeps its name and id when its asker looks at fewer sources.
        grant = replace(self.grant, readable=readable, may_write=may_write)
        return Access(self._library, grant, self.token, self.projects)

    def without_inner_sources(self, sources: SourceSet) -> SourceSet:
        """Take from these sources the folders that belong to others, which lie inside them."""
        return sources.without(each.folder for each in self._nested if each.name not in sources)

    @property
    def nested_sources(self) -> list[tuple[SourceName, Subfolder]]:
        """Return each source that lies in another, with its folder there. Of two at one folder, one does."""
        return [
            (each.name, each.folder)
            for each in self._nested
            if each.name in self.readable and each.folder.source in self.readable
            if each.folder.path or each.name.id < each.folder.source.id
        ]

    def source(self, name: str) -> Source:
        if not (source := self._sources.get(self.readable.named(name))):
            raise NotFound(f"The source {name} was removed.")
        return source

    def source_to_write(self, name: str) -> Source:
        source = self.source(name)
        if source.name not in self.writable:
            self.require_writable(Location(source.name))
        return source

    def require_writable(self, location: Location) -> None:
        self.grant.require_readable(location)
        if name := self.read_only_source(location):
            if self._library.sources[name].settings.only:
                self.grant.require_review()
            if self._library.sources[name].settings.writable:
                raise Refused(
                    f"Of the agent's folder {name}, only memory, instruction and skill files can be changed."
                )
            if self._library.sources[name].settings.computer:
                raise Refused(f"{name} refuses all writing. To change that, run its link.py --no-read-only.")
            raise Refused(
                f"{name} is read-only. To change that, start with --writable, or set writable = true for it "
                "in the config file."
            )
        self.grant.require_right(location)

    def require_movable(self, location: Location) -> None:
        """Refuse also a folder that holds another source, whose files would leave its rights behind."""
        self.require_writable(location)
        if any(is_within(path, location.path) for path in self.source(location.source).nested):
            raise Refused(f"{location.path} is or holds the folder of another source, so it stays as it is.")

    def read_only_source(self, location: Location) -> SourceName | None:
        """Return the source whose settings keep a location from being changed: its own, or an inner one."""
        self.source(location.source)
        return next((name for name, part in self._read_only if part.holds(location)), None)

    @property
    def open_to_new_files(self) -> SourceSet:
        """Return the writable sources that take any file, unlike the folders of agents."""
        return self.writable.where(lambda name: not self._sources[name].settings.only)

    @property
    def manages(self) -> bool:
        return self.grant.manages

    def require_owner(self) -> None:
        if not self.manages:
            raise Refused("Only the owner of this Pocketleaf can do this.")

    def own_account(self) -> OwnAccount:
        self.grant.require_unlimited()
        return OwnAccount(self._library.state, self._library.sign_in, self.account)

    def tokens(self) -> Tokens:
        return Tokens(self.grant)

    def of_token(self, token: Token) -> "Access":
        """Return what one of the asker's own tokens can reach."""
        self.grant.require_unlimited()
        return Access.of(self._library, self.account, token)

    @property
    def lacks_sources(self) -> bool:
        return len(self._sources) < len(self._library.sources)

    def people(self) -> People:
        self.require_owner()
        return People(self._library)

    def source_manager(self) -> SourceManager:
        self.require_owner()
        return SourceManager(self._library)

    def eraser(self) -> Eraser:
        self.require_owner()
        return Eraser(self._library, self.readable)

    def archive_manager(self) -> ArchiveManager:
        return ArchiveManager(self._library, self.grant)

    def computer_manager(self) -> ComputerManager:
        self.require_owner()
        return ComputerManager(self._library, self.tokens())

    def computers(self) -> dict[SourceName, ComputerOverview]:
        """Return how the link stands, for each of the asker's sources that is a computer."""
        linked = {each.settings.computer: each for each in self._sources.values() if each.settings.computer}
        known = self._library.state.computers.all().values() if linked else ()
        return {
            linked[each.id].name: ComputerOverview(each, linked[each.id])
            for each in known
            if each.id in linked
        }

    def link(self) -> Link:
        if not (self.token and self.token.computer):
            raise Refused("This needs a computer's token. Make one under Connect a computer.")
        return Link(self._library, self.token.computer)

    def own_computer(self) -> "Access | None":
        """Return the access with which a computer's uploads are taken in. It has that one source."""
        own = [name for name, each in self._library.sources.items() if _is_linked_by(self.token, each)]
        return Access.unrestricted(self._library, SourceSet(own)) if own else None

    def is_on_askers_computer(self, source: SourceName) -> bool:
        """Tell whether an asking agent may have a source's files. Linked computers have only their own."""
        asking = self.token.computer if self.token else None
        return self.source(source).settings.computer == (asking or "")

    @property
    def language_model(self) -> LanguageModel | None:
        return LanguageModel.of(self._library.settings)

    def require_language_model(self) -> LanguageModel:
        if not (model := self.language_model):
            raise NotFound("No language model is named. The settings model_url and model name one.")
        return model

    @property
    def remember_in_is_usable(self) -> bool:
        """Tell whether the setting `remember_in` is empty or names a writable source, be it a hidden one."""
        wanted = self.settings.remember_in
        return not wanted or any(
            each.name == wanted and each.writable and not each.only for each in self._library.settings.sources
        )

    def is_shared(self, source: SourceName) -> bool:
        """Tell whether someone besides the asker and the owner may read the source."""
        return source.id in self._library.state.rights.seen_by_others(self.account)

    def is_scanning(self, state: SourceState) -> bool:
        return self._library.supervisor.is_scanning(state)

    def scan(self) -> None:
        self._library.supervisor.scan(self.readable)

    @contextmanager
    def announce(self, change: FileChange) -> Iterator[None]:
        """Surround the one step that changes a source, so that the listener and the worker follow."""
        locations = {location for location in (change.origin, change.target) if location}
        for location in locations:
            self.require_movable(location)
        try:
            with self._library.on_write(self, change):
                yield
            # Another source that has this name learns only at its scan that the name means something else.
            if change.origin != change.target and (place := change.target or change.origin):
                for alias in self._library.nesting.aliases(place):
                    end_all_within(self._library.state.database, alias)
        finally:
            # After a failure too: only the reply may have been lost.
            for location in locations:
                self.reindex(location)

    def reindex(self, location: Location) -> None:
        """Have the worker list a changed file's folder. Until it is searchable, the status is not idle."""
        above = [folder.path for folder in location.parent.lineage]
        known = {"", *self.catalog.tree.sizes(location.source, above)}
        # A new folder is found by listing the nearest one that is known.
        self._library.supervisor.look_at(location.source, above[above.index(max(known, key=len)) :])

    def store_cues(self, entry: Entry) -> None:
        """Put an entry's new cues into the catalog at once, and have the worker index them."""
        self.grant.require_right(entry.location)
        with suppress(CatalogDamaged, NoSpace):
            self._library.catalog.readings.update_cues(entry)
        # A reading that is under way may have looked for the cues before they were saved.
        self.reread(entry.location)
        self.reindex(entry.location)

    def reread(
        self, location: Location, entries: Sequence[Entry] = (), withdrawn: Sequence[str] = ()
    ) -> None:
        """Have the worker read a file again. Meanwhile the catalog has `entries` and lacks `withdrawn`."""
        self.grant.require_right(location)
        readings, tree = self._library.catalog.readings, self.catalog.tree
        with suppress(CatalogDamaged, NoSpace):
            if file := tree.file(location):
                readings.add(Reading(file, entries))
                readings.withdraw(file, withdrawn)
            for place in (location, *tree.links_beside(location)):
                readings.read_again(place)

    def store_encoding(self, location: Location, member: str, encoding: str) -> None:
        """Keep a choice of encoding for everyone who sees the file, in any source."""
        self.grant.require_right(location)
        places = (location, *self._library.nesting.aliases(location))
        self._library.state.encodings.choose(places, member, encoding)

    def original(self, location: Location) -> Location:
        """Return the location under which a file is reviewed, which may be in a source within its own."""
        found = self._library.nesting.original(location)
        return found if found in self.readable else location

    def earlier_copies(self, location: Location) -> list[EarlierCopy]:
        """Return a file's copies in snapshots, also in those of a source around its own.

        Whoever may read the file gets them, although the snapshots as a whole may be hidden from them.
        """
        self.grant.require_readable(location)
        self.source(location.source).require_visible(location.path)
        outermost = max(
            (location, *self._library.nesting.aliases(location)), key=lambda each: len(each.parts)
        )
        return earlier_copies(self._library.sources[outermost.source].store, outermost.path, location)

    def reread_aliases(self, location: Location, keys: Sequence[str]) -> None:
        """Have a file read again in every other source that has it. Meanwhile those lack these entries."""
        self.grant.require_right(location)
        library = self._library
        # Also where the asker can't look, as a decision holds for all who see the file.
        readings, tree = (
            library.catalog.readings,
            CatalogView(library.catalog.file, SourceSet(library.sources)).tree,
        )
        for alias in library.nesting.aliases(location):
            with suppress(CatalogDamaged, NoSpace):
                if file := tree.file(alias):
                    readings.withdraw(file, [entry_id(alias, key) for key in keys])
                    for place in (alias, *tree.links_beside(alias)):
                        readings.read_again(place)
                    library.supervisor.look_at(alias.source, [alias.parent.path])


def _is_linked_by(token: Token | None, source: Source) -> bool:
    return token is not None and token.computer == source.settings.computer
