"""Each type of preview, as a person uses it."""

import pytest
from playwright.sync_api import expect

from tests.support import documents
from tests.support.browser import SMALL_PHONE, serious_findings, touch_problems
from tests.support.files import write
from tests.support.server import eventually

# Where a file of the demo is, and something that its preview shows.
DEMO = {
    "Camera/": ".tile .thumb",
    "Home/lease-draft.pdf": ".pdf-pages img",
    "Home/balcony.heic": ".photo img",
    "Home/floor-plan.svg": ".photo img",
    "Home/notice.docx": ".prose img",
    "Home/budget.csv": "text=Moving boxes",
    "Home/meters.xlsx": "text=Reading, kWh",
    "Home/energy-report.html": "iframe",
    "Home/boiler-service.eml": "text=invoice.csv",
    "Home/old-papers.zip?member=about.md": "text=Kept for tax",
    "Garden/when-to-water.md": "img[alt=Diagram]",
    "Garden/seeds.sqlite": "text=Sweet pea",
    "Garden/harvest.ipynb": ".output img",
    "Garden/sensors.json": ".tree summary",
    "Garden/pump.log": "#L900",
    "Books/the-orchard.epub": "text=the hinge said so",
    "Films/walk.mp4": "video",
    "Music/01 Scale.mp3": "audio",
}
# Stands in for the share sheet of an installed iOS app, which no test can open.
INSTALLED_IOS = """
navigator.standalone = true;
navigator.canShare = () => true;
navigator.share = async ({ files: [file] }) => {
  if (window.refusals-- > 0) throw new DOMException("", "NotAllowedError");
  window.shared = [file.name, file.size];
};
Object.defineProperty(navigator, "userActivation", { value: { isActive: false } });
"""


def fill(root):
    files = {
        "long.pdf": documents.pdf(*(f"Clause {number}" for number in range(1, 31))),
        "app.log": "".join(f"line {number}\n" for number in range(1, 5001)),
        "plain.md": "# Plain\n\n```sh\necho one\n```\n",
        "wrong.md": "```mermaid\nnot a diagram\n```\n",
        "wide.csv": "a,b,c,d,e\n" + "1,2,3,4,5\n" * 100,
        "film/walk.webm": documents.film(seconds=30),
        "film/walk.srt": "1\n00:00:00,000 --> 00:00:20,000\nThe ridge\n",
        "film/old.avi": documents.film("avi", "mpeg4"),
        **{f"album/{number}.mp3": documents.sound(0.3) for number in (1, 2, 10)},
        **{f"photos/{number}.jpg": documents.picture("JPEG", (900, 600)) for number in range(90)},
    }
    for age, (path, content) in enumerate(files.items()):
        write(root, path, content, age=age)


def until(page, expression):
    """`wait_for_function` evaluates a string in the page, which the policy forbids."""
    return eventually(lambda: page.evaluate(expression), seconds=30)


def test_every_type_in_the_demo_shows_and_fits_a_small_phone(device, demo):
    page = device(demo, SMALL_PHONE, color_scheme="dark")
    for path, shown in DEMO.items():
        page.goto(f"files/nas/{path}")
        expect(page.locator(shown).first).to_be_visible()
        if shown.endswith(("img", "thumb", "Diagram]")):
            eventually(
                lambda shown=shown: page.locator(shown).first.evaluate("image => image.naturalWidth > 1")
            )
        assert (path, touch_problems(page)) == (path, [])
        if path.endswith((".pdf", ".csv", ".json", ".mp3", "/")):
            assert (path, serious_findings(page)) == (path, [])


