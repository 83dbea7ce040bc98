-- Verdicts, baselines and thresholds. docs/regressions.md gives the rules, and docs/grafana.md describes the views.

ALTER TABLE runs ADD COLUMN request TEXT; -- runs that asked for the same things have the same text here
CREATE INDEX runs_by_request ON runs (request, number);
CREATE INDEX runs_by_time ON runs (started_at);

ALTER TABLE series ADD COLUMN on_default_branch INTEGER NOT NULL DEFAULT 0;
CREATE INDEX series_by_implementation ON series (implementation);

CREATE TABLE projects (
    name TEXT PRIMARY KEY,
    default_branch TEXT, -- these two are a user's word, which outranks git's
    web_url TEXT,
    found_default_branch TEXT,
    found_web_url TEXT
);

CREATE TABLE thresholds (
    project TEXT NOT NULL, -- empty for every project
    figure TEXT NOT NULL,
    amount REAL NOT NULL,
    is_percent INTEGER NOT NULL,
    PRIMARY KEY (project, figure)
);

CREATE TABLE baselines (
    series_id INTEGER PRIMARY KEY REFERENCES series (id),
    result_id INTEGER NOT NULL REFERENCES results (id),
    pinned_at INTEGER NOT NULL
);

-- One for each result of a finished run, and one for each series that the run should have had.
CREATE TABLE verdicts (
    id INTEGER PRIMARY KEY,
    run_id TEXT NOT NULL REFERENCES runs (id),
    series_id INTEGER NOT NULL REFERENCES series (id),
    result_id INTEGER REFERENCES results (id),
    previous_id INTEGER REFERENCES results (id),
    judged_at INTEGER NOT NULL,
    git_commit TEXT,
    dirty INTEGER NOT NULL,
    verdict TEXT NOT NULL,
    note TEXT,
    alerts INTEGER NOT NULL,
    accepted INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX verdicts_by_run ON verdicts (run_id);
CREATE INDEX verdicts_by_series ON verdicts (series_id, id);
CREATE INDEX verdicts_of_note ON verdicts (judged_at) WHERE verdict != 'unchanged';

CREATE TABLE changes (
    id INTEGER PRIMARY KEY,
    verdict_id INTEGER NOT NULL REFERENCES verdicts (id),
    figure TEXT NOT NULL,
    against TEXT NOT NULL,
    old NUMERIC NOT NULL,
    new NUMERIC NOT NULL,
    verdict TEXT NOT NULL
);
CREATE INDEX changes_by_verdict ON changes (verdict_id);

-- The newest energy result of each series on each board and instrument.
CREATE TABLE energy_series (
    series_id INTEGER NOT NULL REFERENCES series (id),
    board TEXT NOT NULL,
    instrument TEXT NOT NULL,
    result_id INTEGER NOT NULL REFERENCES results (id),
    PRIMARY KEY (series_id, board, instrument)
);

CREATE VIEW run_log AS
SELECT number, id, started_at, finished_at, state, (SELECT nightly FROM jobs WHERE jobs.id = runs.id) AS nightly
FROM runs;

CREATE VIEW series_list AS
SELECT
    id, project, branch, on_default_branch,
    CASE WHEN on_default_branch THEN '(default)' WHEN branch = '' THEN '(detached)' ELSE branch END AS branch_label,
    implementation, primitive, kind, scenario, convention, target, flags, simulated
FROM series;

CREATE VIEW verdict_log AS
SELECT
    verdicts.id, verdicts.run_id, verdicts.series_id, result_id, previous_id, judged_at, project, branch,
    on_default_branch, branch_label, implementation, primitive, kind, scenario, convention, target, simulated, verdict,
    note, alerts, accepted, dirty, verdicts.git_commit, previous.git_commit AS previous_commit,
    coalesce(web_url, found_web_url) || CASE
        WHEN previous.git_commit != verdicts.git_commit
            THEN '/compare/' || previous.git_commit || '...' || verdicts.git_commit
        ELSE '/commit/' || verdicts.git_commit
    END AS link
FROM verdicts
JOIN series_list ON series_list.id = verdicts.series_id
LEFT JOIN results AS previous ON previous.id = previous_id
LEFT JOIN projects ON projects.name = project;

-- An unchanged result has no changes; saying so lets a query use the index of the others.
CREATE VIEW change_log AS
SELECT
    verdict_log.*, figure, against, CAST(old AS REAL) AS old, CAST(new AS REAL) AS new,
    100.0 * (new - old) / old AS percent, changes.verdict AS change_verdict
FROM verdict_log JOIN changes ON verdict_id = verdict_log.id
WHERE verdict_log.verdict != 'unchanged';

-- The last word on each series of a default branch, where it is bad and nobody has accepted it.
CREATE VIEW open_alerts AS
SELECT * FROM verdict_log
WHERE id IN (
        SELECT (
            SELECT id FROM verdicts WHERE series_id = series.id AND NOT dirty AND verdict != 'not_measured'
            ORDER BY id DESC LIMIT 1
        )
        FROM series WHERE on_default_branch
    )
    AND NOT accepted
    AND (
        alerts OR verdict = 'still_failing'
        OR EXISTS (SELECT 1 FROM changes WHERE verdict_id = verdict_log.id AND changes.verdict = 'regression')
    );

-- The newest result of each series that says something of the implementation.
CREATE VIEW latest_measurements AS
SELECT
    results.id, run_id, series_id, measured_at, project, branch, on_default_branch, branch_label, git_commit,
    implementation, primitive, kind, scenario, convention, target, board, simulated, standard, status, message, cycles,
    cycles_per_byte, code_bytes, ram_bytes, stack_bytes,
    ram_bytes + max(0, stack_bytes - CASE convention WHEN 'bare' THEN 6 ELSE 0 END) AS ranked_ram_bytes,
    compiler, flags, image_hash
FROM series_list CROSS JOIN results ON results.id = (
    SELECT id FROM results WHERE series_id = series_list.id AND status != 'error' ORDER BY id DESC LIMIT 1
);

-- One row for each operation of those results; for a hash, an operation is a message length.
CREATE VIEW latest_operations AS
SELECT latest_measurements.*, operation.key AS operation, operation.value AS operation_cycles
FROM latest_measurements
CROSS JOIN json_each((SELECT record FROM results WHERE id = latest_measurements.id), '$.operations') AS operation;

-- What a program would need of each implementation: all of it, or a cipher's key setup and encryption alone.
CREATE VIEW latest_footprints AS
WITH latest AS (
    SELECT latest_measurements.*, record FROM latest_measurements CROSS JOIN results USING (id)
    WHERE latest_measurements.status = 'passed' AND scenario IN ('block', 'hash') AND convention = 'callable'
)
SELECT
    id, project, branch_label, implementation, primitive, target, simulated, standard, flags,
    CASE kind WHEN 'hash' THEN 'hash' ELSE 'encrypt and decrypt' END AS purpose, code_bytes, ranked_ram_bytes,
    CASE kind WHEN 'hash' THEN json_extract(record, '$.operations."1024"') ELSE cycles END AS cycles, cycles_per_byte
FROM latest WHERE kind = 'hash' OR json_extract(record, '$.operations.decrypt') IS NOT NULL
UNION ALL
SELECT
    id, project, branch_label, implementation, primitive, target, simulated, standard, flags, 'encrypt',
    json_extract(record, '$.encrypt_only.code_bytes'),
    json_extract(record, '$.encrypt_only.ram_bytes') + json_extract(record, '$.encrypt_only.stack_bytes'),
    json_extract(record, '$.operations.setup') + json_extract(record, '$.operations.encrypt'), cycles_per_byte
FROM latest WHERE kind = 'cipher';

CREATE VIEW latest_energy AS
SELECT energy.*, on_default_branch, branch_label
FROM energy_series
CROSS JOIN energy ON energy.id = result_id
CROSS JOIN series_list ON series_list.id = energy_series.series_id;
