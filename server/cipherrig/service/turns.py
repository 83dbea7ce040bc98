"""A worker's side of an attempt: fetch the order, watch the runner carry it out, and report."""

import contextlib
import threading
import time
from collections import deque
from collections.abc import Iterable
from http import HTTPStatus
from typing import Any

from pydantic import BaseModel

from cipherrig.errors import CipherrigError
from cipherrig.records.rig import Rig
from cipherrig.service.children import Child
from cipherrig.service.client import Client, Unreachable
from cipherrig.service.logs import warn
from cipherrig.service.orders import Event, Events, Order, Outcome
from cipherrig.service.refusal import Refusal

_RUNNER = "cipherrig.service.runner"
_POLL_S = 0.1
_REPORT_S = 0.3
_GRACE_S = 2.0
_PATIENCE_S = 24 * 3600


class Turns:
    """Takes one attempt at a time."""

    def __init__(self, client: Client, rig: Rig, sandbox: bool, process: str) -> None:
        self._client, self._rig, self._sandbox, self._process = client, rig, sandbox, process
        self._runner = Child(_RUNNER)
        self._busy = threading.Lock()
        self._closing = False
        self._unwanted: deque[str] = deque(maxlen=16)
        self.current: str | None = None

    def take(self, attempt: str) -> None:
        with self._busy:
            if self._closing:
                return
            self.current = attempt
            try:
                order = Order.model_validate(self._tell(attempt, f"start?process={self._process}"))
                events = _Outbox(self._client, attempt)
                outcome = self._watch(attempt, order, events)
                if events.pending:
                    self._tell(attempt, "events", events.batch())
                self._tell(attempt, "finish", outcome)
            except CipherrigError as error:
                if not (isinstance(error, Refusal) and error.status == HTTPStatus.GONE):
                    warn("the attempt could not be reported", attempt=attempt, error=error)
            finally:
                self.current = None

    def stop(self, attempts: Iterable[str | None]) -> None:
        self._unwanted.extend(filter(None, attempts))

    def close(self) -> None:
        """An attempt under way is stopped, and handed back if the server can be reached."""
        if not self._closing:
            self._closing = True
            if self._busy.acquire(timeout=3 * _GRACE_S):
                self._busy.release()
            self._runner.close(0)

    def _watch(self, attempt: str, order: Order, events: "_Outbox") -> Outcome:
        if not self._runner.is_alive:
            self._replace_runner()
        self._runner.send((order, self._rig, self._sandbox))
        deadline, outcome = time.monotonic() + order.timeout_s, None
        while outcome is None:
            if self._closing or attempt in self._unwanted.copy():
                outcome = Outcome(kind="stopped", message="its worker was stopped")
            elif time.monotonic() > deadline:
                outcome = Outcome(kind="refused", message=f"it ran past the limit of {order.timeout_s:g} s.")
            else:
                try:
                    message = self._runner.connection.recv() if self._runner.connection.poll(_POLL_S) else None
                except (EOFError, OSError):
                    outcome = Outcome(kind="fault", message="the process that drives the board was killed.")
                    continue
                if isinstance(message, Outcome):
                    return message
                events.add(message)
        self._replace_runner()
        return outcome

    def _replace_runner(self) -> None:
        self._runner.ask_to_stop()
        self._runner.close(_GRACE_S)
        if not self._closing:
            self._runner = Child(_RUNNER)

    def _tell(self, attempt: str, what: str, body: BaseModel | None = None) -> Any:  # noqa: ANN401
        """Waits for a server that is being restarted."""
        path = f"/api/worker/attempts/{attempt}/{what}"
        return self._client.call("POST", path, body, patience_s=0 if self._closing else _PATIENCE_S)


class _Outbox:
    """Sends events in batches, and keeps them while the server is away."""

    def __init__(self, client: Client, attempt: str) -> None:
        self._client, self._path = client, f"/api/worker/attempts/{attempt}/events"
        self._sent, self._next_at = 0, 0.0
        self.pending: list[Event] = []

    def batch(self) -> Events:
        return Events(first=self._sent, events=tuple(self.pending))

    def add(self, event: Event | None) -> None:
        if event:
            self.pending.append(event)
        # A write is reported at once, so that it is counted even if this process is killed during it.
        if self.pending and (time.monotonic() >= self._next_at or (event and event.kind == "flash_write")):
            with contextlib.suppress(Unreachable, Refusal):
                self._client.call("POST", self._path, self.batch())
                self._sent += len(self.pending)
                self.pending.clear()
            self._next_at = time.monotonic() + _REPORT_S
