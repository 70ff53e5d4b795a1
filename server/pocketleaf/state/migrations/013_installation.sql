-- A restore asks whether the state that it replaces is of the backup's own installation.
-- One that is older than this table has the empty id, as its earlier backups have none.
CREATE TABLE installation (id TEXT NOT NULL);
INSERT INTO installation SELECT iif(
    EXISTS (SELECT 1 FROM sources) OR EXISTS (SELECT 1 FROM accounts WHERE id > 1 OR password_hash != ''),
    '',
    hex(randomblob(16))
);

-- Of two passwords, a restore keeps the later.
ALTER TABLE accounts ADD COLUMN password_changed REAL NOT NULL DEFAULT 0
