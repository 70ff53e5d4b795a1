"""These formats read the memory that agents keep as records, in JSON or in a database."""
