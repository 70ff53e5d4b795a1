"""These pages list a file's versions, show what each changed, and restore one."""

from starlette.responses import Response

from pocketleaf.content.revisions.alignment import align
from pocketleaf.library import files
from pocketleaf.library.writing import rivals
from pocketleaf.memory.review import history
from pocketleaf.memory.review.history import ABSENT, History
from pocketleaf.web import raw
from pocketleaf.web.display import diffs
from pocketleaf.web.pages.review import redirect_back
from pocketleaf.web.visit import Visit

VERSIONS_PER_PAGE = 15


def show_history(visit: Visit) -> Response:
    past = History(visit.access, visit.access.original(visit.location))
    if wanted := visit.query.get("version"):
        return _show_version(visit, past, wanted)
    if wanted := visit.query.get("copy"):
        return raw.send(visit, past.copy(wanted).file)
    if past.current == ABSENT and not (past.items or past.copies):
        visit.access.source(past.location.source).stat(past.location.path)  # Says that there is no such file.
    start = visit.whole_number("from") or 0
    end = start + VERSIONS_PER_PAGE
    return visit.render(
        "history/rows.html" if visit.wants_fragment else "history/list.html",
        location=past.location,
        current=past.current,
        newest=past.items[0] if past.items else None,
        versions=[(each, past.diff_summary(each), past.before(each)) for each in past.items[start:end]],
        copies=past.copies,
        tag=files.file_tag(past.file) if past.file and past.copies else "",
        later=end if end < len(past.items) else None,
    )


def restore(visit: Visit) -> Response:
    if wanted := visit.form.get("copy"):
        visit.access.require_writable(visit.location)
        copy, seen = History(visit.access, visit.location).copy(wanted), visit.form.get("tag", "")
        rivals.replace_with(visit.access, visit.location, copy.file, seen, "Replaced by an earlier copy")
        return visit.redirect(visit.urls.page(visit.location))
    version, current = visit.form.get("version", ""), visit.form.get("current", "")
    return redirect_back(visit, history.restore(visit.access, visit.location, version, current))


def _show_version(visit: Visit, past: History, wanted: str) -> Response:
    item = past.item(wanted)
    before = past.before(item)
    # What a deletion took away is the version before it.
    kept = item if item.content else before
    now = None if past.current == ABSENT else past.current
    others = [each for each in past.items if each.content and each != item]
    against = past.item(chosen) if (chosen := visit.query.get("against")) else None
    offered = {"changes": before, "text": item.content, "now": now and item.content and now != item.content}
    views = [name for name, applies in offered.items() if applies]
    view = visit.query.get("view") if visit.query.get("view") in views else next(iter(views), "text")
    statements = past.statements(item.content)
    if against:
        older, newer = sorted((item, against), key=past.items.index, reverse=True)
        view, rows = (
            "",
            diffs.folded_rows(align(past.statements(older.content), past.statements(newer.content))),
        )
    elif view == "text":
        rows = diffs.shortened(diffs.rows_of(zip(statements, statements, strict=True)))
    else:
        other = before.content if before and view == "changes" else now
        rows = diffs.folded_rows(align(past.statements(other), statements))
    return visit.render(
        "history/version.html",
        location=past.location,
        current=past.current,
        before=before,
        version=item,
        kept=kept,
        others=others,
        against=against,
        views=views,
        view=view,
        rows=rows,
    )
