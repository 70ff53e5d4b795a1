-- A decision is recorded before it changes anything, and marked once it is through.
ALTER TABLE decisions ADD COLUMN finished INTEGER NOT NULL DEFAULT TRUE;

-- Finds a moved entry by its text.
CREATE INDEX tracked_by_text ON tracked (source, substr(json_extract(entry, '$.text'), -64));

-- What agents did with an entry follows it to its new id.
CREATE TRIGGER entry_moved AFTER UPDATE OF id ON tracked BEGIN
    UPDATE OR IGNORE confirmations SET entry = new.id WHERE entry = old.id;
    UPDATE outcomes SET entry = new.id, source = new.source WHERE entry = old.id;
    UPDATE OR IGNORE supersessions SET entry = new.id WHERE entry = old.id;
    UPDATE OR IGNORE supersessions SET successor = new.id, source = new.source WHERE successor = old.id;
    UPDATE recalls SET entry = new.id WHERE entry = old.id;
END;
CREATE INDEX supersessions_by_successor ON supersessions (successor)
