"""The screens of review and history."""
