"""This runs the example in the docs, with Ollama's real client and a scripted model."""

import json
import os
import re
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

EXAMPLE = re.search(
    r"```python\n(.*?)```", (Path(__file__).parents[2] / "docs/agents.md").read_text(), re.DOTALL
)[1]


class Model(BaseHTTPRequestHandler):
    """This model remembers one thing, then answers with all that it was told."""

    def do_POST(self):
        messages = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["messages"]
        call = {"function": {"name": "remember", "arguments": {"text": "Medlars are bletted."}}}
        told = " ".join(message.get("content", "") for message in messages)
        reply = {"content": told} if messages[-1]["role"] == "tool" else {"tool_calls": [call]}
        self.send_response_only(200)
        self.end_headers()
        self.wfile.write(json.dumps({"message": {"role": "assistant", **reply}}).encode())


def test_the_home_made_agent_recalls_and_remembers(agent, memory_server):
    with HTTPServer(("127.0.0.1", 0), Model) as model:
        threading.Thread(target=model.serve_forever, daemon=True).start()
        env = {
            "OLLAMA_HOST": f"http://127.0.0.1:{model.server_port}",
            "POCKETLEAF_URL": memory_server.url,
            "POCKETLEAF_TOKEN": agent.token,
            "NO_PROXY": "127.0.0.1",
        }
        arguments = [sys.executable, "-c", EXAMPLE, "When do I prune quinces?"]
        printed = subprocess.check_output(arguments, env=os.environ | env, text=True, timeout=120)
        model.shutdown()

    assert "February" in printed
    assert agent.texts("medlars") == ["Medlars are bletted."]
