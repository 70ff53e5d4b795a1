-- Decisions up to `last_decision` know the entry by its former id.
CREATE TABLE moved_entries (
    former TEXT NOT NULL,
    last_decision INTEGER NOT NULL,
    entry TEXT NOT NULL,
    PRIMARY KEY (former, last_decision)
) WITHOUT ROWID;
CREATE INDEX moved_entries_by_entry ON moved_entries (entry);

CREATE TRIGGER decided_entry_moved AFTER UPDATE OF id ON tracked WHEN new.id != old.id BEGIN
    UPDATE moved_entries SET entry = new.id WHERE entry = old.id;
    INSERT OR IGNORE INTO moved_entries SELECT old.id, id, new.id FROM decisions ORDER BY id DESC LIMIT 1;
END;
