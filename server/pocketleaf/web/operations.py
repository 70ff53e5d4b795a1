"""A request that takes long can be watched and stopped, and its answer outlasts a proxy's patience."""

import time
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from functools import wraps

from starlette.responses import JSONResponse, Response

from pocketleaf.errors import BadInput, NotFound
from pocketleaf.library.writing.progress import Progress, reporting_to
from pocketleaf.web.visit import Visit

KEEP_SECONDS = 600
MAX_ID_LENGTH = 64


@dataclass
class _Operation:
    progress: Progress = field(default_factory=Progress)
    outcome: Response | Exception | None = None
    ended: float | None = None


# By account and id. An account sees only its own.
_operations: dict[tuple[int, str], _Operation] = {}


def watched(handler: Callable[[Visit], Response]) -> Callable[[Visit], Response]:
    """Run a handler as an operation if the header Pocketleaf-Operation gives it an id."""

    @wraps(handler)
    def run(visit: Visit) -> Response:
        if not (name := visit.request.headers.get("pocketleaf-operation")):
            return handler(visit)
        if len(name) > MAX_ID_LENGTH:
            raise BadInput(f"An operation's id can have at most {MAX_ID_LENGTH} characters.")
        _forget_old()
        operation = _operations[visit.access.account.id, name] = _Operation()
        try:
            with reporting_to(operation.progress):
                operation.outcome = response = handler(visit)
        except Exception as error:
            operation.outcome = error
            raise
        finally:
            operation.ended = time.monotonic()
        return response

    return run


def show(visit: Visit) -> Response:
    """Answer with how far the operation is, or once it has ended, as its own request was answered."""
    operation = _find(visit)
    if isinstance(operation.outcome, Exception):
        raise operation.outcome
    if operation.outcome:
        return Response(operation.outcome.body, operation.outcome.status_code, media_type="application/json")
    return JSONResponse({"progress": asdict(operation.progress)}, 202)


def stop(visit: Visit) -> Response:
    _find(visit).progress.stopped = True
    return JSONResponse({})


def _find(visit: Visit) -> _Operation:
    if not (operation := _operations.get((visit.access.account.id, visit.params["id"]))):
        raise NotFound("Pocketleaf does not know how this ended. Look at the files to see.")
    return operation


def _forget_old() -> None:
    for key, operation in list(_operations.items()):
        if operation.ended and time.monotonic() - operation.ended > KEEP_SECONDS:
            _operations.pop(key, None)
