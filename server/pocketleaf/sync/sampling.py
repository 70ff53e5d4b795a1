"""A `Sampler` keeps a source's sample up to date, so that the folder is recognised after it has moved."""

import time
from contextlib import suppress

from pocketleaf.catalog import Catalog
from pocketleaf.errors import NotFound, Offline, Refused
from pocketleaf.model import Location
from pocketleaf.state.sources import SourceRecords
from pocketleaf.storage.sample import SAMPLE_SIZE, holds_sample, sample_file
from pocketleaf.storage.source import Source


class Sampler:
    def __init__(self, source: Source, catalog: Catalog, records: SourceRecords) -> None:
        self._source = source
        self._catalog = catalog
        self._records = records
        record = records.all()[source.name.id]
        self._sample, self._root = record.sample, record.root

    def refresh(self) -> None:
        """Replace the sampled files that have changed or gone. While none has, the source is not asked."""
        name, root = self._source.name, self._source.store.identity()
        # The sample is how the server tells that another folder has taken this one's place.
        if self._root not in ("", root) and holds_sample(self._source, self._sample) is not True:
            return
        sample = {
            file["path"]: file
            for file in self._sample
            if (node := self._catalog.tree.node(Location(name, file["path"])))
            and node.version == file["version"]
        }
        if len(sample) < SAMPLE_SIZE:
            for path, node in self._catalog.listings.random_files(name, SAMPLE_SIZE):
                # Where times are whole seconds, a file may yet change within the one that its time names.
                fresh = node.modified % 1 == 0 and 0 <= time.time() - node.modified < 1
                if path not in sample and not (fresh or node.is_archived) and len(sample) < SAMPLE_SIZE:
                    with suppress(NotFound, Offline, Refused):
                        sample[path] = sample_file(self._source, path, node)
        # An emptied folder may be a disk that is not mounted, whose sample still holds.
        if sample and (list(sample.values()), root) != (self._sample, self._root):
            self._sample, self._root = list(sample.values()), root
            self._records.set_sample(name, self._sample, root)
