"""Safe HTML from hostile text: the pieces that several previews share."""
