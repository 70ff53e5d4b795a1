"""Chromium has no push service here, so the test hands it a subscription, and then each message."""

import json

from playwright.sync_api import expect

from tests.support.browser import SMALL_PHONE, serious_findings, touch_problems
from tests.support.files import write
from tests.support.formats import topic
from tests.support.server import eventually
from tests.support.servers.push import push_service

_STAND_INS = """(({ endpoint, ...keys }) => {
  const subscription = { endpoint, toJSON: () => ({ endpoint, keys }), unsubscribe: async () => true };
  PushManager.prototype.subscribe = async () => (sessionStorage.subscribed = true) && subscription;
  PushManager.prototype.getSubscription = async () => (sessionStorage.subscribed ? subscription : null);
  navigator.setAppBadge = async (count) => (window.badge = count);
})"""
_SHOWN = """async () => {
  const shown = await (await navigator.serviceWorker.ready).getNotifications();
  return shown.map((each) => [each.title, each.data]);
}"""


def test_turning_notifications_on_and_getting_one(serve, root, device):
    write(root, "garden.md", "# Garden")
    server = serve(root)
    write(root, ".claude/projects/-srv-garden/memory/hedge.md", topic("Hedge", "Cut it in May."))
    server.sync()
    page = device(
        server, SMALL_PHONE, service_workers="allow", permissions=["notifications"], timezone_id="Asia/Tokyo"
    )
    with push_service() as push:
        page.add_init_script(f"{_STAND_INS}({json.dumps(push.subscription)})")
        page.goto("notifications")
        page.get_by_role("button", name="Turn on for this device").click()
        expect(page.locator("[data-subscription]")).to_contain_text("This device")
        (message,) = push.take()

    page.get_by_role("checkbox", name="A digest each morning").check()
    page.get_by_label("Time of the digest").fill("06:45")
    assert not touch_problems(page)
    assert not serious_findings(page)
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("Times are those of Asia/Tokyo")).to_be_visible()
    expect(page.get_by_text("Saved.", exact=True)).to_be_visible()
    expect(page.get_by_label("Time of the digest")).to_have_value("06:45")
    page.wait_for_function("() => window.badge === 1")

    tools, registrations = page.context.new_cdp_session(page), []
    tools.on(
        "ServiceWorker.workerRegistrationUpdated",
        lambda update: registrations.extend(update["registrations"]),
    )
    tools.send("ServiceWorker.enable")
    eventually(lambda: page.title() and registrations)
    where = {"origin": server.url, "registrationId": registrations[0]["registrationId"]}
    tools.send("ServiceWorker.deliverPushMessage", where | {"data": json.dumps(message)})
    assert eventually(lambda: page.evaluate(_SHOWN)) == [
        ["Notifications are on", f"{server.url}/notifications"]
    ]
