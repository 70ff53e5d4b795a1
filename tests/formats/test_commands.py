import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pocketleaf.formats.transcripts.commands import Command
from pocketleaf.formats.transcripts.questions import closing_question


@pytest.mark.parametrize(
    "command",
    [
        *(
            "pytest -q",
            ".venv/bin/pytest",
            "uv run --frozen pytest",
            "CI=1 python3 -m unittest",
            "scripts/test",
        ),
        *("cd web && pnpm test 2>&1 | tail", "npm run test:unit", "npx vitest run", "pnpm --filter api test"),
        *("go test ./...", "cargo nextest run", "mise run fmt && mise run test:ci", "./gradlew :app:test"),
        *("make -j4 test", "xcodebuild -scheme App test", "bundle exec rspec", "python manage.py test"),
        "docker compose exec -T web pytest",
    ],
)
def test_a_test_run_is_known(command):
    assert Command(command).runs_tests


@pytest.mark.parametrize(
    "command",
    [
        *(
            "cat pytest.ini",
            "test -f a",
            "ls tests",
            "pip install pytest",
            "npm install jest",
            "grep -r test .",
        ),
        *('git commit -m "a; pytest passes"', "cat > a.md <<'EOF'\ngo test ./...\nEOF", "pytest --version"),
    ],
)
def test_talk_of_tests_is_no_test_run(command):
    assert not Command(command).runs_tests


@pytest.mark.parametrize(
    ("command", "output", "exited_badly", "failed"),
    [
        ("pytest", "", True, True),
        ("pytest", "log: 3 failed logins", False, False),
        ("pytest | tail -1", "1 failed, 7 passed in 2s", False, True),
        ("pytest | tail -1", "8 passed, 0 failed", False, False),
        ("go test ./... | tail", "ok  \ta\nFAIL\tb", False, True),
        ("cargo test; echo done", "test result: FAILED. 1 passed", False, True),
        ("pytest && git push", "8 passed\nerror: rejected", True, False),
        ("npm test | head -1", "> garden@1.0", False, None),
    ],
)
def test_the_output_decides_where_the_status_is_not_that_of_the_tests(command, output, exited_badly, failed):
    assert Command(command).tests_failed(output, exited_badly=exited_badly) is failed


@pytest.mark.parametrize(
    ("command", "output", "exited_badly", "commits"),
    [
        ("git commit -am x && git push", "[fix/a 4f2a91c] Retry\nrejected", True, [("4f2a91c", "Retry")]),
        ("git -C a commit -m x", "[main (root-commit) 4f2a91c] Start", False, [("4f2a91c", "Start")]),
        ("git cherry-pick a", "[detached HEAD 4f2a91c] Port", False, [("4f2a91c", "Port")]),
        ('git commit -qm "Say \\"hi\\"\n\nWhy."', "", False, [("", 'Say "hi"')]),
        ('git commit -q -m "$(cat <<\'EOF\'\nSay "hi"\nEOF\n)"', "", False, [("", 'Say "hi"')]),
        ("git commit -qm Retry; git log --oneline -1", "4f2a91c Retry", False, [("4f2a91c", "Retry")]),
        ("git commit -m Retry | tail", "nothing to commit, working tree clean", False, []),
        ("git commit -m Retry", "the hook said no", True, []),
        ("cat session.log", "[main 4f2a91c] Retry", False, []),
        ("echo 'git commit -m Retry'", "", False, []),
    ],
)
def test_commits(command, output, exited_badly, commits):
    assert list(Command(command).commits(output, exited_badly=exited_badly)) == commits


def test_finding_nothing_is_no_failure():
    assert not Command("git branch | grep gone").failed("Exit code 1", exited_badly=True)
    assert Command("grep -P '('").failed("Exit code 2", exited_badly=True)


@pytest.mark.parametrize(
    ("message", "question"),
    [
        ("All green. Shall I commit?", "Shall I commit?"),
        ("Done.\n\n**Which one?**\n\n1. Keep it\n2. Drop it", "**Which one?**"),
        ("好了。要直接實作嗎\uff1f", "要直接實作嗎\uff1f"),
        ("```\nReady to publish.\n\nProceed?\n```", "Proceed?"),
        ("Why did it fail?\n\nThe clock was off. It is fixed.", ""),
        ("It is now `Int?`, see https://example.org/a?b=1", ""),
        ('The dialog now asks "Delete it?" first.', ""),
        ("Like this:\n```\nlet bed = find(name)?\n```", ""),
    ],
)
def test_a_closing_question(message, question):
    assert closing_question(message) == question


@settings(max_examples=150, derandomize=True)
@given(
    st.lists(st.sampled_from([*"\"'\\\n;|()? ", "git commit", " -m ", "<<A", "A", "$(cat ", "pytest", "```"]))
)
def test_any_text_can_be_asked_anything(pieces):
    text = "".join(pieces)
    command = Command(text)
    assert all("\n" not in subject for _, subject in command.commits(text, exited_badly=False))
    assert not command.runs_tests or "pytest" in text
    assert not closing_question(text) or "?" in text
