"""Reads real files through the formats."""

import json
from dataclasses import dataclass, replace
from types import SimpleNamespace

from pocketleaf import formats
from pocketleaf.formats import transcripts
from pocketleaf.formats.format import Bookmark, Notice
from pocketleaf.model import Entry
from tests.support.files import local_source, write

# Made up, and put together here so that no scanner takes this file for a leak.
API_KEY = "sk-" + "ant-api03-Zq8" * 3
PRIVATE_KEY = "-----BEGIN {0}-----\n{1}\n{1}\n-----END {0}-----".format(
    "OPENSSH PRIVATE KEY", "b3BlbnNzaC1r" * 5
)


@dataclass
class Read:
    format: str
    items: list

    @property
    def entries(self):
        """Without parts. Of two with one key, the later counts."""
        return list(
            {item.key: item for item in self.items if isinstance(item, Entry) and not item.part}.values()
        )

    @property
    def entry(self):
        (only,) = self.entries
        return only

    @property
    def parts(self):
        return [item for item in self.items if isinstance(item, Entry) and item.part]

    @property
    def notices(self):
        return [item.text for item in self.items if isinstance(item, Notice)]

    @property
    def bookmark(self):
        (only,) = (item for item in self.items if isinstance(item, Bookmark))
        return Bookmark(json.loads(json.dumps(only.state)))


def read(root, path, content=None):
    if content is not None:
        write(root, path, content if isinstance(content, str | bytes) else json.dumps(content, indent=2))
    file = local_source(root).open(path)
    found = formats.format_of(file)
    return Read(found.name, list(found.read(file)))


def as_listed(root, path):
    """A file as the worker opens it, which knows the source's other files."""

    def paths_matching(_, pattern):
        return [str(each.relative_to(root)) for each in root.rglob(pattern)]

    return replace(local_source(root).open(path), listing=SimpleNamespace(paths_matching=paths_matching))


def grown(root, path, pieces):
    """A transcript's entries by key, after it was read as the worker does for each piece that was added."""
    content, entries, last = b"", {}, None
    for piece in pieces:
        content += piece
        write(root, path, content)
        file = local_source(root).open(path)
        if not transcripts.FORMAT.recognises(file):
            continue
        if not (reading := last and transcripts.FORMAT.resume(file, last.bookmark)):
            entries, reading = {}, transcripts.FORMAT.read(file)
        last = Read("transcript", list(reading))
        entries |= {entry.key: entry.facts for entry in (*last.parts, last.entry)}
    return entries


def jsonl(*records):
    return "".join(f"{json.dumps(record)}\n" for record in records)


def topic(name, body, memory_type="feedback", **more):
    """A topic file of Claude Code's memory."""
    nested = "".join(f"  {field}: {value}\n" for field, value in {"type": memory_type, **more}.items())
    return f"---\nname: {name}\ndescription: About {name}\nmetadata:\n{nested}---\n\n{body}\n"


def claude(role, content, time="2026-03-14T09:00:00Z", **more):
    """A line of a Claude Code transcript."""
    about = {"sessionId": "s-1", "cwd": "/home/u/parent/my-app", "gitBranch": "main", "parentUuid": None}
    return about | {"type": role, "timestamp": time, "message": {"role": role, "content": content}} | more


def linked(parent, **records):
    """Lines of a Claude Code transcript with these ids, each the parent of the next."""
    parents = [parent, *records]
    return [
        record | {"uuid": own, "parentUuid": parents[n]} for n, (own, record) in enumerate(records.items())
    ]


def tool(name, arguments, output, call="t1", failed=False, **more):
    """A call and its result."""
    return (
        claude("assistant", [{"type": "tool_use", "id": call, "name": name, "input": arguments}], **more),
        claude(
            "user",
            [{"type": "tool_result", "tool_use_id": call, "content": output, "is_error": failed}],
            **more,
        ),
    )


def shell(command, output, **more):
    return tool("Bash", {"command": command}, output, **more)


def edit(path, before, after, **more):
    return tool("Edit", {"file_path": path, "old_string": before, "new_string": after}, "Done.", **more)


def codex(line_type, time="2026-03-14T09:00:00Z", **payload):
    """A line of a Codex transcript."""
    return {"timestamp": time, "type": line_type, "payload": payload}


def long_talk(turns, start=0):
    return jsonl(
        *(
            record
            for turn in range(start, start + turns)
            for record in (
                claude("user", f"Question q{turn}q about the watering plan"),
                *tool("Bash", {"command": f"probe {turn}"}, "moisture ok\n" * 40, call=f"t{turn}"),
                claude("assistant", [{"type": "text", "text": f"Answer a{turn}a. " + "Soil is damp. " * 20}]),
            )
        )
    )
