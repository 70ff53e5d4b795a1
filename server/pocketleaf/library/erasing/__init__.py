"""Erasing removes words from all that the data directory holds, and keeps them from coming back."""
