"""Asks git where a folder's sources came from."""

import shutil
from pathlib import Path

from cipherrig.process import run_tool
from cipherrig.records.result import Origin

_TIMEOUT_S = 60


def find_origin(folder: Path) -> Origin:
    """A folder outside any repository, or one that its repository ignores, belongs to the project `local`."""
    if shutil.which("git"):
        top = run_tool(["git", "rev-parse", "--show-toplevel"], cwd=folder, timeout_s=_TIMEOUT_S)
        if top.returncode == 0 and run_tool(["git", "check-ignore", "."], cwd=folder, timeout_s=_TIMEOUT_S).returncode:
            status = ["git", "--no-optional-locks", "status", "--porcelain=v2", "--branch"]
            lines = run_tool(status, cwd=folder, timeout_s=_TIMEOUT_S).stdout.splitlines()
            headers = dict(line.split(" ", 2)[1:] for line in lines if line.startswith("# "))
            commit, branch = headers.get("branch.oid"), headers.get("branch.head", "")
            return Origin(
                project=Path(top.stdout.rstrip("\n")).name,
                branch="" if branch == "(detached)" else branch,
                commit=None if commit == "(initial)" else commit,
                # Git shows an untracked file outside the folder with `../`; such a file is seldom a source.
                dirty=any(not line.startswith(("# ", "? ../")) for line in lines),
                folder=str(folder),
            )
    return Origin(project="local", folder=str(folder))
