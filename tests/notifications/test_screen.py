import re

import psutil
import pytest

from tests.support.agents import html_of, words_of
from tests.support.files import write
from tests.support.formats import topic
from tests.support.household import add_person, join
from tests.support.server import PASSWORD, command, eventually

FORM = {"review": "on", "gap": "5", "quiet_from": "22:00", "quiet_until": "7:00", "morning_at": "07:30"}


def fill(root):
    write(root, "garden.md", "# Garden")


def actions(client):
    return re.findall(r'formaction="(/notifications/\d+)/remove"', client.get("/notifications").text)


def test_a_device_subscribes_gets_a_test_and_is_told_nothing_once_signed_out(served, push):
    with served.stranger(headers={"User-Agent": "iPhone AppleWebKit"}) as phone:
        phone.post("/sign-in", data={"password": PASSWORD})
        assert phone.post("/notifications/devices", data=push.subscription).status_code == 200
        (target,) = actions(served.client)
        assert served.client.post(f"{target}/test").status_code == 303
        first, test = push.take()
        html = html_of(served, "/notifications")
        assert (first["notification"]["title"], test["notification"]["title"]) == (
            "Notifications are on",
            "This is a test",
        )
        assert (f'data-push="{test["sender"]["key"]}"' in html, "Safari on iPhone" in html) == (True, True)
        assert push.address not in html

        phone.post("/sign-out")
    assert actions(served.client) == []


def test_sending_loads_neither_library_into_the_server(served):
    mapped = {each.path for each in psutil.Process(served.process.pid).memory_maps()}
    assert not [path for path in mapped if "aiohttp" in path or "charset_normalizer" in path]


@pytest.mark.parametrize(
    ("path", "form", "problem"),
    [
        ("/notifications/urls", {"url": "carrier-pigeon"}, "Apprise does not know this address"),
        ("/notifications/urls", {"url": "json://a\nb"}, "one line"),
        ("/notifications/devices", {"endpoint": "https://a/", "p256dh": "AA", "auth": "AA"}, "two keys"),
        ("/notifications", FORM | {"quiet_from": "25:00"}, "like 07:30"),
        ("/notifications", FORM | {"gap": "0"}, "one of"),
    ],
)
def test_bad_input_is_named(served, path, form, problem):
    reply = served.client.post(path, data=form)
    assert (reply.status_code, problem in words_of(reply.text)) == (400, True)


def test_only_the_owner_names_a_private_address_or_touches_their_own_targets(served, push):
    url = {"url": f"ntfy://{push.address}/zanzibarite?mode=private"}
    with served.stranger() as member:
        join(served, add_person(served, "member", notes="read"), member)
        assert "Only the owner" in member.post("/notifications/urls", data=url).text
        assert "https://" in member.post("/notifications/devices", data=push.subscription).text
        assert (push.requests, actions(member)) == ([], [])

        push.answer = lambda: (200, {})
        assert served.client.post("/notifications/urls", data=url).status_code == 303
        ((_, headers, body),) = push.requests
        assert (b"Notifications are on" in body, headers["X-Click"]) == (True, f"{served.url}/notifications")
        assert "zanzibarite" not in html_of(served, "/notifications") + served.output
        (target,) = actions(served.client)
        assert [member.post(f"{target}/{verb}").status_code for verb in ("test", "remove")] == [404, 404]
    assert served.client.post(f"{target}/remove").status_code == 303


def test_a_running_server_tells_of_new_memory_and_a_restore_revives_no_target(serve, root, push, tmp_path):
    fill(root)
    server = serve(root)
    server.client.post("/notifications", data=FORM)
    server.client.post("/notifications/devices", data=push.subscription).raise_for_status()
    push.take()
    write(root, ".claude/projects/-srv-garden/memory/hedge.md", topic("Hedge", "Cut it in May."))
    server.sync()
    eventually(lambda: push.requests)
    assert [each["notification"]["title"] for each in push.take()] == ["1 file to review"]

    assert command("backup", tmp_path / "backup", "--data-dir", server.data_dir).returncode == 0
    server.client.post(f"{actions(server.client)[0]}/remove")
    server.stop()
    restored = command("restore", tmp_path / "backup", "--data-dir", server.data_dir)
    assert "stay off" in restored.stdout + restored.stderr
