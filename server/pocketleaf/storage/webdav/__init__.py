"""WebDAV. Reading needs only two requests, PROPFIND and GET, so they are made directly."""
