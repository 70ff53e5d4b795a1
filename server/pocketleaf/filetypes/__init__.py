"""Each module here declares file types, with their decoders, searchable text and views.

The server, the worker and the decoder processes all import these modules. So a heavy library, and the
modules of `rendering` that need one, are imported in the function that uses them.
"""
