"""`cipherrig submit` and `cancel`: what a lab's CI calls."""

import contextlib
import os
import time
from typing import TYPE_CHECKING, Annotated

import typer

from cipherrig.cli.options import (
    ConventionChoice,
    ConventionOption,
    JsonOption,
    OptOption,
    ScenariosOption,
    SelectorsArgument,
    print_json,
)
from cipherrig.errors import CipherrigError, RigFault, UsageError

if TYPE_CHECKING:
    from cipherrig.measure.events import Listener
    from cipherrig.records.result import Result
    from cipherrig.service.client import Client
    from cipherrig.service.messages import Job

ServerOption = Annotated[
    str, typer.Option("--server", metavar="URL", envvar="CIPHERRIG_SERVER", help="The server's address.")
]

_POLL_S = 0.25
_FIRST_CONTACT_S = 2
_RESTART_S = 300


def token_from_environment() -> str | None:
    """There is no flag for it, as other users of the machine can read a command line."""
    return os.environ.get("CIPHERRIG_TOKEN")


def submit(
    selectors: SelectorsArgument = None,
    everything: Annotated[bool, typer.Option("--all", help="Every shipped implementation.")] = False,
    server_url: ServerOption = "http://127.0.0.1:8000",
    wait: Annotated[bool, typer.Option("--wait", help="Follow the job, and end as `run` would.")] = False,
    target: Annotated[str | None, typer.Option(metavar="MCU", help="Only a board with this chip.")] = None,
    tags: Annotated[
        list[str] | None, typer.Option("--tag", help="Only a board with this tag or name. May be repeated.")
    ] = None,
    scenarios: ScenariosOption = None,
    convention: ConventionOption = ConventionChoice.callable,
    levels: OptOption = None,
    energy: Annotated[bool, typer.Option("--energy", help="Measure energy too.")] = False,
    project: Annotated[str | None, typer.Option(help="Record folders under this project, whatever git says.")] = None,
    branch: Annotated[str | None, typer.Option(help="Record folders under this branch.")] = None,
    commit: Annotated[str | None, typer.Option(help="Record folders under this commit.")] = None,
    key: Annotated[
        str | None, typer.Option("--idempotency-key", metavar="TEXT", help="A repeat with this key gives the same job.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Send shipped names or your own folders to a server. Its token is in CIPHERRIG_TOKEN."""
    import secrets
    import urllib.parse

    from cipherrig.service.client import Client
    from cipherrig.service.messages import Job
    from cipherrig.service.packing import make_request

    if bool(selectors) == everything:
        raise UsageError("Name what to submit, as in `cipherrig submit prince`, or give --all, but not both.")
    choices = {
        **{"scenarios": [scenario.value for scenario in scenarios or ()], "convention": convention.value},
        **{"opt": levels or (), "energy": energy, "target": target, "tags": tags or ()},
    }
    request = make_request(selectors or ["*"], choices, {"project": project, "branch": branch, "commit": commit})
    # With a key, a request whose answer was lost can be sent again.
    header = urllib.parse.quote(os.fsencode(key), safe=":/") if key else secrets.token_hex(16)
    with Client(server_url, token_from_environment()) as client:
        job = Job(**client.call("POST", "/api/v1/jobs", request, key=header, patience_s=_FIRST_CONTACT_S))
        if wait:
            raise typer.Exit(_wait(client, job, as_json))
    if as_json:
        print_json({"id": job.id, "state": job.state})
    else:
        print(job.id)


def cancel(
    job_id: Annotated[str, typer.Argument(metavar="JOB", help="The id that `submit` printed.", show_default=False)],
    server_url: ServerOption = "http://127.0.0.1:8000",
) -> None:
    """Cancel a job on a server."""
    from cipherrig.service.client import Client, segment

    with Client(server_url, token_from_environment()) as client:
        job = client.call("POST", f"/api/v1/jobs/{segment(job_id)}/cancel")
    print(f"Job {job['id']}: {job['state']}.")


def _wait(client: "Client", job: "Job", as_json: bool) -> int:
    """Returns the exit status. Being interrupted cancels the job, so that a cancelled CI run frees its board."""
    from cipherrig.cli.progress import ProgressBar
    from cipherrig.cli.run import show_run
    from cipherrig.records.result import exit_status

    try:
        with ProgressBar() as bar:
            bar.notice(f"job {job.id} on {client.url}")
            job = _follow(client, job.id, bar)
    except KeyboardInterrupt:
        with contextlib.suppress(CipherrigError):
            client.call("POST", f"/api/v1/jobs/{job.id}/cancel")
        raise
    if job.state == "done" or job.results or as_json:
        show_run(job.id, job.results, as_json, None if as_json else _earlier(client, job))
    return exit_status(job.results) if job.state == "done" else RigFault.exit_status


def _earlier(client: "Client", job: "Job") -> dict[int, "Result"]:
    """What the figures of the sender's own folders were, where they have changed."""
    from cipherrig.records.result import Result

    earlier = {
        verdict.result_id: Result(**client.call("GET", f"/api/v1/results/{verdict.previous_id}", patience_s=_RESTART_S))
        for verdict in job.verdicts
        if verdict.result_id and verdict.previous_id and verdict.changes and verdict.project != "cipherrig"
    }
    return {result_id: result for result_id, result in earlier.items() if result.status == "passed"}


def _follow(client: "Client", job_id: str, listener: "Listener") -> "Job":
    from cipherrig.service.messages import Job

    path, last_line, reason = f"/api/v1/jobs/{job_id}", 0, None
    while True:
        time.sleep(_POLL_S)
        job = Job(**client.call("GET", path, patience_s=_RESTART_S))
        for line in client.call("GET", f"{path}/log?after={last_line}", patience_s=_RESTART_S):
            listener.notice(line["text"])
            last_line = line["id"]
        if job.finished_at is not None:
            return job
        if job.waiting_for and job.waiting_for != reason:
            listener.notice(f"waiting: {job.waiting_for}" + f"; jobs ahead: {job.jobs_ahead}" * bool(job.jobs_ahead))
        reason = job.waiting_for
        if job.progress:
            listener.progress(job.progress.stage, job.progress.done, job.progress.total)
