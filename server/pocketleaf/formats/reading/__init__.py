"""Several formats share these modules to read links, projects, JSON and SQLite, and to mask secrets."""
