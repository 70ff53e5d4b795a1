-- What agents did with entries. `entry` is an entry's id; `source` decides who may know of the row.

-- Each conversation in which an agent said a thing.
CREATE TABLE sayings (
    entry TEXT NOT NULL,
    -- Of the words, so that a changed text starts again.
    digest TEXT NOT NULL,
    conversation TEXT NOT NULL,
    time REAL NOT NULL,
    PRIMARY KEY (entry, digest, conversation)
) WITHOUT ROWID;
CREATE INDEX sayings_of_words ON sayings (digest);

CREATE TABLE outcomes (
    entry TEXT NOT NULL,
    source TEXT NOT NULL,
    origin TEXT NOT NULL,
    success INTEGER NOT NULL,
    note TEXT NOT NULL,
    context TEXT NOT NULL,
    reporter TEXT NOT NULL,
    time REAL NOT NULL
);
CREATE INDEX outcomes_of_entry ON outcomes (entry);
CREATE INDEX outcomes_of_origin ON outcomes (origin, source, success);

CREATE TABLE supersessions (
    entry TEXT NOT NULL,
    successor TEXT NOT NULL,
    -- The successor's.
    source TEXT NOT NULL,
    PRIMARY KEY (entry, successor)
) WITHOUT ROWID;

-- What was handed to an agent. The prompt is not kept.
CREATE TABLE recalls (
    account INTEGER NOT NULL REFERENCES accounts ON DELETE CASCADE,
    entry TEXT NOT NULL,
    -- Those of the statements, with spaces between.
    digests TEXT NOT NULL,
    -- Empty unless the hook has to avoid repeating this.
    conversation TEXT NOT NULL,
    asker TEXT NOT NULL,
    by_hook INTEGER NOT NULL,
    time REAL NOT NULL
);
CREATE INDEX recalls_of_entry ON recalls (entry, account, time);
CREATE INDEX recalls_in_conversation ON recalls (conversation, account) WHERE conversation != '';
CREATE INDEX recalls_by_time ON recalls (time);
