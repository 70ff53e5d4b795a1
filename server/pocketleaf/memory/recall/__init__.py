"""Recall gives memory back to agents. It finds what fits a prompt, weighs it, and saves what they add."""
