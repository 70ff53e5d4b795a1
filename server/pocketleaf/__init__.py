"""Pocketleaf. The Python modules are internal: the public surface is the command line and HTTP."""
