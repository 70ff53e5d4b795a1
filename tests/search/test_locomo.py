"""The public LoCoMo dialogues, where a copy lies beside the repository."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

TOOL = Path(__file__).parents[3] / "shared" / "tools" / "locomo.py"


def run(*arguments):
    return subprocess.run(
        [sys.executable, TOOL, *arguments], capture_output=True, text=True, check=True
    ).stdout


@pytest.mark.skipif(not TOOL.exists(), reason="../shared, which holds LoCoMo, is absent")
def test_questions_find_their_conversation_by_words(serve, tmp_path):
    run("write", tmp_path / "talks")
    server = serve(*(tmp_path / "talks").iterdir(), "--no-auth", password=None)

    scores = json.loads(run("score", "--url", server.url))

    assert scores["top1"] >= 0.78
    assert scores["top5"] >= 0.935
