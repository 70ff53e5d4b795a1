-- Any change to this file makes existing catalogs rebuild.

CREATE TABLE meta (
    -- Tells the index whether it was made from this catalog.
    generation TEXT NOT NULL,
    -- The version of each format by its name, in the order in which they are asked.
    formats TEXT NOT NULL DEFAULT '{}',
    -- Of the model for search by meaning.
    model_ready INTEGER NOT NULL DEFAULT 0,
    model_problem TEXT,
    ocr_problem TEXT,
    -- Counts the changes to what projects are worked out from.
    projects INTEGER NOT NULL DEFAULT 0,
    -- Counts the changes to the entries that are compared for conflicts.
    memories INTEGER NOT NULL DEFAULT 0
);

CREATE TABLE sources (
    -- What the `source` of every other table holds.
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    -- A digest of the URL.
    address TEXT NOT NULL,
    identity TEXT NOT NULL DEFAULT '',
    -- Set while the source is offline.
    error TEXT,
    -- Set if the last scan skipped folders.
    warning TEXT,
    -- Set from when the owner confirms an empty root, until it holds something again.
    is_confirmed_empty INTEGER NOT NULL DEFAULT FALSE,
    scanned REAL,
    -- The last request for a scan that was answered.
    ticket TEXT,
    files INTEGER NOT NULL DEFAULT 0,
    unread INTEGER NOT NULL DEFAULT 0
);

-- Folders whose whole listing is in `nodes`.
CREATE TABLE folders (
    source TEXT NOT NULL REFERENCES sources ON DELETE CASCADE,
    path TEXT NOT NULL,
    size INTEGER NOT NULL,
    -- How many more names it holds that are hidden.
    hidden INTEGER NOT NULL,
    -- The path of the innermost repository or vault that it is or lies in. If it is one, the class `Root`.
    root TEXT,
    facts TEXT,
    -- Of its rows in `commits`.
    log_version TEXT NOT NULL DEFAULT '',
    -- Counts the listings that lacked something.
    removals INTEGER NOT NULL DEFAULT 0,
    -- Set until the end of the scan that missed it, as its files may yet turn up elsewhere.
    is_gone INTEGER NOT NULL DEFAULT FALSE,
    PRIMARY KEY (source, path)
) WITHOUT ROWID;
CREATE INDEX folders_that_are_roots ON folders (path, facts) WHERE facts IS NOT NULL;
CREATE INDEX folders_that_are_vaults ON folders (source) WHERE json_type(facts, '$.vault') IS NOT NULL;
CREATE INDEX folders_with_removals ON folders (removals) WHERE removals;
CREATE INDEX folders_gone ON folders (source) WHERE is_gone;
CREATE TRIGGER folder_added AFTER INSERT ON folders BEGIN UPDATE meta SET projects = projects + 1; END;
CREATE TRIGGER folder_removed AFTER DELETE ON folders BEGIN UPDATE meta SET projects = projects + 1; END;
CREATE TRIGGER root_changed AFTER UPDATE OF facts ON folders BEGIN UPDATE meta SET projects = projects + 1; END;

-- The latest commits of each folder that is a Git repository.
CREATE TABLE commits (
    source TEXT NOT NULL,
    path TEXT NOT NULL,
    time REAL NOT NULL,
    id TEXT NOT NULL,
    subject TEXT NOT NULL,
    PRIMARY KEY (source, path, time, id),
    FOREIGN KEY (source, path) REFERENCES folders ON DELETE CASCADE
) WITHOUT ROWID;

