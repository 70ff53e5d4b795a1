"""The real worker reads the files, and real messages are decrypted. Only the clock is the test's."""

import itertools
import operator
import shutil
import threading
from datetime import UTC, datetime
from functools import partial
from zoneinfo import ZoneInfo

import pytest

from pocketleaf.library.access import Access
from pocketleaf.notifications import delivery, guard, targets
from pocketleaf.notifications.notifier import notify
from pocketleaf.notifications.schedule import Schedule, Topic, save_schedule
from pocketleaf.notifications.tables import Progress, SubscriptionKeys, Target, Targets
from pocketleaf.state.rights import Right
from tests.support.files import write
from tests.support.formats import API_KEY, claude, jsonl, shell, topic
from tests.support.server import eventually
from tests.support.servers.following import following

MINUTE, HOUR = 60, 3600
SITE = "https://leaf.example.org"
FOLDER = ".claude/projects/-home-u-parent-my-app"
_DAYS = itertools.count(1, 2)


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    folder = tmp_path_factory.mktemp("notifier")
    for name in ("work", "family"):
        write(folder / name, "README.txt", "Keeps the folder from looking unmounted.")
    with following(
        folder / "data", **{name: {"url": str(folder / name)} for name in ("work", "family")}
    ) as running:
        running.folder = folder
        running.settle()
        yield running


class Day:
    """Each test has a day of its own, on which a device is subscribed from midnight."""

    def __init__(self, running, push):
        self.running, self.push = running, push
        self.midnight = datetime(2026, 3, next(_DAYS), tzinfo=UTC).timestamp()
        self.access = running.access

    def subscribe(self, **schedule):
        keys = SubscriptionKeys(self.push.subscription["p256dh"], self.push.subscription["auth"])
        progress = Progress(last_morning=self.midnight)
        target = Target(self.push.subscription["endpoint"], keys, "Phone", SITE, self.midnight, progress)
        Targets(self.access.grant).add(target, "")
        save_schedule(
            self.access, Schedule(**{"zone": "UTC", "topics": (Topic.WAITING, Topic.FINISHED)} | schedule)
        )

    def talk(self, name, hour, answer, *work, seconds=5 * MINUTE, source="work"):
        """A conversation that ends at this hour."""
        asked, answered = (
            datetime.fromtimestamp(self.midnight + hour * HOUR - ago, UTC).isoformat() for ago in (seconds, 0)
        )
        records = [claude("user", "Fix it", asked), *(each | {"timestamp": asked} for each in work)]
        records += [claude("assistant", answer, answered)] if answer else []
        content = jsonl(*(each | {"sessionId": f"{self.midnight}{name}"} for each in records))
        write(self.running.folder / source, f"{FOLDER}/{self.midnight}{name}.jsonl", content)
        self.running.rescan()

    def told(self, hour, minute=0):
        notify(self.access, self.midnight + hour * HOUR + minute * MINUTE)
        self.last = self.push.take()
        return [(each["notification"]["title"], each["notification"]["body"]) for each in self.last]


@pytest.fixture
def day(running, push):
    yield (day := Day(running, push))
    for target in targets.all_of(day.access):
        targets.remove(day.access, target.id)
    for source in ("work", "family"):
        for file in (running.folder / source / FOLDER).glob("*.jsonl"):
            file.unlink()
    running.rescan()


def test_a_question_is_told_once_it_has_stood_and_only_once(day):
    day.subscribe()
    day.talk("earlier", -1, "Before the subscription. Go on?")
    day.talk("a", 12, "Shall I push?")
    assert day.told(12, 1) == []
    assert day.told(12, 3) == [("1 conversation waits for you", "")]
    (message,) = day.last
    assert (message["web_push"], message["sender"]["contact"]) == (8030, SITE)
    assert message["notification"]["navigate"].startswith(f"{SITE}/open/")
    assert "my-app" not in str(message)
    assert day.told(13) == []


def test_what_happens_between_messages_comes_as_one(day):
    day.subscribe(gap_minutes=30, details=True)
    day.talk("a", 12, "Done.")
    day.talk("quick", 12, "Nine.", seconds=5)
    assert day.told(12, 3) == [("1 conversation finished", "my-app: Done.")]
    day.talk("b", 12.1, "One is left.", *shell("pytest", "", failed=True))
    day.talk("c", 12.2, f"Use {API_KEY} here?")
    day.talk("d", 12.3, "", shell("git push", "")[0])
    assert day.told(12, 30) == []
    ((title, body),) = day.told(12, 34)
    assert title == "2 conversations wait for you"
    assert body.splitlines()[:2] == ["1 conversation finished", "my-app: Stopped at git push"]
    assert ("The last test run failed. One is left." in body, "api03" in body) == (True, False)


