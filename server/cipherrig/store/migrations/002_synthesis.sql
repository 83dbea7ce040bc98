CREATE TABLE synthesis_results (
    id INTEGER PRIMARY KEY,
    measured_at INTEGER NOT NULL,
    project TEXT NOT NULL,
    core TEXT NOT NULL,
    primitive TEXT NOT NULL,
    shipped INTEGER NOT NULL,
    library TEXT NOT NULL,
    status TEXT NOT NULL CHECK (status IN ('passed', 'failed', 'error')),
    message TEXT,
    rounds INTEGER,
    luts INTEGER,
    paired_luts INTEGER,
    levels INTEGER,
    gate_equivalents INTEGER,
    delay_ns REAL,
    throughput_gbit_s REAL,
    yosys TEXT NOT NULL,
    record TEXT NOT NULL, -- JSON: the whole result, with the tools' versions and scripts
    CHECK ((status = 'passed') = (luts IS NOT NULL))
);

-- The newest result that says something of each core, on each library. A tool's crash says nothing.
CREATE VIEW latest_synthesis AS
SELECT
    id, measured_at, project, core, primitive, shipped, library, status, message, rounds, luts, paired_luts, levels,
    gate_equivalents, delay_ns, throughput_gbit_s, yosys
FROM synthesis_results
WHERE id IN (SELECT max(id) FROM synthesis_results WHERE status != 'error' GROUP BY project, core, shipped, library);
