"""This package splits texts into statements, and works out and makes the changes between them."""
