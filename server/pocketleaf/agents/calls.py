"""Carries out a tool for a caller."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from pocketleaf.agents import wording
from pocketleaf.agents.tools import TOOLS, Json
from pocketleaf.errors import NotFound
from pocketleaf.library.access import Access
from pocketleaf.memory.recall import listings, outcomes, remembering, selection
from pocketleaf.memory.recall.candidates import RecallFilter
from pocketleaf.memory.recall.weights import Weight, WeightLookup
from pocketleaf.model import Entry, Kind, Page


@dataclass(frozen=True)
class Caller:
    access: Access
    conversation: str

    @property
    def name(self) -> str:
        return self.access.token.name if self.access.token else "Agent"


def call(caller: Caller, tool: str, given: Mapping[str, Any]) -> str:
    """The answer as an agent reads it."""
    if tool not in TOOLS:
        raise NotFound(f"There is no tool called {tool}. There are: {', '.join(TOOLS)}.")
    return _ANSWERS[tool](caller, TOOLS[tool].read(given))


def recall(caller: Caller, given: Json) -> selection.Recalled:
    recall_filter = RecallFilter(_kinds(given), given["project"] or "", given["namespace"] or "")
    found = selection.recall(
        caller.access, selection.RecallRequest(given["query"], recall_filter, given["budget"], given["limit"])
    )
    selection.log_recall(caller.access, found, caller.name)
    return found


def remember(caller: Caller, given: Json) -> remembering.Remembered:
    fields: Json = given | {"kind": Kind(given["kind"])}
    optional = {name: value for name, value in fields.items() if value is not None}
    saying = remembering.NewMemory(by=caller.name, conversation=caller.conversation, **optional)
    return remembering.remember(caller.access, saying)


def report_outcome(caller: Caller, given: Json) -> tuple[Entry, Weight]:
    note, context = given["note"] or "", given["context"] or ""
    entry = outcomes.report(caller.access, given["id"], given["success"], note, context, caller.name)
    return entry, WeightLookup(caller.access, [entry]).of(entry)


def _search(caller: Caller, given: Json) -> str:
    page, complete = listings.found(caller.access, given["query"], *_listing(given))
    return wording.listed(page, complete=complete)


def _read(caller: Caller, given: Json) -> str:
    if given["around"]:
        return wording.listed(Page(listings.around(caller.access, given["id"])))
    return wording.read(listings.read(caller.access, given["id"], given["page"]))


def _listing(given: Json) -> tuple[list[str], list[Kind], str | None, int]:
    return [given["source"]] if given["source"] else [], _kinds(given), given["cursor"], given["limit"]


def _kinds(given: Json) -> list[Kind]:
    return [Kind(given["kind"])] if given["kind"] else []


_ANSWERS: dict[str, Callable[[Caller, Json], str]] = {
    "search": _search,
    "recent": lambda caller, given: wording.listed(listings.recent(caller.access, *_listing(given))),
    "read": _read,
    "recall": lambda caller, given: wording.recalled(recall(caller, given)),
    "remember": lambda caller, given: wording.remembered(remember(caller, given)),
    "report_outcome": lambda caller, given: wording.reported(*report_outcome(caller, given)),
}
