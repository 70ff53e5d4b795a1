"""Finds each link in Markdown, with the very characters that name its file, and spells another name there."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from html import unescape
from urllib.parse import quote, unquote

from pocketleaf.content.front_matter import header_length
from pocketleaf.content.note import without_code_blocks

_LINK = re.compile(
    r"""\\[^\w\s]
    | `mem:(?P<memory>[^`\n]+)`
    | `(?P<ticks>`*+)
      (?:(?:[^`\n]++|`++|\n(?![ \t>]*(?:\n|\||(?:[-*+]|\d+[.)]|\#+)[ \t])))+?(?<!`)`(?P=ticks)(?!`))?
    | \[\[(?P<wiki>(?:[^\[\]|\#\n\\]|\\(?!\|))++)[^\[\]\n]*\]\](?!\()
    | \[(?P<label>(?:[^\[\]\n]|\n(?!\n)|\[[^\[\]\n]*\]){0,300}+)\]
      \(\ *(?:<(?P<bracketed>[^<>\n]+)>|(?P<address>(?:(?!\ +["'])[^()\\\n]|\\.|\([^()\n]*\)){1,500}+))
      (?:\ *"[^"\n]*"|\ *'[^'\n]*')?\ *\)
    | \[(?<![^\n]\[)[^\[\]^\n]+\]:\ +
      (?:<(?P<defined_bracketed>[^<>\n]+)>|(?P<defined>\S+\.\w+(?:\#\S*)?))(?=\ *$|\ +["'(])
    | <(?:img|a|source|video|audio)\s(?:[^<>]{0,500}?\s)?(?:src|href)=["'](?P<attribute>[^"'<>\n]+)["']""",
    re.VERBOSE | re.MULTILINE,
)
_SIGNS = ("[", "`mem:", "src=", "href=")
_ELSEWHERE = re.compile(r"[a-zA-Z][\w+.-]*:|//|#|\(\(")
_PLAIN_TAG = r"""[^\s#\[\],!?;:"'()`]*[^\s#\[\],.!?;:"'()`]"""
_TAG = re.compile(rf"`[^`\n]*`|(?<!\S)#(?!\+)({_PLAIN_TAG})")
_TAGS_PROPERTY = re.compile(r"^[ \t]*(?:- )?tags:: (.*)", re.MULTILINE | re.IGNORECASE)
_LISTED_TAG = re.compile(r'(?:^|,)\s*([^\s,#\["][^,\[\]#]*?)\s*(?=,|$)')
_YAML_STRING = re.compile(r"""(?:^|[-:\[,])\s*("(?:[^"\\]|\\.)*"|'(?:[^']|'')*')""")
_UNFIT_FOR_WIKI_LINKS = re.compile(r"[\[\]|#\n]|^\s|\s$")
_UNFIT_FOR_ADDRESSES = re.compile(r"""[\s%#?<>()\[\]"'`\\|:&]""")


class Syntax(Enum):
    WIKI = auto()
    # A path, percent-encoded as in a URL.
    ADDRESS = auto()
    # In Logseq, `#name` and an item of `tags::` are links to a page.
    TAG = auto()
    # A name in a Base's `link("name")`.
    FORMULA = auto()


@dataclass(frozen=True)
class WrittenLink:
    # The note's name or the path, decoded, and where it stands in the text.
    target: str
    start: int
    end: int
    syntax: Syntax
    # Where the whole link stands, and the words that it shows.
    outer: tuple[int, int] = (0, 0)
    label: str = ""

    @property
    def by_name(self) -> bool:
        return self.syntax is not Syntax.ADDRESS


def find_links(text: str, *, with_tags: bool = False) -> list[WrittenLink]:
    """Return the links to other files in their order, without those in fenced code or in code spans."""
    if not (with_tags or any(sign in text for sign in _SIGNS)):
        return []
    prose = without_code_blocks(text)
    found = list(_links(prose, 0, len(prose), header_length(text)))
    if with_tags:
        inside = {at for link in found for at in range(*link.outer)}
        found += (tag for tag in _tags(prose) if tag.start not in inside)
    return sorted(found, key=lambda link: link.start)


def spelling(text: str, link: WrittenLink, target: str) -> str | None:
    """Return what has to stand in a link's place for it to name another target, or None if nothing can."""
    if link.syntax is Syntax.ADDRESS:
        if re.search("%[89a-f][0-9a-f]", text[link.start : link.end], re.IGNORECASE):
            return quote(target)
        return address_of(target, kept=" ()" if text[link.start - 1] == "<" else "")
    if not fits_wiki_link(target):
        return None
    if link.syntax is Syntax.TAG:
        fits = re.fullmatch(_PLAIN_TAG if text[link.start - 1] == "#" else '[^,"]+', target)
        return target if fits else f"[[{target}]]"
    is_formula = link.syntax is Syntax.FORMULA
    if is_formula and re.search(r'["\\:]', target):
        return None
    mark = _yaml_quote(text, link.start, len(text) if is_formula else header_length(text))
    if mark == '"':
        return re.sub(r'["\\]', r"\\\g<0>", target)
    return target.replace("'", "''") if mark else target


def address_of(path: str, kept: str = "") -> str:
    """Encode only those characters of a path that a link could not hold."""
    return _UNFIT_FOR_ADDRESSES.sub(lambda found: quote(found[0], safe=kept), path)


def fits_wiki_link(target: str) -> bool:
    return not _UNFIT_FOR_WIKI_LINKS.search(target)


def _links(text: str, start: int, end: int, header: int) -> Iterator[WrittenLink]:
    for match in _LINK.finditer(text, start, end):
        group = match.lastgroup
        if not group or group == "ticks":
            continue
        if "](" in (match["label"] or ""):  # A picture that is a link.
            yield from _links(text, *match.span("label"), header)
        if group == "address" and match[group].startswith("[["):  # Logseq's `[label]([[page]])`.
            yield from _links(text, *match.span(group), header)
            continue
        first = match.start(group) + len(match[group]) - len(match[group].lstrip())
        written = match[group].strip()
        if group in ("wiki", "memory"):
            mark = _yaml_quote(text, first, header) if "''" in written or "\\" in written else ""
            name = re.sub(r"\\(.)" if mark == '"' else "'(')", r"\1", written) if mark else written
            if name:
                yield WrittenLink(name, first, first + len(written), Syntax.WIKI, match.span())
        elif not _ELSEWHERE.match(written) and (path := re.split("[#?]", written)[0]):
            plain = unescape(path) if "&" in path and ";" in path else path
            target = unquote(re.sub(r"\\([()_*\[\] ])", r"\1", plain)).replace("\\", "/")
            label = match["label"] or ""
            yield WrittenLink(target, first, first + len(path), Syntax.ADDRESS, match.span(), label)


def _tags(text: str) -> Iterator[WrittenLink]:
    for tag in _TAG.finditer(text):
        if tag[1]:
            yield WrittenLink(tag[1], *tag.span(1), Syntax.TAG)
    for line in _TAGS_PROPERTY.finditer(text):
        for item in _LISTED_TAG.finditer(line[1]) if not line[1].startswith('"') else ():
            yield WrittenLink(item[1], line.start(1) + item.start(1), line.start(1) + item.end(1), Syntax.TAG)


def _yaml_quote(text: str, position: int, header: int) -> str:
    """Return the quotation mark of the header's string that holds a position, if one does."""
    if position >= header:
        return ""
    start = text.rfind("\n", 0, position) + 1
    strings = _YAML_STRING.finditer(text[start : text.find("\n", position)])
    return next((each[1][0] for each in strings if each.start(1) < position - start < each.end(1)), "")
