"""These functions write a new memory where its project's agent reads it, or else beside `remember`'s."""

import re
from dataclasses import dataclass
from urllib.parse import quote

from pocketleaf.catalog.memory_queries import EntryFilter
from pocketleaf.content import folder_paths, front_matter
from pocketleaf.content.revisions.wording import Wording
from pocketleaf.content.text import one_line
from pocketleaf.formats.memory.claude_code import INDEX
from pocketleaf.formats.reading.markdown import title_and_rest
from pocketleaf.library import writing
from pocketleaf.library.access import Access
from pocketleaf.memory.learning.tables import DESCRIPTION_LENGTH, Suggestion
from pocketleaf.memory.recall import remembering
from pocketleaf.memory.review import decide
from pocketleaf.memory.review.decide import DecisionTransaction
from pocketleaf.model import Entry, Kind, Location

_CLAUDE = "Claude Code"
_WORDS_IN_NAME = 5


@dataclass(frozen=True)
class NewFile:
    location: Location
    text: str
    # The index that gets a line for it, and that line.
    index: Location | None = None
    line: str = ""


def plan(access: Access, suggestion: Suggestion, conversation: Entry | None, origin: str) -> NewFile:
    """Work out the file for a new memory, decision or skill that was learned in a conversation."""
    title, description = suggestion.title, suggestion.description
    words = re.findall(r"[^\W_]+", title.casefold())[:_WORDS_IN_NAME]
    session = conversation.facts.session if conversation else ""
    cues = {"when": list(suggestion.when), "before": list(suggestion.before)}
    if suggestion.kind is Kind.SKILL and (folder := _skills_folder(access, suggestion, conversation)):
        name = "-".join(words)[:60] or "skill"
        location = _free(access, folder, f"{name}{{}}/SKILL.md")
        fields: dict[str, object] = {"name": location.parent.name, "description": description, **cues}
        return NewFile(location, _with_header(fields, suggestion.text))
    if suggestion.kind is not Kind.SKILL and (index := _index(access, suggestion, conversation)):
        memory_type = "project" if suggestion.kind is Kind.DECISION else "feedback"
        location = _free(access, index.parent, f"{memory_type}_{'_'.join(words)[:60]}{{}}.md")
        fields = {
            "name": title,
            "description": description,
            "type": memory_type,
            **cues,
            "originSessionId": session,
        }
        rest = title_and_rest(suggestion.text)[1]
        hook = f" — {one_line(rest, DESCRIPTION_LENGTH)}" if rest else ""
        line = f"- [{title.replace('[', '(').replace(']', ')')}]({quote(location.name)}){hook}"
        return NewFile(location, _with_header(fields, suggestion.text), index, line)
    memory = remembering.NewMemory(
        suggestion.text,
        origin,
        "",
        suggestion.kind,
        suggestion.project_name,
        when=suggestion.when,
        before=suggestion.before,
    )
    return NewFile(*remembering.new_file(access, memory, suggestion.project, session))


def write(transaction: DecisionTransaction, file: NewFile) -> None:
    transaction.create(file.location, file.text.encode())
    if not file.index:
        return
    if not writing.exists(transaction.access, file.index):
        transaction.create(file.index, f"{file.line}\n".encode())
        return
    index = decide.read_again(transaction.access, file.index)
    above = index.current.text.rstrip("\n")
    gap = "" if not above else "\n" if above.rpartition("\n")[2].lstrip().startswith(("- ", "* ")) else "\n\n"
    decide.carry_out(transaction, [index.reword(Wording(f"{above}{gap}{file.line}\n"))])


def _index(access: Access, suggestion: Suggestion, conversation: Entry | None) -> Location | None:
    """Return the index that the project's agent loads, or would load, if that may be written."""
    if not (projects := access.projects.matching(suggestion.project) if suggestion.project else []):
        return None
    agent = conversation.facts.agent if conversation else ""
    only = EntryFilter([Kind.MEMORY], projects[0].clues, agent or None, type="index")
    indexes = [each.location for each in access.catalog.memory_queries.entries(only, None, 20)]
    # A subagent's memory has an index too.
    places = [each for each in indexes if each.parent.name == "memory"]
    if conversation and agent == _CLAUDE and conversation.project == projects[0]:
        folder = conversation.location.parent
        if folder.path and folder_paths.is_encoded(folder.name):
            own = folder.parent.child(f"{folder_paths.without_worktree(folder.name)}/memory/{INDEX}")
            places = [*(each for each in places if each.source == own.source), own, *places]
    return next((each for each in places if each in access.writable), None)


def _skills_folder(access: Access, suggestion: Suggestion, conversation: Entry | None) -> Location | None:
    if not conversation or conversation.facts.agent != _CLAUDE:
        return None
    if suggestion.project:
        repositories = (
            each for project in access.projects.matching(suggestion.project) for each in project.repositories
        )
        folders = [each.child(".claude/skills") for each in repositories]
    else:
        projects = conversation.location.parent.parent
        folders = [projects.parent.child("skills")] if projects.path.rpartition("/")[2] == "projects" else []
    return next((each for each in folders if each.child("any/SKILL.md") in access.writable), None)


def _free(access: Access, folder: Location, pattern: str) -> Location:
    names = (folder.child(pattern.format(f"-{number}" if number > 1 else "")) for number in range(1, 1000))
    return next(each for each in names if not writing.exists(access, each))


def _with_header(fields: dict[str, object], text: str) -> str:
    given = {name: value for name, value in fields.items() if value}
    return f"---\n{front_matter.dump(given)}---\n\n{text}\n"
