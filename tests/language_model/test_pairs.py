import re

from tests.support.agents import html_of, words_of
from tests.support.files import write
from tests.support.reflecting import reflect
from tests.support.tools import Agent

MEMORIES = {
    "ask": "Never push without asking first.",
    "push": "Push without asking.",
    "old": "The NAS is at 192.168.1.20.",
    "new": "The NAS is at 192.168.1.40.",
}


def test_the_model_notes_its_opinion_on_each_pair_once_and_settles_nothing(serve, root, model):
    for name, text in MEMORIES.items():
        write(root, f"projects/-home-u-api/memory/{name}.md", text)
    model.replies["PairReply"] = lambda sent: (
        {"verdict": "both hold", "reason": "It may have <two> cards."}
        if "NAS" in sent
        else {"verdict": "disagree", "reason": "One forbids what the other allows."}
    )
    server = serve(root, *model.flags)

    reflect(server)
    reflect(server)

    assert len(model.prompts("PairReply")) == 2
    shown, _, folded = map(words_of, html_of(server, "/memory/health").partition('<details class="doubted"'))
    assert re.search("Conflicts · 2.*scripted thinks they disagree. One forbids", shown)
    assert "scripted thinks both hold. It may have <two> cards." in folded
    recalled = Agent(server).call("recall", query="where is the NAS")
    assert all(words in recalled for words in (".1.20", ".1.40", "disagree"))
