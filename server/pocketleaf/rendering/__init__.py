"""Holds the pieces that views are built from. They turn hostile text into safe HTML."""
