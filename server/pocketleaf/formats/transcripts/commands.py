"""Reads from a shell command and its output what it did: ran tests, made a commit, opened a pull request."""

import re
from collections.abc import Iterator

_HEREDOC = re.compile(r"<<-?\s*(['\"]?)(\w+)\1([^\n]*)\n(.*?)(?:\n\s*\2\b|\Z)", re.DOTALL)
_QUOTED = re.compile(r"\"(?:[^\"\\]|\\.)*\"|'[^']*'", re.DOTALL)
_SEPARATOR = re.compile(r"&&|\|\||[;\n()]")
# What may stand before the program that matters.
_LAUNCHERS = re.compile(
    r"\s*(?:(?:\w+=\S*|time|env|sudo|nice|timeout \S+|xvfb-run(?: -a)?|do|then|npx|bunx|uvx"
    r"|(?:uv|poetry|pdm|pipenv) run(?: --\S+)*"
    r"|(?:bundle|pnpm|npm|yarn) exec|docker(?:[ -]compose)? (?:exec|run)(?: -\S+)* \S+"
    r"|\S*python[\d.]* -m)\s+)*"
)
_TEST = re.compile(
    r"(?:\S*/)?(?:(?:py\.?test|unittest|tox|nox|jest|vitest|mocha|rspec|phpunit|pest|ctest|bats)"
    r"|(?:run[-_])?tests?\.(?:sh|py)"
    r"|(?:go|cargo|swift|dotnet|deno|mix|zig(?: build)?|flutter|dart|rails|bazel|playwright|hatch|sbt|cabal"
    r"|php artisan|python[\d.]* \S*manage\.py) (?:test|nextest)|node --test"
    r"|(?:npm|pnpm|yarn|bun|make|just|task|mise|rake|turbo|nx|composer|mvnw?|gradlew?|xcodebuild)"
    r"(?: (?!install|add|i |remove)\S+){0,12}? (?:\S*:)?(?:tests?|vitest|jest)(?:[:_-]\S+)?)(?:\s|$)"
    r"|\S+/tests?(?:\s|$)"
)
_TESTS_FAILED = re.compile(
    r"^[ \t]*(?:--- FAIL|FAIL(?:ED)?\b|not ok \d)|\b[1-9]\d* (?:failed|failing|failures?|fail|errors? in)\b"
    r"|test result: FAILED|(?:TEST|BUILD) FAIL|^(?:#|\u2139) fail [1-9]|Failed: +[1-9]|ERROR task failed"
    r"|ELIFECYCLE|^make.*: \*\*\*|^error: could not compile",
    re.MULTILINE,
)
_TESTS_PASSED = re.compile(
    r"^(?:ok\s|OK\b|PASS\b|(?:#|\u2139) fail 0)|\b\d+ pass(?:ed|ing)?\b|\b0 fail|test result: ok"
    r"|TEST SUCCEEDED|BUILD SUCCESS|Passed!|tests passed",
    re.MULTILINE,
)
# For these, the status 1 is an answer: nothing matched, or the files differ.
_ASKING = re.compile(r"(?:[ef]?grep|rg|diff|cmp|test|\[|which|pgrep|git (?:grep|diff)|command -v)\s")
_STATUS_ONE = re.compile(r"code:? 1\b", re.IGNORECASE)
_GIT = r"git(?: -[Cc] \S+| --\S+)* "
_MAKES_COMMIT = re.compile(rf"{_GIT}(commit|cherry-pick|revert|merge|rebase)(?:\s|$)")
_COMMIT_LINE = re.compile(
    r"(?:^|(?<=: ))\[(?:\S+|detached HEAD)(?: \([^)\n]+\))? ([0-9a-f]{7,40})\] (.*)", re.MULTILINE
)
_NO_COMMIT = re.compile(
    r"nothing (?:added )?to commit|no changes added|^(?:fatal|error):|Failed$", re.MULTILINE
)
_OPENS_PULL_REQUEST = re.compile(r"(?:gh pr|glab mr|tea (?:pr|pulls)) create\b")
PULL_REQUEST_URL = re.compile(
    r"https?://[\w.:-]+/[\w./-]{1,300}?/(?:pulls?|merge_requests|pull-requests)/\d+"
)


class Command:
    """A Command is one line or script for a shell. Words in quotes and here-documents are never run."""

    def __init__(self, text: str) -> None:
        self.text = text
        bare = _QUOTED.sub("_", _HEREDOC.sub(r"\3", text.replace("\\\n", " ")))
        steps = (_without_launchers(step) for step in _SEPARATOR.split(bare))
        self._steps = [step for step in steps if step]

    @property
    def runs_tests(self) -> bool:
        return any(map(_is_test, self._steps))

    @property
    def amends(self) -> bool:
        return any(_MAKES_COMMIT.match(step) and "--amend" in step for step in self._steps)

    @property
    def opens_pull_request(self) -> bool:
        return any(map(_OPENS_PULL_REQUEST.match, self._steps))

    def failed(self, output: str, *, exited_badly: bool) -> bool:
        last = self._steps[-1].rpartition("|")[2].strip() if self._steps else ""
        return exited_badly and not (_ASKING.match(last) and _STATUS_ONE.search(output, 0, 300))

    def tests_failed(self, output: str, *, exited_badly: bool | None) -> bool | None:
        """Return None if nothing tells. After `| tail` or a further step, the status is not the tests'."""
        if exited_badly is not None and _is_test(self._steps[-1]) and "|" not in self._steps[-1]:
            return exited_badly
        if _TESTS_FAILED.search(output):
            return True
        return False if _TESTS_PASSED.search(output) else None

    def commits(self, output: str, *, exited_badly: bool) -> Iterator[tuple[str, str]]:
        """Yield the hash and the subject of each commit. A later step, such as a push, may have failed."""
        verbs = {found[1] for step in self._steps if (found := _MAKES_COMMIT.match(step))}
        if printed := _COMMIT_LINE.findall(output) if verbs else []:
            yield from printed
        elif "commit" in verbs and not exited_badly and not _NO_COMMIT.search(output):
            subject = self.option(r"-[a-z]*m|--message", after="commit")
            if subject and "--dry-run" not in self.text:
                logged = re.search(
                    rf"^([0-9a-f]{{7,40}}) (?:\(.*\) )?{re.escape(subject)}", output, re.MULTILINE
                )
                yield logged[1] if logged else "", subject

    def option(self, names: str, *, after: str) -> str:
        """Return the first line of an option's value, which may be in quotes or in a here-document."""
        found = re.search(
            rf"\s(?:{names})[ =]\s*({_QUOTED.pattern}|[^\s;&|]+)", self.text.partition(after)[2], re.DOTALL
        )
        if not found:
            return ""
        document = _HEREDOC.search(found.string, found.start(1)) if found[1].startswith('"$(cat') else None
        value = document[4] if document else found[1][1:-1] if found[1][0] in "\"'" else found[1]
        return value.strip().partition("\n")[0].replace('\\"', '"')


def _without_launchers(step: str) -> str:
    return _LAUNCHERS.sub("", step[:1000], count=1).strip()


def _is_test(step: str) -> bool:
    return _TEST.match(step) is not None and not re.search(r"--(?:help|version|collect-only|list)\b", step)
