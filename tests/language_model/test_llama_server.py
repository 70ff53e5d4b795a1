"""llama.cpp's own server runs a real model. It is too small to be right, so this proves the protocol."""

import re

import httpx2
import pytest

from tests.support.agents import words_of
from tests.support.files import write
from tests.support.reflecting import TALK, reflect
from tests.support.server import eventually
from tests.support.servers.process import TOOLS, Process, free_port, tool
from tests.support.transcripts import write_conversation

GGUF = TOOLS / "smollm2.gguf"
KEY = "made-up-key"
# Unless the quotation mark (token 18) is favoured, the model babbles up to the limits of each schema.
BRIEF = ["--logit-bias", "18+9", "--repeat-penalty", 1.2]


@pytest.fixture
def llama_url(tmp_path):
    if not GGUF.exists():
        pytest.skip("llama-server or its model is missing; run scripts/install-test-model")
    port = free_port()
    options = ["--host", "127.0.0.1", "--port", port, "--api-key", KEY, "--ctx-size", 4096, "--threads", 1]
    llama = Process([tool("llama-server"), "--model", GGUF, "--seed", 1, *options, *BRIEF], port, tmp_path)
    llama.start()
    try:
        eventually(lambda: httpx2.get(f"http://127.0.0.1:{port}/health", trust_env=False).is_success)
        yield f"http://127.0.0.1:{port}/v1"
    finally:
        llama.stop()


def test_a_real_server_holds_a_real_model_to_each_schema(serve, root, llama_url):
    write_conversation(root, "one", *TALK, age=0)
    write(root, "projects/-home-u-api/memory/deploy.md", "Deploys run on Mondays, from the main branch.")
    flags = "--writable", "--model-url", llama_url, "--model", "smollm2"
    server = serve(root, *flags, env={"POCKETLEAF_MODEL_KEY": KEY})

    reflect(server)
    answer = server.client.post("/ask?q=When+do+deploys+run", timeout=240).raise_for_status().text
    log = server.client.get("/model").text.partition("What it did")[2]

    assert 'class="failed"' not in log, words_of(log)
    assert set(re.findall(r"<small>(\w+) ·", log)) == {"Conversation", "Diary", "Cues", "Question"}
    assert 'role="alert"' not in answer.partition("model-answer")[2].partition("</section>")[0]
