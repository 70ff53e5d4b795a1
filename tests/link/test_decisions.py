"""Decisions made while the laptop sleeps count at once, and reach its files when it returns."""

import json

import pytest

from tests.support.agents import words_of
from tests.support.laptops import topic

RULES = "# Rules\n\n- Deploy the quince service on Mondays.\n- Use tabs.\n- Squash before merging.\n"


@pytest.fixture
def asleep(laptop):
    laptop.kept = laptop.project(f"code/{laptop.name}", f"git@example.com:{laptop.name}.git")
    laptop.write(f"{laptop.kept}/memory/rules.md", RULES)
    laptop.exchange()
    return laptop


@pytest.fixture
def path(asleep):
    return f"{asleep.kept}/memory/rules.md"


def correct(laptop, path, old, new):
    return laptop.decide(
        "correct", laptop.entry(path), text=laptop.on_server(path).decode().replace(old, new)
    )


def recalled(laptop):
    return laptop.server.api("recall", query="deploy the quince service", project=laptop.name)["context"]


def is_waiting(laptop, path):
    page = words_of(laptop.server.client.get(f"/files/{laptop.name}/{path}").text)
    history = words_of(laptop.server.client.get("/review/decisions").text)
    [source] = (each for each in laptop.server.api("status")["sources"] if each["name"] == laptop.name)
    [answer] = {
        f"Waiting for {laptop.name}" in page,
        f"Waiting for {laptop.name}" in history,
        source["computer"]["waiting"] > 0,
    }
    return answer


def test_a_correction_counts_at_once_and_is_written_on_return(asleep, path):
    (asleep.home / path).chmod(0o640)
    reply = correct(asleep, path, "Mondays", "Tuesdays")

    assert reply["waiting_for"] == [asleep.name]
    assert "Tuesdays" in recalled(asleep)
    assert is_waiting(asleep, path)
    asleep.exchange()
    assert asleep.read(path) == RULES.replace("Mondays", "Tuesdays")
    assert (asleep.home / path).stat().st_mode & 0o777 == 0o640
    assert not is_waiting(asleep, path)

    asleep.server.client.post(f"/api/v1/decisions/{reply['decision']}/undo").raise_for_status()
    asleep.exchange()
    assert (asleep.read(path), asleep.to_review()) == (RULES, [])


def test_a_decision_that_is_undone_in_time_leaves_the_laptop_alone(asleep, path):
    before = (asleep.home / path).stat()
    reply = asleep.decide("forget", asleep.entry(path))
    asleep.server.client.post(f"/api/v1/decisions/{reply['decision']}/undo").raise_for_status()

    assert not is_waiting(asleep, path)
    asleep.exchange()
    assert (asleep.home / path).stat().st_ctime_ns == before.st_ctime_ns


def test_changes_on_both_sides_both_survive_in_the_laptops_spelling(asleep, path):
    correct(asleep, path, "Mondays", "Tuesdays")
    agents = RULES.replace("Use tabs", "Use spaces") + "- Tag releases.\n"
    asleep.write(path, agents.replace("\n", "\r\n").encode("utf-8-sig"))

    asleep.exchange()

    merged = agents.replace("Mondays", "Tuesdays").replace("\n", "\r\n").encode("utf-8-sig")
    assert (asleep.home / path).read_bytes() == asleep.on_server(path) == merged
    assert sorted(each["after"] for each in asleep.to_review()) == ["- Tag releases.", "- Use spaces."]


def test_a_clash_comes_back_to_review_and_the_correction_holds_meanwhile(asleep, path):
    correct(asleep, path, "Mondays", "Tuesdays")
    asleep.write(path, RULES.replace("Mondays", "Fridays"))

    asleep.exchange()

    [clash] = asleep.to_review()
    assert ("Tuesdays" in clash["before"], "Fridays" in clash["after"]) == (True, True)
    assert "Fridays" in asleep.read(path)
    assert ("Tuesdays" in recalled(asleep), "Fridays" in recalled(asleep)) == (True, False)
    asleep.decide("forget", clash["id"])
    asleep.exchange()
    assert asleep.read(path) == RULES.replace("Mondays", "Tuesdays")


