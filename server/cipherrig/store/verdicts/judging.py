"""Gives every result of a finished run its verdict. `Store.finish_run` calls this, so that no run goes without."""

import sqlite3

from cipherrig.records.result import Origin, Result
from cipherrig.records.verdict import Change, Judgement
from cipherrig.store.rows import insert, result_from_row
from cipherrig.store.verdicts.energy_rules import judge_energy
from cipherrig.store.verdicts.history import comparable_reading, find_history
from cipherrig.store.verdicts.projects import note_origin, thresholds
from cipherrig.store.verdicts.rules import judge

# The last complete run that asked for the same things of the same branch, in the same state, on the same kind of chip.
_LAST_LIKE_IT = """
    SELECT id FROM (
        SELECT number, id FROM runs WHERE request = :request AND id != :run AND state = 'done'
        ORDER BY number DESC LIMIT 200
    ) AS runs
    WHERE EXISTS (
        SELECT 1 FROM verdicts JOIN series ON series.id = series_id
        WHERE run_id = runs.id AND result_id IS NOT NULL AND (:dirty OR NOT dirty)
            AND (project, branch, target, simulated) = (:project, :branch, :target, :simulated)
    )
    ORDER BY number DESC LIMIT 1
"""
_LEFT_OUT = f"""
    SELECT series_id, max(results.id) FROM results JOIN series ON series.id = series_id
    WHERE run_id = ({_LAST_LIKE_IT}) AND (project, branch) = (:project, :branch)
        AND series_id NOT IN (SELECT series_id FROM results WHERE run_id = :run)
    GROUP BY series_id ORDER BY min(position)
"""


def judge_run(connection: sqlite3.Connection, run_id: str, now: int) -> None:
    """Needs a transaction. A verdict is given once, and later thresholds or baselines leave it as it is.

    All get the time `now`, or the order in which pages list them would depend on the clock.
    """
    if connection.execute("SELECT 1 FROM verdicts WHERE run_id = ?", (run_id,)).fetchone():
        return
    statement = "SELECT id, series_id, record FROM results WHERE run_id = ? ORDER BY position"
    results = [(row["series_id"], result_from_row(row)) for row in connection.execute(statement, (run_id,))]
    samples = {(each.provenance.origin.project, each.provenance.origin.branch): each for _, each in results}
    for sample in samples.values():
        note_origin(connection, sample.provenance.origin)
    for series_id, result in results:
        _judge_result(connection, run_id, now, series_id, result)

    run = connection.execute("SELECT request, state FROM runs WHERE id = ?", (run_id,)).fetchone()
    for sample in samples.values() if run and run["state"] == "done" else ():
        origin = sample.provenance.origin
        search = {"request": run["request"], "run": run_id, "target": sample.target, "simulated": sample.simulated}
        for series_id, previous_id in connection.execute(_LEFT_OUT, search | origin.model_dump()).fetchall():
            _add(connection, run_id, now, series_id, origin, Judgement(verdict="missing"), None, previous_id)


def _judge_result(connection: sqlite3.Connection, run_id: str, now: int, series_id: int, result: Result) -> None:
    origin = result.provenance.origin
    history, limits = find_history(connection, run_id, series_id, result), thresholds(connection, origin.project)
    energy: list[Change] = []
    if result.energy and (reading := comparable_reading(result, result)):
        pinned = comparable_reading(history.baseline, result)
        energy = judge_energy([*history.readings, reading], limits["joules_per_block"], pinned)
        newest = series_id, result.board, result.energy.instrument, result.id
        connection.execute("INSERT OR REPLACE INTO energy_series VALUES (?, ?, ?, ?)", newest)
    judgement = judge(result, limits, history.previous, history.last_passed, history.baseline, energy)
    # Figures moved since the last pass, so that is where the range of suspect commits starts.
    reference = history.last_passed if judgement.changes else history.previous
    _add(connection, run_id, now, series_id, origin, judgement, result.id, reference.id if reference else None)


def _add(
    connection: sqlite3.Connection,
    run_id: str,
    now: int,
    series_id: int,
    origin: Origin,
    judgement: Judgement,
    result_id: int | None,
    previous_id: int | None,
) -> None:
    (on_default_branch,) = connection.execute(
        "SELECT on_default_branch FROM series WHERE id = ?", (series_id,)
    ).fetchone()
    is_bad_news = judgement.is_regression or judgement.verdict in ("missing", "rig_fault", "not_measured")
    columns = {
        "run_id": run_id,
        "series_id": series_id,
        "result_id": result_id,
        "previous_id": previous_id,
        "judged_at": now,
        "git_commit": origin.commit,
        "dirty": origin.dirty,
        "verdict": judgement.verdict,
        "note": judgement.note,
        "alerts": is_bad_news and bool(on_default_branch) and not origin.dirty,
    }
    verdict_id = insert(connection, "verdicts", columns)
    for change in judgement.changes:
        insert(connection, "changes", {"verdict_id": verdict_id, **change.model_dump()})
