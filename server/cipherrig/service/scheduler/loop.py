"""The server's loops. One decides and never waits, and the other hands its decisions to the engine."""

import contextlib
import functools
import secrets
import threading
from collections.abc import Callable, Iterator

from cipherrig.service import engine
from cipherrig.service.logs import log_crash
from cipherrig.service.scheduler.dispatch import dispatch
from cipherrig.service.state import ServerState
from cipherrig.service.workflows import blame, ticks, webhook
from cipherrig.service.workflows.follow_up import follow_up
from cipherrig.service.workflows.outbox import Outbox

_STOPPING_S = 1.0
_AFTER_FAILURE_S = 5.0
_TRIES = 8
_UPKEEP = engine.Schedule("upkeep", "", "17 * * * *")


@contextlib.contextmanager
def running(server: ServerState) -> Iterator[None]:
    handlers: dict[str, Callable[..., None]] = {
        "nightly": engine.retried(functools.partial(ticks.on_tick, server), _TRIES),
        "webhook": engine.retried(functools.partial(webhook.announce, server), _TRIES),
        "bisect": functools.partial(blame.bisect, server),
        "upkeep": engine.retried(lambda *_: _upkeep(server), _TRIES),
    }
    nights = [
        engine.Schedule("nightly", each.name, each.cron, each.timezone) for each in server.settings.config.nightly
    ]
    decided, outbox = threading.Event(), Outbox(server)

    def decide() -> None:
        with server.writing(wake=False) as store:
            server.heartbeats.expire(store)
            dispatch(store, server.limits)
        decided.set()
        follow_up(server)

    engine.start(server.settings.database_url, engine.SERVER_QUEUE, handlers, [*nights, _UPKEEP])
    engine.enqueue(engine.Task(engine.SERVER_QUEUE, "upkeep", f"upkeep:{secrets.token_hex(6)}"))
    # Each decision wakes the outbox, so that needs its own timer only while deciding fails.
    steps = {server.changed: (decide, server.limits.pulse_s), decided: (outbox.deliver, _AFTER_FAILURE_S)}
    loops = [threading.Thread(target=_repeat, args=(server, wake, *step), daemon=True) for wake, step in steps.items()]
    for loop in loops:
        loop.start()
    try:
        yield
    finally:
        server.stopping.set()
        for loop, wake in zip(loops, steps, strict=True):
            wake.set()
            loop.join(_STOPPING_S)


def _upkeep(server: ServerState) -> None:
    """A tick may have passed while the server or the engine's database was down. One that is not owed does nothing."""
    for entry in server.settings.config.nightly:
        ticks.on_tick(server, entry.name, 0)
    engine.forget_old_tasks()


def _repeat(server: ServerState, wake: threading.Event, step: Callable[[], None], pause_s: float) -> None:
    while not server.stopping.is_set():
        wake.clear()
        try:
            step()
        except Exception as error:  # A full disk or a database that is down may pass.
            if not server.health.failed(error):
                log_crash("a background step failed, and will be tried again")
            server.stopping.wait(_AFTER_FAILURE_S)
        wake.wait(pause_s)
