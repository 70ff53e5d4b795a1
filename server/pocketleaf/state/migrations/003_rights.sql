-- What a person may do with a source. Without a row, the owner may do everything and others nothing.
CREATE TABLE rights (
    account INTEGER NOT NULL REFERENCES accounts ON DELETE CASCADE,
    source TEXT NOT NULL,
    level TEXT NOT NULL CHECK (level IN ('none', 'read', 'write')),
    PRIMARY KEY (account, source)
);
