"""The worker keeps the catalog and the index in step with the sources: it scans, reads and indexes."""
