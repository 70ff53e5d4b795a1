"""What a person may see and do. Pages, the API and the command line all come through here.

`Library` holds the parts. Every other module is functions that take an `Access`, which is the library
as one account may see it.
"""
