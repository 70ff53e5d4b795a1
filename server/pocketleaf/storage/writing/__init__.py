"""The write side of each backend. `library.writing` puts the checks around it."""
