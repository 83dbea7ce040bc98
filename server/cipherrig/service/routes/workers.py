"""What workers call. It is no part of the public API."""

from http import HTTPStatus

from fastapi import APIRouter

from cipherrig.service import attempts
from cipherrig.service.guard import TheHub
from cipherrig.service.orders import Assignment, Events, Heartbeat, Order, Outcome
from cipherrig.service.refusal import Refusal
from cipherrig.store.results import Store

router = APIRouter(include_in_schema=False)

_MOST_HOLD_S = 3.0


@router.post("/heartbeat")
def heartbeat(beat: Heartbeat, hub: TheHub) -> Assignment:
    """The reply is held until there is news, so that a worker hears of a job or a cancellation at once."""
    if beat.shares_database and not hub.settings.database_url:
        raise Refusal(HTTPStatus.CONFLICT, "the server has no Postgres to share. Start it with the same --database.")
    news = hub.presence.news[beat.offer.name]
    with hub.presence.knocking(beat.offer.name), hub.writing(wake=False) as store:
        changed = hub.presence.hear(store, beat)
        assignment = _assignment(store, beat)
    if changed:
        hub.changed.set()
    has_news = changed or assignment.attempt != beat.known or hub.stopping.is_set()
    if not has_news and news.wait(min(_MOST_HOLD_S, hub.limits.silence_s / 4)):
        news.clear()
        with Store() as store:
            return _assignment(store, beat)
    return assignment


@router.post("/attempts/{attempt_id}/start")
def start(attempt_id: str, process: str, hub: TheHub) -> Order:
    with hub.writing(wake=False) as store:
        return attempts.start(store, attempt_id, process, hub.limits.run_s)


@router.post("/attempts/{attempt_id}/events")
def report(attempt_id: str, batch: Events, hub: TheHub) -> None:
    with hub.writing(wake=False) as store:
        attempts.take_events(store, attempt_id, batch)


@router.post("/attempts/{attempt_id}/finish")
def finish(attempt_id: str, outcome: Outcome, hub: TheHub) -> None:
    with hub.writing() as store:
        attempts.finish(store, attempt_id, outcome)


def _assignment(store: Store, beat: Heartbeat) -> Assignment:
    attempt = attempts.on_board(store, beat.offer.name)
    return Assignment(attempt=attempt["id"] if attempt and attempts.is_wanted(store, attempt) else None)
