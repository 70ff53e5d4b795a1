"""Keeps the catalog and the index in step with the sources: scan, compare, read, index.

`supervisor` runs in the server and keeps one `worker` process alive. The rest runs in that process.
"""
