-- The linked computers. Each has a folder under computers/, named by its id.
CREATE TABLE computers (
    id TEXT PRIMARY KEY,
    -- The name of its source.
    name TEXT NOT NULL UNIQUE,
    -- Null once the link is ended.
    token INTEGER REFERENCES tokens ON DELETE SET NULL,
    -- What the one computer that uses the token calls itself. Empty until its first call.
    machine TEXT NOT NULL DEFAULT '',
    system TEXT NOT NULL DEFAULT '',
    home TEXT NOT NULL DEFAULT '',
    writable INTEGER NOT NULL DEFAULT FALSE,
    -- When its first upload of memory was complete. From then on it is a source.
    linked REAL,
    heard REAL
);

-- Each file as its computer last sent it. The copy here differs while a decision waits, and after Erase.
CREATE TABLE computer_files (
    computer TEXT NOT NULL REFERENCES computers ON DELETE CASCADE,
    path TEXT NOT NULL,
    size INTEGER NOT NULL,
    sha256 TEXT NOT NULL,
    PRIMARY KEY (computer, path)
) WITHOUT ROWID;
