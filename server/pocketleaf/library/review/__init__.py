"""What agents changed in their memory, and what the person decides about it."""
