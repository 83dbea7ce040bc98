"""The boards' rows in the results file. Every change to one is logged with its cause."""

import json
import time
from http import HTTPStatus

from cipherrig.documents import suggest
from cipherrig.service.logs import log
from cipherrig.service.messages import BoardEvent, BoardStatus, Page
from cipherrig.service.orders import Offer
from cipherrig.service.queries import page_of
from cipherrig.service.refusal import Refusal
from cipherrig.store.results import Store
from cipherrig.store.rows import insert

_WORN_FRACTIONS = (0.8, 1.0)


def every_board(store: Store) -> list[BoardStatus]:
    rows = store.connection.execute("SELECT * FROM board_status ORDER BY name")
    return [BoardStatus(**{**row, "tags": json.loads(row["tags"])}) for row in rows]


def find_board(store: Store, name: str) -> BoardStatus:
    boards = {board.name: board for board in every_board(store)}
    if name not in boards:
        raise Refusal(HTTPStatus.NOT_FOUND, f"there is no board named {name!r:.110}.{suggest(name[:100], boards)}")
    return boards[name]


def events(store: Store, name: str, before: int | None, limit: int) -> Page[BoardEvent]:
    rows, following = page_of(store, "board_events", "id", {"board": name}, before, limit)
    return Page(items=[BoardEvent(**row) for row in rows], next=following)


def change(store: Store, name: str, event: str, cause: str, job_id: str | None = None, /, **columns: object) -> None:
    if columns:
        assignments = ", ".join(f"{column} = ?" for column in columns)
        store.connection.execute(f"UPDATE boards SET {assignments} WHERE name = ?", (*columns.values(), name))
    row = {"board": name, "event": event, "cause": cause, "job_id": job_id}
    insert(store.connection, "board_events", {"happened_at": int(time.time()), **row})
    log(f"board {event}", board=name, cause=cause, job=job_id)


def register(store: Store, offer: Offer) -> None:
    """Health and maintenance belong to the board, and outlast its worker."""
    store.connection.execute(
        """
        INSERT INTO boards (name, target, simulated, tags, worker, flash_endurance)
        VALUES (:name, :target, :simulated, :tags, :worker, :flash_endurance)
        ON CONFLICT (name) DO UPDATE SET
            target = :target, simulated = :simulated, tags = :tags, worker = :worker, flash_endurance = :flash_endurance
        """,
        {**offer.model_dump(), "tags": json.dumps(offer.tags)},
    )


def remove(store: Store, name: str, cause: str) -> None:
    store.connection.execute("DELETE FROM boards WHERE name = ?", (name,))
    change(store, name, "removed", cause)


def take_out(store: Store, name: str, reason: str, who: str) -> None:
    """A job that is on the board finishes first."""
    change(store, name, "maintenance", f"{who}: {reason}", maintenance=reason)


def put_back(store: Store, name: str, who: str, new_chip: bool) -> None:
    """It takes jobs again once it has passed a self-test."""
    if new_chip:
        [writes] = store.connection.execute("SELECT count(*) FROM flash_writes WHERE board = ?", (name,)).fetchone()
        change(store, name, "new_chip", f"{who} fitted a new chip", earlier_flash_writes=writes)
    cause = f"{who} returned it to service"
    change(store, name, "returned", cause, maintenance=None, health="suspect", cause=cause)


def count_flash_write(store: Store, board: BoardStatus, size_bytes: int) -> None:
    store.add_flash_write(board.name, board.simulated, size_bytes, None)
    writes = board.flash_writes + 1
    if not board.simulated and writes in (round(part * board.flash_endurance) for part in _WORN_FRACTIONS):
        cause = f"{writes:,} flash writes, of the {board.flash_endurance:,} that the chip is rated for"
        change(store, board.name, "worn", cause)
