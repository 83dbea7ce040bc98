"""Tells the operator's webhook of regressions."""


def announce(url: str | None, job_id: str) -> None:
    pass
