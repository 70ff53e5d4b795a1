"""A `Relinker` rewrites a note's links so that each leads to the same file after a move as before it."""

import json
import posixpath
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate

from markdown_it import MarkdownIt

from pocketleaf.content.front_matter import header_length
from pocketleaf.content.link_resolver import LinkResolver, Relocation
from pocketleaf.content.obsidian_files import BASE, CANVAS, CanvasString, base_links, canvas_strings
from pocketleaf.content.vault import is_logseq
from pocketleaf.content.written_links import Syntax, WrittenLink, find_links, spelling
from pocketleaf.errors import BadInput
from pocketleaf.model import Location, fold_path

_BLOCKS = MarkdownIt("commonmark").disable("inline")


@dataclass(frozen=True)
class Edit:
    start: int
    old: str
    new: str


def applied(text: str, edits: Sequence[Edit]) -> str:
    pieces, position = [], 0
    for edit in edits:
        pieces += [text[position : edit.start], edit.new]
        position = edit.start + len(edit.old)
    return "".join([*pieces, text[position:]])


def reverting(edits: Sequence[Edit]) -> list[Edit]:
    """Return the edits that take these back."""
    shifts = accumulate((len(edit.new) - len(edit.old) for edit in edits), initial=0)
    return [Edit(edit.start + shift, edit.new, edit.old) for edit, shift in zip(edits, shifts, strict=False)]


@dataclass(frozen=True)
class Relinker:
    """Its methods take a note by where it was before the move."""

    before: LinkResolver
    after: LinkResolver
    relocation: Relocation
    # Whether a note lies in a repository, where an address is a path and never just a name.
    in_repository: Callable[[Location], bool] = lambda _: False
    # Set when another program made the move, and may have rewritten some of the links itself.
    only_broken: bool = False

    def edits(self, text: str, note: Location) -> list[Edit]:
        """Return the edits that a note needs. Raise `BadInput` if a link can't be made to follow."""
        if note.suffix == CANVAS:
            edits = [edit for each in canvas_strings(text) for edit in self._canvas_edits(each, note)]
        else:
            links = base_links(text) if note.suffix == BASE else self.links_in(text, note)
            edits = list(self._link_edits(text, links, note))
        return [edit for edit in edits if edit.new != edit.old]

    def links_in(self, text: str, note: Location) -> list[WrittenLink]:
        if is_logseq(self.before.vault_of(note)):
            return find_links(text, with_tags=True)  # It indents blocks, and has no indented code.
        code = list(_code_blocks(text))
        return [link for link in find_links(text) if not any(link.start in block for block in code)]

    def lost_file(self, target: str, note: Location, *, by_name: bool) -> Location | None:
        """Return the new place of the file that a link meant, if the link no longer surely leads there."""
        moved, meant = self.relocation.of(note), self.before.resolve(target, note, by_name=by_name)
        if not meant:
            return None
        wanted, now = self.relocation.of(meant), self.after.resolve(target, moved, by_name=by_name)
        if not by_name and _is_relative(target, note, meant):
            # Other programs know only the path, so finding the file by its name is not enough.
            was_exact = note.resolve(target) == meant
            holds = now == wanted and (
                moved.resolve(target) == wanted if was_exact else _is_relative(target, moved, wanted)
            )
        elif not by_name and not self.before.vault_of(note) and self.in_repository(note):
            return None
        else:
            rivals = len(self.after.matches(target, moved))
            holds = now == wanted and rivals <= len(self.before.matches(target, note))
        if holds or (self.only_broken and now and self.after.exists(now)):
            return None
        return wanted if self.before.exists(meant) else None

    def _link_edits(self, text: str, links: Sequence[WrittenLink], note: Location) -> Iterator[Edit]:
        for link in links:
            if wanted := self.lost_file(link.target, note, by_name=link.by_name):
                spelled = (spelling(text, link, each) for each in self._targets(link, note, wanted))
                if not (new := next(filter(None, spelled), None)):
                    more = '", \\, :, ' if link.syntax is Syntax.FORMULA else ""
                    raise BadInput(
                        f"{note.name} links to {wanted.name} by its name, and such a link can't hold "
                        f"{more}#, |, [ or ]. Choose a name without them."
                    )
                yield Edit(link.start, text[link.start : link.end], new)

    def _canvas_edits(self, string: CanvasString, note: Location) -> Iterator[Edit]:
        value, vault = string.value, self.before.vault_of(note)
        top, edits = vault.path if vault else "", list[Edit]()
        if not string.is_path:
            edits += self._link_edits(value, self.links_in(value, note), note)
        elif wanted := self.lost_file(string.address(top), note, by_name=False):
            path = posixpath.relpath(f"/{wanted.path}", f"/{self.relocation.of_path(top)}")
            edits += [Edit(0, value, path)] if path != value else []
        positions = string.positions() if edits else []
        for edit in edits:
            start, end = positions[edit.start], positions[edit.start + len(edit.old)]
            written = string.written[start - string.start : end - string.start]
            yield Edit(start, written, json.dumps(edit.new, ensure_ascii=False)[1:-1])

    def _targets(self, link: WrittenLink, note: Location, wanted: Location) -> Iterator[str]:
        """Yield the targets that would lead to a file, those in the link's own style first."""
        moved, old = self.relocation.of(note), link.target
        vault = self.after.vault_of(moved)
        relative = posixpath.relpath(f"/{wanted.path}", f"/{moved.parent.path}")
        dotted = relative if relative.startswith("../") else f"./{relative}"
        meant = self.before.resolve(old, note, by_name=link.by_name)
        if not link.by_name and meant and _is_relative(old, note, meant):
            path = f"/{wanted.path}" if old.startswith("/") else dotted if old.startswith("./") else relative
            yield path + ("/" if old.endswith("/") else "")
            return
        full = vault.inner(wanted.path) if vault else wanted.path
        former = self.before.vault_of(note)
        was_full = (
            "/" in old
            and meant
            and old.count("/") >= (former.inner(meant.path) if former else meant.path).count("/")
        )
        as_deep = "/".join(full.split("/")[-old.count("/") - 1 :])
        paths = [dotted] if old.startswith(("./", "../")) else [full] if was_full else []
        paths += [f"/{full}" if old.startswith("/") else as_deep, full, dotted, wanted.name]
        names = [vault.page_name(wanted)] if vault and is_logseq(vault) and link.by_name else []
        for path in paths:
            names += [path] if old.lower().endswith(".md") else [path.removesuffix(".md"), path]
        for name in names:
            found = self.after.resolve(name, moved, by_name=link.by_name)
            if found == wanted and len(self.after.matches(name, moved)) == 1:
                yield name


def _is_relative(path: str, note: Location, file: Location) -> bool:
    literal = note.resolve(path)
    return literal is not None and fold_path(literal.path) == fold_path(file.path)


def _code_blocks(text: str) -> Iterator[range]:
    """Yield where code stands. Only a parser can tell indented code from the text of a list."""
    start = header_length(text)
    body = text[start:]
    lines = list(accumulate((len(line) + 1 for line in body.split("\n")), initial=start))
    for token in _BLOCKS.parse(body):
        if token.type in ("code_block", "fence") and token.map:
            yield range(lines[token.map[0]], lines[token.map[1]])
