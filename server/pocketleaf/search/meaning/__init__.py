"""Search by meaning: a small model turns passages into vectors, and they join the ranking by words."""
