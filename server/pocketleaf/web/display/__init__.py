"""This package words and draws values for the templates. `web/site.py` registers its functions."""
