CREATE TABLE proposals (
    id TEXT PRIMARY KEY,
    source TEXT NOT NULL,
    path TEXT NOT NULL,
    origin TEXT NOT NULL,
    created REAL NOT NULL,
    -- As serialization.py stores the class `Suggestion`.
    suggestion TEXT NOT NULL,
    status TEXT NOT NULL,
    decision INTEGER
);
CREATE INDEX proposals_by_status ON proposals (status);

CREATE TABLE proposal_quotes (
    proposal TEXT NOT NULL REFERENCES proposals ON DELETE CASCADE,
    source TEXT NOT NULL,
    path TEXT NOT NULL,
    offset INTEGER NOT NULL,
    text TEXT NOT NULL,
    time REAL NOT NULL,
    PRIMARY KEY (proposal, source, path, offset)
);

-- The messages before the offset have been handed to an agent or read by a model.
CREATE TABLE reflections (
    conversation TEXT PRIMARY KEY,
    offset INTEGER NOT NULL,
    reader TEXT NOT NULL,
    time REAL NOT NULL
);
