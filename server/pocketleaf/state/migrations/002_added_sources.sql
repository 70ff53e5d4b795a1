-- Sources that were added on the Sources screen.
CREATE TABLE added_sources (
    name TEXT PRIMARY KEY,
    -- JSON, with the keys of a [sources.NAME] table. It holds the login, which has to be sent as it is.
    fields TEXT NOT NULL
);
