-- Where an account's notifications go: a browser's push subscription, or an Apprise URL.
CREATE TABLE notification_targets (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    account INTEGER NOT NULL REFERENCES accounts ON DELETE CASCADE,
    -- The sign-in of a browser's subscription. A device that is signed out is told no more.
    session TEXT REFERENCES credentials ON DELETE CASCADE,
    address TEXT NOT NULL,
    -- The subscription's keys, as JSON. NULL for an Apprise URL.
    keys TEXT,
    label TEXT NOT NULL,
    -- Pocketleaf's own address, at which links in the messages start.
    site TEXT NOT NULL,
    added REAL NOT NULL,
    -- What it has been told, as serialization.py stores the class `Progress`.
    progress TEXT NOT NULL,
    UNIQUE (account, address)
);
CREATE INDEX notification_targets_of_session ON notification_targets (session);

-- The key pair by which push services know this server (RFC 8292). A new one would end every subscription.
CREATE TABLE push_key (
    id INTEGER PRIMARY KEY CHECK (id = 1),
    private TEXT NOT NULL,
    public TEXT NOT NULL
)
