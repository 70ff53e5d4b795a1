-- Every source that was ever served. The `source` of all other tables holds an id from here.
CREATE TABLE sources (
    id TEXT PRIMARY KEY,
    -- As it was configured or added.
    name TEXT NOT NULL,
    -- What the owner has called it since, on the Sources screen.
    label TEXT,
    -- Set once the name has passed to another source.
    retired INTEGER NOT NULL DEFAULT FALSE,
    -- Digests of where it lies. Empty for a source that was granted to someone before it was first served.
    address TEXT NOT NULL DEFAULT '',
    -- JSON: a few of its files, by which it is recognised at another address.
    sample TEXT NOT NULL DEFAULT '[]',
    -- Which disk and folder a local source's path led to when that sample was taken.
    root TEXT NOT NULL DEFAULT '',
    -- The source that had this name before, and may be the same folder.
    predecessor TEXT REFERENCES sources,
    -- Set while the two could not be compared, because this one did not answer or was empty.
    unchecked INTEGER NOT NULL DEFAULT FALSE
);
CREATE UNIQUE INDEX sources_by_name ON sources (name) WHERE NOT retired;

-- Until now rows held a source's name, which becomes its id. That keeps the ids of its entries too.
INSERT INTO sources (id, name) SELECT name, name FROM (
    SELECT name FROM added_sources
    UNION SELECT value FROM tokens, json_each(tokens.sources)
    UNION SELECT source FROM rights UNION SELECT source FROM shares UNION SELECT source FROM pins
    UNION SELECT source FROM trash UNION SELECT source FROM captures UNION SELECT source FROM baselines
    UNION SELECT source FROM followed_files UNION SELECT source FROM tracked UNION SELECT source FROM outcomes
);
UPDATE sources SET
    address = coalesce((SELECT address FROM baselines WHERE source = sources.id), ''),
    sample = (
        SELECT json_group_array(json_object('path', path, 'size', size, 'digest', digest, 'version', ''))
        FROM (
            SELECT path, size, digest FROM followed_files JOIN contents ON digest = (
                SELECT content FROM versions WHERE file = followed_files.id ORDER BY id DESC LIMIT 1)
            WHERE source = sources.id AND present AND size BETWEEN 1 AND 65536 ORDER BY digest LIMIT 8
        )
    )
