"""One board's worker: it takes attempts from the board's queue, and tells the server that it is alive."""

import contextlib
import secrets
import time
from dataclasses import dataclass

from cipherrig import __version__
from cipherrig.build.sandbox import sandbox_problem
from cipherrig.errors import CipherrigError
from cipherrig.records.rig import Rig
from cipherrig.service import engine
from cipherrig.service.children import join_parent, leave
from cipherrig.service.client import Client, Unreachable
from cipherrig.service.home import only_one
from cipherrig.service.logs import log, start_logging, warn
from cipherrig.service.orders import LOCAL_WORKER, Assignment, Heartbeat, Offer, offer_of
from cipherrig.service.turns import Turns

_PAUSE_S = 0.5


@dataclass(frozen=True)
class Post:
    """What a worker needs to know."""

    name: str
    rig: Rig
    server_url: str
    token: str | None
    database_url: str | None
    sandbox: bool


def make_offer(rig: Rig, worker: str, sandbox: bool) -> Offer:
    return offer_of(rig, worker, takes_uploads=not sandbox or sandbox_problem() is None)


def warn_of_sandbox(sandbox: bool) -> None:
    if not sandbox:
        warn("there is no sandbox: whoever may submit can read any file that this user can")
    elif problem := sandbox_problem():
        warn("no sandbox works here, so uploaded and fetched sources are refused", cause=problem)


def work(post: Post) -> None:
    """Until KeyboardInterrupt. Raises if the server turns the worker away."""
    queue, process = engine.board_queue(post.rig.name), secrets.token_hex(8)
    beat = Heartbeat(
        offer=make_offer(post.rig, post.name, post.sandbox),
        version=__version__,
        shares_database=post.name != LOCAL_WORKER,
        process=process,
        working_on=None,
        known=None,
    )
    with contextlib.ExitStack() as stack:
        stack.enter_context(only_one(f"a worker for {post.rig.name}"))
        client = stack.enter_context(Client(post.server_url, post.token))
        turns = Turns(client, post.rig, post.sandbox, process)
        stack.callback(_sign_off, client, turns, beat)
        # The server must accept the board's name before this process takes over the queue of that name.
        _send(client, beat)
        stack.enter_context(engine.running(post.database_url, queue, {"attempt": engine.Handler(turns.take)}))
        stack.callback(turns.close)
        log("worker started", board=post.rig.name, server=client.url)
        while True:
            working_on = turns.current
            known = _send(client, beat.model_copy(update={"working_on": working_on})).attempt
            # Both were known before the reply was made, so the reply cannot be older than they are.
            turns.stop({working_on, beat.known} - {known})
            beat = beat.model_copy(update={"known": known})
            if known and known != turns.current:
                engine.wake(queue)


def _send(client: Client, beat: Heartbeat) -> Assignment:
    """Waits for a server that is down."""
    warned = False
    while True:
        try:
            return Assignment.model_validate(client.call("POST", "/api/worker/heartbeat", beat))
        except Unreachable as error:
            if not warned:
                warn("waiting for the server", board=beat.offer.name, error=error)
            warned = True
            time.sleep(_PAUSE_S)


def _sign_off(client: Client, turns: Turns, beat: Heartbeat) -> None:
    turns.close()
    with contextlib.suppress(CipherrigError):
        client.call("POST", "/api/worker/heartbeat", beat.model_copy(update={"leaving": True}))


def main() -> None:
    """The server starts its own workers this way."""
    start_logging()
    try:
        work(join_parent()[1].get())
    except KeyboardInterrupt:
        leave(0)
    except CipherrigError as error:
        warn("the worker cannot go on", error=error)
        leave(error.exit_status)


if __name__ == "__main__":
    main()
