-- How the language model's background work stands. The columns are the fields of the class `Progress`.
CREATE TABLE model_progress (
    id INTEGER PRIMARY KEY CHECK (id = 1),
    -- The model of the process that holds the data directory. Empty if it has none.
    model TEXT NOT NULL DEFAULT '',
    -- When Reflect now was last asked for, and the time of the last such request that was carried out.
    asked REAL NOT NULL DEFAULT 0,
    served REAL NOT NULL DEFAULT 0,
    doing TEXT NOT NULL DEFAULT '',
    problem TEXT NOT NULL DEFAULT '',
    failures INTEGER NOT NULL DEFAULT 0,
    retry_at REAL NOT NULL DEFAULT 0
);
INSERT INTO model_progress (id) VALUES (1);

-- The sources whose text may go to a server, as a JSON list of ids. Another server is chosen for anew.
CREATE TABLE model_sources (
    server TEXT PRIMARY KEY,
    sources TEXT NOT NULL
);

-- Each piece of work that the model was given, so that none is done twice.
CREATE TABLE model_tasks (
    key TEXT PRIMARY KEY,
    attempts INTEGER NOT NULL DEFAULT 0,
    -- The model's answer, from when it arrives until it has been acted on.
    reply TEXT,
    done INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX model_tasks_by_attempts ON model_tasks (attempts);

-- What the model made of two memories that seem to disagree, by the pair's key. It is only shown.
CREATE TABLE model_judgements (
    pair TEXT PRIMARY KEY,
    model TEXT NOT NULL,
    verdict TEXT NOT NULL,
    reason TEXT NOT NULL
);

-- The calls of the last 30 days, for the daily budget and for the Language model screen.
CREATE TABLE model_calls (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    time REAL NOT NULL,
    job TEXT NOT NULL,
    -- The id of the entry that it was about, or that it wrote.
    entry TEXT NOT NULL,
    tokens INTEGER NOT NULL,
    outcome TEXT NOT NULL DEFAULT '',
    failed INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX model_calls_by_time ON model_calls (time)
