-- The encodings that people have chosen for files that are not Unicode. They hold for everyone.
CREATE TABLE encodings (
    source TEXT NOT NULL,
    -- For a file inside another, `//` and the member's path follow.
    path TEXT NOT NULL,
    -- Python's name for it.
    encoding TEXT NOT NULL,
    PRIMARY KEY (source, path)
);
