"""This route lists conversations with their digests."""

from starlette.responses import JSONResponse, Response

from pocketleaf.catalog.memory_queries import EntryFilter
from pocketleaf.conversation_facts import Quote, Run, Sourced
from pocketleaf.library import conversations
from pocketleaf.library.conversations import Conversation
from pocketleaf.model import Kind
from pocketleaf.web.api import items
from pocketleaf.web.api.items import Json
from pocketleaf.web.display.times import local
from pocketleaf.web.entries.conversation.digest import message_url
from pocketleaf.web.visit import Visit


def list_conversations(visit: Visit) -> Response:
    access, project = visit.access.only(visit.values("source")), visit.project
    entry_filter = EntryFilter([Kind.TRANSCRIPT], project=project.clues if project else None)
    page = conversations.latest(access, entry_filter, visit.cursor, visit.limit)
    return JSONResponse(items.page((_item(visit, each) for each in page.items), page.next))


def _item(visit: Visit, conversation: Conversation) -> Json:
    entry, digest = conversation.entry, conversation.digest

    def origin(fact: Sourced) -> Json:
        time = None if fact.time is None else local(fact.time, visit.now).isoformat()
        return {"time": time, "message": message_url(visit, conversation, fact)}

    def run(last: Run | None) -> Json | None:
        return {"command": last.command, "failed": last.failed} | origin(last) if last else None

    return items.item(entry, visit.urls, visit.now) | {
        "project": entry.project_name,
        "agent": entry.facts.agent,
        "asked": _text(digest.asked),
        "outcome": _text(digest.outcome),
        "state": conversations.state_of(conversation, visit.now.timestamp()),
        "question": _text(digest.question),
        "active_seconds": round(digest.active_seconds),
        "files_changed": [file.path for file in digest.files],
        "commits": [{"hash": each.hash, "subject": each.subject} | origin(each) for each in digest.commits],
        "pull_requests": [
            {"url": each.url, "title": each.title} | origin(each) for each in digest.pull_requests
        ],
        "last_test": run(digest.last_test),
        "last_command": run(digest.last_command),
        "learned": [memory.id for memory in conversations.learned(visit.access, conversation)],
        "subagent": digest.subagent,
        "subagents": [each.id for each in conversation.subagents],
    }


def _text(quote: Quote | None) -> str:
    return quote.text if quote else ""
