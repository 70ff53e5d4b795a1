"""Reads a file's content, and does the parsing that both formats and previews need."""
