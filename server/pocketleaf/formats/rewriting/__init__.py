"""A rewriter changes one entry in the text of its file, and nothing beside it."""
