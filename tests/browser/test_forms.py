"""Forms on a slow line: a double tap, a reload and Back."""

import pytest
from playwright.sync_api import expect

from tests.support.browser import button, slow, tap_twice
from tests.support.household import add_person, link_in
from tests.support.server import PASSWORD


def fill(root):
    (root / "plan.md").write_text("A plan")


@pytest.mark.parametrize("scripts", [True, False])
def test_a_double_tap_on_an_invitation_signs_in(served, device, scripts):
    link = link_in(served.client.post(f"{add_person(served, f'member {scripts}', notes='read')}/link"))
    page = slow(device(served, signed_in=False, java_script_enabled=scripts))
    page.goto(link)
    page.locator("#password").fill(PASSWORD)

    tap_twice(page, "Save and open")

    expect(page.locator("#list")).to_contain_text("A plan")


def test_a_double_tap_a_reload_and_back_make_one_link(served, device):
    page = slow(device(served))
    page.goto("shares/new/notes/plan.md")
    page.evaluate("addEventListener('submit', ({ target }) => sessionStorage.busy = target.ariaBusy)")

    tap_twice(page, "Make the link")
    link = page.locator("[data-link]").get_attribute("data-link")
    page.reload()
    page.get_by_role("link", name="All shared links").click()

    expect(button(page, "Revoke the link to plan.md")).to_have_count(1)
    page.go_back()
    expect(page.locator("[data-link]")).to_have_attribute("data-link", link)
    assert page.evaluate("sessionStorage.busy") == "true"


def test_a_wrong_current_password_is_shown_in_view_and_marks_its_own_field(served, device):
    page = device(served, signed_in=False, expected=["400"])
    page.goto(link_in(served.client.post(f"{add_person(served, 'forgetful')}/link")))
    page.locator("#password").fill(PASSWORD)
    button(page, "Save and open").click()
    page.goto("account")

    page.locator("#current").fill("not this one")
    page.locator("#password").fill("another horse")
    page.keyboard.press("Enter")

    expect(page.locator("#problem")).to_contain_text("not your current password")
    assert page.locator("#problem").bounding_box()["y"] < 200
    expect(page.locator("[aria-invalid]")).to_have_id("current")


def test_a_form_can_be_corrected_behind_a_proxy_with_its_own_referrer_policy(served, device):
    def as_proxy(route):
        answer = route.fetch()
        route.fulfill(response=answer, headers=answer.headers | {"referrer-policy": "strict-origin"})

    page = device(served, signed_in=False, expected=["401"])
    page.route("**/sign-in", as_proxy, times=1)
    page.goto("sign-in")

    page.locator("#password").fill("not this one")
    page.keyboard.press("Enter")

    page.wait_for_url("**/sign-in?result=*")
