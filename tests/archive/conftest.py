import json
import os

import pytest

from pocketleaf.backends import open_source
from pocketleaf.content import erased
from pocketleaf.settings import Settings, SourceSettings
from tests.support.files import write

DAY = 86400
TALK = "projects/-home-u-api/talk.jsonl"


@pytest.fixture(autouse=True)
def _nothing_stays_erased():
    yield
    erased.use(())


def conversation(*texts, session="talk", **fields):
    shared = {"sessionId": session, "cwd": "/home/u/api", "timestamp": "2026-01-05T10:00:00.000Z", **fields}
    return "".join(
        json.dumps({"type": role, "uuid": f"u{number}", **shared, "message": {"role": role, "content": text}})
        + "\n"
        for number, text in enumerate(texts)
        for role in [("user", "assistant")[number % 2]]
    )


def noise(size):
    """A line that does not compress."""
    return conversation(os.urandom(size).hex())


def agent_source(root, data_dir, source_id="claude", **options):
    write(root, "CLAUDE.md", "Be brief.")
    data_dir.mkdir(exist_ok=True)
    return open_source(
        SourceSettings("claude", str(root), agent="Claude Code", id=source_id, given_name="claude"),
        Settings(data_dir, **options),
    )
