"""These pages show what the language model reads and did, and give its answer to a question."""

from functools import partial

from starlette.responses import Response

from pocketleaf.errors import PocketleafError
from pocketleaf.memory.learning.model import reflector, sources
from pocketleaf.model import Entry
from pocketleaf.web.pages.search import request_of
from pocketleaf.web.visit import Visit

# This much of a quote finds its place in the file.
_LINKED_WORDS = 8


def show_model(visit: Visit) -> Response:
    if not (model := visit.access.language_model):
        return visit.render("model/screen.html", model=None)
    from pocketleaf.memory.learning.model.overview import overview  # It loads pydantic.

    template = "model/work.html" if visit.wants_fragment else "model/screen.html"
    return visit.render(template, model=model, work=overview(visit.access))


def choose_sources(visit: Visit) -> Response:
    sources.choose(visit.access, [name for name in visit.access.readable if f"source:{name}" in visit.form])
    return visit.redirect(visit.urls.to("/model", saved=1))


def reflect_now(visit: Visit) -> Response:
    visit.access.require_language_model()
    reflector.ask_for_run(visit.access)
    return visit.redirect(visit.urls.to("/model"))


def ask(visit: Visit) -> Response:
    """Answer the search in the address. It is posted, so that no link or prefetch spends the budget."""
    model, asked = visit.access.require_language_model(), request_of(visit)
    from pocketleaf.memory.learning.model import questions  # It loads pydantic.

    answer, problem = None, ""
    try:
        answer = questions.answer(visit.access, asked)
    except PocketleafError as error:
        problem = str(error)
    return visit.render(
        "model/answer.html" if visit.wants_fragment else "model/answer_page.html",
        model=model,
        question=asked.text,
        answer=answer,
        problem=problem,
        url_of=partial(_url_of, visit),
    )


def _url_of(visit: Visit, entry: Entry, quote: str) -> str:
    words = quote.replace('"', " ").split()[:_LINKED_WORDS]
    return visit.urls.entry(entry, q=f'"{" ".join(words)}"') + "#match"
