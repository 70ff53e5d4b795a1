"""The photos of a capture: none is dropped, whatever the person does before saving."""

import re
from io import BytesIO
from urllib.parse import unquote

import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.support.browser import SMALL_PHONE, button, serious_findings, touch_problems


def picture(colour):
    Image.new("RGB", (60, 40), colour).save(data := BytesIO(), "PNG")
    return {"name": f"{colour}.png", "mimeType": "image/png", "buffer": data.getvalue()}


def choose(page, *colours):
    page.locator("[name=photo]").set_input_files([picture(colour) for colour in colours])
    expect(button(page, f"Remove {colours[-1]}.png")).to_be_attached()


@pytest.mark.parametrize(
    ("kind", "colours", "folder"),
    [("Note", ("red", "blue"), "Inbox"), ("Diary", ("teal", "gold"), "Diary")],
)
def test_choices_add_up_and_are_saved_with_any_kind(writable, device, kind, colours, folder):
    page = device(writable, SMALL_PHONE)
    page.goto("capture?kind=photo")
    choose(page, colours[0], "grey")
    choose(page, colours[1])
    button(page, "Remove grey.png").click()
    page.get_by_role("radio", name=kind).check()
    page.locator("textarea").fill("The meter")
    assert touch_problems(page) + serious_findings(page) == []

    page.reload()
    expect(page.locator(".chosen-photos img")).to_have_count(2)
    button(page, "Save").click()

    expect(page.locator("#pane .prose img")).to_have_count(2)
    (note,) = (writable.root / folder).glob("*.md")
    shown = [note.parent / unquote(path) for path in re.findall(r"!\[\]\((.*)\)", note.read_text())]
    assert [file.read_bytes() for file in shown] == [picture(colour)["buffer"] for colour in colours]
    page.goto("capture?kind=photo")
    expect(page.locator("[name=to-photo]")).to_have_value("notes/Photos")
    expect(page.locator(".chosen-photos img")).to_have_count(0)
