"""The server's two loops. One decides, and never waits on the engine; the other hands its decisions to the engine."""

import contextlib
import functools
import threading
import time
from collections.abc import Callable, Iterator

from cipherrig.service import attempts, engine, nightly, webhook
from cipherrig.service.dispatch import dispatch
from cipherrig.service.hub import Hub
from cipherrig.service.logs import log_crash
from cipherrig.store.results import Store

_TICK_S = 1.0
_TIDY_S = 3600


@contextlib.contextmanager
def running(hub: Hub) -> Iterator[None]:
    handlers = {
        "nightly": engine.Handler(functools.partial(nightly.run, hub)),
        "webhook": engine.Handler(functools.partial(webhook.announce, hub.settings.webhook_url), tries=8),
    }
    decided = threading.Event()

    def decide() -> None:
        with hub.writing(wake=False) as store:
            hub.presence.expire(store)
            dispatch(store, hub.limits.wait_s)
        decided.set()

    with engine.running(hub.settings.database_url, engine.SERVER_QUEUE, handlers):
        loops = [
            threading.Thread(target=_repeat, args=(hub, step, wake), daemon=True)
            for step, wake in ((decide, hub.changed), (_Courier(hub).deliver, decided))
        ]
        for loop in loops:
            loop.start()
        try:
            yield
        finally:
            hub.stopping.set()
            for loop, wake in zip(loops, (hub.changed, decided), strict=True):
                wake.set()
                loop.join(_TICK_S)


def _repeat(hub: Hub, step: Callable[[], None], wake: threading.Event) -> None:
    while not hub.stopping.is_set():
        wake.clear()
        try:
            step()
        except Exception:  # A full disk or a database that is down may pass.
            log_crash("a background step failed, and will be tried again")
            hub.stopping.wait(5 * _TICK_S)
        wake.wait(_TICK_S)


class _Courier:
    def __init__(self, hub: Hub) -> None:
        self._hub = hub
        self._sent: set[str] = set()
        self._tidy_at = 0.0

    def deliver(self) -> None:
        hub = self._hub
        with Store() as store:
            unstarted = [attempt for attempt in attempts.open_attempts(store) if attempt["started_at"] is None]
            statement = "SELECT id FROM jobs WHERE finished_at IS NOT NULL AND NOT announced"
            ended = [row["id"] for row in store.connection.execute(statement)]
            ticks = nightly.due_ticks(store, hub.settings.config.nightly, time.time())
        self._sent &= {attempt["id"] for attempt in unstarted}
        for attempt in unstarted:
            if attempt["id"] not in self._sent:
                engine.enqueue(engine.board_queue(attempt["board"]), "attempt", attempt["id"], attempt["id"])
                self._sent.add(attempt["id"])
                hub.presence.news[attempt["board"]].set()
        for job_id in ended:
            if hub.settings.webhook_url:
                engine.enqueue(engine.SERVER_QUEUE, "webhook", f"webhook:{job_id}", job_id)
            with hub.writing(wake=False) as store:
                store.connection.execute("UPDATE jobs SET announced = 1 WHERE id = ?", (job_id,))
                nightly.confirm(store, job_id)
        for name, tick in ticks.items():
            engine.enqueue(engine.SERVER_QUEUE, "nightly", f"nightly:{name}:{tick}", name, tick)
            with hub.writing(wake=False) as store:
                nightly.mark_handled(store, name, tick)
        if time.monotonic() > self._tidy_at:
            self._tidy_at = time.monotonic() + _TIDY_S
            engine.forget_old_tasks()
