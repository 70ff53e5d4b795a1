"""The versions that were seen, and what people decided about them."""
