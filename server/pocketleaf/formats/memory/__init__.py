"""Memory that agents keep as Markdown files."""
