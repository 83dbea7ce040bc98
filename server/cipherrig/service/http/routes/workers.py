"""What workers call. It is no part of the public API."""

from http import HTTPStatus

from fastapi import APIRouter
from fastapi.responses import StreamingResponse

from cipherrig.service.errors import Refusal
from cipherrig.service.http.auth import State
from cipherrig.service.http.body_limits import LargeBodyRoute
from cipherrig.service.scheduler import attempts
from cipherrig.service.worker_protocol import AttemptReport, AttemptRequest, Events, Heartbeat, HeartbeatReply
from cipherrig.store.results import Store

router = APIRouter(include_in_schema=False, route_class=LargeBodyRoute)


@router.post("/heartbeat")
def heartbeat(beat: Heartbeat, server: State) -> HeartbeatReply:
    if beat.shares_database and not server.settings.database_url:
        raise Refusal(HTTPStatus.CONFLICT, "the server has no Postgres to share. Start it with the same --database.")
    with server.heartbeats.receiving(beat.board.name), server.writing(wake=False) as store:
        changed = server.heartbeats.hear(store, beat)
    if changed:
        server.changed.set()
    return HeartbeatReply(pause_s=server.limits.pulse_s)


@router.post("/attempts/{attempt_id}/start")
def start(attempt_id: str, process: str, server: State) -> AttemptRequest:
    with server.writing(wake=False) as store:
        return attempts.start(store, attempt_id, process, server.limits.run_s)


@router.post("/attempts/{attempt_id}/sources/{source_hash}")
def sources(attempt_id: str, source_hash: str) -> StreamingResponse:
    with Store() as store:
        return StreamingResponse(attempts.sources(store, attempt_id, source_hash), media_type="application/json")


@router.post("/attempts/{attempt_id}/events")
def report(attempt_id: str, batch: Events, server: State) -> None:
    with server.writing(wake=False) as store:
        attempts.take_events(store, attempt_id, batch)


@router.post("/attempts/{attempt_id}/finish")
def finish(attempt_id: str, outcome: AttemptReport, server: State) -> None:
    with server.writing() as store:
        attempts.finish(store, attempt_id, outcome)
