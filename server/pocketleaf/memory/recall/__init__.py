"""Giving memory back to agents: what fits a prompt, what it is worth, and what they add to it."""
