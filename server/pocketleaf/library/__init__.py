"""The library holds what a person may see and do with their files.

`Library` holds the shared parts. Everything else takes an `Access`, which is the library narrowed to one
asker.
"""
