"""Whatever happens to a transfer or a transcript, the server shows a version that the laptop had."""

import os
import time
from datetime import datetime

import pytest

from pocketleaf.cli import main
from tests.support.laptops import DAY, Laptop, topic, turn
from tests.support.server import eventually
from tests.support.servers.relay import Relay

MB = 1_000_000


def long_transcript(megabytes, word):
    # Lines of an unknown type would raise a notice, and speech would take long to index.
    filler = '{"type": "progress", "data": "' + "x" * 10_000 + '"}\n'
    return turn(f"About {word}", "/x") + filler * (100 * megabytes)


@pytest.fixture
def relay(homelab):
    with Relay(homelab.port) as running:
        yield running


@pytest.fixture
def linked(new_laptop, relay):
    laptop = new_laptop(url=f"http://127.0.0.1:{relay.port}")
    laptop.path = f"{laptop.project()}/long.jsonl"
    laptop.exchange()
    return laptop


def sent_by(relay, laptop):
    before = relay.bytes_up
    laptop.exchange()
    assert laptop.on_server(laptop.path) == (laptop.home / laptop.path).read_bytes()
    return relay.bytes_up - before


def test_a_transcript_sends_only_what_it_gained_unless_it_was_cut_or_rewritten(linked, relay):
    file = linked.write(linked.path, long_transcript(2, "quinces"))
    assert sent_by(relay, linked) > 2 * MB

    linked.append(linked.path, turn("About medlars", "/x"))
    assert sent_by(relay, linked) < 3000
    (linked.home / ".pocketleaf/link-progress.json").unlink()
    assert sent_by(relay, linked) < 3000
    assert linked.found("medlars") == [linked.path]

    with file.open("r+b") as stream:
        stream.write(file.read_bytes().replace(b"quinces", b"damsons") + turn("And sloes", "/x").encode())
    sent_by(relay, linked)
    assert [linked.found(word) for word in ("quinces", "damsons", "sloes")] == [[], *[[linked.path]] * 2]

    file.write_text(turn("About rowans", "/x"))
    sent_by(relay, linked)
    assert (linked.found("sloes"), linked.found("rowans")) == ([], [linked.path])
    file.write_text("")
    sent_by(relay, linked)


@pytest.mark.parametrize("killed", ["laptop", "server", "laptop, which then rewrites the file"])
def test_a_cut_transfer_resumes_and_is_never_seen_half_done(homelab, linked, relay, killed):
    before = linked.write(linked.path, turn("About quinces", "/x")).read_bytes()
    linked.exchange()
    linked.append(linked.path, long_transcript(6, "medlars"))
    relay.hold_after(int(4.5 * MB), down=False)

    with linked.running("--once") as process:
        assert relay.held.wait(60)
        if killed == "server":
            homelab.process.kill()
            homelab.stop()
            relay.release(drop=True)
            assert process.wait(60) == 1
            homelab.start()
    relay.release(drop=True)

    assert linked.on_server(linked.path) == before
    if "rewrites" in killed:
        linked.write(linked.path, before + long_transcript(6, "damsons").encode())
    assert (sent_by(relay, linked) < 3 * MB) == ("rewrites" not in killed)
    assert linked.found("quinces") == [linked.path]


def test_the_running_link_outlasts_the_server_and_finds_new_projects(homelab, linked):
    with linked.running():
        linked.append(linked.path, turn("About quinces", "/x"))
        eventually(lambda: linked.found("quinces"))
        homelab.stop()
        linked.append(linked.path, turn("About medlars", "/x"))
        kept = linked.project("code/orchard", "git@example.com:acme/orchard.git")
        linked.write("code/orchard/AGENTS.md", "- Prune in winter.\n")
        homelab.start()
        eventually(
            lambda: linked.found("medlars") and linked.found("prune") and linked.found('"begin in orchard"')
        )
        (linked.home / f"{kept}/first.jsonl").unlink()
        eventually(lambda: not linked.found('"begin in orchard"'))

    assert linked.on_server(linked.path) == (linked.home / linked.path).read_bytes()
    assert [each["path"] for each in linked.to_review()] == ["code/orchard/AGENTS.md"]