def test_a_plain_note_loads_nothing_for_diagrams_and_remembers_how_it_is_read(device, served):
    page, asked = device(served, permissions=["clipboard-read", "clipboard-write"]), []
    page.on("request", lambda request: asked.append(request.url))
    page.goto("files/notes/plain.md", wait_until="networkidle")
    assert [url for url in asked if "diagram" in url or "mermaid" in url] == []

    page.get_by_label("Copy the code").tap()
    assert until(page, "navigator.clipboard.readText()") == "echo one"
    page.get_by_label("More").tap()
    page.get_by_label("Larger text").tap()
    page.get_by_text("Wrap lines").tap()
    page.reload()
    expect(page.locator(".prose")).to_have_css("font-size", "18.7px")
    expect(page.locator(".code-block code")).to_have_css("white-space", "pre-wrap")


def test_a_wrong_diagram_keeps_its_source(device, served):
    page = device(served)
    page.goto("files/notes/wrong.md")
    expect(page.get_by_text("This diagram can't be drawn")).to_be_visible()
    expect(page.locator(".code-block")).to_be_visible()


def test_a_log_opens_at_its_end_pages_back_and_follows(device, served):
    page = device(served)
    page.goto("files/notes/app.log")
    expect(page.locator("#L5000")).to_be_in_viewport()

    page.get_by_text("Follow new lines").tap()
    with (served.root / "app.log").open("a") as log:
        log.write("just now\n")
    expect(page.get_by_text("just now")).to_be_in_viewport()
    page.get_by_text("Follow new lines").tap()
    page.get_by_text("Show earlier").tap()
    expect(page.locator("#L2000")).to_have_text("line 2000")


def test_more_of_a_log_loads_in_place_in_both_directions(device, served, screen):
    page = device(served, screen)
    page.goto("files/notes/app.log")
    first = page.locator(f"#{page.locator('.line').first.get_attribute('id')}")
    page.get_by_text("Show earlier").scroll_into_view_if_needed()
    top, count = first.bounding_box()["y"], page.locator(".line").count()

    page.get_by_text("Show earlier").dispatch_event("click")
    page.locator(".line").nth(count).wait_for()
    assert first.bounding_box()["y"] == pytest.approx(top, abs=2)

    page.get_by_role("link", name="Start").click()
    expect(page.locator("#L1")).to_be_in_viewport()
    while (more := page.get_by_text("Show more")).count():
        count = page.locator(".line").count()
        more.click()
        page.locator(".line").nth(count).wait_for()
    expect(page.locator(".line")).to_have_count(len((served.root / "app.log").read_text().splitlines()))
    expect(page.get_by_text("Follow new lines")).to_be_visible()


def test_pdf_pages_load_as_you_scroll_and_the_place_is_kept(device, served):
    page = device(served)
    page.goto("files/notes/long.pdf")
    assert page.locator("[data-page]").count() == 6
    page.locator('[data-page="6"]').scroll_into_view_if_needed()
    page.locator('[data-page="9"]').evaluate("page => page.scrollIntoView()")
    page.wait_for_url("**page=9")

    page.get_by_text("Zoom").tap()
    assert page.locator('[data-page="9"] img').bounding_box()["width"] > 700
    expect(page.locator('[data-page="9"]')).to_be_in_viewport()

    page.goto("files/notes/long.pdf")
    page.get_by_role("button", name="Go on").tap()
    expect(page.locator('[data-page="9"]')).to_be_in_viewport()
    page.get_by_label("Go to page").fill("25")
    page.keyboard.press("Enter")
    expect(page.locator('[data-page="25"]')).to_be_in_viewport()


def test_photos_step_by_button_key_and_swipe(device, served):
    page = device(served)
    page.goto("files/notes/photos/1.jpg")
    page.get_by_label("Next file").tap()
    page.wait_for_url("**/2.jpg", wait_until="networkidle")
    page.keyboard.press("ArrowRight")
    page.wait_for_url("**/3.jpg", wait_until="networkidle")

    touch, y = page.context.new_cdp_session(page), page.locator(".photo").bounding_box()["y"] + 50
    for kind, points in (("touchStart", [100]), ("touchMove", [200]), ("touchMove", [300]), ("touchEnd", [])):
        touch.send(
            "Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y} for x in points]}
        )
    page.wait_for_url("**/2.jpg")


