"""`cipherrig serve`: starts the API, the background loops and the workers of this machine's boards, and stops them."""

import contextlib
import socket
import sqlite3
import threading
import time
from collections.abc import Iterator, Sequence

import anyio.to_thread
import uvicorn

from cipherrig.errors import UsageError
from cipherrig.service import attempts, background, boards, engine, nightly, tokens
from cipherrig.service.app import create_app
from cipherrig.service.children import Child
from cipherrig.service.guard import is_loopback
from cipherrig.service.home import only_one
from cipherrig.service.hub import Hub
from cipherrig.service.logs import log, warn
from cipherrig.service.orders import LOCAL_WORKER
from cipherrig.service.settings import Settings
from cipherrig.service.uploads import resolve
from cipherrig.service.worker import Post, make_offer, warn_of_sandbox
from cipherrig.store.results import Store

_THREADS = 200  # Each board's heartbeat holds one.
_STOP_S = 10
_RESTART_S = 5


def serve(settings: Settings) -> None:
    """Until KeyboardInterrupt."""
    _check(settings)
    with contextlib.ExitStack() as stack:
        stack.enter_context(only_one("a server"))
        listener = stack.enter_context(_listen(settings.host, settings.port))
        hub = Hub(settings)
        _check_nightly(hub)
        stack.enter_context(_write_ahead())
        _prepare(hub)
        stack.enter_context(background.running(hub))
        stack.enter_context(_answering(hub, listener))
        host, port = listener.getsockname()[:2]
        reachable = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
        url = f"http://[{reachable}]:{port}" if ":" in reachable else f"http://{reachable}:{port}"
        log("listening", url=url, boards=[rig.name for rig in settings.rigs], tokens=bool(tokens.everyone()))
        secret, database_url = hub.worker_secret, settings.database_url
        _keep_workers([Post(LOCAL_WORKER, rig, url, secret, database_url, settings.sandbox) for rig in settings.rigs])


def _check(settings: Settings) -> None:
    if not is_loopback(settings.host) and not any(token.revoked_at is None for token in tokens.everyone()):
        raise UsageError(
            f"--host {settings.host} lets other machines in, so the server needs tokens. "
            "Make one first with: cipherrig token create NAME --role admin"
        )
    names = [rig.name for rig in settings.rigs]
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise UsageError(f"two rigs are named {twice}. Give each its own name.")
    if settings.database_url:
        engine.check_database(settings.database_url)
    if settings.rigs:
        warn_of_sandbox(settings.sandbox)


def _check_nightly(hub: Hub) -> None:
    for entry in hub.settings.config.nightly:
        try:
            resolve(() if entry.repository else entry.selectors, hub.shipped, hub.limits.files)
        except UsageError as error:
            raise UsageError(f"nightly {entry.name}: {error}") from None


def _listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, TypeError) as error:
        raise UsageError(f"cannot listen on {host} port {port}: {error}. Choose another --port or --host.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


@contextlib.contextmanager
def _write_ahead() -> Iterator[None]:
    """WAL lets readers run beside the writer. But a reader with no right to write, such as Grafana, can open such a
    file only while someone holds it open, so the file goes back to a rollback journal afterwards."""
    with Store() as store:
        store.connection.execute("PRAGMA journal_mode = WAL")
        store.connection.execute("SELECT count(*) FROM boards").fetchall()
        try:
            yield
        finally:
            store.connection.execute("UPDATE boards SET online = 0")
            deadline = time.monotonic() + _STOP_S / 2
            while not _leave_write_ahead(store):
                if time.monotonic() > deadline:
                    warn("the results file stays in WAL mode, as another program has it open")
                    break
                time.sleep(0.1)


def _leave_write_ahead(store: Store) -> bool:
    try:
        store.connection.execute("PRAGMA journal_mode = DELETE")
    except sqlite3.OperationalError:
        return False
    return True


def _prepare(hub: Hub) -> None:
    """This machine's boards are known before their workers are up, so a job can be taken from the first moment."""
    settings = hub.settings
    with hub.writing() as store:
        store.connection.execute("UPDATE boards SET online = 0")
        for board in boards.every_board(store):
            if board.worker == LOCAL_WORKER:
                if attempt := attempts.on_board(store, board.name):
                    attempts.give_up(store, attempt, "the server was restarted")
                if board.name not in (rig.name for rig in settings.rigs):
                    boards.remove(store, board.name, "the server was started without it")
        for rig in settings.rigs:
            boards.register(store, make_offer(rig, LOCAL_WORKER, settings.sandbox))
        nightly.enrol(store, settings.config.nightly)


@contextlib.contextmanager
def _answering(hub: Hub, listener: socket.socket) -> Iterator[None]:
    """Off the main thread, so that the API outlives a signal for long enough to take the workers' last reports."""
    config = uvicorn.Config(create_app(hub), log_config=None, access_log=False, timeout_graceful_shutdown=_STOP_S)
    server = uvicorn.Server(config)

    async def answer() -> None:
        anyio.to_thread.current_default_thread_limiter().total_tokens = _THREADS
        await server.serve([listener])

    thread = threading.Thread(target=anyio.run, args=(answer,), daemon=True)
    thread.start()
    try:
        yield
    finally:
        server.should_exit = True
        hub.stopping.set()
        for news in list(hub.presence.news.values()):
            news.set()
        thread.join(_STOP_S + 1)


def _keep_workers(posts: Sequence[Post]) -> None:
    workers: dict[str, Child] = {}
    started_at: dict[str, float] = {}
    try:
        while True:
            for post in posts:
                name = post.rig.name
                if name in workers:
                    if workers[name].is_alive or time.monotonic() < started_at[name] + _RESTART_S:
                        continue
                    workers[name].close(0)
                    warn("restarting a worker that has stopped", board=name)
                workers[name], started_at[name] = Child("cipherrig.service.worker"), time.monotonic()
                workers[name].send(post)
            time.sleep(0.5)
    finally:
        log("stopping")
        for worker in workers.values():
            worker.ask_to_stop()
        deadline = time.monotonic() + _STOP_S
        for worker in workers.values():
            worker.close(max(0, deadline - time.monotonic()))
