import json
import socket

import pytest

from pocketleaf.cli import main
from pocketleaf.web.addresses import reachable_origins
from tests.support.files import write
from tests.support.server import command


def test_index_then_search_without_a_server(root, tmp_path):
    write(root, "jam.md", "# Jam\n\nBoil the \x1b[31m quinces.")
    data = ("--data-dir", tmp_path / "data")

    indexed = command("index", root, *data, f"more={write(tmp_path, 'other/a.txt', 'quince').parent}")
    plain = command("search", "boil", "quince", *data)
    page = json.loads(command("search", "quince", "--json", "--limit", 1, *data).stdout)

    assert indexed.stdout == "notes: 1 file\nmore: 1 file\n"
    assert "100%" in indexed.stderr
    assert plain.stdout.startswith("notes/jam.md  Jam\n")
    assert "\x1b" not in plain.stdout
    assert (len(page["items"]), page["total"]) == (1, 2)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["serve", "{root}/absent"], "does not exist"),
        (["serve", "{root}", "--port", "eighty"], "--port"),
        (["serve", "{root}", "--no-auth", "--host", "0.0.0.0"], "loopback only"),
        (["serve", "{root}", "{root}"], "NAME=PATH"),
        (["serve", "--config", "{root}/absent.toml"], "absent.toml"),
        (["index"], "nothing to index"),
        (["search", "word"], "pocketleaf index"),
        (["search", "word", "--limit", "0"], "limit"),
        (["token", "create", " "], "name"),
    ],
)
def test_mistake_gets_one_line_that_names_it(arguments, cause, root, tmp_path, capsys):
    status = main([word.format(root=root) for word in arguments] + ["--data-dir", str(tmp_path / "data")])

    (line,) = capsys.readouterr().err.splitlines()
    assert status
    assert cause in line


def test_taken_port_is_named(root, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        result = command("serve", root, "--port", port, "--data-dir", tmp_path / "data")

    assert result.returncode == 1
    assert f"{port}: Address already in use" in result.stderr


def test_lan_address_is_found_without_connecting(monkeypatch):
    monkeypatch.delattr(socket, "socket")

    origins = reachable_origins("0.0.0.0", 8484)

    assert origins[-1] == "http://127.0.0.1:8484"
    assert "http://0.0.0.0:8484" not in origins


def test_demo_says_that_it_is_made_up(demo):
    assert "made-up" in demo.output
    assert "made up" in demo.client.get("/").text