def test_the_longest_message_fits(day):
    day.subscribe(details=True)
    for name in "abcde":
        day.talk(name, 12, "\N{SEEDLING}" * 2000)
    assert day.told(12, 3)[0][1].endswith("And 1 more.")


def test_quiet_hours_hold_news_until_they_end_in_the_persons_zone(day):
    day.subscribe(zone="Asia/Tokyo")
    day.talk("a", 14, "Done.")
    assert (day.told(14, 5), day.told(21, 59)) == ([], [])
    assert day.told(22) == [("1 conversation finished", "")]


def test_the_morning_keeps_its_hour_when_the_clocks_change():
    noon = datetime(2026, 3, 29, 12, tzinfo=ZoneInfo("Europe/Berlin"))
    due = Schedule(zone="Europe/Berlin").last_morning(noon.timestamp())
    assert due == noon.replace(hour=7, minute=30).timestamp()


def test_one_digest_each_morning_that_has_something_to_say(day):
    day.subscribe(topics=(), morning=True)
    day.talk("a", 2, "Shall I push?", *shell("git commit", "[main 4f2a91c] Retry"))
    day.talk("b", 3, "One is left.", *shell("pytest", "", failed=True))
    assert day.told(7, 29) == []
    body = "2 conversations, 1 commit, 1 with failing tests\n1 conversation waits for you"
    assert day.told(7, 30) == [("Since yesterday morning", body)]
    assert (day.told(7, 45), day.told(24 + 7, 31)) == ([], [])


def test_a_failure_is_tried_again_after_a_pause_and_an_ended_subscription_is_dropped(day):
    day.subscribe()
    day.talk("a", 12, "Done.")
    day.push.answer = lambda: (503, {})
    assert (len(day.told(12, 3)), day.told(12, 3.5)) == (1, [])
    assert "503" in targets.all_of(day.access)[0].progress.problem
    day.push.answer = lambda: (410, {})
    assert day.told(12, 5) == [("1 conversation finished", "")]
    assert targets.all_of(day.access) == []


def test_a_message_counts_as_told_before_it_goes_out(day, monkeypatch):
    """So neither a restart nor a service that never answers makes it come twice."""
    day.subscribe()
    day.talk("a", 12, "Done.")
    stored, answered = [], threading.Event()

    def stall():
        stored.extend(targets.all_of(day.access)[0].progress.told)
        child.process.kill()
        answered.wait(30)
        return 201, {}

    def start(*arguments, **options):
        nonlocal child
        return (child := real(*arguments, **options))

    child, real = None, delivery.ChildProcess
    monkeypatch.setattr(delivery, "ChildProcess", start)
    day.push.answer = stall
    assert len(day.told(12, 3)) == len(stored) == 1
    answered.set()
    assert day.told(14) == []


def test_a_source_is_told_when_it_stays_offline(day):
    day.subscribe(topics=(Topic.OFFLINE,), details=True)
    folder = day.running.folder
    shutil.move(folder / "family", folder / "away")
    try:
        day.access.scan()
        eventually(lambda: not day.running.state("family").online)
        assert (day.told(12), day.told(12, 29)) == ([], [])
        assert day.told(12, 30) == [("1 source is offline", "family does not answer.")]
        assert day.told(20) == []
    finally:
        shutil.move(folder / "away", folder / "family")
        day.running.rescan()


def test_a_member_is_told_only_of_what_they_may_see_and_decide(day, monkeypatch):
    monkeypatch.setattr(guard, "is_public", partial(operator.eq, "127.0.0.1"))
    state = day.running.library.state
    member = state.accounts.add("member")
    state.rights.give(member, {day.access.readable.named("family"): Right.WRITE})
    day.access = Access.of(day.running.library, member)
    day.subscribe(topics=tuple(Topic))
    write(day.running.folder / "work", f"{FOLDER}/memory/hidden.md", topic("Hidden", "Not theirs."))
    day.talk("a", 12, "Shall I push?")
    assert day.told(12, 3) == []

    write(day.running.folder / "family", f"{FOLDER}/memory/hedge.md", topic("Hedge", "Cut it in May."))
    day.running.rescan()
    assert day.told(12, 4) == [("1 file to review", "")]
    assert (day.last[0]["app_badge"], day.last[0]["notification"]["navigate"]) == (1, f"{SITE}/review")
    assert day.told(13) == []