@pytest.mark.parametrize("skew", [3 * DAY, -400 * DAY])
def test_a_wrong_clock_changes_neither_times_nor_review(homelab, laptop, skew):
    laptop.patch(f"import time; _time = time.time; time.time = lambda: _time() + {skew}")
    path = f"{laptop.project()}/memory/tea.md"
    laptop.write(path, topic("tea", "Green tea."), age=3600 - skew)
    laptop.exchange()
    changed = datetime.fromisoformat(homelab.api(f"entries/{laptop.entry(path)}")["changed"])

    laptop.write(path, topic("tea", "Black tea."), age=-skew)
    laptop.write(path.replace("tea.md", "milk.md"), topic("milk", "Oat milk."), age=-skew)
    laptop.exchange()

    assert abs(time.time() - 3600 - changed.timestamp()) < 120
    assert len(laptop.to_review()) == 2


def test_files_that_are_only_out_of_reach_are_not_deleted(laptop):
    path = f"{laptop.project()}/memory/tea.md"
    laptop.write(path, topic("tea", "Green tea."))
    laptop.write("code/api/CLAUDE.md", "- Use tabs.\n")
    laptop.exchange()
    laptop.decide("correct", laptop.entry(path), text="Green tea, hot.")

    (laptop.home / ".claude").rename(laptop.home / "unplugged")
    (laptop.home / ".claude").mkdir()
    (laptop.home / "code").rename(laptop.home / "unplugged-too")
    laptop.exchange()

    assert (laptop.found("green"), laptop.found("tabs")) == ([path], ["code/api/CLAUDE.md"])
    assert os.listdir(laptop.home / ".claude") == []
    assert laptop.to_review() == []


def test_a_clean_up_that_a_clocks_jump_sets_off_is_archived(laptop):
    file = laptop.write(path := f"{laptop.project()}/talk.jsonl", turn("About damsons", "/x"))
    laptop.exchange()

    laptop.patch(f"import time; _time = time.time; time.time = lambda: _time() + {40 * DAY}")
    file.unlink()
    os.utime(file.parent, (time.time() + 40 * DAY,) * 2)
    laptop.exchange()

    assert laptop.found("damsons") == [path]


def test_a_name_that_changes_in_letter_case_alone_is_not_doubled(laptop):
    file = laptop.write(".claude/rules/Tea.md", "- Green tea.\n")
    laptop.exchange()

    laptop.patch("import os; _lstat = os.lstat; os.lstat = lambda at: _lstat(str(at).replace('Tea', 'tea'))")
    file.rename(file.with_name("tea.md"))
    laptop.exchange()

    assert laptop.found("green") == [".claude/rules/tea.md"]


def test_what_was_deleted_or_left_out_after_a_backup_goes_again_after_its_restore(serve, tmp_path):
    server = serve()
    laptop, data = Laptop(server, "laptop", tmp_path / "laptop"), ["--data-dir", str(server.data_dir)]
    kept, _ = laptop.project(), laptop.project("code/secret", "git@example.com:secret.git")
    laptop.write("code/secret/CLAUDE.md", "- Buy sloes.\n")
    early = laptop.write(f"{kept}/early.jsonl", turn("About sloes", "/x"))
    due = laptop.write(f"{kept}/due.jsonl", turn("About sloes", "/x"), age=31 * DAY)
    laptop.exchange()
    assert main(["backup", str(tmp_path / "backup"), *data]) == 0
    early.unlink()
    due.unlink()
    laptop.exchange("--leave-out", "~/code/secret")

    server.stop()
    assert main(["restore", str(tmp_path / "backup"), *data]) == 0
    server.start().idle()
    laptop.exchange()

    assert laptop.found("sloes") == server.paths("archive") == [f"{kept}/due.jsonl"]
