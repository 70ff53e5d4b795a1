"""This page shows a file's words in each encoding, so that a person can choose the one that reads right."""

from starlette.responses import Response

from pocketleaf.errors import BadInput
from pocketleaf.library import files
from pocketleaf.library.status import wait_until_idle
from pocketleaf.memory.review.encodings import choose_encoding
from pocketleaf.previews import encodings
from pocketleaf.web.visit import Visit


def show_choices(visit: Visit) -> Response:
    location, member = visit.location, visit.query.get("member", "")
    visit.access.grant.require_right(location)
    file = encodings.shown_file(files.open_file(visit.access, location), member)
    current, samples = encodings.samples(file)
    return visit.render(
        "reader/encodings.html",
        location=location,
        name=file.location.name,
        member=member,
        current=current,
        samples=samples,
        back=_back(visit, visit.query.get("next", ""), member),
    )


def choose(visit: Visit) -> Response:
    form, member = visit.form, visit.form.get("member", "")
    if "encoding" not in form:
        raise BadInput("Name the encoding. An empty one has it guessed again.")
    visit.access.grant.require_right(visit.location)
    encodings.shown_file(files.open_file(visit.access, visit.location), member)  # Raises if it is missing.
    choose_encoding(visit.access, visit.location, member, form["encoding"])
    wait_until_idle(visit.access, 0.5)
    return visit.redirect(_back(visit, form.get("next", ""), member))


def _back(visit: Visit, wanted: str, member: str) -> str:
    return visit.urls.within_app(wanted) if wanted else visit.urls.page(visit.location, member=member or None)
