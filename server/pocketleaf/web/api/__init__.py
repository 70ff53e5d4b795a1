"""This package is the JSON API under /api/v1."""
