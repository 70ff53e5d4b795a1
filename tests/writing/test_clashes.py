"""An edit meets a file that has changed meanwhile."""

import re

from tests.support.agents import words_of
from tests.support.forms import form_on, parsed


def test_overwriting_a_latin_1_file_ends_in_utf_8_and_the_trash_tells_the_losers_apart(writable):
    client, file = writable.client, writable.root / "café.txt"
    line = "Le café est très chaud, et la crème brûlée déjà préparée.\n"
    file.write_bytes(line.encode("latin-1"))
    editor = form_on(client, "/edit/notes/café.txt", ".txt")
    file.write_bytes(f"{line}Leur idée.\n".encode("latin-1"))

    def choose(choice, answer):
        page = parsed(client.get(answer.headers["location"]))
        return next(each for each in page.forms if each.fields.get("choice") == choice).send(client)

    choose("utf8", choose("mine", editor.send(client, text=f"{line}Mon idée 🍐\n")))
    choose("theirs", editor.send(client, text=f"{line}Un brouillon.\n"))

    assert file.read_text() == f"{line}Mon idée 🍐\n"
    notes = re.findall(r"(?:Your draft|The text that)[^”]*”", words_of(client.get("/trash").text))
    assert notes == ["Your draft, not saved: “Un brouillon.”", "The text that you overwrote: “Leur idée.”"]


def test_a_misread_diary_takes_a_capture_once_its_encoding_is_chosen(writable):
    client, file, page = writable.client, writable.root / "journal.md", "/files/notes/journal.md"
    file.write_bytes(before := "- [ ] Crème brûlée für Zoë\n".encode("mac-roman"))
    capture = {"kind": "diary", "to": "notes/journal.md", "text": "Un café"}
    assert "which is a guess" in words_of(client.get(page).text)
    assert "saving confirms it" in words_of(client.get("/edit/notes/journal.md").text)

    refused = client.post("/capture", data=capture, headers={"Accept": "application/json"})
    assert (refused.status_code, file.read_bytes()) == (400, before)
    assert "only a guess" in refused.json()["error"]

    choices = parsed(client.get("/encoding/notes/journal.md")).forms
    chosen = next(each for each in choices if each.fields.get("encoding") == "mac-roman").send(client)
    assert chosen.headers["location"] == page
    assert 'data-encoding="mac-roman"' in client.get(page).text
    saved = client.post("/capture", data=capture, headers={"Accept": "application/json"})
    assert saved.is_success, saved.text
    assert file.read_bytes().startswith(before)
    assert "Un café" in file.read_text("mac-roman")
