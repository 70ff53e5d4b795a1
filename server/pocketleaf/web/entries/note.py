"""This module shows a Markdown file that is a memory, an instruction, a decision or a diary's day."""

import re
from dataclasses import replace
from urllib.parse import quote

from markupsafe import Markup

from pocketleaf import previews
from pocketleaf.content.note import MARKDOWN_SUFFIXES, Note, without_code_blocks
from pocketleaf.content.revisions.statements import split
from pocketleaf.content.secrets import mask
from pocketleaf.content.text import reveal_invisible
from pocketleaf.content.vault import is_logseq
from pocketleaf.formats.instructions import locate
from pocketleaf.formats.reading.links import PATH_CELL, index_rows
from pocketleaf.formats.reading.markdown import in_agents_folder
from pocketleaf.memory.health.contents import unread_part
from pocketleaf.model import Entry, Kind
from pocketleaf.rendering.view import View, ViewRequest

_SERENA_LINK = re.compile(r"`mem:([^`\[\]|\n]+)`")


def view(entry: Entry, request: ViewRequest) -> View:
    """Show the file as it is now, which may be newer than its entry."""
    file = request.file
    by_person = entry.kind is Kind.DIARY and not entry.facts.agent and not in_agents_folder(file)
    if (by_person and not request.reveal) or file.text is None or file.text_is_partial:
        shown = previews.render(request)
        # Logseq calls a journal by its day, and not by its file's name.
        if is_logseq(request.vault) and "title" in shown.data:
            return replace(shown, data={**shown.data, "title": Markup("<h1>{}</h1>").format(entry.title)})
        return shown
    if file.location.suffix not in MARKDOWN_SUFFIXES:
        text = reveal_invisible(mask(file.text))
        return previews.render(replace(request, file=file.with_content(text.encode())))
    lines = _with_links(file.text, entry, request)
    size = entry.facts.index_size
    stop = size.first_unread_line if size else None
    mark = unread_part(size) if size and stop else ""
    if stop:
        lines.insert(stop - 1, f"\n{mark}\n")
    note = Note.parse(mask("\n".join(lines)))
    title = "" if Note({}, note.body).heading else "# " + re.sub(r"[^\w\s]", _as_entity, entry.title) + "\n\n"
    # A remembered statement is titled by its first sentence.
    body = note.body.lstrip().removeprefix(entry.title) if entry.facts.remembered_by else note.body
    shown = previews.render(replace(request, file=file.with_content((title + body).encode())))
    if "title" not in shown.data:
        return shown
    html = str(shown.data["html"])
    if stop:
        html = html.replace(f"<p>{mark}", f'<p class="stop" id="stop">{mark}')
    header = [each for each in split(mask(file.text)) if each.is_field] if request.reveal else []
    data = {"lead": note.field("description", "summary"), "html": Markup(html), "given_fields": header}
    return replace(shown, template="entries/text.html", data={**shown.data, **data})


def _as_entity(punctuation: re.Match[str]) -> str:
    return f"&#{ord(punctuation[0])};"


def _with_links(text: str, entry: Entry, request: ViewRequest) -> list[str]:
    """Return the lines with links for the files that agents name in tables, after `@` and after `mem:`."""
    lines, prose = text.split("\n"), without_code_blocks(text).split("\n")
    for index, (cells, column) in index_rows(prose):
        for number, cell in enumerate(cells):
            if number != column and (path := PATH_CELL.fullmatch(cell)):
                cells[number] = f"[{cell}]({quote(locate(request.file, path[1]))})"
        lines[index] = f"| {' | '.join(cells)} |"
    imports = "|".join(map(re.escape, entry.facts.imports))
    for index in (index for index, line in enumerate(prose) if "`mem:" in line or (imports and "@" in line)):
        lines[index] = _SERENA_LINK.sub(r"[[\1]]", lines[index])
        if imports:
            lines[index] = re.sub(rf"(?<!\S)@({imports})", r"[@\1](\1)", lines[index])
    return lines
