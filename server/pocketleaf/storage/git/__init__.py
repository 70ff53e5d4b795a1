"""A Git branch, kept as a mirror in the cache. Only fetching needs dulwich, or the network."""
