"""The top 20 from Pocketleaf, Whoosh's own searcher and SQLite's FTS5, in milliseconds of CPU.

    python -m benchmarks.search_engines 10000 [--keep FOLDER]

All three stem, rank by BM25 and accept a document that has any of the words. Whoosh and FTS5 are given
questions without their stop words, and indexes merged into one segment.
"""

import argparse
import re
import shutil
import sqlite3
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path
from statistics import median

from whoosh import index as whoosh
from whoosh.analysis import StemmingAnalyzer
from whoosh.fields import STORED, TEXT, Schema
from whoosh.qparser import MultifieldParser, OrGroup

from benchmarks import corpus
from benchmarks.search_queries import QUERIES, typed
from benchmarks.tables import print_table
from pocketleaf.model import Entry
from pocketleaf.search import STOP_WORDS, IndexWriter, Searcher, parse_query
from tests.support.index import commit_entries

TOP = 20
BATCH = 600
SMALL_COMMITS = 2000
Engine = Callable[[str], object]


def build_ours(folder: Path, entries: Sequence[Entry]) -> None:
    writer = IndexWriter(folder, "benchmark")
    for start in range(0, len(entries), BATCH):
        commit_entries(writer, entries[start : start + BATCH])
    while writer.merge_once():
        pass


def open_ours(folder: Path) -> Engine:
    """Has the index open, and knows nothing yet of any word in the queries."""
    searcher = Searcher(folder)

    def search(query: str) -> object:
        asked = parse_query(typed(query), datetime.now(UTC))
        return searcher.search(asked, sources=[corpus.SOURCE], limit=TOP, load=lambda ids: {})

    search("license")
    return search


def build_whoosh(folder: Path, entries: Sequence[Entry]) -> None:
    folder.mkdir()
    schema = Schema(id=STORED, title=TEXT(StemmingAnalyzer()), text=TEXT(StemmingAnalyzer()))
    with whoosh.create_in(folder, schema).writer(limitmb=512) as writer:
        for entry in entries:
            writer.add_document(id=entry.id, title=entry.title, text=entry.text)


def open_whoosh(folder: Path) -> Engine:
    searcher = whoosh.open_dir(folder).searcher()
    parser = MultifieldParser(["title", "text"], searcher.schema, group=OrGroup)
    return lambda query: [hit["id"] for hit in searcher.search(parser.parse(_any_of(query)), limit=TOP)]


def build_fts5(path: Path, entries: Sequence[Entry]) -> None:
    with sqlite3.connect(path) as database:
        database.execute("CREATE VIRTUAL TABLE docs USING fts5(title, text, tokenize=porter)")
        database.executemany("INSERT INTO docs VALUES (?, ?)", ((one.title, one.text) for one in entries))
        database.execute("INSERT INTO docs (docs) VALUES ('optimize')")


def open_fts5(path: Path) -> Engine:
    database = sqlite3.connect(path)
    sql = "SELECT rowid FROM docs WHERE docs MATCH ? ORDER BY bm25(docs) LIMIT ?"
    return lambda query: database.execute(sql, (_any_of(query), TOP)).fetchall()


def _any_of(query: str) -> str:
    return " OR ".join(word for word in re.findall(r"[\w*]+", query.lower()) if word not in STOP_WORDS)


def milliseconds(engine: Engine, query: str) -> float:
    start = time.process_time()
    engine(query)
    return 1000 * (time.process_time() - start)


def warm(engine: Engine, query: str, rounds: int = 6) -> float:
    return min(milliseconds(engine, query) for _ in range(rounds))


def cold_and_warm(folder: Path, query: str) -> tuple[float, float]:
    engines = [open_ours(folder) for _ in range(3)]
    return min(milliseconds(engine, query) for engine in engines), warm(engines[0], query)


def compare(folder: Path, worn: Path, theirs: Path) -> Iterator[list[str]]:
    """The engines take turns on each query, so that noise falls on all alike."""
    slow, fts5 = open_whoosh(theirs / "whoosh"), open_fts5(theirs / "fts5")
    for name, queries in QUERIES.items():
        rounds = 1 if name == "prefix" else 3
        rows = [
            (
                warm(slow, query, rounds),
                warm(fts5, query),
                *cold_and_warm(folder, query),
                *cold_and_warm(worn, query),
            )
            for query in queries
        ]
        by_whoosh, by_fts5, cold, hot, worn_cold, worn_hot = map(median, zip(*rows, strict=True))
        times = [f"{one:.2f}" for one in (by_whoosh, by_fts5, cold, hot)]
        yield [
            name,
            *times,
            f"{by_whoosh / hot:.0f}",
            f"{cold / by_fts5:.2f}",
            f"{worn_cold:.2f} / {worn_hot:.2f}",
        ]


def wear(folder: Path, entries: Sequence[Entry]) -> None:
    """Replaces one document at a time, and leaves the index no quiet moment to tidy itself."""
    writer, start = IndexWriter(folder, "benchmark"), time.process_time()
    for number in range(SMALL_COMMITS):
        commit_entries(writer, [entries[number * 7919 % len(entries)]])
    print(f"A small commit takes {1000 * (time.process_time() - start) / SMALL_COMMITS:.1f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("documents", type=int)
    parser.add_argument("--keep", type=Path, help="keep the other engines' indexes here for the next run")
    options = parser.parse_args()
    entries = corpus.documents(options.documents)
    print(f"{len(entries)} documents, {sum(len(entry.text) for entry in entries) / 1e6:.0f} MB")
    with tempfile.TemporaryDirectory() as temporary:
        folder, theirs = Path(temporary, "ours"), (options.keep or Path(temporary)) / str(len(entries))
        theirs.mkdir(parents=True, exist_ok=True)
        for name, build in (("whoosh", build_whoosh), ("fts5", build_fts5)):
            if not (theirs / name).exists():
                start = time.process_time()
                build(theirs / name, entries)
                print(f"{name} indexes them in {time.process_time() - start:.1f} s")
        start = time.process_time()
        build_ours(folder, entries)
        print(f"Pocketleaf indexes them in {time.process_time() - start:.1f} s")
        worn = Path(shutil.copytree(folder, Path(temporary, "worn")))
        wear(worn, entries)
        heads = ["Whoosh", "FTS5", "Cold", "Warm", "Whoosh ÷ warm", "Cold ÷ FTS5", "After small commits"]
        print_table("Milliseconds of CPU", ["Query", *heads], compare(folder, worn, theirs))


if __name__ == "__main__":
    main()
