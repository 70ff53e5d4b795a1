"""What leaves the catalog lingers in the index's segments, among the vectors and in SQLite's log."""

import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager

from pocketleaf.library.core import Library


@contextmanager
def purging(library: Library) -> Iterator[None]:
    """Stop the worker for the block. Then remove every trace of the entries that the block has deleted."""
    with library.locks.hold("purging"), library.supervisor.paused():
        yield
        _purge_index(library)
        _purge_vectors(library)
        library.catalog.file.checkpoint()


def _purge_index(library: Library) -> None:
    from pocketleaf.search import IndexWriter

    catalog = library.catalog
    writer = IndexWriter(
        library.settings.index_dir, catalog.file.generation, catalog.index_queue.add_everything
    )
    # Those that have only changed are still in the queue, from which the worker adds them again.
    writer.commit(None, catalog.purging.outdated_in_index())
    writer.expunge()


def _purge_vectors(library: Library) -> None:
    if not (folder := library.settings.vectors_dir).exists():
        return
    from pocketleaf.search import VectorsDamaged, VectorStore

    queue = library.catalog.vector_queue
    try:
        with closing(VectorStore(folder)) as vectors:
            vectors.keep_only(queue.entry_ids())
            vectors.checkpoint()
    except VectorsDamaged:
        shutil.rmtree(folder)
