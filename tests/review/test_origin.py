import json

from pocketleaf.memory.review.origin import origin_of


def conversation(*turns):
    records = (
        {"type": role, "sessionId": "s", "message": {"role": role, "content": said}} for role, said in turns
    )
    return "".join(f"{json.dumps(record)}\n" for record in records)


def call(tool, **arguments):
    return "assistant", [{"type": "tool_use", "id": str(arguments), "name": tool, "input": arguments}]


def test_each_change_gets_the_exchange_that_wrote_it_and_no_other(project):
    path = f"/home/u/{project.name}/CLAUDE.md"
    talk = conversation(
        ("user", "We use spaces now."),
        ("assistant", "I'll note that."),
        call("Edit", file_path=path, old_string="- Indent with tabs.", new_string="- Indent with spaces."),
        ("user", "And write down the linter."),
        call("Bash", command='echo "- Lint with ruff." >> CLAUDE.md'),
        ("assistant", "Done."),
        call("Grep", pattern="Deploy on Fridays."),
    )
    project.start_with({"CLAUDE.md": "- Indent with tabs.\n- Be brief.\n"})
    changed = "- Indent with spaces.\n- Be brief.\n- Lint with ruff.\n- Deploy on Fridays.\n"
    project.write({"CLAUDE.md": changed, "s.jsonl": talk})

    found = [origin_of(project.access, item) for item in project.items()]

    assert [each and (each.asked, each.answered) for each in found] == [
        ("We use spaces now.", "I'll note that."),
        ("And write down the linter.", "Done."),
        None,
    ]
