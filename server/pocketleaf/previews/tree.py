"""JSON, JSON Lines, YAML and TOML as a tree that folds."""

from pocketleaf.content import decoding
from pocketleaf.previews import code
from pocketleaf.previews.preview import Choice, Preview, View, Viewing, whole_number

MAX_POSITIONS = 100


def show(viewing: Viewing) -> View:
    if viewing.find and "branch" not in viewing.options:
        return code.show(viewing)  # The match may be in a comment, or anywhere in a long file.
    positions = map(whole_number, viewing.options.get("branch", "").split(".")[:MAX_POSITIONS])
    at = [position for position in positions if position is not None]
    branch = decoding.run("tree.branch", viewing.file, at=at, start=viewing.number("skip") or 0)

    def url(at: list[int], skip: int | None = None) -> str:
        return viewing.url(branch=".".join(map(str, at)) or "top", skip=skip)

    trail = [Choice(key, url(at[:depth])) for depth, key in enumerate(["Top", *branch["trail"]])]
    data = {"root": branch["root"], "url": url, "trail": trail if at or viewing.number("skip") else []}
    skipped = branch["skipped"]
    notice = (
        f"{skipped:,} {'line is' if skipped == 1 else 'lines are'} not valid JSON. The source has them all."
    )
    return View("previews/tree.html", data, notices=[notice] if skipped else ())


PREVIEW = Preview({".json", ".jsonl", ".ndjson", ".geojson", ".yaml", ".yml", ".toml"}, show, label="Tree")
