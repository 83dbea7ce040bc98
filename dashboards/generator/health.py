"""Whether the rig itself is well."""

from grafana_foundation_sdk.models import units
from grafana_foundation_sdk.models.dashboard import Dashboard

from dashboards.generator.panels import bars, daily_counts, lines, listing, number, page
from dashboards.generator.queries import IN_RANGE, NOW

_NO_JOBS = "No jobs in this time range. They come from `cipherrig serve`."


def dashboard() -> Dashboard:
    def count(view: str, condition: str) -> str:
        return f"SELECT count(*) AS count FROM {view} WHERE {condition}"

    panels = [
        number("Boards online", "Of the service.", count("board_status", "state != 'offline'")),
        number("Quarantined", "Boards that get no jobs.", count("board_status", "health = 'quarantined'"), red_from=1),
        number("Queued", "Jobs that wait for a board.", count("job_status", "state = 'queued'")),
        number(
            "Longest wait",
            "Of the jobs in the queue.",
            f"SELECT coalesce({NOW} - min(submitted_at), 0) AS age FROM job_status WHERE state = 'queued'",
            red_from=3600,
        ).unit(units.DurationSeconds),
        number(
            "Faulty attempts",
            "Turns on a board that ended in a rig fault or a lost worker, in this time range.",
            count("attempt_log", f"started_at {IN_RANGE} AND outcome IN ('fault', 'lost')"),
            red_from=1,
        ),
        number(
            "Flash writes",
            "To real chips, in this time range.",
            count("flash_log", f"written_at {IN_RANGE} AND NOT simulated"),
        ),
        listing(
            "Boards",
            "`not served` is a board that has been used only from the command line.",
            """SELECT name, CASE WHEN simulated THEN 'virtual' ELSE 'silicon' END AS chip, state, health, cause,
                flash_writes AS "flash writes" FROM board_list ORDER BY name""",
        ),
        bars(
            "Flash wear",
            "Writes, as a share of what the chip is rated for.",
            "SELECT name, CAST(100.0 * flash_writes / flash_endurance AS REAL) AS wear FROM board_list ORDER BY 2 DESC",
            units.Percent,
            2,
        ).max(100),
        listing(
            "Faults and events",
            "What happened to each board, and the results that a rig fault spoilt.",
            f"""SELECT max(happened_at) AS time, board, event, cause, count(*) AS times, run_id AS run FROM rig_events
                WHERE happened_at {IN_RANGE} GROUP BY board, event, cause, coalesce(run_id, happened_at)
                ORDER BY time DESC LIMIT 500""",
            empty="No faults or events in this time range.",
        ),
        listing(
            "Queue",
            "Jobs that wait or run.",
            """SELECT submitted_at AS time, id AS job, state, coalesce(nightly, submitter) AS "from", board,
                    coalesce(waiting_for, stage) AS doing
                FROM job_status WHERE state IN ('queued', 'running') ORDER BY number LIMIT 500""",
            empty="The queue is empty.",
        ),
        daily_counts(
            "Flash writes by day",
            "A run skips the write when the board already holds its image.",
            f"""SELECT written_at / 86400 * 86400 AS time, board || '' AS name, count(*) AS writes FROM flash_log
                WHERE written_at {IN_RANGE} GROUP BY time, name ORDER BY time""",
        ).span(8),
        daily_counts(
            "Attempts by day",
            "Turns on a board, by outcome. A fault is retried.",
            f"""SELECT started_at / 86400 * 86400 AS time, outcome || '' AS name, count(*) AS attempts FROM attempt_log
                WHERE started_at {IN_RANGE} AND outcome IS NOT NULL GROUP BY time, name ORDER BY time""",
            empty=_NO_JOBS,
        ).span(8),
        lines(
            "Time in the queue",
            "The longest wait of each day's jobs.",
            f"""SELECT submitted_at / 86400 * 86400 AS time, 'longest wait' AS name,
                    max(started_at - submitted_at) AS wait
                FROM job_status WHERE submitted_at {IN_RANGE} AND started_at IS NOT NULL GROUP BY time ORDER BY time""",
            units.Seconds,
            empty=_NO_JOBS,
        ).span(8),
    ]
    return page("health", "Rig health", [], panels)
