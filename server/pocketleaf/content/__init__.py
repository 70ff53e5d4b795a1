"""A file's content as formats and previews get it, and the parsing that both of them need."""
