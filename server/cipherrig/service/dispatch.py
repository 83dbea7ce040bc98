"""Gives each free board its next turn, and tells each waiting job why it waits."""

import functools
import json
import time

from cipherrig.service import attempts, jobs
from cipherrig.service.boards import every_board
from cipherrig.service.matching import in_service, matching, reason_to_wait
from cipherrig.service.messages import BoardStatus
from cipherrig.store.results import Store

_WAITING = """
    SELECT id, target, needs, waiting_for, submitted_at, started_at FROM jobs
    WHERE state = 'queued' AND NOT EXISTS (SELECT 1 FROM attempts WHERE job_id = jobs.id AND finished_at IS NULL)
    ORDER BY number
"""


def dispatch(store: Store, most_wait_s: float) -> None:
    """The oldest job goes first, to the least worn board."""
    for attempt in attempts.open_attempts(store):
        if attempt["started_at"] is None and not attempts.is_wanted(store, attempt):
            attempts.give_up(store, attempt, "its job has ended")
    boards = every_board(store)
    for board in boards:
        if board.state == "idle" and board.health == "suspect":
            attempts.assign(store, board.name, None)
            board.state = "busy"

    @functools.cache
    def able_boards(target: str, needs: str) -> list[BoardStatus]:
        return matching(boards, target, json.loads(needs))

    failed = attempts.failed_turns(store)
    for job in store.connection.execute(_WAITING).fetchall():
        able, let_down = able_boards(job["target"], job["needs"]), failed.get(job["id"], [])
        serving = [board for board in able if in_service(board)]
        preferred = [board for board in serving if board.name not in let_down] or serving
        reason = reason_to_wait(able)
        if not able or (let_down and all(board.health == "quarantined" for board in able)):
            jobs.end(store, job["id"], "error", f"no board is left for it: {reason}")
        elif time.time() - (job["started_at"] or job["submitted_at"]) > most_wait_s + 1:
            jobs.end(store, job["id"], "error", f"it waited past the limit of {most_wait_s:g} s: {reason}")
        elif free := [board for board in preferred if board.state == "idle"]:
            chosen = min(free, key=lambda board: board.flash_writes / board.flash_endurance)
            attempts.assign(store, chosen.name, job["id"])
            chosen.state = "busy"
        elif reason != job["waiting_for"]:
            jobs.update(store, job["id"], waiting_for=reason)
