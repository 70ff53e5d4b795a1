"""This package serves pages and JSON. `routes` lists the handlers, each of which takes a `Visit`."""
