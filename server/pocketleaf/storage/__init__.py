"""This package holds what all protocols share: the `Store` and `Writer` interfaces, and what may be seen."""
