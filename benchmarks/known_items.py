"""How often the file that someone has in mind comes first, and in the top five.

    python -m benchmarks.known_items

The library is real: Python's standard library as source code, and as documentation the language
reference that `help()` shows and the READMEs of the installed packages. Queries are drawn from it by rule.
"""

import random
import re
import sysconfig
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime
from importlib import metadata
from pathlib import Path
from pydoc_data.topics import topics

from pocketleaf.model import Entry, Kind, Location, SourceName
from pocketleaf.search import IndexWriter, Searcher, parse_query
from tests.support.index import commit_entries

SOURCE = "known"
PACKAGES = ("asyncio", "concurrent", "email", "http", "importlib", "json", "logging", "urllib", "xml")
QUERIES_PER_KIND = 150
_NOW = datetime(2026, 1, 1, tzinfo=UTC)
_DEFINED = re.compile(r"^\s*(?:def|class) ([A-Za-z]+(?:_[a-z]+|[A-Z][a-z]+)+)\b", re.MULTILINE)
_SENTENCE = re.compile(r"\b[A-Z][a-z]+(?: [a-z]+){8,}")
Case = tuple[str, Entry]


def library() -> list[Entry]:
    root = Path(sysconfig.get_path("stdlib"))
    files = [*root.glob("*.py"), *(file for name in PACKAGES for file in (root / name).rglob("*.py"))]
    texts = {f"code/{file.relative_to(root)}": file.read_text(errors="replace") for file in files}
    texts |= {f"reference/{name}.txt": text for name, text in topics.items()}
    texts |= {
        f"packages/{one.name}.md": one.metadata.get("Description") or "" for one in metadata.distributions()
    }
    located = ((Location(SourceName(SOURCE), path), text) for path, text in sorted(texts.items()) if text)
    return [
        Entry(place, place.name, Kind.FILE if place.suffix == ".py" else Kind.NOTE, _NOW, 0, text=text)
        for place, text in located
    ]


def cases(entries: Sequence[Entry]) -> dict[str, list[Case]]:
    chance = random.Random(1)
    names = _unique(entries, lambda entry: [entry.location.stem.lower()])
    identifiers = _unique(entries, lambda entry: _DEFINED.findall(entry.text))
    sentences = _unique(entries, lambda entry: _SENTENCE.findall(entry.text))
    drawn = {
        "file name": [(entry.location.name, entry) for _, entry in names],
        "name without its ending": names,
        "path": [(entry.location.path, entry) for entry in entries],
        "identifier": identifiers,
        "identifier, unfinished": [(name[:-2], entry) for name, entry in identifiers if len(name) > 11],
        "identifier as words": [
            (" ".join(re.findall("[A-Z]?[a-z]+", name)), one) for name, one in identifiers
        ],
        "four words of a sentence": [(" ".join(_longest(text, 4)), entry) for text, entry in sentences],
        "four words, one with a typo": [(_slipped(_longest(text, 4)), entry) for text, entry in sentences],
    }
    return {kind: chance.sample(found, min(len(found), QUERIES_PER_KIND)) for kind, found in drawn.items()}


def shares(folder: Path) -> dict[str, tuple[float, float]]:
    entries = {entry.id: entry for entry in library()}
    commit_entries(IndexWriter(folder, "known"), entries.values())
    searcher = Searcher(folder)

    def score(asked: list[Case]) -> tuple[float, float]:
        first = top = 0
        for text, wanted in asked:
            results = searcher.search(
                parse_query(text, _NOW), sources=[SOURCE], limit=5, load=lambda _: entries
            )
            found = [hit.entry.location for hit in results.hits]
            first, top = first + (wanted.location in found[:1]), top + (wanted.location in found)
        return first / len(asked), top / len(asked)

    return {kind: score(asked) for kind, asked in cases(list(entries.values())).items()}


def _unique(entries: Sequence[Entry], find: Callable[[Entry], Sequence[str]]) -> list[Case]:
    """What only one entry has."""
    holders = defaultdict(list)
    for entry in entries:
        for text in dict.fromkeys(find(entry)):
            holders[text].append(entry)
    return [(text, found[0]) for text, found in holders.items() if len(found) == 1]


def _longest(sentence: str, count: int) -> list[str]:
    words = list(dict.fromkeys(sentence.split()))
    return sorted(sorted(words, key=len)[-count:], key=words.index)


def _slipped(words: list[str]) -> str:
    def swapped() -> Iterator[str]:
        for word in words:
            yield word[:2] + word[3:4] + word[2:3] + word[4:] if word == max(words, key=len) else word

    return " ".join(swapped())


def main() -> None:
    print("| Query | First | Top five |\n| --- | --- | --- |")
    with tempfile.TemporaryDirectory() as temporary:
        for kind, (first, top) in shares(Path(temporary, "index")).items():
            print(f"| {kind} | {first:.2f} | {top:.2f} |")


if __name__ == "__main__":
    main()
