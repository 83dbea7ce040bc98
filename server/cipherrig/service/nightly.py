"""Turns the operator's nightly entries into jobs: when each is due, and what its repository holds."""

import datetime
import json
import re
import subprocess
import tempfile
import time
import zoneinfo
from collections.abc import Iterable
from pathlib import Path, PurePosixPath

from croniter import croniter

from cipherrig.build.catalog import load_tree
from cipherrig.build.origin import web_url
from cipherrig.errors import CipherrigError, RigFault, UsageError
from cipherrig.process import run_tool
from cipherrig.records.implementation import Implementation
from cipherrig.records.result import Origin
from cipherrig.service import jobs
from cipherrig.service.hub import Hub
from cipherrig.service.logs import log
from cipherrig.service.orders import Work
from cipherrig.service.settings import Nightly
from cipherrig.service.uploads import resolve
from cipherrig.store.results import Store
from cipherrig.store.verdicts import needs_confirming

GIT_TIMEOUT_S = 600
_FETCH_PAUSES_S = (1, 5)
_AGAIN = "again/"  # No entry's name has a slash.


def enrol(store: Store, entries: Iterable[Nightly]) -> None:
    """A new entry owes nothing for the time before it was known."""
    rows = [(entry.name, int(time.time())) for entry in entries]
    store.connection.executemany("INSERT OR IGNORE INTO nightly_ticks VALUES (?, ?)", rows)


def due_ticks(store: Store, entries: Iterable[Nightly], now: float) -> dict[str, int]:
    """Only each entry's latest tick counts, so those missed while the server was down collapse into one."""
    handled = dict(store.connection.execute("SELECT name, handled_until FROM nightly_ticks").fetchall())
    due = {}
    for entry in entries:
        zone = datetime.UTC if entry.timezone == "UTC" else zoneinfo.ZoneInfo(entry.timezone)
        tick = int(croniter(entry.cron, datetime.datetime.fromtimestamp(now, zone)).get_prev(float))
        if tick > handled[entry.name]:
            due[entry.name] = tick
    return due


def mark_handled(store: Store, name: str, tick: int) -> None:
    store.connection.execute("UPDATE nightly_ticks SET handled_until = ? WHERE name = ?", (tick, name))


def run(hub: Hub, name: str, tick: int) -> None:
    """What goes wrong becomes a job in the error state, so that a missing night shows."""
    entry = next((each for each in hub.settings.config.nightly if each.name == name), None)
    with Store() as store:
        statement = "SELECT 1 FROM jobs WHERE state = 'queued' AND nightly = ?"
        if entry is None or store.connection.execute(statement, (name,)).fetchone():
            log("nightly passed over, as its last job still waits or its entry is gone", nightly=name)
            return
    ticket = jobs.Ticket("nightly", f"{name}:{tick}", nightly=name)
    origin = Origin(project=_project(entry), web_url=web_url(entry.repository or ""))
    try:
        if entry.repository:
            with tempfile.TemporaryDirectory(prefix="cipherrig-") as folder:
                origin = origin.model_copy(update=_fetch(entry.repository, entry.ref, Path(folder)))
                chosen = _load(entry, Path(folder).resolve(), origin)
        else:
            chosen = resolve(entry.selectors or ("*",), hub.shipped, hub.limits.files)
        trusted = entry.trusted or entry.repository is None
        with hub.writing() as store:
            jobs.accept(store, ticket, chosen, entry, trusted, hub.limits.queued_jobs)
    except (CipherrigError, OSError, ValueError) as error:
        message = str(error).encode(errors="replace").decode()
        with hub.writing() as store:
            if not jobs.find_repeat(store, ticket):
                jobs.end(
                    store, jobs.create(store, ticket, origin, entry.selectors, entry.target or ""), "error", message
                )


def confirm(store: Store, job_id: str) -> None:
    """Energy is noisy, so a nightly whose energy has moved is measured once more before anyone is told."""
    job = jobs.row_of(store, job_id)
    if job["nightly"] and not job["idempotency_key"].startswith(_AGAIN) and needs_confirming(store, job_id):
        ticket = jobs.Ticket("nightly", _AGAIN + job_id, nightly=job["nightly"])
        origin = Origin(project=job["project"], branch=job["branch"], commit=job["git_commit"])
        names, needs = json.loads(job["implementations"]), json.loads(job["needs"])
        work = Work.model_validate_json(job["work"])
        again = jobs.create(store, ticket, origin, names, job["target"], [*needs, job["board"]], work)
        jobs.note(store, again, f"it repeats {job_id} on the same board, to confirm a change in energy")


def _project(entry: Nightly) -> str:
    """As a clone's folder would be named, so that the results share a series with `run` and `submit`."""
    last_part = re.split("[/:]", (entry.repository or "cipherrig").rstrip("/").removesuffix("/.git"))[-1]
    return entry.project or last_part.removesuffix(".git")


def _fetch(repository: str, ref: str, folder: Path) -> dict[str, str | None]:
    """Returns the fields of its origin."""
    _git(folder, "init", "--quiet", "--template=")
    for pause_s in (*_FETCH_PAUSES_S, None):
        try:
            _git(folder, "fetch", "--quiet", "--depth=1", "--no-recurse-submodules", "--", repository, ref)
            heads = _git(folder, "ls-remote", "--symref", "--", repository, "HEAD")
            break
        except RigFault:
            if pause_s is None:
                raise
            time.sleep(pause_s)
    # A link is checked out as a plain file, so nothing in the tree leads out of it.
    _git(folder, "-c", "core.symlinks=false", "-c", "core.hooksPath=/dev/null", "checkout", "--quiet", "FETCH_HEAD")
    default = re.search(r"^ref: refs/heads/(\S+)\tHEAD$", heads, re.MULTILINE)
    default_branch = default and default[1]
    branch = default_branch or "" if ref == "HEAD" else ref.removeprefix("refs/heads/")
    return {"commit": _git(folder, "rev-parse", "HEAD"), "branch": branch, "default_branch": default_branch}


def _git(folder: Path, *arguments: str) -> str:
    try:
        done = run_tool(["git", *arguments], cwd=folder, timeout_s=GIT_TIMEOUT_S)
    except subprocess.TimeoutExpired:
        raise RigFault(f"git did not finish within {GIT_TIMEOUT_S} s.") from None
    if done.returncode:
        without_passwords = re.sub(r"//[^/\s]*@", "//", done.stderr.strip())
        raise RigFault(f"the repository could not be fetched: {without_passwords[:1000]}")
    return done.stdout.strip()


def _load(entry: Nightly, root: Path, origin: Origin) -> list[Implementation]:
    """Selectors are folders in the repository, and may hold wildcards."""
    folders: dict[Path, None] = {}
    for selector in entry.selectors or (".",):
        pattern = PurePosixPath(selector)
        inside = not pattern.is_absolute() and ".." not in pattern.parts
        matches = (root.glob(str(pattern)) if pattern.parts else [root]) if inside else []
        if not (found := sorted(path for path in matches if path.is_dir() and path != root / ".git")):
            raise UsageError(f"{selector} matches no folder in {origin.project} at {origin.commit}.")
        folders |= dict.fromkeys(found)
    outermost = [folder for folder in folders if folders.keys().isdisjoint(folder.parents)]
    return [implementation for folder in outermost for implementation in load_tree(folder, origin, within=root)]
