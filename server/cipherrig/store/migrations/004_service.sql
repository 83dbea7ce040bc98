-- The rig service's jobs and boards. Tokens and the engine's state are in other files.

CREATE TABLE jobs (
    number INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE, -- also the id of its run, once it has results
    state TEXT NOT NULL CHECK (state IN ('queued', 'running', 'done', 'cancelled', 'error')),
    submitted_at INTEGER NOT NULL,
    started_at INTEGER,
    finished_at INTEGER,
    submitter TEXT NOT NULL,
    nightly TEXT, -- the name of the nightly entry that made it
    project TEXT NOT NULL,
    branch TEXT NOT NULL,
    git_commit TEXT,
    implementations TEXT NOT NULL, -- JSON: their names
    needs TEXT NOT NULL, -- JSON: the tags that a board must have
    target TEXT NOT NULL,
    board TEXT,
    waiting_for TEXT, -- why a queued job has not started
    message TEXT, -- why it ended in an error, or who cancelled it
    stage TEXT,
    stage_done INTEGER,
    stage_total INTEGER,
    idempotency_key TEXT,
    request_hash TEXT,
    work TEXT, -- JSON: what to measure, naming its sources among the artifacts
    held_results TEXT, -- JSON: those of its last faulty attempt, stored only if no later attempt is made
    announced INTEGER NOT NULL DEFAULT 0, -- whether the webhook has been seen to
    UNIQUE (submitter, idempotency_key)
);
CREATE INDEX jobs_by_state ON jobs (state, number);
CREATE INDEX jobs_to_announce ON jobs (number) WHERE finished_at IS NOT NULL AND NOT announced;

CREATE TABLE job_log (
    id INTEGER PRIMARY KEY,
    job_id TEXT NOT NULL REFERENCES jobs (id),
    logged_at INTEGER NOT NULL,
    text TEXT NOT NULL
);
CREATE INDEX job_log_by_job ON job_log (job_id, id);

CREATE TABLE boards (
    name TEXT PRIMARY KEY,
    target TEXT NOT NULL,
    simulated INTEGER NOT NULL,
    tags TEXT NOT NULL, -- JSON
    worker TEXT NOT NULL,
    online INTEGER NOT NULL DEFAULT 0,
    seen_at INTEGER, -- brought up to date twice a minute
    health TEXT NOT NULL DEFAULT 'healthy' CHECK (health IN ('healthy', 'suspect', 'quarantined')),
    cause TEXT, -- of its health
    maintenance TEXT, -- the operator's reason, while it is taken out
    flash_endurance INTEGER NOT NULL,
    earlier_flash_writes INTEGER NOT NULL DEFAULT 0 -- those to chips that have since been replaced
);

CREATE TABLE board_events (
    id INTEGER PRIMARY KEY,
    happened_at INTEGER NOT NULL,
    board TEXT NOT NULL,
    -- online, offline, fault, power_cycle, healthy, quarantined, maintenance, returned, worn, new_chip or removed
    event TEXT NOT NULL,
    cause TEXT NOT NULL,
    job_id TEXT REFERENCES jobs (id)
);
CREATE INDEX board_events_by_board ON board_events (board, id);

-- One turn on a board: a try at a job, or with no job a self-test.
CREATE TABLE attempts (
    number INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    job_id TEXT REFERENCES jobs (id),
    board TEXT NOT NULL,
    assigned_at INTEGER NOT NULL,
    started_at INTEGER,
    finished_at INTEGER,
    worker_process TEXT, -- tells a restarted worker from the one that began it
    outcome TEXT, -- done, fault, refused, stopped, lost or undelivered
    events INTEGER NOT NULL DEFAULT 0 -- how many of the worker's events have been taken in
);
CREATE INDEX attempts_by_job ON attempts (job_id);
CREATE UNIQUE INDEX one_attempt_per_board ON attempts (board) WHERE finished_at IS NULL;
CREATE UNIQUE INDEX one_attempt_per_job ON attempts (job_id) WHERE finished_at IS NULL;

CREATE TABLE nightly_ticks (
    name TEXT PRIMARY KEY,
    handled_until INTEGER NOT NULL
);

CREATE INDEX flash_writes_by_board ON flash_writes (board);

-- A result's row is large, so these hold the columns by which the API narrows a search further.
DROP INDEX results_by_series;
CREATE INDEX results_by_series ON results (series_id, id, board, status);
CREATE INDEX results_by_commit ON results (git_commit, id);
CREATE INDEX results_by_board ON results (board, id);
CREATE INDEX results_not_passed ON results (status, id, series_id, board) WHERE status != 'passed';

CREATE VIEW job_status AS
SELECT
    number, id, state, submitted_at, started_at, finished_at, submitter, nightly, project, branch, git_commit,
    implementations, target, needs, board, waiting_for, message, stage, stage_done, stage_total,
    (SELECT count(*) FROM attempts WHERE job_id = jobs.id AND started_at IS NOT NULL) AS attempts,
    (SELECT count(*) FROM results WHERE run_id = jobs.id AND status = 'passed') AS passed,
    (SELECT count(*) FROM results WHERE run_id = jobs.id AND status = 'failed') AS failed,
    (SELECT count(*) FROM results WHERE run_id = jobs.id AND status = 'error') AS errors
FROM jobs;

-- A server that was killed could not mark its boards as offline, so their age counts too.
CREATE VIEW board_status AS
SELECT
    name, target, simulated, tags, worker,
    CASE
        WHEN NOT online OR seen_at < CAST(strftime('%s', 'now') AS INTEGER) - 120 THEN 'offline'
        WHEN attempts.id IS NOT NULL THEN 'busy'
        WHEN maintenance IS NOT NULL THEN 'maintenance'
        ELSE 'idle'
    END AS state,
    health, cause, maintenance, attempts.job_id, seen_at,
    (SELECT count(*) FROM flash_writes WHERE board = name) - earlier_flash_writes AS flash_writes,
    flash_endurance
FROM boards LEFT JOIN attempts ON attempts.board = name AND attempts.finished_at IS NULL;