CREATE TABLE nodes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    source TEXT NOT NULL,
    folder TEXT NOT NULL,
    name TEXT NOT NULL,
    type TEXT NOT NULL,
    size INTEGER NOT NULL,
    modified REAL NOT NULL,
    -- When it was moved in or renamed; 0 if it was made where it is.
    arrived REAL NOT NULL,
    version TEXT NOT NULL,
    link INTEGER NOT NULL,
    ignored INTEGER NOT NULL,
    -- What a system has left there for its own use. It is ignored too.
    clutter INTEGER NOT NULL,
    -- Of pictures and their sidecars: see photos.py.
    role INTEGER,
    stem TEXT,
    taken REAL,
    has_place INTEGER NOT NULL DEFAULT FALSE,
    -- The keys of order.py.
    by_name TEXT NOT NULL,
    by_type INTEGER AS (type != 'folder') STORED,
    by_time REAL AS (-modified) STORED,
    by_size INTEGER AS (-size) STORED,
    by_taken REAL AS (iif(type = 'folder', -1e12, -coalesce(taken, modified))) STORED,
    -- Counts up while the file waits to be read, so that a change during a read is not lost.
    unread INTEGER NOT NULL,
    retry INTEGER NOT NULL DEFAULT 0,
    format TEXT,
    -- New or changed formats that have yet to be asked whether the file is theirs, parted by spaces.
    formats_to_ask TEXT NOT NULL DEFAULT '',
    notices TEXT NOT NULL DEFAULT '[]',
    -- Set if some of the file is not searched.
    cut INTEGER NOT NULL DEFAULT 0,
    bookmark TEXT,
    -- A digest of the bytes that were last read, if their reading depends on nothing else, and `modified` then.
    read_digest TEXT,
    read_modified REAL,
    -- The languages in which OCR has read it; empty while it waits, and NULL if its type has no scans.
    ocr TEXT,
    UNIQUE (source, folder, name),
    FOREIGN KEY (source, folder) REFERENCES folders ON DELETE CASCADE
);
CREATE INDEX nodes_by_type ON nodes (source, folder, by_type, by_name);
CREATE INDEX nodes_by_time ON nodes (source, folder, by_time, by_name);
CREATE INDEX nodes_by_size ON nodes (source, folder, by_size, by_name);
CREATE INDEX nodes_by_taken ON nodes (source, folder, by_taken, by_name);
CREATE INDEX nodes_by_stem ON nodes (source, folder, stem, role, name) WHERE stem IS NOT NULL;
CREATE INDEX nodes_taken ON nodes (taken) WHERE taken IS NOT NULL;
CREATE INDEX nodes_with_place ON nodes (source, folder) WHERE has_place;
CREATE INDEX nodes_of_secrets ON nodes (source, folder) WHERE format = 'secret';
CREATE INDEX nodes_archived ON nodes (source) WHERE version GLOB 'archived-*';
CREATE INDEX nodes_of_clutter ON nodes (source, folder) WHERE clutter;
CREATE INDEX nodes_by_name ON nodes (source, by_name);
-- Large files wait apart: see readings.py. With all that search needs to find an unread file by its path.
CREATE INDEX nodes_unread ON nodes (source, size >= 2097152, modified, folder, name, unread) WHERE unread;
CREATE INDEX nodes_cut ON nodes (source) WHERE cut;
CREATE INDEX nodes_for_ocr ON nodes (source) WHERE ocr = '';
CREATE INDEX nodes_retry ON nodes (source) WHERE retry;

CREATE TRIGGER node_added AFTER INSERT ON nodes WHEN new.type = 'file' AND NOT new.ignored BEGIN
    UPDATE sources SET files = files + 1, unread = unread + (new.unread > 0) WHERE id = new.source;
END;
CREATE TRIGGER node_removed AFTER DELETE ON nodes WHEN old.type = 'file' AND NOT old.ignored BEGIN
    UPDATE sources SET files = files - 1, unread = unread - (old.unread > 0) WHERE id = old.source;
END;
CREATE TRIGGER node_read AFTER UPDATE OF unread ON nodes BEGIN
    UPDATE sources SET unread = unread + (new.unread > 0) - (old.unread > 0) WHERE id = new.source;
END;

