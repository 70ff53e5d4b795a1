"""What several formats need in order to read: links, projects, JSON, SQLite, masking."""
