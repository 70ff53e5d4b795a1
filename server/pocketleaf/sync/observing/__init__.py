"""Keeps versions and the review queue in step with what is read, and applies decisions to it."""