CREATE TABLE entries (
    id TEXT PRIMARY KEY,
    node INTEGER NOT NULL REFERENCES nodes ON DELETE CASCADE,
    source TEXT NOT NULL,
    path TEXT NOT NULL,
    -- The top folder. A burst of changes folds within one area.
    area TEXT NOT NULL,
    key TEXT NOT NULL,
    kind TEXT NOT NULL,
    title TEXT NOT NULL,
    snippet TEXT NOT NULL,
    -- As the content gives it, with or without a zone; `moment` reads the latter as UTC.
    time TEXT NOT NULL,
    moment REAL NOT NULL,
    changed REAL NOT NULL,
    part INTEGER NOT NULL,
    weight REAL NOT NULL,
    tags TEXT NOT NULL,
    -- As serialization.py stores the class `Facts`.
    facts TEXT NOT NULL,
    keywords TEXT NOT NULL,
    -- Of the content; empty while only the file's name is known.
    digest TEXT NOT NULL,
    -- That of its folder.
    root TEXT,
    -- What it says about its project, as `Clue.of` in projects.py spells it; empty if nothing.
    clue TEXT AS (iif(root IS NULL AND project = '', '', json_array(
        source,
        iif(kind = 'instructions' OR json_type(facts, '$.remembered_by') IS NOT NULL, NULL, root),
        coalesce(json_extract(facts, '$.project_folder'), ''),
        project,
        coalesce(json_extract(facts, '$.remote'), ''),
        coalesce(json_extract(facts, '$.branch'), '') NOT IN ('', 'HEAD'),
        kind IN ('memory', 'reflection', 'skill', 'diary')
    ))) STORED,
    -- The changes are indexed under it, so that a list reads nothing of other projects and sources.
    clue_or_source TEXT AS (iif(clue = '', json_array(source), clue)),
    -- The facts that Memory and Diary look entries up by: see memory_queries.py and calendar.py.
    project TEXT AS (coalesce(json_extract(facts, '$.project'), '')) STORED,
    agent TEXT AS (coalesce(json_extract(facts, '$.agent'), '')) STORED,
    sort TEXT AS (lower(coalesce(json_extract(facts, '$.type'), ''))) STORED,
    session TEXT AS (coalesce(json_extract(facts, '$.session'), '')) STORED,
    store TEXT AS (iif(project || agent != '', '', iif(key = '', source, source || '/' || path))) STORED,
    until REAL AS (coalesce(json_extract(facts, '$.conversation.periods[#-1].end'), moment)) STORED
);
CREATE INDEX entries_of_node ON entries (node);
CREATE INDEX entries_by_change ON entries (clue_or_source, kind, changed, id, node) WHERE NOT part;
CREATE INDEX entries_of_area ON entries (clue_or_source, area, kind, changed, id) WHERE NOT part;
CREATE INDEX entries_of_kind ON entries (kind, moment, id) WHERE NOT part;
CREATE INDEX entries_on_shelf ON entries (kind, clue, agent, store, moment, id, sort, source)
    WHERE NOT part AND kind NOT IN ('file', 'note');
CREATE INDEX entries_tagged ON entries (kind) WHERE NOT part AND tags != '[]';
CREATE INDEX entries_typed ON entries (kind, sort, source) WHERE NOT part AND sort NOT IN ('', 'index');
CREATE INDEX entries_until ON entries (kind, until) WHERE NOT part AND kind NOT IN ('file', 'note');
CREATE INDEX entries_superseding ON entries (source) WHERE json_type(facts, '$.supersedes') IS NOT NULL;
CREATE INDEX entries_at_startup ON entries (agent) WHERE json_type(facts, '$.startup_bytes') IS NOT NULL;
CREATE INDEX entries_of_session ON entries (session, kind) WHERE session != '';

CREATE TRIGGER clue_added AFTER INSERT ON entries WHEN new.clue != ''
AND NOT EXISTS (SELECT 1 FROM entries WHERE clue_or_source = new.clue AND NOT part AND id != new.id) BEGIN
    UPDATE meta SET projects = projects + 1;
END;
CREATE TRIGGER clue_changed AFTER UPDATE ON entries WHEN new.clue != old.clue BEGIN
    UPDATE meta SET projects = projects + 1;
END;
CREATE TRIGGER clue_removed AFTER DELETE ON entries WHEN old.clue != ''
AND NOT EXISTS (SELECT 1 FROM entries WHERE clue_or_source = old.clue AND NOT part) BEGIN
    UPDATE meta SET projects = projects + 1;
END;

CREATE TRIGGER memory_added AFTER INSERT ON entries WHEN new.kind IN ('memory', 'instructions', 'decision') BEGIN
    UPDATE meta SET memories = memories + 1;
END;
CREATE TRIGGER memory_changed AFTER UPDATE ON entries
WHEN new.kind IN ('memory', 'instructions', 'decision') OR old.kind IN ('memory', 'instructions', 'decision') BEGIN
    UPDATE meta SET memories = memories + 1;
END;
CREATE TRIGGER memory_removed AFTER DELETE ON entries WHEN old.kind IN ('memory', 'instructions', 'decision') BEGIN
    UPDATE meta SET memories = memories + 1;
END;

-- Apart from `entries`, so that lists read few pages.
CREATE TABLE texts (
    entry TEXT PRIMARY KEY REFERENCES entries ON DELETE CASCADE ON UPDATE CASCADE,
    text TEXT NOT NULL,
    prose_fields TEXT NOT NULL
);

