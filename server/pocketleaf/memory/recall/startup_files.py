"""An agent loads some files by itself at every start, so the hook never repeats what they say."""

from pocketleaf.library.access import Access
from pocketleaf.memory.recall.candidates import RecallFilter
from pocketleaf.memory.recall.passages import Passage, is_index, statements_of
from pocketleaf.memory.review.queue import review_statuses, tracked_entry
from pocketleaf.model import Entry, entry_id

# These read AGENTS.md, which names no agent.
_READ_AGENTS_FILE = ("Codex", "Cursor")
_WITH_OWN_FILES = ("Claude Code", "Codex", "Gemini CLI", "Cursor")
_MAX_FILES = 40


def may_read(agent: str, entry: Entry) -> bool:
    """Tell whether an agent may come across an entry's file, as it won't in another agent's folder."""
    return entry.facts.agent == agent or entry.facts.agent not in _WITH_OWN_FILES


def loaded_digests(access: Access, only: RecallFilter, agent: str) -> set[str]:
    """Return the digests of the statements that an agent has from its own files in this project."""
    if not agent or only.clues is None:
        return set()
    owners = [agent, ""] if agent in _READ_AGENTS_FILE else [agent]
    load = access.catalog.entries.load
    files = load(access.catalog.recall_queries.read_at_startup(owners, only.clues)[:_MAX_FILES])
    files = {
        one: file
        for one, file in files.items()
        if access.is_on_askers_computer(file.location.source)
        if not is_index(file) or _is_projects_index(file)
    }
    imported = (file.location.resolve(path) for file in files.values() for path in file.facts.imports)
    files |= load([entry_id(location) for location in imported if location][:_MAX_FILES])
    # The agent's copy of an amended file lacks the person's corrections.
    amended = (
        [one for one, status in review_statuses(access, list(files)).items() if status.amended]
        if files
        else []
    )
    corrected = {
        one: [edit.new.text for edit in tracked_entry(access, one).unwritten if edit.new] for one in amended
    }
    return {
        passage.digest
        for one, file in files.items()
        for passage in _loaded_part(file)
        if not any(words in passage.text for words in corrected.get(one, ()))
    }


def _is_projects_index(index: Entry) -> bool:
    """Tell whether a MEMORY.md lies where an agent looks, unlike a copy or the one that Capture makes."""
    return bool(index.facts.project) and "agent-memory" not in index.location.path


def _loaded_part(file: Entry) -> list[Passage]:
    stop = file.facts.index_size.first_unread_line if file.facts.index_size else None
    read = "\n".join(file.text.split("\n")[: stop - 1]) if stop else ""
    return [each for each in statements_of(file) if not stop or each.text in read]
