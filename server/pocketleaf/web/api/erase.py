"""This route says what erasing some words would touch, or erases them."""

from collections.abc import Iterable

from starlette.responses import JSONResponse, Response

from pocketleaf.errors import BadInput
from pocketleaf.library.status import wait_until_idle
from pocketleaf.model import Location
from pocketleaf.web.visit import Visit


def erase(visit: Visit) -> Response:
    eraser, body = visit.access.eraser(), visit.json()
    words, confirm = body.get("text"), body.get("confirm", False)
    if not (isinstance(words, str) and isinstance(confirm, bool)):
        raise BadInput('Give the words as "text", and "confirm": true to erase them.')
    survey = eraser.erase(words) if confirm else eraser.survey(words)
    if confirm:
        wait_until_idle(visit.access, 3)
    return JSONResponse(
        {
            "erased": confirm,
            "touches": survey.counts and survey.counts._asdict(),
            "former_states": survey.former_states,
            "originals": _places(survey.originals.files),
            "trashed": _places(survey.originals.trashed),
            "names": _places(survey.names),
            "clones": survey.originals.clones,
            "settings": survey.settings,
            "other_files": survey.other_files,
            "unchecked": survey.originals.unchecked,
        }
    )


def _places(locations: Iterable[Location]) -> list[dict[str, str]]:
    return [{"source": each.source, "path": each.path} for each in locations]