CREATE TABLE links (
    entry TEXT NOT NULL REFERENCES entries ON DELETE CASCADE ON UPDATE CASCADE,
    source TEXT NOT NULL,
    -- As it was written, the path in the source that this spells if any, and its last name: see links.py.
    written TEXT NOT NULL,
    target TEXT,
    name TEXT NOT NULL,
    wiki INTEGER NOT NULL,
    keywords TEXT NOT NULL
);
CREATE INDEX links_of_entry ON links (entry);
CREATE INDEX links_with_keywords ON links (source, target) WHERE keywords != '[]';
CREATE INDEX links_to ON links (source, name);

-- What links may call a note besides its file's name. `name` is `written` in the form in which names are compared.
CREATE TABLE names (
    entry TEXT NOT NULL REFERENCES entries ON DELETE CASCADE ON UPDATE CASCADE,
    source TEXT NOT NULL,
    name TEXT NOT NULL,
    written TEXT NOT NULL,
    PRIMARY KEY (entry, source, name)
) WITHOUT ROWID;
CREATE INDEX names_declared ON names (source, name);

-- The commands and files that entries state or quote, by the keys of content/cues.py.
CREATE TABLE cues (
    key TEXT NOT NULL,
    cue TEXT NOT NULL,
    strength INTEGER NOT NULL,
    entry TEXT NOT NULL REFERENCES entries ON DELETE CASCADE ON UPDATE CASCADE,
    -- In the columns' order, or SQLite 3.40's quick_check reports damage where there is none.
    PRIMARY KEY (key, cue, strength, entry)
) WITHOUT ROWID;
CREATE INDEX cues_of_entry ON cues (entry);

-- Entries that the index has yet to add, replace or remove.
CREATE TABLE index_queue (
    ticket INTEGER PRIMARY KEY AUTOINCREMENT,
    entry TEXT NOT NULL UNIQUE,
    priority REAL NOT NULL,
    -- Set if the index has all of the entry but its new time.
    only_time INTEGER NOT NULL DEFAULT FALSE,
    -- The id that the entry has since its folder was renamed.
    new_id TEXT
);
CREATE INDEX index_queue_renamed ON index_queue (new_id) WHERE new_id IS NOT NULL;
CREATE INDEX index_queue_order ON index_queue (priority);

CREATE TRIGGER entry_removed AFTER DELETE ON entries WHEN old.digest != '' BEGIN
    DELETE FROM index_queue WHERE entry = old.id;
    INSERT INTO index_queue (entry, priority) VALUES (old.id, old.changed);
END;
CREATE TRIGGER keywords_added AFTER INSERT ON links WHEN new.keywords != '[]' BEGIN
    DELETE FROM index_queue WHERE entry IN (SELECT id FROM file_entries WHERE source = new.source AND path = new.target);
    INSERT INTO index_queue (entry, priority)
        SELECT id, changed FROM file_entries WHERE source = new.source AND path = new.target;
END;
CREATE TRIGGER keywords_removed AFTER DELETE ON links WHEN old.keywords != '[]' BEGIN
    DELETE FROM index_queue WHERE entry IN (SELECT id FROM file_entries WHERE source = old.source AND path = old.target);
    INSERT INTO index_queue (entry, priority)
        SELECT id, changed FROM file_entries WHERE source = old.source AND path = old.target;
END;
CREATE INDEX entries_at_path ON entries (source, path) WHERE NOT part;
CREATE VIEW file_entries AS SELECT id, source, path, changed FROM entries WHERE NOT part AND digest != '';

-- Entries whose vectors have yet to be made: memory first, then notes, conversations and other files.
CREATE TABLE vector_queue (
    ticket INTEGER PRIMARY KEY AUTOINCREMENT,
    entry TEXT NOT NULL UNIQUE REFERENCES entries ON DELETE CASCADE ON UPDATE CASCADE,
    urgency INTEGER NOT NULL,
    changed REAL NOT NULL
);
CREATE INDEX vector_queue_order ON vector_queue (urgency, changed);
CREATE VIEW by_urgency AS
    SELECT id, CASE kind WHEN 'memory' THEN 3 WHEN 'transcript' THEN 1 WHEN 'file' THEN 0 ELSE 2 END, changed
    FROM entries;
CREATE TRIGGER text_stored AFTER INSERT ON texts BEGIN
    DELETE FROM vector_queue WHERE entry = new.entry;
    INSERT INTO vector_queue (entry, urgency, changed) SELECT * FROM by_urgency WHERE id = new.entry;
END;
