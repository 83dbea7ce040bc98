"""Pinned results, and accepting what a run was blamed for."""

import sqlite3
import time
from collections.abc import Iterable

from cipherrig.records.result import Result
from cipherrig.store.database import transaction
from cipherrig.store.rows import result_from_row

_PIN = "INSERT OR REPLACE INTO baselines SELECT series_id, id, ? FROM results WHERE status = 'passed' AND id = ?"


def pin(connection: sqlite3.Connection, results: Iterable[Result]) -> int:
    """Makes each passed result the baseline of its series, and returns how many there were."""
    with transaction(connection):
        return connection.executemany(_PIN, [(int(time.time()), result.id) for result in results]).rowcount


def unpin(connection: sqlite3.Connection, results: Iterable[Result]) -> int:
    with transaction(connection):
        ids = [(result.id,) for result in results]
        return connection.executemany("DELETE FROM baselines WHERE result_id = ?", ids).rowcount


def pinned(connection: sqlite3.Connection) -> list[Result]:
    statement = "SELECT id, record FROM baselines JOIN results ON id = result_id ORDER BY baselines.series_id"
    return list(map(result_from_row, connection.execute(statement)))


def open_alerts(connection: sqlite3.Connection) -> list[sqlite3.Row]:
    return connection.execute("SELECT * FROM open_alerts ORDER BY id").fetchall()


def accept(connection: sqlite3.Connection, alerts: Iterable[sqlite3.Row]) -> None:
    """Closes rows of `open_alerts`. Where a series has a baseline, it moves up to the accepted result."""
    with transaction(connection):
        for alert in alerts:
            connection.execute("UPDATE verdicts SET accepted = 1 WHERE id = ?", (alert["id"],))
            moved = f"{_PIN} AND series_id IN (SELECT series_id FROM baselines)"
            connection.execute(moved, (int(time.time()), alert["result_id"]))
