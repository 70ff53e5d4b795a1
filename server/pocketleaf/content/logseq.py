"""Reads what Logseq adds to Markdown: properties, tasks, block references, macros and `#+BEGIN` sections."""

import re
from collections.abc import Iterator
from typing import Any

from pocketleaf.content.note import without_code_blocks

BLOCK_ID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"

_LINE = re.compile(r"([ \t]*(?:-(?: |$))?)(.*)")
_PROPERTY = re.compile(r"([^\s:`\[(]+)::(?: +(.*))?")
_HIDDEN = re.compile(
    r"id|collapsed|heading|background-color|(?:created|updated|last-modified)-at|todo|doing|now|later|done"
    r"|filters|query-[\w-]+|card-[\w-]+|hl-[\w-]+|ls-type|logseq\..*"
)
_IDS = re.compile(rf"^[ \t]*(?:- )?id:: +({BLOCK_ID})", re.MULTILINE)
_LOGBOOK = re.compile(r":LOGBOOK:|CLOCK: \[.*|\* State \".*|:END:")
_TASK = re.compile(r"(TODO|LATER|DONE|DOING|NOW|WAIT(?:ING)?|IN-PROGRESS|CANCELL?ED) ")
_SECTION = re.compile(r"#\+(BEGIN|END)_(\w+) *(\S*).*", re.IGNORECASE)
_CODE_SECTIONS = {"src": "", "example": "text", "query": "clojure", "export": ""}
_INLINE = re.compile(
    rf"""`[^`\n]*`
    | \{{{{2,3}}embed\ +(?:\[\[(?P<page>[^\[\]]+)\]\]|\(\((?P<block>{BLOCK_ID})\)\))\ *\}}{{2,3}}
    | \[(?P<label>[^\[\]]*)\]\((?:\(\((?P<labelled>{BLOCK_ID})\)\)|\[\[(?P<labelled_page>[^\[\]]+)\]\])\)
    | \(\((?P<reference>{BLOCK_ID})\)\)
    | \{{\{{(?:(?:video|youtube|vimeo|tweet|twitter)\ +(?P<address>http[^\s{{}}]+)\ *
      |cloze\ (?P<cloze>[^{{}}]*) | (?P<macro>[^{{}}`]+))\}}\}}
    | \^\^(?P<marked>[^^]+)\^\^
    | (?<=\))\{{:(?P<size>height|width)[^{{}}]*\}}
    | ^(?P<planned>SCHEDULED|DEADLINE):\ <(?P<when>[^<>]*)>""",
    re.VERBOSE,
)
_LISTED = re.compile(r"#?\[\[([^\[\]]+)\]\]|#?([^,\s][^,]*?)(?=\s*(?:,|$)|\s+(?:#|\[\[))")


def split(text: str) -> tuple[dict[str, Any], str]:
    """Return the properties in a page's first block, without those that Logseq hides, and the rest."""
    lines = text.lstrip("\n").split("\n")
    fields: dict[str, Any] = {}
    count = 0
    for line in lines:
        start, rest = _parts(line)
        if not (found := _PROPERTY.fullmatch(rest)) or (count and "-" in start):
            break
        count += 1
        if not _HIDDEN.fullmatch(name := _key(found[1])):
            value = (found[2] or "").strip()
            fields[name] = _names(value) if name in ("tags", "alias") else value
    # A block with words after its properties is a block like any other.
    if count and "-" in _parts(lines[0])[0] and "".join(lines[count : count + 1]).startswith("  "):
        return {}, text
    return (fields, "\n".join(lines[count:])) if count else ({}, text)


def block_ids(text: str) -> list[str]:
    return _IDS.findall(text)


def is_block_id(name: str) -> bool:
    return bool(re.fullmatch(BLOCK_ID, name))


def block_tags(text: str) -> list[str]:
    """Return the tags that are written as `#[[two words]]`, and those in the properties of blocks."""
    prose = without_code_blocks(text)
    listed = re.findall(r"^[ \t]*(?:- )?tags:: (.*)", prose, re.MULTILINE)
    return [
        *re.findall(r"(?<!\S)#\[\[([^\[\]\n]+)\]\]", prose),
        *(tag for each in listed for tag in _names(each)),
    ]


def block(text: str, block_id: str) -> str | None:
    """Return the block that has an id, with the blocks below it, moved to the margin."""
    lines = text.expandtabs(2).split("\n")
    last = next((at for at, line in enumerate(lines) if block_id in block_ids(line)), None)
    if last is None:
        return None
    first = next((at for at in range(last, -1, -1) if "-" in _parts(lines[at])[0]), 0)
    depth = len(lines[first]) - len(lines[first].lstrip())
    after = (at for at in range(last + 1, len(lines)) if lines[at][: depth + 1].strip())
    return "\n".join(line[depth:] for line in lines[first : next(after, len(lines))])


def without_bookkeeping(text: str) -> str:
    """Return a page without what Logseq keeps for itself, and without the ids of other blocks."""
    kept = (line for line in text.split("\n") if not _is_bookkeeping(_parts(line)[1]))
    return re.sub(rf"(?:\{{\{{embed +)?\(\({BLOCK_ID}\)\)(?: *\}}\}})?", "…", "\n".join(kept))


