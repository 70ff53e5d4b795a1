"""HTTP itself: addresses, proxies, headers, bodies and ranges."""
