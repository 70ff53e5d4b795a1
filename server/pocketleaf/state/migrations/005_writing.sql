-- What was deleted. The bytes are in the source itself, under .pocketleaf-trash/ID/.
CREATE TABLE trash (
    id TEXT PRIMARY KEY,
    source TEXT NOT NULL,
    path TEXT NOT NULL,
    folder INTEGER NOT NULL,
    size INTEGER NOT NULL,
    deleted REAL NOT NULL
);

-- Files and folders that a person keeps at hand.
CREATE TABLE pins (
    account INTEGER NOT NULL REFERENCES accounts ON DELETE CASCADE,
    source TEXT NOT NULL,
    path TEXT NOT NULL,
    folder INTEGER NOT NULL,
    pinned REAL NOT NULL,
    PRIMARY KEY (account, source, path)
);

-- Captures by the id that their sender made, so that one sent twice is written once.
CREATE TABLE captures (
    account INTEGER NOT NULL REFERENCES accounts ON DELETE CASCADE,
    id TEXT NOT NULL,
    source TEXT NOT NULL,
    path TEXT NOT NULL,
    -- How often the file held the captured text beforehand. NULL once the write is known to be done.
    held_before INTEGER,
    created REAL NOT NULL,
    PRIMARY KEY (account, id)
);