def test_thumbnails_that_were_scrolled_past_give_way(device, served):
    page = device(served)
    page.route("**/rendition/**", lambda route: None)  # A source that is slow to answer.
    page.goto("files/notes/photos/?rows=90", wait_until="domcontentloaded")
    first, last = page.locator(".thumb").first, page.locator(".thumb").last
    expect(page.locator(".thumb:not([src])").first).to_be_attached()

    last.scroll_into_view_if_needed()
    eventually(lambda: last.get_attribute("src") and not first.get_attribute("src"))
    page.unroute_all(behavior="ignoreErrors")
    first.scroll_into_view_if_needed()
    eventually(lambda: first.evaluate("image => image.naturalWidth"))


def test_a_table_is_cards_on_a_phone_or_a_grid_whose_header_stays(device, served):
    page = device(served)
    page.goto("files/notes/wide.csv")
    expect(page.locator("thead")).to_be_hidden()
    page.get_by_role("link", name="Grid").tap()
    page.wait_for_url("**layout=grid")
    page.locator("td").last.scroll_into_view_if_needed()
    expect(page.locator("th").last).to_be_in_viewport()


def test_a_film_seeks_has_subtitles_and_goes_on_where_it_was_left(device, served):
    page, video = device(served), "document.querySelector('video')"
    page.goto("files/notes/film/walk.webm")
    assert until(page, f"{video}.textTracks[0].cues?.[0]?.text") == "The ridge"
    until(page, f"{video}.readyState")
    page.evaluate(f"{video}.currentTime = 12")
    until(page, "localStorage['leaf:positions']?.includes('walk')")
    page.reload()
    assert until(page, f"{video}.currentTime") == 12
    expect(page.locator("[data-unplayable]")).to_be_hidden()


def test_a_codec_that_the_browser_lacks_gets_a_plain_message(device, served):
    page = device(served)
    page.goto("files/notes/film/old.avi")
    expect(page.get_by_text("This browser can't play this file (MPEG-4 in .avi)")).to_be_visible()


def test_a_folder_of_audio_plays_in_order(device, served):
    page = device(served)
    page.goto("files/notes/album/1.mp3", wait_until="networkidle")
    page.evaluate("played = []; addEventListener('ended', (event) => played.push(event.target.src), true)")
    page.locator(".tracks a").first.tap()
    until(page, "played.length === 3")
    assert [url.rpartition("/")[2] for url in page.evaluate("played")] == ["1.mp3", "2.mp3", "10.mp3"]


@pytest.mark.parametrize(
    ("control", "slow"), [("Download", False), ("Download", True), ("Share with an app", False)]
)
def test_the_installed_ios_app_hands_a_file_to_the_share_sheet(device, served, control, slow):
    page = device(served)
    page.add_init_script(f"{INSTALLED_IOS}; window.refusals = {int(slow)}")
    page.goto("files/notes/wide.csv")
    page.get_by_label("More").tap()
    page.locator("#file-actions").get_by_text(control, exact=True).tap()
    if slow:
        page.locator("#toast").get_by_text("Share").tap()

    assert until(page, "window.shared") == ["wide.csv", (served.root / "wide.csv").stat().st_size]
    assert page.url.endswith("/files/notes/wide.csv")


def test_without_a_share_sheet_the_ios_app_offers_a_view_that_can_be_closed(device, served):
    page = device(served)
    page.add_init_script("navigator.standalone = true; open = (...given) => (window.opened = given)")
    page.goto("files/notes/wide.csv")
    page.locator(".bar").get_by_text("Download").tap()
    page.locator("#toast").get_by_role("button").tap()
    assert page.evaluate("opened") == [f"{served.url}/raw/notes/wide.csv?download=1", "_blank"]
