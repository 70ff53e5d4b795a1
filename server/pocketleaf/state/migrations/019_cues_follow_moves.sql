CREATE TRIGGER cued_entry_moved AFTER UPDATE OF id ON tracked WHEN new.id != old.id BEGIN
    UPDATE OR REPLACE cues SET entry = new.id WHERE entry = old.id;
    UPDATE OR REPLACE rules SET entry = new.id WHERE entry = old.id;
    UPDATE OR REPLACE recall_verdicts SET entry = new.id WHERE entry = old.id;
END;
