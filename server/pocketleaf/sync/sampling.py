"""A `Sampler` keeps a source's sample up to date, so that the folder is recognised after it has moved."""

from contextlib import suppress

from pocketleaf.catalog import Catalog
from pocketleaf.errors import NotFound, Offline, Refused
from pocketleaf.model import Location
from pocketleaf.state.sources import SourceRecords
from pocketleaf.storage.sample import SAMPLE_SIZE, sample_file
from pocketleaf.storage.source import Source


class Sampler:
    def __init__(self, source: Source, catalog: Catalog, records: SourceRecords) -> None:
        self._source = source
        self._catalog = catalog
        self._records = records
        self._sample = records.all()[source.name.id].sample

    def refresh(self) -> None:
        """Replace the sampled files that have changed or gone. While none has, the source is not asked."""
        name = self._source.name
        sample = {
            file["path"]: file
            for file in self._sample
            if (node := self._catalog.tree.node(Location(name, file["path"])))
            and node.version == file["version"]
        }
        if len(sample) < SAMPLE_SIZE:
            for path, node in self._catalog.listings.random_files(name, SAMPLE_SIZE):
                if path not in sample and len(sample) < SAMPLE_SIZE:
                    with suppress(NotFound, Offline, Refused):
                        sample[path] = sample_file(self._source, path, node)
        # An emptied folder may be a disk that is not mounted, whose sample still holds.
        if sample and list(sample.values()) != self._sample:
            self._sample = list(sample.values())
            self._records.set_sample(name, self._sample)
