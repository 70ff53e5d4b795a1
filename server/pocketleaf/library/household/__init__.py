"""These modules decide who may come in: by sign-in as one of the people, or by a share link."""
