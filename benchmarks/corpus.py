"""Real text to search in: the Python sources and the documentation installed on this machine."""

import gzip
import random
import sysconfig
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import islice
from pathlib import Path

from pocketleaf.model import Entry, Kind, Location, SourceName

SOURCE = "corpus"
DOCUMENT_CHARACTERS = 1700
_NEWEST = datetime(2026, 1, 1, tzinfo=UTC)


def documents(count: int, *, only_notes: bool = False) -> list[Entry]:
    """Files in a seeded order, cut between lines into documents of about the same length."""
    found = list(islice(_documents(only_notes), count))
    if len(found) < count:
        raise SystemExit(f"This machine has text for {len(found)} documents. Install more -doc packages.")
    return found


def write(count: int, folder: Path) -> None:
    """Not in their own folders, since search leaves out such as `site-packages`."""
    for number, entry in enumerate(documents(count)):
        path = folder / f"shelf-{number // 200}" / entry.location.name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(entry.text, encoding="utf-8")


def _files() -> list[tuple[Path, Path]]:
    places = [
        *((Path(sysconfig.get_path(name)), ["*.py"]) for name in ("stdlib", "purelib")),
        (Path("/usr/share/doc"), ["*.txt", "*.md", "*.rst", "README*", "NEWS*", "changelog.gz"]),
    ]
    files = {file: root for root, patterns in places for pattern in patterns for file in root.rglob(pattern)}
    return sorted((root, file) for file, root in files.items() if file.is_file() and not file.is_symlink())


def _documents(only_notes: bool) -> Iterator[Entry]:
    files, chance = _files(), random.Random(1)
    chance.shuffle(files)
    if only_notes:  # Markdown first.
        files = sorted(
            (each for each in files if each[1].suffix != ".py"), key=lambda each: each[1].suffix != ".md"
        )
    for number, (root, file) in enumerate(files):
        data = gzip.decompress(file.read_bytes()) if file.suffix == ".gz" else file.read_bytes()
        kind, suffix = (Kind.FILE, ".py") if file.suffix == ".py" else (Kind.NOTE, ".md")
        time = _NEWEST - timedelta(hours=chance.randrange(30_000))
        # A few huge generated files would otherwise be most of the corpus.
        for piece, text in enumerate(islice(_pieces(data.decode(errors="replace")), 60)):
            name = f"{file.name.partition('.')[0]}-{number}-{piece}{suffix}"
            location = Location(SourceName(SOURCE), (file.parent.relative_to(root) / name).as_posix())
            yield Entry(location, name, kind, time, time.timestamp(), text=text, snippet=text[:100])


def _pieces(text: str) -> Iterator[str]:
    start = 0
    while start < len(text):
        end = text.find("\n", start + DOCUMENT_CHARACTERS) + 1 or len(text)
        yield text[start:end]
        start = end