def test_a_file_that_the_agent_deleted_meanwhile_can_be_put_back_as_corrected(asleep, path):
    correct(asleep, path, "Mondays", "Tuesdays")
    (asleep.home / path).unlink()
    asleep.exchange()

    [deletion] = asleep.to_review()
    asleep.decide("forget", deletion["id"])
    asleep.exchange()

    assert asleep.read(path) == RULES.replace("Mondays", "Tuesdays")


@pytest.mark.parametrize("added", ["", "- Tag releases.\n"])
def test_a_forgotten_file_goes_unless_the_agent_has_added_to_it(asleep, path, added):
    asleep.decide("forget", asleep.entry(path))
    asleep.append(path, added)

    asleep.exchange()

    assert (asleep.home / path).exists() == bool(added) == bool(asleep.to_review())
    assert "Mondays" not in recalled(asleep)


def test_a_second_decision_follows_a_write_whose_reply_was_lost(asleep, path):
    reply = correct(asleep, path, "Mondays", "Tuesdays")
    machine = json.loads(asleep.read(".pocketleaf/link-progress.json"))["machine"]
    headers = {"Authorization": f"Bearer {asleep.token}", "Pocketleaf-Machine": machine}
    with asleep.server.stranger(headers=headers) as link:
        assert [each["path"] for each in link.post("/api/v1/link/writes").json()["writes"]] == [path]
    asleep.write(path, asleep.on_server(path))
    asleep.server.client.post(f"/api/v1/decisions/{reply['decision']}/undo").raise_for_status()

    asleep.exchange()

    assert (asleep.read(path), asleep.to_review()) == (RULES, [])


def test_a_write_that_the_laptop_refuses_goes_on_waiting_and_says_why(asleep, path):
    correct(asleep, path, "Mondays", "Tuesdays")
    dotfile = (asleep.home / path).rename(asleep.home / "dotfile.md")
    (asleep.home / path).symlink_to(dotfile)

    asleep.exchange()

    assert dotfile.read_text() == RULES
    assert "it lies behind a link" in asleep.server.client.get(f"/files/{asleep.name}/{path}").text


def test_a_laptop_may_refuse_all_writing_and_decisions_still_count(homelab, laptop):
    path = f"{laptop.project('code/shop', 'git@example.com:acme/shop.git')}/memory/tea.md"
    before = laptop.write(path, topic("tea", "Serve green tea.")).read_text()
    laptop.exchange("--read-only")

    reply = laptop.decide("correct", laptop.entry(path), text="Serve black tea.")
    laptop.exchange()

    assert f"{laptop.name} refuses all writing" in reply["message"]
    assert laptop.read(path) == before
    assert "black tea" in laptop.hook("which tea do we serve", "code/shop")
    laptop.exchange("--no-read-only")
    homelab.client.post("/api/v1/review/write").raise_for_status()
    laptop.exchange()
    assert laptop.read(path) == before.replace("green", "black")


def test_nothing_else_can_be_written_in_its_source(asleep):
    for path in (".claude/settings.json", ".claude/commands/x.md", "elsewhere/CLAUDE.md"):
        address = f"/api/v1/files/{asleep.name}/{path}"

        assert (
            asleep.server.client.put(address, content=b"x", headers={"If-None-Match": "*"}).status_code == 403
        )
        assert asleep.on_server(path) is None


def test_the_last_file_of_a_folder_can_be_forgotten(laptop):
    file = laptop.write("basic-memory/tea.md", topic("tea", "Green tea."))
    laptop.exchange()
    laptop.server.client.delete(f"/api/v1/files/{laptop.name}/basic-memory/tea.md").raise_for_status()

    laptop.exchange()

    [source] = (each for each in laptop.server.api("status")["sources"] if each["name"] == laptop.name)
    assert (file.exists(), source["computer"]["waiting"]) == (False, 0)
