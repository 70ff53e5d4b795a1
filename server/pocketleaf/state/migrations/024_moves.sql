-- Files and folders that got another place. The columns are described at the class `Move`.
CREATE TABLE moves (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    source TEXT NOT NULL,
    path TEXT NOT NULL,
    to_source TEXT NOT NULL,
    to_path TEXT NOT NULL,
    folder INTEGER NOT NULL,
    time REAL NOT NULL,
    stage TEXT NOT NULL,
    -- For a short while, what takes back the move's changes to notes. A move back clears it.
    reverts TEXT
);
CREATE INDEX moves_from ON moves (source, path);
CREATE INDEX moves_by_time ON moves (time);
CREATE INDEX moves_by_stage ON moves (stage, source);
CREATE INDEX moves_to_revert ON moves (source) WHERE reverts IS NOT NULL;

-- As serialization.py stores the class `FolderIdentity`.
ALTER TABLE shares ADD COLUMN identity TEXT;

-- When the pinned thing was last known to be there. Only what goes into the trash later hides the pin.
ALTER TABLE pins ADD COLUMN kept REAL NOT NULL DEFAULT 0;
UPDATE pins SET kept = pinned;

-- Inserting here gives what agents and people did with an entry to its new id. Nothing is stored.
CREATE VIEW entry_moves (former, entry, source) AS SELECT NULL, NULL, NULL WHERE FALSE;
CREATE TRIGGER record_follows INSTEAD OF INSERT ON entry_moves WHEN new.entry != new.former BEGIN
    UPDATE OR IGNORE confirmations SET entry = new.entry WHERE entry = new.former;
    UPDATE outcomes SET entry = new.entry, source = new.source WHERE entry = new.former;
    UPDATE OR IGNORE supersessions SET entry = new.entry WHERE entry = new.former;
    UPDATE OR IGNORE supersessions SET successor = new.entry, source = new.source WHERE successor = new.former;
    UPDATE recalls SET entry = new.entry WHERE entry = new.former;
    UPDATE OR REPLACE cues SET entry = new.entry WHERE entry = new.former;
    UPDATE OR REPLACE rules SET entry = new.entry WHERE entry = new.former;
    UPDATE OR REPLACE recall_verdicts SET entry = new.entry WHERE entry = new.former;
END;
CREATE INDEX recall_verdicts_of_entry ON recall_verdicts (entry);

DROP TRIGGER entry_moved;
DROP TRIGGER cued_entry_moved;
CREATE TRIGGER entry_moved AFTER UPDATE OF id ON tracked BEGIN
    INSERT INTO entry_moves VALUES (old.id, new.id, new.source);
END;
