-- Where each source's first scan ended. What it found is the baseline.
CREATE TABLE baselines (
    source TEXT PRIMARY KEY,
    address TEXT NOT NULL,
    time REAL NOT NULL,
    -- The catalog of that time, and the last of its nodes.
    generation TEXT NOT NULL,
    last_node INTEGER NOT NULL
);

-- Files and folders that a person put in place, until the worker has come by.
CREATE TABLE placements (
    source TEXT NOT NULL,
    path TEXT NOT NULL,
    time REAL NOT NULL,
    PRIMARY KEY (source, path)
);

CREATE TABLE followed_files (
    id INTEGER PRIMARY KEY,
    source TEXT NOT NULL,
    path TEXT NOT NULL,
    present INTEGER NOT NULL,
    -- When a person last wrote it. A reading that began before that is out of date.
    written REAL NOT NULL DEFAULT 0,
    -- The last version in which nothing waited for review.
    reviewed INTEGER,
    UNIQUE (source, path)
);

CREATE TABLE contents (
    digest TEXT PRIMARY KEY,
    size INTEGER NOT NULL,
    compressed BLOB NOT NULL
);
CREATE TABLE contents_size (bytes INTEGER NOT NULL);
INSERT INTO contents_size VALUES (0);
CREATE TRIGGER content_added AFTER INSERT ON contents BEGIN
    UPDATE contents_size SET bytes = bytes + length(new.compressed);
END;
CREATE TRIGGER content_removed AFTER DELETE ON contents BEGIN
    UPDATE contents_size SET bytes = bytes - length(old.compressed);
END;

CREATE TABLE versions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    file INTEGER NOT NULL REFERENCES followed_files,
    -- NULL records that the file was deleted.
    content TEXT REFERENCES contents,
    time REAL NOT NULL,
    -- The account that wrote it through Pocketleaf.
    author TEXT,
    glimpse TEXT
);
CREATE INDEX versions_of_file ON versions (file, id);
CREATE INDEX versions_of_content ON versions (content);

CREATE TABLE tracked (
    id TEXT PRIMARY KEY,
    source TEXT NOT NULL,
    path TEXT NOT NULL,
    kind TEXT NOT NULL,
    present INTEGER NOT NULL,
    changed REAL NOT NULL,
    -- The entry as its source last had it, and the person's side of it: see review/tracked.py.
    entry TEXT NOT NULL,
    review TEXT NOT NULL,
    glimpse TEXT
);
CREATE INDEX tracked_of_file ON tracked (source, path);
CREATE INDEX tracked_gone ON tracked (source, changed) WHERE NOT present;

-- Follows from `tracked`.
CREATE TABLE changes (
    id TEXT PRIMARY KEY,
    entry TEXT NOT NULL REFERENCES tracked ON DELETE CASCADE,
    position INTEGER NOT NULL,
    whole INTEGER NOT NULL,
    -- For a line of an index, the entry that it points at.
    topic TEXT
);
CREATE INDEX changes_of_entry ON changes (entry);
CREATE INDEX changes_of_topic ON changes (topic) WHERE topic IS NOT NULL;

CREATE TABLE decisions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    account INTEGER NOT NULL REFERENCES accounts ON DELETE CASCADE,
    time REAL NOT NULL,
    -- What was done, and what it takes to undo it: see review/decisions.py.
    summary TEXT NOT NULL,
    steps BLOB NOT NULL
);
CREATE TABLE undo_contents (
    decision INTEGER NOT NULL REFERENCES decisions ON DELETE CASCADE,
    content TEXT NOT NULL REFERENCES contents,
    PRIMARY KEY (content, decision)
) WITHOUT ROWID;
CREATE INDEX undo_contents_of_decision ON undo_contents (decision)
