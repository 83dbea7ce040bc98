"""The operator's commands, which work on this machine's home: `serve`, `worker` and `backup`."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from cipherrig.cli.options import RigOption
from cipherrig.cli.submit import ServerOption, token_from_environment
from cipherrig.errors import CipherrigError, UsageError

DatabaseOption = Annotated[
    str | None,
    typer.Option(
        "--database",
        metavar="URL",
        envvar="CIPHERRIG_DATABASE_URL",
        help="The Postgres database that a server shares with workers on other machines.",
    ),
]
NoSandboxOption = Annotated[
    bool,
    typer.Option(
        "--no-sandbox", envvar="CIPHERRIG_NO_SANDBOX", help="Build uploads in the open. Trusts all who may submit."
    ),
]


def serve(
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Any but a loopback address needs tokens.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(metavar="N", min=0, max=65535, help="0 takes any free port.")] = 8000,
    rig_names: Annotated[
        list[str] | None,
        typer.Option("--rig", metavar="NAME|FILE", help="A board on this machine. May be repeated. Default: virtual."),
    ] = None,
    no_rig: Annotated[bool, typer.Option("--no-rig", help="Use only the boards of workers.")] = False,
    config_file: Annotated[
        Path | None, typer.Option("--config", metavar="FILE", envvar="CIPHERRIG_CONFIG", help="Nightlies and limits.")
    ] = None,
    database_url: DatabaseOption = None,
    no_sandbox: NoSandboxOption = False,
    webhook_url: Annotated[
        str | None,
        typer.Option("--webhook", metavar="URL", envvar="CIPHERRIG_WEBHOOK_URL", help="Where to post regressions."),
    ] = None,
    first_token: Annotated[
        Path | None, typer.Option(metavar="FILE", help="If there are no tokens yet, write an admin token here.")
    ] = None,
) -> None:
    """Share this machine's boards: take jobs over HTTP, and run the nightlies."""
    from cipherrig.rig.description import load_rig
    from cipherrig.service import server
    from cipherrig.service.settings import Config, Settings, read_config

    if no_rig and (rig_names or not database_url):
        raise UsageError("--no-rig leaves the boards to workers, so it needs --database and takes no --rig.")
    if webhook_url and not webhook_url.startswith(("http://", "https://")):
        raise UsageError("--webhook takes an address that starts with http:// or https://")
    rigs = () if no_rig else tuple(map(load_rig, rig_names or ["virtual"]))
    config = read_config(config_file) if config_file else Config()
    if first_token:
        _write_first_token(first_token)
    settings = Settings(host, port, rigs, database_url or None, not no_sandbox, webhook_url or None, config)
    _until_stopped(lambda: server.serve(settings))


def worker(
    server_url: ServerOption = "http://127.0.0.1:8000",
    database_url: DatabaseOption = None,
    rig_name: RigOption = "virtual",
    no_sandbox: NoSandboxOption = False,
) -> None:
    """Add one board of this machine to a server elsewhere. Its token is in CIPHERRIG_TOKEN."""
    import socket

    from cipherrig import cache, paths
    from cipherrig.rig.description import load_rig
    from cipherrig.service.engine import check_database
    from cipherrig.service.worker import Post, warn_of_sandbox, work

    if not database_url:
        raise UsageError("Give --database, with the same Postgres URL as the server has.")
    name = f"{socket.gethostname()}-{cache.digest(str(paths.home()))[:6]}"
    post = Post(name, load_rig(rig_name), server_url, token_from_environment(), database_url, not no_sandbox)
    check_database(database_url)

    def run() -> None:
        warn_of_sandbox(post.sandbox)
        work(post)

    _until_stopped(run)


def backup(folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="A new folder.", show_default=False)]) -> None:
    """Copy all that cannot be rebuilt to a folder that works as a CIPHERRIG_HOME. Safe beside a server."""
    from cipherrig.report.terminal import make_console, plain
    from cipherrig.service.backup import back_up

    back_up(folder)
    make_console().print(plain(f"Backed up to {folder}."), soft_wrap=True)


def _write_first_token(path: Path) -> None:
    from cipherrig.service import tokens

    if not tokens.everyone():
        # The file is opened first, so that a wrong path leaves no token that nobody knows.
        with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "w") as file:
            os.fchmod(file.fileno(), 0o600)
            print(tokens.create("admin", "admin"), file=file)
        typer.echo(f"The first admin token is in {path.absolute()}", err=True)


def _until_stopped(run: Callable[[], None]) -> None:
    """Being told to stop is how a service ends well."""
    from cipherrig.report.terminal import make_console, plain
    from cipherrig.service.children import leave
    from cipherrig.service.logs import log, start_logging

    start_logging()
    try:
        run()
    except KeyboardInterrupt:
        log("stopped")
        leave(0)
    except CipherrigError as error:
        make_console(stderr=True).print(plain(str(error)), soft_wrap=True)
        leave(error.exit_status)
