from playwright.sync_api import expect

FOLDER = "files/agents/.claude/projects/-home-demo-garden-api"


def test_from_a_digest_to_a_diff_and_its_message(demo, device, screen):
    page = device(demo, screen)
    page.goto(f"{FOLDER}/demo-valves.jsonl")
    page.get_by_text("3 files changed").click()
    page.get_by_role("link", name="valves.py garden").click()
    page.get_by_role("link", name="by a subagent").click()
    expect(page.get_by_text("self.timer.cancel()")).to_be_in_viewport()


def test_a_reminder_is_judged_in_place(demo, device):
    page = device(demo)
    page.goto(f"{FOLDER}/demo-deploys.jsonl")
    address = page.url
    page.get_by_text("Was reminded of").click()
    helped = page.get_by_role("button", name="Helped")
    for pressed in ("true", "false"):
        helped.click()
        expect(helped).to_have_attribute("aria-pressed", pressed)
    assert page.url == address
