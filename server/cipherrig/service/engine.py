"""The durable queues and schedules. This is the only module that imports DBOS.

The engine carries ids. The results file says what they mean and whether they still matter, so a task may safely be
delivered late or twice, and an engine that has lost its database is filled again from there.
"""

import asyncio
import contextlib
import datetime
import functools
import logging
import re
import sqlite3
import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NoReturn

import psycopg
from dbos import DBOS, DBOSConfig, DBOSPortableJSONSerializer, ScheduleInput
from dbos import error as dbos_errors
from dbos._serialization import DefaultSerializer

from cipherrig.errors import RigFault, UsageError
from cipherrig.service.logs import warn
from cipherrig.service.private_files import private_file
from cipherrig.store.damage import DamagedFile, explain, find_damage

SERVER_QUEUE = "server"

# DBOS would compute this from the code, and then strand pending tasks at every upgrade.
_APPLICATION_VERSION = "1"
_BOARD_POLL_S = 0.5
"""A job waits half of this on average. Polling is about a third of what an idle worker costs."""
_SERVER_POLL_S = 2.0
_RETRY_S = 5.0
_KEPT = datetime.timedelta(days=8)  # Longer than any attempt may run.
_ACTIVE = ["ENQUEUED", "PENDING"]
# Without these, a connection over a broken network is waited on for a quarter of an hour or more.
_POSTGRES_TIMEOUTS = {"keepalives_idle": 15, "keepalives_interval": 5, "tcp_user_timeout": 30_000}

Handler = Callable[..., None]


@dataclass(frozen=True)
class Task:
    queue: str
    handler: str
    id: str
    arguments: tuple[str | int, ...] = ()


@dataclass(frozen=True)
class Schedule:
    """A repeating task. At each tick, the server's handler gets `argument` and the tick's UTC seconds."""

    handler: str
    argument: str
    cron: str
    timezone: str = "UTC"


def board_queue(name: str) -> str:
    return f"board:{name}"


def check_database(url: str) -> None:
    if not url.startswith(("postgresql://", "postgres://")):
        raise UsageError("--database takes a Postgres URL, as in postgresql://USER:PASSWORD@HOST/DATABASE")
    try:
        psycopg.connect(url, connect_timeout=10).close()
    except psycopg.ProgrammingError:
        raise UsageError("--database: the URL is malformed. Percent-encode any symbols in its password.") from None
    except psycopg.Error as error:
        raise RigFault(f"the engine's database cannot be used: {' '.join(str(error).split())}") from None


def start(
    database_url: str | None, queue: str, handlers: Mapping[str, Handler], schedules: Sequence[Schedule] = ()
) -> None:
    """Serves one queue until the process ends. What an earlier process on that queue left unfinished is run again."""
    config: DBOSConfig = {
        "name": "cipherrig",
        "system_database_url": database_url.replace("postgres:", "postgresql:", 1)
        if database_url
        else _local_url(queue),
        "db_engine_kwargs": {"connect_args": dict(_POSTGRES_TIMEOUTS) if database_url else {}},
        "application_version": _APPLICATION_VERSION,
        "executor_id": queue,
        "serializer": DBOSPortableJSONSerializer(),
        "log_level": "WARNING",
        "sys_db_pool_size": 5,
        "notification_listener_polling_interval_sec": 60,  # Nothing here waits for a message.
    }
    # DBOS unpickles any row that is tagged as a pickle, whatever its serializer, and has no setting against that.
    DefaultSerializer.deserialize = _refuse_pickle  # type: ignore[method-assign,assignment]
    DBOS(config=config)
    DBOS.logger.addFilter(_is_news)
    DBOS.logger.addFilter(_shorten_outage)
    for name, handler in handlers.items():
        _register(name, handler)

    @DBOS.workflow(name="tick")
    def tick(at: datetime.datetime, context: list[str]) -> None:
        handler, argument = context
        handlers[handler](argument, int(at.timestamp()))

    DBOS.listen_queues([queue])
    DBOS.launch()
    _declare(queue)
    if queue == SERVER_QUEUE:
        _keep_schedules(schedules, tick)


def retried(work: Handler, tries: int) -> Handler:
    """Gives a handler that calls `work` again if it raises: after 5 s, then 10 s, and so on."""

    def handler(*arguments: str | int) -> None:
        DBOS.run_step(
            {"name": "work", "retries_allowed": True, "max_attempts": tries, "interval_seconds": _RETRY_S},
            lambda: work(*arguments),
        )

    return handler


def supervise(work: Callable[[threading.Event], None], timeout_s: float) -> Literal["ended", "cancelled", "timed_out"]:
    """Runs a handler's `work`. If its task is cancelled or the time is up, sets the event and waits for the end."""
    stop = threading.Event()

    async def step() -> None:
        working = asyncio.ensure_future(asyncio.to_thread(work, stop))
        try:
            await asyncio.shield(working)
        finally:
            stop.set()
            await working

    try:
        DBOS.run_step({"name": "work", "preemptible": True, "timeout_seconds": timeout_s}, step)
    except dbos_errors.DBOSWorkflowCancelledError:
        return "cancelled"
    except dbos_errors.DBOSStepTimeoutError:
        return "timed_out"
    return "ended"


