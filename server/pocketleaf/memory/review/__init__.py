"""Review shows what agents changed in their memory, and carries out what the person decides about it.

Other packages use `observe`, `decide` and `undo`, and ask `queue`, `history` and `origin`. All else is
internal.
"""
