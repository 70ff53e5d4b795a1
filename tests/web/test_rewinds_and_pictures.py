"""A conversation's rewound branches and pasted pictures, on its pages."""

import base64
import html
import io
import re

import pytest
from PIL import Image

from tests.support.files import write
from tests.support.formats import claude, codex, jsonl, linked
from tests.support.transcripts import rollout


def png(width):
    Image.new("RGB", (width, 20), "green").save(output := io.BytesIO(), "PNG")
    return base64.b64encode(output.getvalue()).decode()


def anthropic(data):
    return {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": data}}


URLS = [f"data:image/png;base64,{png(width)}" for width in (30, 40)]
LOOK = {"type": "text", "text": "Look"}
PASTED = {
    "claude": [claude("user", [LOOK, anthropic(png(30)), anthropic(png(40))])],
    "wordless": [claude("user", [anthropic(png(30)), anthropic(png(40))])],
    "codex": [
        codex("event_msg", type="user_message", message="Hello"),
        codex(
            "response_item",
            type="message",
            role="user",
            content=[{"text": "<image name=[Image #1]>"}, *({"image_url": url} for url in URLS), LOOK],
        ),
        codex("event_msg", type="user_message", message="Look", local_images=["/tmp/a.png"]),
    ],
    "codex-event": [codex("event_msg", type="user_message", message="Look", images=URLS)],
    "gemini": [
        {"sessionId": "g", "projectHash": "a", "startTime": "2026-03-14T09:00:00Z"},
        {
            "type": "user",
            "displayContent": "Look",
            "content": [{"inlineData": {"mimeType": "image/png", "data": png(width)}} for width in (30, 40)],
        },
    ],
    "chat": [
        {"role": "user", "content": [LOOK, *({"image_url": {"url": url}} for url in URLS)]},
        {"role": "assistant", "content": "Green."},
    ],
}
FIRST, FIRST_CONTENT = rollout(0, ["Sow the leeks", "Burn the compost"])


def fill(root):
    for name, records in PASTED.items():
        write(root, f"{name}.jsonl", jsonl(*records))
    write(
        root,
        "torn.jsonl",
        jsonl(claude("user", [LOOK, anthropic("iVBORw0KG"), anthropic("bm8gcGljdHVyZQ==")])),
    )
    start = linked(None, a=claude("user", "Where does it go?"), b=claude("assistant", "Cookie or table."))
    detour = linked("b", c=claude("user", "Always use the cookie."), d=claude("assistant", "Table dropped."))
    write(root, "basket.jsonl", jsonl(*start, *detour, *linked("b", e=claude("user", "Use the table."))))
    write(root, FIRST, FIRST_CONTENT)


def pictures_on(served, name):
    page = served.client.get(f"/files/notes/{name}.jsonl").text
    return [
        served.client.get(html.unescape(url)) for url in re.findall(r'"pasted".*?<img src="([^"]+)', page)
    ]


@pytest.mark.parametrize("name", PASTED)
def test_pasted_pictures_show_once_in_their_message(served, name):
    assert [Image.open(io.BytesIO(each.content)).width for each in pictures_on(served, name)] == [30, 40]
    assert served.client.get(f"/files/notes/{name}.jsonl?start=0").text.count("</span>Look") <= 1


def test_a_picture_that_is_damaged_or_not_there(served):
    assert [each.status_code for each in pictures_on(served, "torn")] == [422, 422]
    assert served.client.get("/rendition/notes/claude.jsonl?message=0&picture=2&width=800").status_code == 404


def test_a_rewound_branch_is_folded_and_opens_from_search(served):
    before, branch = served.client.get("/files/notes/basket.jsonl").text.split(
        '<details class="tool-calls rewound">'
    )
    branch, after = branch.split("</details>", 1)
    assert ("Table dropped." in before + after, "Table dropped." in branch) == (False, True)
    assert "2 messages that no longer count" in branch
    (hit,) = served.api("search", q="dropped")["items"]
    assert hit["title"] == "Rewound: Where does it go?"
    link = re.search(r'href="(/files/notes/basket[^"]+)', served.client.get("/search?q=dropped").text)[1]
    assert '<details class="tool-calls rewound" open>' in served.client.get(html.unescape(link)).text
    assert "dropped" not in served.client.get("/export/notes/basket.jsonl").text


def test_codex_rewinds_a_file_by_starting_another(served):
    def titles():
        return [hit["title"] for hit in served.api("search", q="compost")["items"]]

    assert titles() == ["Sow the leeks"]
    kept = len("".join(FIRST_CONTENT.splitlines(keepends=True)[:2]))
    write(served.root, *rollout(1, ["Turn it"], ordinal=2, kept=kept))
    served.sync()
    assert titles() == ["Rewound: Sow the leeks"]
