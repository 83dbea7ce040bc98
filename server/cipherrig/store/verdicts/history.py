"""Finds the earlier results that a new one is judged against."""

import sqlite3
from dataclasses import dataclass

from cipherrig.records.result import Result
from cipherrig.store.rows import result_from_row
from cipherrig.store.verdicts.energy_rules import WINDOW, Reading

_FOLDER_SEARCH_DEPTH = 50

# Only judged results count, so that a run which was killed cannot swallow a regression. What the rig got wrong does
# not count, and a commit is never judged against somebody's uncommitted experiment.
_EARLIER = """
    FROM verdicts JOIN {table} AS earlier ON earlier.id = result_id
    WHERE verdicts.series_id = :series AND verdicts.run_id != :run AND (:dirty OR NOT dirty)
        AND verdict != 'not_measured' AND (verdict != 'rig_fault' OR accepted)
"""

_ON_DEFAULT_BRANCH = """
    SELECT other.id FROM series AS own
    JOIN series AS other USING (project, implementation, primitive, scenario, convention, target, flags, simulated)
    WHERE own.id = ? AND other.on_default_branch AND NOT own.on_default_branch
    ORDER BY other.id DESC LIMIT 1
"""


@dataclass(frozen=True)
class History:
    previous: Result | None
    last_passed: Result | None
    baseline: Result | None
    readings: list[Reading]
    """Oldest first, from the same board and instrument under the same conditions."""


def find_history(connection: sqlite3.Connection, run_id: str, series_id: int, result: Result) -> History:
    """Another branch starts from the default branch's results, and shares its baseline."""
    candidates = [series_id, *(row[0] for row in connection.execute(_ON_DEFAULT_BRANCH, (series_id,)))]
    origin = result.provenance.origin
    searches = [{"series": each, "run": run_id, "dirty": origin.dirty} for each in candidates]

    def newest(condition: str) -> Result | None:
        statement = (
            f"SELECT earlier.id, record {_EARLIER.format(table='results')} {condition} ORDER BY verdicts.id DESC"
        )
        if origin.commit is None:
            # Outside git, two folders of one name share a series, and each is better judged against itself.
            statement = f"""
                SELECT * FROM ({statement} LIMIT {_FOLDER_SEARCH_DEPTH})
                ORDER BY json_extract(record, '$.provenance.origin.folder') IS :folder DESC, id DESC
            """
        rows = (connection.execute(f"{statement} LIMIT 1", {**each, "folder": origin.folder}) for each in searches)
        return next((result_from_row(row) for found in rows for row in found), None)

    previous = newest("")
    pinned = (
        "SELECT results.id, record FROM baselines JOIN results ON results.id = result_id WHERE baselines.series_id = ?"
    )
    return History(
        previous=previous,
        last_passed=newest("AND status = 'passed'") if previous and previous.status != "passed" else previous,
        baseline=next(
            (result_from_row(row) for each in candidates for row in connection.execute(pinned, (each,))), None
        ),
        readings=[reading for search in reversed(searches) for reading in _readings(connection, search, result)],
    )


def comparable_reading(earlier: Result | None, result: Result) -> Reading | None:
    """The earlier result's energy, if both were measured alike."""
    if earlier and earlier.energy and _conditions(earlier) == _conditions(result):
        return Reading(earlier.energy.joules_per_block, earlier.energy.uncertainty_joules)
    return None


def _conditions(result: Result) -> dict[str, object]:
    if result.energy is None:
        return {}
    copied = result.energy.model_dump(include={"instrument", "method"})
    return {"board": result.board, "clock_hz": result.provenance.clock_hz, **copied}


def _readings(connection: sqlite3.Connection, search: dict[str, object], result: Result) -> list[Reading]:
    conditions = _conditions(result)
    if not conditions:
        return []
    statement = f"""
        SELECT joules_per_block, uncertainty_joules {_EARLIER.format(table="energy")}
            AND {" AND ".join(f"{name} = :{name}" for name in conditions)}
        ORDER BY verdicts.id DESC LIMIT {3 * WINDOW}
    """
    return [Reading(*row) for row in connection.execute(statement, search | conditions)][::-1]
