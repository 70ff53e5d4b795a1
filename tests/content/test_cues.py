import pytest
from hypothesis import given
from hypothesis import strategies as st

from pocketleaf.agents.events import read_event
from pocketleaf.content.cues import Strength, lookup_keys, quoted_cues
from pocketleaf.formats.fields import cues_in

TOP = "/home/u/src/app"


def call(tool, **given):
    return read_event(
        {"hook_event_name": "PreToolUse", "cwd": TOP, "tool_name": tool, "tool_input": given}
    ).call


def finds(cue, tool_call):
    """As the hook does: by a key first."""
    return bool(lookup_keys(cue) & tool_call.keys) and tool_call.matches(cue, TOP)


@pytest.mark.parametrize(
    ("cue", "line"),
    [
        ("git stash", "git stash"),
        ("git stash", "cd app && git stash pop; ls"),
        ("git stash", "git -C ../other --no-pager stash"),
        ("git stash", "sudo -u bob /usr/bin/git stash"),
        ("git stash", "CI=1 env A=b timeout 5 git stash"),
        ("git stash", "bash -lc 'make && git stash'"),
        ("git stash", 'echo "$(git stash list)"'),
        ("git stash", "if true; then git \\\n stash; fi"),
        ("git stash", "cat <<EOF > a\nit's text\nEOF\ngit stash"),
        ("git push --force", "git push origin main --force"),
        ("git push * main", "git push origin main"),
        ("rm -rf build", "rm -f -r build/out"),
        ("kubectl delete", "kubectl -n media delete pvc config"),
        ("npm run test", "npm run test:unit"),
        ("pytest", "uv run pytest -x"),
        ("./scripts/upgrade.sh", "bash scripts/upgrade.sh v2"),
        ("*.lock", "echo x >> poetry.lock"),
        ("config/**", "sed -i s/a/b/ config/app.toml"),
        ("git stash", "command git.exe stash"),
        ("git stash", 'x="$(git stash)"'),
        ("git stash", 'echo "a `git stash`"'),
        ("git stash", 'eval "git stash"'),
        ("git stash", "cd a; bash -e <<EOF\ngit stash\nEOF"),
        ("git stash", "echo $'it\\'s'; git stash"),
        ("git stash", "echo $((1<<2))\ngit stash"),
        ("git stash", "cat <<EOF\r\na\r\nEOF\r\ngit stash"),
        ("git push --force", "git push -uf origin main"),
        ("rm -rf", "find . -name x -exec rm -rf {} \\;"),
        ("pytest", "python3.12 -m pytest"),
        ("migrations/**", "cd db && cd migrations && echo x >| 1.sql"),
        ("migrations/**", "git rm migrations/1.sql"),
        ("*.ts", "sed -Ei '' s/a/b/ a.ts b.py"),
        ("*.ts", "perl -pi -e s/a/b/ a.ts"),
    ],
)
def test_a_cue_names_its_command_however_it_is_written(cue, line):
    assert finds(cue, call("Bash", command=line))


@pytest.mark.parametrize(
    ("cue", "line"),
    [
        ("git push", "git stash push"),
        ("git stash", "git commit -m 'never; git stash'"),
        ("git stash", 'echo "git stash" # git stash'),
        ("git stash", "cat <<'EOF'\ngit stash\nEOF"),
        ("git stash", "git stashes"),
        ("git push --force", "git push --force-with-lease"),
        ("rm -rf", "rm -r build"),
        ("cd", "cdk deploy"),
        ("*.lock", "cat poetry.lock 2>&1"),
        ("config/**", "sed -n 1p config/app.toml"),
        ("git stash", "cat <<\\EOF\ngit stash\nEOF"),
        ("git stash", 'cat > a.sh <<"END-X"\ngit stash\nEND-X'),
        ("git stash", 'git commit -m "Ban \\`git stash\\`"'),
        ("git stash", "git --no-pager grep stash"),
        ("pytest", "command -v pytest"),
        ("/Makefile", "cd lib && touch Makefile"),
    ],
)
def test_a_cue_does_not_name_what_only_mentions_it(cue, line):
    assert not finds(cue, call("Bash", command=line))


