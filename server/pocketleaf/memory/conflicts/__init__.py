"""This package finds memories that disagree, and carries out what the person decides about them."""
