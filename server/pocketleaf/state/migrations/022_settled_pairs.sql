-- Pairs of memories of which the person has said that both hold.
CREATE TABLE settled_pairs (
    -- A digest of both texts and their sources, so that it lapses when either text changes.
    key TEXT PRIMARY KEY,
    decision INTEGER NOT NULL
) WITHOUT ROWID;
