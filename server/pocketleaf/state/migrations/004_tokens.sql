-- What programs sign in with.
CREATE TABLE tokens (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    -- SHA-256, so that a copy of this file signs nobody in.
    digest TEXT NOT NULL UNIQUE,
    account INTEGER NOT NULL REFERENCES accounts ON DELETE CASCADE,
    name TEXT NOT NULL,
    -- A JSON list of names; null for all that the account may see.
    sources TEXT,
    may_write INTEGER NOT NULL,
    may_review INTEGER NOT NULL,
    created REAL NOT NULL,
    used REAL
);
