"""Try a recall, the origins' accuracy, and lifting a supersession."""

from starlette.responses import Response

from pocketleaf.agents import hook_events, wording
from pocketleaf.content.note import plain_words
from pocketleaf.library import files
from pocketleaf.memory.recall import obsolete, outcomes, selection
from pocketleaf.memory.recall.candidates import RecallFilter
from pocketleaf.web.visit import Visit


def try_recall(visit: Visit) -> Response:
    """Nothing is recorded: no agent was given these."""
    prompt, project = visit.query.get("q", "").strip(), visit.query.get("project", "").strip()
    request = hook_events.for_prompt(prompt, project)
    if visit.query.get("as") == "tool":
        request = selection.RecallRequest(prompt, RecallFilter(project=project))
    found = selection.recall(visit.access, request) if prompt else None
    return visit.render(
        "recall/trial_results.html" if visit.wants_fragment else "recall/trial.html",
        found=found,
        plain_words=plain_words,
        exact=wording.recalled(found) if found else "",
        accuracies=outcomes.accuracies(visit.access),
    )


def recall_again(visit: Visit) -> Response:
    entry = files.entry(visit.access, visit.request.path_params["id"])
    obsolete.lift(visit.access, entry)
    return visit.redirect(visit.urls.entry(entry))
