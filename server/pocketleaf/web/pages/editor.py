"""These routes serve the editor and its preview, and tick a task in the reading view."""

from dataclasses import asdict
from typing import Any

from starlette.responses import JSONResponse, Response

from pocketleaf import previews
from pocketleaf.content.editable import Editable, NotEncodable, changed_runs
from pocketleaf.content.file import MAX_TEXT_BYTES
from pocketleaf.content.note import MARKDOWN_SUFFIXES
from pocketleaf.errors import BadInput, NotFound, PocketleafError
from pocketleaf.facts import IndexSize
from pocketleaf.formats.memory.claude_code import MAX_INDEX_BYTES, MAX_INDEX_LINES
from pocketleaf.library import files, notes, writing
from pocketleaf.library.status import wait_until_idle
from pocketleaf.library.writing import editing, organising
from pocketleaf.library.writing.editing import EditConflict
from pocketleaf.model import Node, NodeType
from pocketleaf.rendering.view import ViewRequest, whole_number
from pocketleaf.web.errors import status_of
from pocketleaf.web.visit import Visit

# The form holds two texts, and its encoding may make each several times larger.
MAX_BODY = 10 * MAX_TEXT_BYTES
MAX_TYPED = 200


def show_editor(visit: Visit) -> Response:
    writing.require_writable(visit.access, visit.location)
    try:
        current = writing.read_text(visit.access, visit.location)
    except NotFound:
        # A file that was deleted meanwhile opens too, so that its draft can be recovered.
        return _render_editor(visit, "", "")
    return _render_editor(visit, current.text, current.version, encoding=current.legacy_encoding)


def new_file(visit: Visit) -> Response:
    """Return the editor's address for a new file. Nothing is written before the first save."""
    location = organising.with_ending(organising.named(visit.location, visit.query.get("name", "")), ".md")
    return JSONResponse({"url": visit.urls.to(f"/edit/{organising.free_name(visit.access, location)}")})


def save(visit: Visit) -> Response:
    form = visit.form
    if "text" not in form or "version" not in form:
        raise BadInput("A save needs the text, and the version that it replaces.")
    try:
        return _apply_choice(visit, form["text"], form.get("choice", ""))
    except PocketleafError as error:
        offer = isinstance(error, NotEncodable)
        if visit.wants_json:
            return JSONResponse({"error": str(error), "offer_utf8": offer}, status_of(error))
        return _render_editor(
            visit, form["text"], form["version"], status_of(error), error=str(error), offer_utf8=offer
        )


def preview(visit: Visit) -> Response:
    location = visit.location
    node = Node(location.name, NodeType.FILE, modified=visit.now.timestamp())
    source = writing.require_writable(visit.access, location)
    draft = source.file(location.path, node).with_content(visit.form.get("text", "").encode())
    view = previews.render(notes.in_context(visit.access, ViewRequest(draft, visit.urls)))
    return visit.render(view.template, view=view, location=location, node=draft.node)


def suggest(visit: Visit) -> Response:
    """Complete a link or a tag that is being typed in a note."""
    complete = notes.tag_suggestions if "tag" in visit.query else notes.link_suggestions
    typed = visit.query.get("tag", visit.query.get("link", ""))[:MAX_TYPED]
    return JSONResponse({"items": list(map(asdict, complete(visit.access, visit.location, typed)))})


def tick(visit: Visit) -> Response:
    form = visit.form
    try:
        task, position, among = form["task"], int(form["position"]), int(form["among"])
    except (KeyError, ValueError):
        raise BadInput("Name the task, its position, and among how many of its name it stands.") from None
    editing.tick(visit.access, visit.location, task, position, among, done=form.get("done") == "true")
    return JSONResponse({})


def _apply_choice(visit: Visit, text: str, choice: str) -> Response:
    access, location, form = visit.access, visit.location, visit.form
    # The file may have been moved while it was open here.
    if (opened := whole_number(form.get("last_move", ""))) is not None:
        location = files.followed(access, location, opened)
    if choice == "beside":
        return _leave(visit, visit.urls.page(editing.save_beside(access, location, text)))
    if choice == "theirs":
        editing.set_aside(access, location, text)
        return _leave(visit, visit.urls.page(location))
    # UTF-8 is offered during a clash only after Overwrite with mine has failed for the encoding.
    overruling = choice == "mine" or (choice == "utf8" and "theirs" in form)
    result = editing.save(
        access,
        location,
        text,
        form.get("theirs", "") if overruling else form["version"],
        start=form.get("start"),
        overruling=overruling,
        as_utf8=choice == "utf8",
    )
    if isinstance(result, Editable):
        return _leave(visit, visit.urls.page(location), result.version)
    return _show_conflict(visit, text, result)


def _leave(visit: Visit, url: str, version: str = "") -> Response:
    wait_until_idle(visit.access, 0.5)
    return JSONResponse({"url": url, "version": version}) if visit.wants_json else visit.redirect(url)


def _show_conflict(visit: Visit, text: str, clash: EditConflict) -> Response:
    mine, theirs = text.replace("\r\n", "\n"), clash.theirs.text if clash.theirs else ""
    sides = {"theirs": changed_runs(theirs, mine), "mine": changed_runs(mine, theirs)}
    if not visit.wants_json:
        return _render_editor(visit, text, visit.form["version"], 409, clash=clash, sides=sides)
    html = visit.site.templates.get_template("writing/conflict.html").render(clash=clash, sides=sides)
    answer = {"html": html, "merged": clash.merged, "theirs": theirs}
    return JSONResponse({"error": "The file has changed meanwhile.", **answer}, 409)


def _render_editor(visit: Visit, text: str, version: str, status_code: int = 200, **more: Any) -> Response:
    defaults: dict[str, Any] = {"clash": None, "error": "", "offer_utf8": False, "encoding": None}
    return visit.render(
        "writing/editor.html",
        status_code=status_code,
        location=visit.location,
        text=text,
        version=version,
        last_move=visit.form.get("last_move") or files.last_move(visit.access),
        markdown=visit.location.suffix in MARKDOWN_SUFFIXES,
        index_limit=_index_limit(visit),
        **defaults | more,
    )


def _index_limit(visit: Visit) -> IndexSize | None:
    """Return how much of this file its agent loads, if that has a limit."""
    entry = files.known(visit.access, visit.location).entry
    size = entry.facts.index_size if entry else None
    return size and IndexSize(MAX_INDEX_LINES, MAX_INDEX_BYTES, size.first_unread_line)