def prose(text: str) -> str:
    """Return just the words of a page's blocks, for a snippet."""
    lines = map(_parts, without_bookkeeping(text).split("\n"))
    return "\n".join(
        ("- " if "-" in start else "") + (rest[task.end() :] if (task := _TASK.match(rest)) else rest)
        for start, rest in lines
        if not (_PROPERTY.fullmatch(rest) or _SECTION.fullmatch(rest))
    )


def as_markdown(text: str) -> Iterator[tuple[int, str]]:
    """Yield a page's lines as Obsidian would write them, each with its number in the page."""
    outside_code = without_code_blocks(text).split("\n")
    lines = list(_outdented(text.split("\n"), outside_code))
    section, held = "", ""
    for number, line in enumerate(lines):
        start, rest = _parts(line)
        # The dash of a block whose first lines were left out goes to the first one that is shown.
        start, held = held if held and "-" not in start else start, ""
        if line.strip() and not outside_code[number].strip():
            yield number, start + rest
        elif mark := _SECTION.fullmatch(rest):
            kind, is_start = mark[2].lower(), mark[1].upper() == "BEGIN"
            section = kind if is_start else ""
            if kind in _CODE_SECTIONS:
                yield number, f"{start}````{_CODE_SECTIONS[kind] or mark[3] if is_start else ''}"
            elif is_start:
                yield number, start + (">" if kind in ("quote", "center", "verse") else f"> [!{kind}]")
            else:
                yield number, ""
        elif section in _CODE_SECTIONS:
            yield number, line
        elif _is_bookkeeping(rest):
            held = start if "-" in start else ""
        else:
            yield (
                number,
                start
                + ("> " if section else "")
                + _line(rest, is_first="-" in start)
                + _anchor(lines, number),
            )


def is_task(line: str) -> bool:
    return bool(_TASK.match(_parts(line)[1]))


def ticked(line: str, *, done: bool, page: str) -> str:
    """Return a task's line with the mark for done, or else with that for open which the page uses."""
    start, rest = _parts(line)
    if not (task := _TASK.match(rest)) or (task[1] == "DONE") == done:
        return line
    uses_later = re.search(r"- (?:LATER|NOW) ", page) and not re.search(r"- (?:TODO|DOING) ", page)
    return start + ("DONE" if done else "LATER" if uses_later else "TODO") + rest[task.end(1) :]


def _outdented(lines: list[str], outside_code: list[str]) -> Iterator[str]:
    """Move the blocks below a heading to the margin. Logseq writes it without a dash, so it is no item."""
    indent: str | None = None
    for line, prose in zip(lines, outside_code, strict=True):
        start = _parts(line)[0]
        if start.startswith("-"):
            indent = ""
        elif prose.strip() and not start:
            indent = None
        elif indent is None and "-" in start:
            indent = start.partition("-")[0]
        yield line.removeprefix(indent or "")


def _line(rest: str, *, is_first: bool) -> str:
    if found := _PROPERTY.fullmatch(rest):
        name, value = _key(found[1]), found[2] or ""
        value = ", ".join(f"[[{each}]]" for each in _names(value)) if name in ("tags", "alias") else value
        return f"<small>{name}: {_INLINE.sub(_inline, value)}</small>"
    if is_first and (task := _TASK.match(rest)):
        words = _INLINE.sub(_inline, rest[task.end() :])
        if task[1].startswith("CANCEL"):
            return f"<del>{words}</del>"
        state = "" if task[1] in ("TODO", "LATER", "DONE") else f"<kbd>{task[1]}</kbd> "
        return f"[{'x' if task[1] == 'DONE' else ' '}] {state}{words}"
    return _INLINE.sub(_inline, rest)


def _inline(found: re.Match[str]) -> str:
    value = found[found.lastgroup] if found.lastgroup else ""
    return {
        "page": f"![[{value}]]",
        "block": f"![[{value}#^{value}|Missing block]]",
        "labelled": f"[[{value}#^{value}|{found['label']}]]",
        "labelled_page": f"[[{value}|{found['label']}]]",
        "reference": f'<img class="reference" src="wiki:{value}#^{value}" alt="Missing block">',
        "address": f"<{value}>",
        "cloze": f"<mark>{value.partition(chr(92) * 2)[0].strip()}</mark>",
        "macro": f"`{found[0]}`",
        "marked": f"<mark>{value}</mark>",
        "size": "",
        "when": f"<small>{(found['planned'] or '').capitalize()}: {value}</small>",
    }.get(found.lastgroup or "", found[0])


def _anchor(lines: list[str], number: int) -> str:
    """Return the element that links to a block lead to, if the properties after this line give it an id."""
    for following in lines[number + 1 : number + 9]:
        start, rest = _parts(following)
        if "-" in start or not _is_bookkeeping(rest):
            break
        if ids := block_ids(following):
            return "" if lines[number].rstrip().endswith("|") else f' <span id="{ids[0]}"></span>'
    return ""


def _is_bookkeeping(rest: str) -> bool:
    found = _PROPERTY.fullmatch(rest)
    return bool(_HIDDEN.fullmatch(_key(found[1])) if found else _LOGBOOK.fullmatch(rest))


def _parts(line: str) -> tuple[str, str]:
    """Return a line's indent with its dash, and what follows."""
    found = _LINE.match(line)
    assert found
    return found[1], line[found.end(1) :]


def _key(name: str) -> str:
    return name.lower().replace("_", "-")


def _names(value: str) -> list[str]:
    """Return the pages that `tags::` or `alias::` names. A value in quotes names none."""
    return [] if value.startswith('"') else [linked or plain for linked, plain in _LISTED.findall(value)]
