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
CREATE INDEX verdicts_of_note ON verdicts (judged_at, verdict, series_id) WHERE verdict != 'unchanged';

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
    implementation, primitive, kind, scenario, convention, target, flags, simulated,
    target || CASE WHEN simulated THEN ', simulated' ELSE ', on silicon' END AS platform,
    (SELECT max(id) FROM verdicts WHERE series_id = series.id) AS last_verdict_id
FROM series;

CREATE VIEW verdict_log AS
SELECT
    verdicts.id, verdicts.run_id, verdicts.series_id, result_id, previous_id, judged_at, project, branch,
    on_default_branch, branch_label, implementation, primitive, kind, scenario, convention, target, flags, simulated,
    platform, verdict, note, alerts, accepted, dirty, verdicts.git_commit,
    previous.git_commit AS previous_commit,
    coalesce(web_url, found_web_url) || CASE
        WHEN previous.git_commit != verdicts.git_commit
            THEN '/compare/' || previous.git_commit || '...' || verdicts.git_commit
        ELSE '/commit/' || verdicts.git_commit
    END AS link
FROM verdicts
JOIN series_list ON series_list.id = verdicts.series_id
LEFT JOIN results AS previous ON previous.id = previous_id
LEFT JOIN projects ON projects.name = project;

CREATE VIEW figure_changes AS
SELECT
    verdict_id, figure, against, CAST(old AS REAL) AS old, CAST(new AS REAL) AS new,
    100.0 * (new - old) / old AS percent, verdict AS change_verdict
FROM changes;

-- An unchanged result has no changes; saying so lets a query use the index of the others.
CREATE VIEW change_log AS
SELECT verdict_log.*, figure, against, old, new, percent, change_verdict
FROM verdict_log JOIN figure_changes ON verdict_id = id
WHERE verdict != 'unchanged';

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
    compiler, flags, image_hash, platform
FROM series_list CROSS JOIN results ON results.id = (
    SELECT id FROM results WHERE series_id = series_list.id AND status != 'error' ORDER BY id DESC LIMIT 1
);

-- Those of them that passed, with what their records say of each operation.
CREATE VIEW latest_costs AS
SELECT
    latest.*,
    json_extract(record, '$.operations') AS operations,
    json_extract(record, '$.operations.decrypt') IS NOT NULL AS decrypts,
    json_extract(record, '$.blocks') * json_extract(record, '$.block_bytes') AS data_bytes,
    coalesce(json_extract(record, '$.operations.setup'), 0) + json_extract(record, '$.operations.encrypt')
        AS encrypt_only_cycles,
    json_extract(record, '$.encrypt_only.code_bytes') AS encrypt_only_code_bytes,
    json_extract(record, '$.encrypt_only.ram_bytes')
        + max(0, json_extract(record, '$.encrypt_only.stack_bytes') - CASE convention WHEN 'bare' THEN 6 ELSE 0 END)
        AS encrypt_only_ram_bytes
FROM latest_measurements AS latest CROSS JOIN results ON results.id = latest.id
WHERE latest.status = 'passed';

-- The figure of merit, as analysis/ranking.py has it with equal weights. Those in a field do the same work.
CREATE VIEW leaderboard AS
SELECT
    *,
    1.0 * code_bytes / min(code_bytes) OVER field + 1.0 * ram_bytes / min(ram_bytes) OVER field
        + cycles_per_byte / min(cycles_per_byte) OVER field AS merit
FROM (
    SELECT
        id, project, branch_label, implementation, primitive, scenario, convention, platform, flags, encrypt_only,
        CASE WHEN encrypt_only THEN encrypt_only_code_bytes ELSE code_bytes END AS code_bytes,
        CASE WHEN encrypt_only THEN encrypt_only_ram_bytes ELSE ranked_ram_bytes END AS ram_bytes,
        CASE
            WHEN kind = 'hash' THEN cycles_per_byte
            ELSE 1.0 * CASE WHEN encrypt_only THEN encrypt_only_cycles ELSE cycles END / data_bytes
        END AS cycles_per_byte
    FROM (
        SELECT *, kind = 'cipher' AND (scenario = 'batch' OR NOT max(decrypts) OVER field) AS encrypt_only
        FROM latest_costs
        WINDOW field AS (PARTITION BY branch_label, platform, scenario, convention)
    )
    WHERE standard AND (kind = 'hash' OR encrypt_only OR decrypts)
)
WINDOW field AS (PARTITION BY branch_label, platform, scenario, convention);

-- What a program would need of each implementation, as analysis/portfolio.py has it.
CREATE VIEW portfolio AS
SELECT
    id, project, branch_label, implementation, primitive, platform, flags, work,
    CASE work WHEN 'encrypt' THEN encrypt_only_code_bytes ELSE code_bytes END AS code_bytes,
    CASE work WHEN 'encrypt' THEN encrypt_only_ram_bytes ELSE ranked_ram_bytes END AS ram_bytes,
    CASE work
        WHEN 'encrypt' THEN encrypt_only_cycles WHEN 'hash' THEN json_extract(operations, '$."1024"') ELSE cycles
    END AS cycles,
    coalesce(data_bytes, 1024) AS data_bytes
FROM latest_costs CROSS JOIN (SELECT 'encrypt' AS work UNION ALL SELECT 'encrypt+decrypt' UNION ALL SELECT 'hash')
WHERE standard AND convention = 'callable'
    AND scenario = CASE work WHEN 'hash' THEN 'hash' ELSE 'block' END AND (work != 'encrypt+decrypt' OR decrypts);

CREATE VIEW latest_energy AS
SELECT energy.*, on_default_branch, branch_label, flags
FROM energy_series
CROSS JOIN energy ON energy.id = result_id
CROSS JOIN series_list ON series_list.id = energy_series.series_id;

CREATE INDEX flash_writes_by_time ON flash_writes (written_at);
CREATE INDEX attempts_by_time ON attempts (started_at);

CREATE VIEW flash_log AS SELECT written_at, board, simulated, size_bytes, run_id FROM flash_writes;

CREATE VIEW attempt_log AS SELECT job_id, board, started_at, finished_at, outcome FROM attempts;

-- The service's boards, and those that were only ever used from the command line.
CREATE VIEW board_list AS
SELECT name, simulated, state, health, cause, flash_writes, flash_endurance FROM board_status
UNION ALL
SELECT board, (SELECT simulated FROM flash_writes WHERE id = newest), 'not served', NULL, NULL, writes, 10000
FROM (SELECT board, max(id) AS newest, count(*) AS writes FROM flash_writes GROUP BY board)
WHERE board NOT IN (SELECT name FROM boards);

CREATE VIEW rig_events AS
SELECT happened_at, board, event, cause, job_id AS run_id FROM board_events
UNION ALL
SELECT judged_at, board, verdict, note, verdicts.run_id
FROM verdicts INDEXED BY verdicts_of_note JOIN results ON results.id = result_id
WHERE verdict != 'unchanged' AND verdict IN ('rig_fault', 'not_measured');
