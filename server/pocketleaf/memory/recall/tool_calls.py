"""This module chooses the memories for a tool call: those whose cues name its command or its file."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from pocketleaf.catalog.recall_queries import CueRow
from pocketleaf.content.cues import Strength, ToolCall, quoted_cues
from pocketleaf.content.folder_paths import lineage
from pocketleaf.library.access import Access
from pocketleaf.memory.recall import feedback, passages
from pocketleaf.memory.recall.budget import RecalledMemory, in_force, with_short_runners_up, without_repeats
from pocketleaf.memory.recall.candidates import RecallFilter
from pocketleaf.memory.recall.relevance import Relevance
from pocketleaf.memory.recall.startup_files import loaded_digests
from pocketleaf.model import Entry

JUDGED = 8
_FITS = {Strength.QUOTED: 1.0, Strength.QUOTED_FIRST: 1.5, Strength.STATED: 2.0}


def named_cues(access: Access, call: ToolCall, working_folder: str) -> list[tuple[str, str]]:
    """Return the cues of any project that name this call, each with the key that it is stored under."""
    found = access.catalog.recall_queries.cues(call.keys)
    top = _project_folder(access, working_folder) if found and call.paths else ""
    return [(key, cue) for key, cue in found if call.matches(cue, top)]


def best_cues(access: Access, named: Sequence[tuple[str, str]], only: RecallFilter) -> list[CueRow]:
    """Return the best of these cues for each entry that has any, the surest and longest first."""
    matches: list[CueRow] = []
    for key, cue in named:
        rows = access.catalog.recall_queries.with_cue(key, cue, only.clues)
        # What several memories quote in passing, such as `git status`, is the subject of none of them.
        is_shared = len({row.digest for row in rows}) > 1
        matches += (row for row in rows if row.strength > Strength.QUOTED or not is_shared)
    best: dict[str, CueRow] = {}
    for row in sorted(matches, key=lambda row: (-row.strength, -len(row.cue), row.entry)):
        best.setdefault(row.entry, row)
    return list(best.values())


def memories_for(
    access: Access, cues: Sequence[CueRow], only: RecallFilter, agent: str, stops: Collection[str] = ()
) -> list[RecalledMemory]:
    """Return the memories that these cues lead to, the best first. `stops` are the ids marked Stop first."""
    judged = [row for place, row in enumerate(cues) if place < JUDGED or row.entry in stops]
    entries = access.catalog.entries.load([row.entry for row in judged])
    fits = []
    for row in judged:
        factor = feedback.factors(access, [row.entry], feedback.cue_evidence(row.cue)).get(row.entry, 1)
        if (entry := entries.get(row.entry)) and (factor or row.entry in stops):
            fit = _fit(entry, row)
            fits.append((entry, replace(fit, value=fit.value * (factor or 1))))
    memories = in_force(access, fits)
    loaded = loaded_digests(access, only, agent) if memories else set()
    stopping = [memory for memory in memories if memory.entry.id in stops]
    others = without_repeats((each for each in memories if each.entry.id not in stops), loaded)
    return [*stopping, *with_short_runners_up(list(others))]


def _fit(entry: Entry, row: CueRow) -> Relevance:
    quoting = [passage for passage in passages.passages_of(entry) if row.cue in quoted_cues(passage.text)]
    if row.strength is Strength.STATED:
        chosen = passages.excerpt(entry, () if passages.is_collection(entry) else quoting[:1])
    else:
        # An index's line may quote a command, but is no passage.
        chosen = passages.excerpt(entry, quoting[:1]) if quoting or not passages.is_collection(entry) else []
    # A line of a long file is one of many, wherever it stands.
    is_line = passages.is_collection(entry) and row.strength is not Strength.STATED
    return Relevance(_FITS[Strength.QUOTED if is_line else row.strength], chosen, [row.cue])


def _project_folder(access: Access, working_folder: str) -> str:
    """Return the top of the project as this agent sees it, which may be on another computer."""
    project = access.projects.at(working_folder)
    names = {path.rpartition("/")[2] for path in project.paths} if project else set()
    tops = (folder for folder in lineage(working_folder) if folder.rpartition("/")[2] in names)
    return next(tops, working_folder)
