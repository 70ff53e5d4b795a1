"""A linked computer sends its agents' files, which become a source, and fetches the decisions about them."""
