"""These pages try a recall, and change when a memory is recalled: its cues, its marks and its verdicts."""

from starlette.responses import Response

from pocketleaf.agents import hook, replies
from pocketleaf.agents.events import read_event
from pocketleaf.content.note import plain_words
from pocketleaf.errors import BadInput
from pocketleaf.library import files
from pocketleaf.memory.recall import cues, explanations, feedback, obsolete, outcomes, selection, tool_calls
from pocketleaf.memory.recall.budget import Recalled, within_budget
from pocketleaf.memory.recall.candidates import RecallFilter
from pocketleaf.memory.recall.cues import Always, RuleMarks
from pocketleaf.memory.recall.log import Verdicts
from pocketleaf.web.errors import render_form
from pocketleaf.web.visit import Visit

_VERDICTS = {"helped": True, "wrong": False, "": None}


def try_recall(visit: Visit) -> Response:
    """Show what an agent would get. Nothing is recorded, as no agent was given it."""
    text = visit.query.get("q", "").strip()
    found = selection.with_completeness(visit.access, _recall(visit, text)) if text else None
    return visit.render(
        "recall/trial_results.html" if visit.wants_fragment else "recall/trial.html",
        found=found,
        plain_words=plain_words,
        exact=replies.format_recall(found) if found else "",
        accuracies=outcomes.accuracies(visit.access),
        project_names=[] if visit.wants_fragment else [each.name for each in visit.access.projects.listed()],
    )


def recall_again(visit: Visit) -> Response:
    entry = files.entry(visit.access, visit.params["id"])
    obsolete.lift(visit.access, entry)
    return visit.redirect(visit.urls.entry(entry))


def save_cues(visit: Visit) -> Response:
    form, entry = visit.form, files.entry(visit.access, visit.params["id"])
    if form.get("always", Always.NEVER) not in list(Always):
        raise BadInput(f"always has to be one of: {', '.join(Always)}.")
    marks = RuleMarks(Always(form.get("always", Always.NEVER)), "stop_first" in form)
    try:
        cues.edit(
            visit.access,
            entry.id,
            form.get("when", "").splitlines(),
            form.get("before", "").splitlines(),
            marks,
        )
    except BadInput as error:
        if not (ranking := explanations.explain(visit.access, entry)):
            raise
        return render_form(visit, "recall/cues_refused.html", error, entry=entry, ranking=ranking)
    return visit.redirect(f"{visit.urls.entry(entry)}#cues")


def judge(visit: Visit) -> Response:
    session, verdict = visit.form.get("session", ""), visit.form.get("verdict", "")
    if verdict not in _VERDICTS:
        raise BadInput("verdict has to be helped, wrong or empty.")
    feedback.judge(visit.access, visit.params["id"], session, _VERDICTS[verdict])
    if visit.wants_fragment:
        given = next(
            each for each in feedback.given_in(visit.access, session) if each.entry.id == visit.params["id"]
        )
        return visit.render("recall/verdict.html", given=given, session=session)
    conversations = visit.access.catalog.conversations.of_sessions([session])
    return visit.redirect(
        visit.urls.page(conversations[0].location, all="given") + "#given"
        if conversations
        else visit.urls.to("/")
    )


def clear_verdicts(visit: Visit) -> Response:
    entry = files.entry(visit.access, visit.params["id"])
    Verdicts(visit.access.grant).clear(entry.id)
    return visit.redirect(visit.urls.entry(entry))


def _recall(visit: Visit, text: str) -> Recalled:
    access, way = visit.access, visit.query.get("as")
    only = RecallFilter.named(access, visit.query.get("project", "").strip())
    if way == "tool":
        return selection.recall(access, selection.RecallRequest(text, only))
    if way != "call":
        return selection.recall(access, hook.prompt_request(text, only))
    # One word may be a command or a file.
    tools = (("Bash", "command"), ("Write", "file_path"))[: 1 if " " in text else 2]
    events = (
        read_event({"hook_event_name": "PreToolUse", "tool_name": tool, "tool_input": {key: text}})
        for tool, key in tools
    )
    named = [cue for event in events for cue in tool_calls.named_cues(access, event.call, "")]
    found = tool_calls.best_cues(access, named, only)
    return within_budget(tool_calls.memories_for(access, found, only, ""), hook.BUDGET, hook.LIMIT)
