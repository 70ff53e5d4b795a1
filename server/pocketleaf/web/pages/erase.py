"""This page takes some words, says what erasing them would touch, and erases them."""

from starlette.responses import Response

from pocketleaf.content.erased import MAX_LENGTH
from pocketleaf.errors import BadInput
from pocketleaf.library.erasing.eraser import Survey
from pocketleaf.library.status import wait_until_idle
from pocketleaf.web.errors import render_form
from pocketleaf.web.visit import Visit

# A character takes up to twelve bytes in a form or in JSON.
MAX_BODY = 13 * MAX_LENGTH


def show_form(visit: Visit, error: Exception | None = None, survey: Survey | None = None) -> Response:
    eraser = visit.access.eraser()
    return render_form(
        visit,
        "erase/screen.html",
        error,
        survey=survey,
        erasures=eraser.erasures(),
        unfinished=eraser.is_unfinished,
    )


def erase(visit: Visit) -> Response:
    """Without `confirm`, only say what would be touched. The words travel in the body, so no log has them."""
    eraser, words = visit.access.eraser(), visit.form.get("text", "")
    try:
        if not visit.form.get("confirm"):
            return show_form(visit, survey=eraser.survey(words))
        survey = eraser.erase(words)
    except BadInput as error:
        return show_form(visit, error)
    wait_until_idle(visit.access, 3)
    return visit.render("erase/done.html", survey=survey)


def allow(visit: Visit) -> Response:
    visit.access.eraser().allow(visit.params["id"])
    return visit.redirect(visit.urls.to("/erase"))
