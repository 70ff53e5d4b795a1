CREATE TABLE accounts (
    -- Never used twice, so a new person inherits nothing from one who was removed.
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL UNIQUE,
    -- Argon2; empty until a password is chosen.
    password_hash TEXT NOT NULL DEFAULT '',
    -- Who this is at an OpenID provider, from their first sign-in there.
    subject TEXT UNIQUE
);
INSERT INTO accounts (id, name) VALUES (1, 'owner');

-- Secrets that stand for an account: sessions and one-time links.
CREATE TABLE credentials (
    -- SHA-256, so that a copy of this file signs nobody in.
    digest TEXT PRIMARY KEY,
    purpose TEXT NOT NULL,
    account INTEGER NOT NULL REFERENCES accounts ON DELETE CASCADE,
    label TEXT NOT NULL,
    created REAL NOT NULL,
    used REAL NOT NULL,
    expires REAL
);

CREATE TABLE preferences (
    account INTEGER NOT NULL REFERENCES accounts ON DELETE CASCADE,
    name TEXT NOT NULL,
    -- JSON.
    value TEXT NOT NULL,
    PRIMARY KEY (account, name)
);
