"""One turn on a board, from its assignment to what its outcome means for the job and the board.

A board and a job each have at most one open attempt, which the schema enforces. Only an open attempt can change a
job, so a report that comes late or twice changes nothing.
"""

import base64
import secrets
import sqlite3
import time
from collections import defaultdict
from http import HTTPStatus

from cipherrig.service import boards, jobs
from cipherrig.service.orders import Events, Order, Outcome, Work
from cipherrig.service.refusal import Refusal
from cipherrig.store.results import Store
from cipherrig.store.rows import insert

MOST_FAULTS = 3
MOST_LOSSES = 5
SELF_TEST_TIMEOUT_S = 3600


def assign(store: Store, board: str, job_id: str | None) -> None:
    attempt_id = f"{job_id or 'self-test'}:{secrets.token_hex(6)}"
    columns = {"id": attempt_id, "job_id": job_id, "board": board, "assigned_at": int(time.time())}
    insert(store.connection, "attempts", columns)
    if job_id:
        jobs.update(store, job_id, waiting_for=f"it is being handed to {board} through the engine's database")


def open_attempts(store: Store) -> list[sqlite3.Row]:
    return store.connection.execute("SELECT * FROM attempts WHERE finished_at IS NULL").fetchall()


def on_board(store: Store, board: str) -> sqlite3.Row | None:
    return next((attempt for attempt in open_attempts(store) if attempt["board"] == board), None)


def is_wanted(store: Store, attempt: sqlite3.Row) -> bool:
    return attempt["job_id"] is None or jobs.row_of(store, attempt["job_id"])["finished_at"] is None


def start(store: Store, attempt_id: str, process: str, run_s: float) -> Order:
    attempt = _find(store, attempt_id)
    job_id = attempt["job_id"]
    if attempt["finished_at"] or attempt["worker_process"] not in (None, process) or not is_wanted(store, attempt):
        raise Refusal(HTTPStatus.GONE, "the attempt is over.")
    if attempt["started_at"] is None:
        statement = "UPDATE attempts SET started_at = ?, worker_process = ? WHERE id = ?"
        store.connection.execute(statement, (int(time.time()), process, attempt_id))
        if job_id:
            running = {"state": "running", "started_at": int(time.time()), "board": attempt["board"]}
            jobs.update(store, job_id, waiting_for=None, **running)
            jobs.note(store, job_id, f"started on {attempt['board']}")
    if job_id is None:
        return Order(archives={}, timeout_s=SELF_TEST_TIMEOUT_S)
    work = Work.model_validate_json(jobs.row_of(store, job_id)["work"])
    archives = {item.source_hash: (store.artifact(item.source_hash) or b"").decode() for item in work.items}
    return Order(work=work, archives=archives, timeout_s=run_s)


def take_events(store: Store, attempt_id: str, batch: Events) -> None:
    attempt = _find(store, attempt_id)
    board = attempt["board"]
    job_id = attempt["job_id"] if attempt["finished_at"] is None and is_wanted(store, attempt) else None
    for event in batch.events[max(0, attempt["events"] - batch.first) :]:
        # A write wears the chip even if its attempt has been given up.
        if event.kind == "flash_write":
            boards.count_flash_write(store, boards.find_board(store, board), event.count)
        if event.kind == "power_cycle":
            boards.change(store, board, "power_cycle", event.text)
        elif job_id and event.kind == "progress":
            jobs.update(store, job_id, stage=event.text, stage_done=event.count, stage_total=event.total)
        elif job_id:
            jobs.note(store, job_id, event.text)
    statement = "UPDATE attempts SET events = max(events, ?) WHERE id = ?"
    store.connection.execute(statement, (batch.first + len(batch.events), attempt_id))


def finish(store: Store, attempt_id: str, outcome: Outcome) -> None:
    attempt = _find(store, attempt_id)
    if not _close(store, attempt, outcome.kind):
        return
    board, job_id, message = attempt["board"], attempt["job_id"], outcome.message
    if job_id is None:
        if outcome.kind == "done":
            boards.change(store, board, "healthy", "it passed its self-test", health="healthy", cause=None)
        elif outcome.kind != "stopped":
            boards.change(store, board, "quarantined", message, health="quarantined", cause=message)
        return
    if outcome.kind == "fault":
        boards.change(store, board, "fault", message, job_id, health="suspect", cause=message)
    if not is_wanted(store, attempt):
        return
    if outcome.kind == "done" or outcome.results:
        store.add_artifacts({name: base64.b64decode(content) for name, content in outcome.artifacts.items()})
        jobs.hold(store, job_id, outcome.results)
    if outcome.kind == "done":
        jobs.end(store, job_id, "done")
    elif outcome.kind == "refused":
        jobs.end(store, job_id, "error", message)
    elif outcome.kind == "fault" and _count(store, job_id, "fault") >= MOST_FAULTS:
        jobs.end(store, job_id, "error", f"it met {MOST_FAULTS} rig faults. The last was on {board}: {message}")
    else:
        _queue_again(store, job_id, f"{'rig fault on ' if outcome.kind == 'fault' else ''}{board}: {message}")


def give_up(store: Store, attempt: sqlite3.Row, cause: str, unbegun: str = "stopped") -> None:
    """For an attempt whose worker will never report. One that has not begun does not count against its job."""
    job_id, begun = attempt["job_id"], attempt["started_at"] is not None
    if _close(store, attempt, "lost" if begun else unbegun) and job_id and is_wanted(store, attempt):
        if _count(store, job_id, "lost") >= MOST_LOSSES:
            jobs.end(store, job_id, "error", f"its worker was lost {MOST_LOSSES} times. {attempt['board']}: {cause}")
        else:
            _queue_again(store, job_id, f"{attempt['board']}: {cause}")


def failed_turns(store: Store) -> dict[str, list[str]]:
    """The boards that have let each queued job down, once for each time."""
    statement = """
        SELECT job_id, attempts.board FROM jobs JOIN attempts ON job_id = jobs.id
        WHERE state = 'queued' AND outcome IN ('fault', 'lost', 'undelivered')
    """
    failed = defaultdict(list)
    for job_id, board in store.connection.execute(statement):
        failed[job_id].append(board)
    return failed


def _find(store: Store, attempt_id: str) -> sqlite3.Row:
    row: sqlite3.Row | None = store.connection.execute("SELECT * FROM attempts WHERE id = ?", (attempt_id,)).fetchone()
    if row is None:
        raise Refusal(HTTPStatus.GONE, "there is no such attempt.")
    return row


def _close(store: Store, attempt: sqlite3.Row, outcome: str) -> bool:
    statement = "UPDATE attempts SET finished_at = ?, outcome = ? WHERE id = ? AND finished_at IS NULL"
    return store.connection.execute(statement, (int(time.time()), outcome, attempt["id"])).rowcount == 1


def _count(store: Store, job_id: str, outcome: str) -> int:
    statement = "SELECT count(*) FROM attempts WHERE job_id = ? AND outcome = ?"
    return int(store.connection.execute(statement, (job_id, outcome)).fetchone()[0])


def _queue_again(store: Store, job_id: str, cause: str) -> None:
    jobs.update(store, job_id, state="queued", stage=None, waiting_for="a board is being chosen")
    jobs.note(store, job_id, f"queued again after {cause}")
