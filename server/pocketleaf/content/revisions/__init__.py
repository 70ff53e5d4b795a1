"""Texts as statements, and what differs between two of them."""
