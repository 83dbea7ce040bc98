"""The jobs' rows in the results file. A job is accepted in one transaction, and ended with its results in another."""

import hashlib
import json
import secrets
import sqlite3
import time
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from http import HTTPStatus
from typing import Any, Literal

from pydantic import TypeAdapter

from cipherrig.build.catalog import level_flags
from cipherrig.build.sources import to_archive
from cipherrig.records.implementation import Implementation
from cipherrig.records.result import Origin, Result
from cipherrig.service.boards import every_board
from cipherrig.service.logs import log
from cipherrig.service.matching import requirements
from cipherrig.service.messages import Choices, Job, JobSummary, LogLine, Page, Progress
from cipherrig.service.orders import Work, WorkItem
from cipherrig.service.queries import page_of
from cipherrig.service.refusal import Refusal
from cipherrig.store.results import Store
from cipherrig.store.rows import insert
from cipherrig.store.verdicts import run_verdicts

_RESULTS = TypeAdapter(tuple[Result, ...])


@dataclass(frozen=True)
class Ticket:
    """Who asks for a job, and how a repeat of the request is known."""

    submitter: str
    idempotency_key: str | None = None
    request_hash: str | None = None
    nightly: str | None = None


def find_repeat(store: Store, ticket: Ticket) -> str | None:
    statement = "SELECT id, request_hash FROM jobs WHERE submitter = ? AND idempotency_key = ?"
    row = store.connection.execute(statement, (ticket.submitter, ticket.idempotency_key)).fetchone()
    if row and row["request_hash"] != ticket.request_hash:
        message = f"this idempotency key belongs to job {row['id']}, which asked for something else. Use a new key."
        raise Refusal(HTTPStatus.CONFLICT, message)
    return str(row["id"]) if row else None


def accept(
    store: Store, ticket: Ticket, chosen: Sequence[Implementation], choices: Choices, trusted: bool, most_queued: int
) -> str:
    """Returns the job's id. Its sources are stored with it, so a later change to them cannot reach it."""
    if repeat := find_repeat(store, ticket):
        return repeat
    level_flags(choices.opt)
    target, needs = requirements(every_board(store), choices, trusted)
    if store.connection.execute("SELECT count(*) FROM jobs WHERE state = 'queued'").fetchone()[0] >= most_queued:
        message = f"the queue is at its limit of {most_queued:,} jobs. Try again later."
        raise Refusal(HTTPStatus.TOO_MANY_REQUESTS, message)
    items = []
    for implementation in chosen:
        archive = to_archive(implementation.sources)
        source_hash = hashlib.sha256(archive).hexdigest()
        store.add_artifacts({source_hash: archive})
        items.append(
            WorkItem(
                variant=implementation.variant,
                origin=implementation.origin,
                source_hash=source_hash,
                fault=implementation.fault,
            )
        )
    only_choices = Choices(**{name: getattr(choices, name) for name in Choices.model_fields})
    work = Work(items=tuple(items), choices=only_choices, trusted=trusted)
    origin = next((each.origin for each in chosen if each.origin.project != "cipherrig"), chosen[0].origin)
    names = [implementation.name for implementation in chosen]
    return create(store, ticket, origin, names, target, needs, work)


def create(
    store: Store,
    ticket: Ticket,
    origin: Origin,
    names: Sequence[str],
    target: str,
    needs: Sequence[str] = (),
    work: Work | None = None,
) -> str:
    job_id = time.strftime("%Y%m%d-%H%M%S-", time.gmtime()) + secrets.token_hex(4)
    columns = {
        "id": job_id,
        "state": "queued",
        "submitted_at": int(time.time()),
        **asdict(ticket),
        **{"project": origin.project, "branch": origin.branch, "git_commit": origin.commit},
        **{"implementations": json.dumps(names), "target": target, "needs": json.dumps(needs)},
        "work": work and work.model_dump_json(),
        "waiting_for": "a board is being chosen",
    }
    insert(store.connection, "jobs", columns)
    note(store, job_id, f"accepted from {ticket.submitter}")
    return job_id


def update(store: Store, job_id: str, **columns: object) -> None:
    assignments = ", ".join(f"{column} = ?" for column in columns)
    store.connection.execute(f"UPDATE jobs SET {assignments} WHERE id = ?", (*columns.values(), job_id))


def note(store: Store, job_id: str, text: str) -> None:
    insert(store.connection, "job_log", {"job_id": job_id, "logged_at": int(time.time()), "text": text})
    log("job", job=job_id, text=text)


def hold(store: Store, job_id: str, results: Sequence[Result]) -> None:
    """Keeps an attempt's results until the job ends, in place of any earlier attempt's."""
    update(store, job_id, held_results=_RESULTS.dump_json(tuple(results)).decode())


def end(store: Store, job_id: str, state: Literal["done", "cancelled", "error"], message: str | None = None) -> None:
    """Stores the held results, unless it is cancelled. A job that has ended stays as it is."""
    job = row_of(store, job_id)
    if job["finished_at"] is not None:
        return
    if job["held_results"] is not None and state != "cancelled":
        store.start_run(job_id)
        store.connection.execute("UPDATE runs SET started_at = ? WHERE id = ?", (job["started_at"], job_id))
        for position, result in enumerate(_RESULTS.validate_json(job["held_results"])):
            store.add_result(job_id, position, result, {})
        store.finish_run(job_id, "done")
    cleared = dict.fromkeys(("held_results", "waiting_for", "stage", "stage_done", "stage_total"))
    update(store, job_id, state=state, finished_at=int(time.time()), message=message, **cleared)
    note(store, job_id, f"{state}: {message}" if message else state)


def row_of(store: Store, job_id: str, table: str = "jobs") -> sqlite3.Row:
    row: sqlite3.Row | None = store.connection.execute(f"SELECT * FROM {table} WHERE id = ?", (job_id,)).fetchone()
    if row is None:
        raise Refusal(HTTPStatus.NOT_FOUND, f"there is no job {job_id!r:.60}.")
    return row


def describe(store: Store, job_id: str) -> Job:
    row, ahead = row_of(store, job_id, "job_status"), None
    if row["state"] == "queued":
        statement = "SELECT count(*) FROM jobs WHERE state = 'queued' AND number < ? AND target = ?"
        [ahead] = store.connection.execute(statement, (row["number"], row["target"])).fetchone()
    results = store.results(job_id) if row["finished_at"] is not None else []
    verdicts = run_verdicts(store, job_id) if results else []
    return Job(**_fields(row), jobs_ahead=ahead, results=results, verdicts=verdicts)


def find_jobs(store: Store, filters: Mapping[str, object], before: int | None, limit: int) -> Page[JobSummary]:
    rows, following = page_of(store, "job_status", "number", filters, before, limit)
    return Page(items=[JobSummary(**_fields(row)) for row in rows], next=following)


def log_lines(store: Store, job_id: str, after: int) -> list[LogLine]:
    row_of(store, job_id)
    rows = store.connection.execute("SELECT * FROM job_log WHERE job_id = ? AND id > ? ORDER BY id", (job_id, after))
    return [LogLine(**row) for row in rows]


def _fields(row: sqlite3.Row) -> dict[str, Any]:
    return {
        **row,
        "commit": row["git_commit"],
        "implementations": json.loads(row["implementations"]),
        "progress": row["stage"] and Progress(stage=row["stage"], done=row["stage_done"], total=row["stage_total"]),
    }