def enqueue(task: Task) -> None:
    """Does nothing if the task's id is known. Waits for as long as the database is down."""
    _declare(task.queue)
    DBOS.enqueue_workflow_with_options(
        {
            "queue_name": task.queue,
            "workflow_name": task.handler,
            "workflow_id": task.id,
            "app_version": _APPLICATION_VERSION,
        },
        *task.arguments,
    )
    if task.queue == SERVER_QUEUE:
        DBOS.wake_queue(SERVER_QUEUE)


def cancel(task_ids: Sequence[str]) -> None:
    if task_ids:
        DBOS.cancel_workflows(list(task_ids))


def active_tasks(handlers: Iterable[str]) -> dict[str, str]:
    """Gives the handler of each task that waits or runs, by its id."""
    found = DBOS.list_workflows(name=list(handlers), status=_ACTIVE, load_input=False, load_output=False)
    return {task.workflow_id: task.name for task in found}


def known_tasks(task_ids: Sequence[str]) -> set[str]:
    found = DBOS.list_workflows(workflow_ids=list(task_ids), load_input=False, load_output=False) if task_ids else []
    return {task.workflow_id for task in found}


def forget_old_tasks() -> None:
    until = (datetime.datetime.now(datetime.UTC) - _KEPT).isoformat()
    if old := DBOS.list_workflows(end_time=until, limit=5000, load_input=False, load_output=False):
        DBOS.delete_workflows([task.workflow_id for task in old])


def _register(name: str, handler: Handler) -> None:
    @DBOS.workflow(name=name)
    def workflow(*arguments: str | int) -> None:
        handler(*arguments)


@functools.cache
def _declare(queue: str) -> None:
    """The server declares a board's queue too, as its worker may have outlived the database that it did so in."""
    DBOS.register_queue(queue, polling_interval_sec=_SERVER_POLL_S if queue == SERVER_QUEUE else _BOARD_POLL_S)


def _keep_schedules(schedules: Sequence[Schedule], tick: Callable[[datetime.datetime, list[str]], None]) -> None:
    """DBOS's backfill stays off, as it would replay every missed tick."""
    wanted: list[ScheduleInput] = [
        {
            "schedule_name": f"{each.handler}:{each.argument}",
            "workflow_fn": tick,
            "schedule": _seconds_first(each.cron),
            "cron_timezone": None if each.timezone == "UTC" else each.timezone,
            "context": [each.handler, each.argument],
            "queue_name": SERVER_QUEUE,
        }
        for each in schedules
    ]
    for name in {each["schedule_name"] for each in DBOS.list_schedules()} - {each["schedule_name"] for each in wanted}:
        DBOS.delete_schedule(name)
    DBOS.apply_schedules(wanted)


def _seconds_first(cron: str) -> str:
    """A sixth field is seconds, which DBOS takes in front."""
    fields = cron.split()
    return " ".join([*fields[5:6], *fields[:5], *fields[6:]])


def _is_news(record: logging.LogRecord) -> bool:
    """DBOS logs each cancelled task as a warning and an error, though cancelling is routine here."""
    is_cancellation = record.exc_info and record.exc_info[0] is dbos_errors.DBOSAwaitedWorkflowCancelledError
    return not (is_cancellation or "no longer owned by this execution" in record.getMessage())


def _shorten_outage(record: logging.LogRecord) -> bool:
    """While Postgres is down, DBOS puts a traceback of 10 KB into its message at every poll."""
    before, traceback, rest = record.getMessage().partition("Traceback (most recent call last):")
    if traceback and (cause := re.search(r"^psycopg\.OperationalError: .*", rest, re.MULTILINE)):
        record.msg, record.args = before + cause[0], ()
    return True


def _refuse_pickle(*_: object) -> NoReturn:
    raise ValueError("the engine's database holds a pickle, which cipherrig never writes and will not load")


def _local_url(queue: str) -> str:
    """The server starts before its workers, so it can drop a damaged file. The results file then fills a new one."""
    path = private_file("engine.sqlite")
    if queue == SERVER_QUEUE and _is_damaged(path):
        warn("the engine's file was damaged, and is made again", file=path)
        for part in path.parent.glob(f"{path.name}*"):
            part.unlink()
    with contextlib.closing(sqlite3.connect(path, timeout=30)) as connection:
        connection.execute("PRAGMA journal_mode = WAL")
    return f"sqlite:///{path}"


def _is_damaged(path: Path) -> bool:
    try:
        with contextlib.closing(sqlite3.connect(path, timeout=30)) as connection:
            return find_damage(connection) is not None
    except sqlite3.DatabaseError as error:
        return isinstance(explain(error, path), DamagedFile)
