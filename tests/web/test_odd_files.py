"""Some files are not what they seem, and some must not be shown."""

import os

import pytest

from tests.support.files import write
from tests.support.pages import words

PROSE = "Le café était très fréquenté à Noël, même après la fermeture de la bibliothèque. "
CHINESE = "今天天气很好，我们一起去公园散步，然后在图书馆看书。"
KEY = "-----BEGIN OPENSSH PRIVATE KEY-----\nhushword\n-----END OPENSSH PRIVATE KEY-----\n"
SECRETS = [".env", ".ssh/config", "project/.git/config", "id_ed25519", ".claude/.credentials.json"]


def fill(root):
    os.mkfifo(root / "pipe.txt")
    (root / "broken.md").symlink_to("nowhere.md")
    (root / "loop").symlink_to("loop")
    (root / "elsewhere").symlink_to(write(root.parent, "disk/far.md", "faraway").parent)
    (root / "innocent.txt").symlink_to(".env")
    (root / "alias.md").symlink_to("plan.md")
    with (root / "big.txt").open("wb") as zeros:
        zeros.truncate(50_000_000)
    write(root, "min.js", "var a=1;" * 25_000)
    write(root, "utf16.md", (PROSE * 3).encode("utf-16"))
    write(root, "windows.md", (PROSE * 3).encode("cp1252"))
    write(root, "gbk.md", (CHINESE * 3).encode("gbk"))
    write(root, "plan.md", "---\ntitle: Plan: phase two\n---\nOrder the scaffolding.")
    write(root, "deploy-key", KEY)
    for secret in SECRETS:
        write(root, secret, "hushword")
    write(root, "node_modules/left/index.js", "bulkword")
    write(root, "CLAUDE.local.md", "agentword")
    write(root, ".gitignore", "CLAUDE.local.md")


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("pipe.txt", "not a regular file"),
        ("broken.md", "does not exist"),
        ("loop", "link"),
    ],
)
def test_only_regular_files_are_opened(served, name, cause):
    page = served.client.get(f"/files/notes/{name}")

    assert name in served.paths("files/notes")
    assert (page.status_code, served.client.get(f"/raw/notes/{name}").status_code) == (403, 403)
    assert cause in words(page.text)


def test_link_out_of_the_source_says_how_to_add_its_folder(served):
    assert "add that folder as a source" in words(served.client.get("/files/notes/elsewhere").text)
    assert served.client.get("/raw/notes/elsewhere/far.md").status_code == 403
    assert served.paths("search", q="faraway") == []


def test_link_within_the_source_opens(served):
    assert "scaffolding" in served.client.get("/raw/notes/alias.md").text


def test_zero_bytes_are_binary_and_offer_the_download(served):
    page = served.client.get("/files/notes/big.txt").text

    assert "No preview" in words(page)
    assert "/raw/notes/big.txt?download=1" in page
    assert len(page) < 50_000


def test_minified_script_is_shown_without_highlighting(served):
    page = served.client.get("/files/notes/min.js").text

    assert "var a=1;var a=1;" in page
    assert page.count("<span") < 100


def test_notes_in_other_encodings_are_read_and_found(served):
    assert sorted(served.paths("search", q="bibliothèque")) == ["utf16.md", "windows.md"]
    assert served.paths("search", q="图书馆") == ["gbk.md"]
    for name, text in (("utf16.md", PROSE), ("windows.md", PROSE), ("gbk.md", CHINESE)):
        assert text.strip() in words(served.client.get(f"/files/notes/{name}").text)


def test_note_with_a_header_that_is_not_yaml_shows_and_is_found(served):
    titles = {item["path"]: item["title"] for item in served.api("search", q="scaffolding")["items"]}

    assert titles["plan.md"] == "Plan: phase two"
    assert "Order the scaffolding." in words(served.client.get("/files/notes/plan.md").text)


@pytest.mark.parametrize("secret", [*SECRETS, "innocent.txt"])
def test_secret_is_never_listed_or_served(served, secret):
    listing = served.client.get(f"/api/v1/files/notes/{secret.rpartition('/')[0]}")

    assert secret not in [item["path"] for item in listing.json().get("items", [])]
    assert served.client.get(f"/raw/notes/{secret}").status_code == 404
    assert served.client.get(f"/files/notes/{secret}").status_code == 404


def test_secrets_are_not_indexed(served):
    assert served.paths("search", q="hushword") == []
    assert "hushword" not in served.client.get("/").text


def test_ignored_folders_are_browsable_but_out_of_feed_and_search(served):
    assert served.paths("files/notes/node_modules/left") == ["node_modules/left/index.js"]
    assert served.client.get("/raw/notes/node_modules/left/index.js").text == "bulkword"
    assert served.paths("search", q="bulkword") == []
    assert not [path for path in served.paths("recent") if "node_modules" in path]


def test_git_ignored_agent_file_is_indexed(served):
    assert served.paths("search", q="agentword") == ["CLAUDE.local.md"]
