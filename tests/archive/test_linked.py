import json

from pocketleaf.cli import main
from tests.support.forms import form_on
from tests.support.laptops import DAY, Laptop, turn
from tests.support.remains import files_holding
from tests.support.server import eventually

REMARK = "Zorblat is leaving for Quuxington"
RULES = f"# Rules\n\n- Deploy on Mondays.\n- Use tabs.\n- {REMARK}.\n"


def test_a_laptops_conversations_are_archived_erased_and_restored(serve, tmp_path):
    server = serve()
    laptop, data = Laptop(server, "laptop", tmp_path / "laptop"), server.data_dir
    kept, folder = laptop.project(), laptop.home / "code/api"
    old, early, live, rules = (
        f"{kept}/{name}" for name in ("a.jsonl", "b.jsonl", "c.jsonl", "memory/rules.md")
    )
    laptop.write(".claude/settings.json", '{"cleanupPeriodDays": 7}')
    laptop.write(old, turn(f"The pelican says {REMARK}.", folder), age=8 * DAY)
    laptop.write(early, turn("The numbat is private.", folder), age=5 * DAY)
    laptop.write(live, turn(f"Mind that {REMARK}.", folder))
    laptop.write(rules, RULES)
    laptop.exchange()
    [before] = server.api("search", q="pelican")["items"]

    for path in (old, early):
        (laptop.home / path).unlink()
    laptop.exchange()
    assert (server.api("search", q="pelican")["items"], laptop.found("numbat")) == ([before], [])

    laptop.decide("correct", laptop.entry(rules), text=RULES.replace("Mondays", "Tuesdays"))
    report = server.client.post("/api/v1/erase", json={"text": REMARK, "confirm": True}).json()
    assert [each["path"] for each in report["originals"]] == [live, rules]
    assert files_holding(data, "zorblat", "quuxington") == []

    laptop.append(live, turn(f"Again: {REMARK}, says the heron.", folder))
    laptop.write(rules, RULES.replace("tabs", "spaces"))
    laptop.exchange()
    assert files_holding(data, "zorblat", "quuxington") == []
    assert laptop.found("heron") == [live]
    assert len([json.loads(line) for line in laptop.on_server(live).splitlines()]) == 2
    assert "- Deploy on Tuesdays.\n- Use spaces.\n" in laptop.read(rules)
    assert ["spaces" in each["after"] for each in laptop.to_review()] == [True]

    assert main(["backup", str(tmp_path / "backup"), "--data-dir", str(data)]) == 0
    server.stop()
    data.rename(tmp_path / "lost")
    assert main(["restore", str(tmp_path / "backup"), "--data-dir", str(data)]) == 0
    server.start().idle()
    laptop.append(live, turn(f"The osprey too: {REMARK}.", folder))
    laptop.exchange()
    assert (server.paths("archive"), laptop.found("osprey")) == ([old], [live])
    assert files_holding(data, "zorblat", "quuxington") == []

    with laptop.running():
        laptop.append(live, turn("A wren.", folder))
        eventually(lambda: laptop.found("wren"))
        form_on(server.client, "/erase", "allow").send(server.client)
        eventually(lambda: laptop.on_server(live) == (laptop.home / live).read_bytes())
