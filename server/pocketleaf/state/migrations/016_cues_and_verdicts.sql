-- Cues that no file holds. `phrases` and `actions` are JSON lists: an entry's `when` and its `before`.
CREATE TABLE cues (
    entry TEXT PRIMARY KEY,
    phrases TEXT NOT NULL,
    actions TEXT NOT NULL,
    -- Empty if the person wrote them.
    agent TEXT NOT NULL
) WITHOUT ROWID;

-- The person's marks Always tell the agent and Stop first. A null leaves it to the entry's header.
CREATE TABLE rules (entry TEXT PRIMARY KEY, always TEXT, stop_first INTEGER NOT NULL) WITHOUT ROWID;
CREATE INDEX rules_that_stop ON rules (entry) WHERE stop_first;

-- `session` is the agent's own id for the conversation. `evidence` is described in feedback.py.
ALTER TABLE recalls ADD COLUMN session TEXT NOT NULL DEFAULT '';
ALTER TABLE recalls ADD COLUMN evidence TEXT NOT NULL DEFAULT '[]';
ALTER TABLE recalls ADD COLUMN occasion TEXT NOT NULL DEFAULT 'asked';
UPDATE recalls SET occasion = 'prompt' WHERE by_hook;
ALTER TABLE recalls DROP COLUMN by_hook;
CREATE INDEX recalls_in_session ON recalls (session, account) WHERE session != '';

-- Helped, or else Wrong here.
CREATE TABLE recall_verdicts (
    account INTEGER NOT NULL REFERENCES accounts ON DELETE CASCADE,
    entry TEXT NOT NULL,
    session TEXT NOT NULL,
    evidence TEXT NOT NULL,
    helped INTEGER NOT NULL,
    time REAL NOT NULL,
    PRIMARY KEY (account, entry, session)
) WITHOUT ROWID;
