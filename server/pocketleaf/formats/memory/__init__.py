"""These formats read the memory that agents keep as Markdown files."""
