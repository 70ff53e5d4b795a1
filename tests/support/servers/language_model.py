"""An OpenAI-compatible server that answers as a test tells it to."""

import json
import threading
from contextlib import contextmanager

from tests.support.servers.scripted import scripted

# What it says to each sort of request unless told otherwise, by the name of the schema.
NOTHING = {
    "ProposalsReply": {"proposals": []},
    "EntryReply": {"title": "", "tried": [], "decided": [], "rejected": []},
    "WeekReply": {"summary": "", "recurring": [], "lessons": [], "unsettled": []},
    "CuesReply": {"when": [], "before": []},
    "PairReply": {"reason": "", "verdict": "unsure"},
    "AnswerReply": {"claims": []},
}


def completion(content, finish="stop", tokens=1000):
    text = content if isinstance(content, str) else json.dumps(content)
    choice = {"index": 0, "message": {"role": "assistant", "content": text}, "finish_reason": finish}
    body = {"choices": [choice], "usage": {"total_tokens": tokens}}
    return 200, {"Content-Type": "application/json"}, json.dumps(body)


def proposing(text, *quotes, **more):
    return {"proposals": [{"text": text, "quotes": list(quotes), **more}]}


class ScriptedModel:
    """A value in `replies` is the model's JSON or text, a whole response, or a function of the prompt."""

    def __init__(self):
        self.url = ""
        self.replies = {}
        self.requests = []
        self.released = threading.Event()

    @property
    def flags(self):
        return "--model-url", self.url, "--model", "scripted"

    def prompts(self, schema=None):
        return [each["messages"][-1]["content"] for each in self.requests if schema in (None, each["schema"])]

    def stall(self, _):
        self.released.wait(120)
        return 503, {}, ""

    def answer(self, request):
        body = json.loads(request.body)
        schema = body["response_format"]["json_schema"]["name"]
        self.requests.append(body | {"schema": schema, "headers": request.headers, "path": request.path})
        reply = self.replies.get(schema, NOTHING[schema])
        reply = reply(body["messages"][-1]["content"]) if callable(reply) else reply
        return reply if isinstance(reply, tuple) else completion(reply)


@contextmanager
def scripted_model():
    model = ScriptedModel()
    with scripted(model.answer) as address:
        model.url = f"http://{address}"
        try:
            yield model
        finally:
            model.released.set()