@pytest.mark.parametrize(
    ("cue", "path", "expected"),
    [
        ("values.yaml", "charts/web/values.yaml", True),
        ("values.yaml", "charts/web/old-values.yaml", False),
        ("*.{ts,tsx}", "ui/App.tsx", True),
        ("src/**/*.py", "src/a.py", True),
        ("src/**/*.py", "src/a/b/c.py", True),
        ("src/**/*.py", "tools/a.py", False),
        ("migrations/", "db/migrations/1.sql", True),
        ("docs/*.md", "docs/../README.md", False),
        ("/Makefile", "Makefile", True),
        ("/Makefile", "lib/Makefile", False),
        ("~/.claude/**", "/Users/sam/.claude/skills/a.md", True),
        ("~/.claude/**", ".claude/skills/a.md", False),
        ("app/[id]/page.tsx", "app/[id]/page.tsx", True),
        ("My Notes/*", "My Notes/a.md", True),
        ("src/*.cs", "C:\\code\\app\\src\\Main.cs", True),
    ],
)
def test_a_glob_names_the_files_that_it_covers(cue, path, expected):
    assert finds(cue, call("Edit", file_path=path)) == expected
    assert not finds(cue, call("Read", file_path=path))


def test_the_files_of_a_patch_are_found():
    patch = "*** Begin Patch\n*** Update File: a/b.py\n*** Move to: c.py\n@@\n+git stash\n*** End Patch"

    assert call("apply_patch", command=patch).paths == [f"{TOP}/a/b.py", f"{TOP}/c.py"]
    assert not call("apply_patch", command=patch).commands


PIECES = [
    "git",
    "a",
    "-f",
    "--x=1",
    " ",
    " ",
    "/",
    ".",
    "*",
    "**",
    "{a,git}",
    "[",
    "~",
    ":",
    ";",
    "'",
    '"',
    "\\",
    "\n",
]
TEXTS = st.lists(st.sampled_from(PIECES), min_size=1, max_size=6).map("".join)


@given(TEXTS.filter(str.strip), TEXTS, st.booleans())
def test_every_cue_that_matches_is_found_by_a_key(cue, rest, repeats):
    text = (cue.replace("*", "a") if repeats else "") + rest
    for each in (call("Bash", command=text), call("Write", file_path=text)):
        assert finds(cue.strip(), each) == each.matches(cue.strip(), TOP)


def test_a_memory_quotes_commands_and_files_but_not_names():
    text = (
        "---\ndescription: On `git stash`\n---\n# Rule\n\nEdit `docs/plans/YYYY-MM-DD-<slug>.md` first.\n\n"
        "See `main`, `*.md` and `./up.sh <tag>`.\n\n"
        "```sh\n$ kubectl delete pvc <name>\n```\n```python\nimport os\n```"
    )

    assert quoted_cues(text) == {
        "git stash": Strength.QUOTED_FIRST,
        "docs/plans/*-*.md": Strength.QUOTED_FIRST,
        "./up.sh": Strength.QUOTED,
        "kubectl delete pvc": Strength.QUOTED,
    }


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"when": ["ship it", " "], "before": "git tag"}, (("ship it",), ("git tag",))),
        ({"when": "[\"ship it, now\", 'go live', tag it]"}, (("ship it, now", "go live", "tag it"), ())),
        ({"when": '["say \\"ship\\"", "\\u767c\\u4f48"]'}, (('say "ship"', "發佈"), ())),
        ({"applies_to": "*.py, src/**/*.{ts,tsx}"}, ((), ("*.py", "src/**/*.{ts,tsx}"))),
        ({"applies_to": ["My Docs/**"]}, ((), ("My Docs/**",))),
        ({"when": "2026-03-01T09:00:00Z", "before": {"a": 1}}, ((), ())),
    ],
)
def test_cues_are_read_as_headers_really_have_them(fields, expected):
    assert cues_in(fields) == expected
