"""This package has one module for each screen, with the forms that the screen sends."""
