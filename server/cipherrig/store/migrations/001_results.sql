-- Times are whole UTC seconds. Columns that hold JSON say so.

CREATE TABLE runs (
    number INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    started_at INTEGER NOT NULL,
    finished_at INTEGER,
    state TEXT NOT NULL -- running, done or interrupted
);

-- Results may be compared over time only within one series.
CREATE TABLE series (
    id INTEGER PRIMARY KEY,
    project TEXT NOT NULL,
    branch TEXT NOT NULL,
    implementation TEXT NOT NULL,
    primitive TEXT NOT NULL,
    kind TEXT NOT NULL,
    scenario TEXT NOT NULL,
    convention TEXT NOT NULL,
    target TEXT NOT NULL,
    flags TEXT NOT NULL,
    simulated INTEGER NOT NULL,
    UNIQUE (project, branch, implementation, primitive, kind, scenario, convention, target, flags, simulated)
);

CREATE TABLE results (
    id INTEGER PRIMARY KEY,
    run_id TEXT NOT NULL REFERENCES runs (id),
    position INTEGER NOT NULL,
    series_id INTEGER NOT NULL REFERENCES series (id),
    measured_at INTEGER NOT NULL,
    board TEXT NOT NULL,
    status TEXT NOT NULL CHECK (status IN ('passed', 'failed', 'error')),
    message TEXT,
    standard INTEGER NOT NULL,
    cycles INTEGER,
    cycles_per_byte REAL,
    code_bytes INTEGER,
    ram_bytes INTEGER,
    stack_bytes INTEGER,
    git_commit TEXT,
    compiler TEXT NOT NULL,
    image_hash TEXT,
    record TEXT NOT NULL, -- JSON: the whole result, of which the columns above are copies to query by
    UNIQUE (run_id, position),
    CHECK ((status = 'passed') = (cycles IS NOT NULL))
);
CREATE INDEX results_by_series ON results (series_id, id);

CREATE TABLE artifacts (
    hash TEXT PRIMARY KEY, -- SHA-256 of the content
    compressed BLOB NOT NULL -- zlib
);

CREATE TABLE flash_writes (
    id INTEGER PRIMARY KEY,
    written_at INTEGER NOT NULL,
    board TEXT NOT NULL,
    simulated INTEGER NOT NULL,
    size_bytes INTEGER NOT NULL,
    run_id TEXT REFERENCES runs (id)
);

CREATE VIEW measurements AS
SELECT
    results.id, run_id, series_id, measured_at, project, branch, git_commit, implementation, primitive, kind, scenario,
    convention, target, board, simulated, standard, status, message, cycles, cycles_per_byte, code_bytes, ram_bytes,
    stack_bytes, compiler, flags, image_hash
FROM results JOIN series ON series.id = series_id;
