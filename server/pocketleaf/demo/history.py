"""Gives the demo a past: earlier versions of some files, and a few changes that wait for review."""

from dataclasses import replace

from pocketleaf.demo.file import DemoFile
from pocketleaf.library.access import Access
from pocketleaf.library.review import noticing
from pocketleaf.sync.observing import entries


def replay(access: Access, file: DemoFile) -> None:
    """As if each of its texts had been seen in turn, and all but the last were kept."""
    location = access.readable.locate(file.path)
    observer = noticing.observer_of(access, location.source)
    written = observer.source.open(location.path)
    modified = written.node.modified
    texts = [(modified + file.age - age, text.encode()) for age, text in file.earlier]
    for when, data in (*texts, (modified, written.read(0, written.size))):
        seen = written if when == modified else written.with_content(data)
        found = [replace(entry, changed=when) for entry in noticing.entries_in(seen)]
        with observer.reviews.writing() as books:
            known = books.ledger.get([entry.id for entry in found])
            for entry in filter(entries.is_reviewed, found):
                books.ledger.put(entries.seen(known.get(entry.id), entry, news=when == modified))
            observer.keep_version(books, location, data, when)
