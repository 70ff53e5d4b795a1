"""In semantic search, a small model turns passages into vectors, and they join the ranking by words."""
