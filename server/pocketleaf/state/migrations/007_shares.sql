-- Links that show one file or folder to someone without an account.
CREATE TABLE shares (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    -- SHA-256, so that a copy of this file opens no link.
    digest TEXT NOT NULL UNIQUE,
    account INTEGER NOT NULL REFERENCES accounts ON DELETE CASCADE,
    source TEXT NOT NULL,
    path TEXT NOT NULL,
    is_folder INTEGER NOT NULL,
    -- Argon2; empty for a link without a password.
    password_hash TEXT NOT NULL,
    expires REAL NOT NULL
);
