CREATE INDEX results_with_energy ON results (measured_at) WHERE json_extract(record, '$.energy') IS NOT NULL;

-- One row for each result that has energy. uncertainty_joules is expanded, and is for one block.
CREATE VIEW energy AS
SELECT
    results.id, run_id, series_id, measured_at, project, branch, git_commit, implementation, primitive, kind, scenario,
    convention, target, board, simulated, standard, cycles_per_byte,
    json_extract(record, '$.energy.joules_per_block') AS joules_per_block,
    json_extract(record, '$.energy.uncertainty_joules') AS uncertainty_joules,
    json_extract(record, '$.energy.joules_per_byte') AS joules_per_byte,
    json_extract(record, '$.energy.above_idle_joules_per_block') AS above_idle_joules_per_block,
    json_extract(record, '$.energy.mean_watts') AS mean_watts,
    json_extract(record, '$.energy.idle_watts') AS idle_watts,
    json_extract(record, '$.energy.method') AS method,
    json_extract(record, '$.energy.instrument') AS instrument,
    json_extract(record, '$.energy.calibration') AS calibration,
    json_extract(record, '$.energy.calibrated_at') AS calibrated_at,
    json_extract(record, '$.energy.supply_volts') AS supply_volts,
    json_extract(record, '$.provenance.clock_hz') AS clock_hz,
    json_extract(record, '$.energy.captures') AS captures,
    (SELECT coalesce(sum(value), 0) FROM json_each(record, '$.energy.rejected')) AS rejected_captures
FROM results JOIN series ON series.id = series_id
WHERE json_extract(record, '$.energy') IS NOT NULL;
