"""These functions give a note's page and its editor what the vault or the folder around the note decides."""

import posixpath
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

from pocketleaf.content import logseq
from pocketleaf.content.link_resolver import LinkResolver
from pocketleaf.content.note import MARKDOWN_SUFFIXES, Note
from pocketleaf.content.vault import is_logseq
from pocketleaf.content.written_links import address_of, fits_wiki_link
from pocketleaf.library import files
from pocketleaf.library.access import Access
from pocketleaf.model import Kind, Location, entry_id, fold_path
from pocketleaf.rendering.view import ViewRequest

MAX_SUGGESTIONS = 8
_LOOKED_AT = 40


@dataclass(frozen=True)
class Suggestion:
    label: str
    # All that takes the place of what has been typed, from `[[` or `#` on.
    text: str
    detail: str = ""


def in_context(access: Access, request: ViewRequest) -> ViewRequest:
    """Return the request with the means to follow links, and with the rule for line ends."""
    location, links = request.file.location, access.catalog.links
    resolver = links.resolver(location.source)
    vault = resolver.vault_of(location)
    breaks = not vault.strict_line_breaks if vault else _is_typed_freely(access, request)
    may_create = access.open_to_new_files.__contains__
    return replace(request, resolver=resolver, breaks_lines=breaks, may_create=may_create)


def link_suggestions(access: Access, note: Location, typed: str) -> list[Suggestion]:
    """Complete what follows `[[`: a file's name, an alias, or after `#` a heading."""
    resolver = access.catalog.links.resolver(note.source)
    name, is_heading, start = typed.partition("#")
    found = (
        _headings(access, resolver, note, name, start) if is_heading else _files(access, resolver, note, name)
    )
    return list(islice({each.text: each for each in found}.values(), MAX_SUGGESTIONS))


def tag_suggestions(access: Access, note: Location, typed: str) -> list[Suggestion]:
    vault = access.catalog.links.resolver(note.source).vault_of(note)
    counts = access.catalog.completions.tags(Location(note.source, vault.path if vault else ""))
    wanted = fold_path(typed)
    found = sorted(
        (tag for tag in counts if wanted in fold_path(tag) and (" " not in tag or is_logseq(vault))),
        key=lambda tag: (not fold_path(tag).startswith(wanted), -counts[tag], tag),
    )
    return [
        Suggestion(f"#{tag}", f"#[[{tag}]]" if " " in tag else f"#{tag}") for tag in found[:MAX_SUGGESTIONS]
    ]


def _is_typed_freely(access: Access, request: ViewRequest) -> bool:
    """Tell whether a text's line ends are meant. Agents wrap their lines, as people do in a repository."""
    location, key = request.file.location, request.options.get("entry", "")
    if not (key or location.suffix in MARKDOWN_SUFFIXES) or access.catalog.links.in_repository(location):
        return False
    entry = files.known(access, location, key).entry
    if not entry or entry.kind in (Kind.FILE, Kind.NOTE):
        return location.suffix in MARKDOWN_SUFFIXES
    # A captured memory has this type.
    return not entry.facts.agent if entry.kind is Kind.DIARY else entry.facts.type == "user"


def _files(access: Access, resolver: LinkResolver, note: Location, typed: str) -> Iterator[Suggestion]:
    vault, queries = resolver.vault_of(note), access.catalog.completions
    top = Location(note.source, vault.path if vault else "")
    for file in queries.files(top, typed, _LOOKED_AT):
        path = vault.inner(file.path) if vault else file.path
        if file == note or (vault and vault.excludes(file.path)):
            continue
        label = (vault.page_name(file) if vault else file.stem) if file.suffix == ".md" else file.name
        if vault and vault.markdown_links:
            relative = posixpath.relpath(f"/{file.path}", f"/{note.parent.path}")
            yield Suggestion(label, f"[{label}]({address_of(relative)})", posixpath.dirname(path))
        elif target := _shortest(resolver, note, file, label, path.removesuffix(".md")):
            yield Suggestion(label, f"[[{target}]]", posixpath.dirname(path))
    if not (vault and typed):
        return
    for file, alias in queries.aliases(top, typed, _LOOKED_AT):
        path = vault.inner(file.path).removesuffix(".md")
        if not is_logseq(vault) and (target := _shortest(resolver, note, file, file.stem, path)):
            yield Suggestion(alias, f"[[{target}|{alias}]]", f"Alias of {file.stem}")
        elif is_logseq(vault) and not logseq.is_block_id(alias):
            yield Suggestion(alias, f"[[{alias}]]", vault.page_name(file))


def _shortest(resolver: LinkResolver, note: Location, file: Location, *targets: str) -> str | None:
    return next(
        (each for each in targets if fits_wiki_link(each) and resolver.matches(each, note) == [file]), None
    )


def _headings(
    access: Access, resolver: LinkResolver, note: Location, name: str, typed: str
) -> Iterator[Suggestion]:
    file = resolver.resolve(name, note, by_name=True) if name else note
    for entry in access.catalog.entries.load([entry_id(file)] if file else []).values():
        for section in Note.parse(entry.text).sections:
            if fold_path(typed) in fold_path(section.heading) and fits_wiki_link(section.heading):
                yield Suggestion(
                    section.heading, f"[[{name}#{section.heading}]]", f"Heading in {entry.title}"
                )
