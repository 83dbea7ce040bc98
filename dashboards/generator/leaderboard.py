"""Which implementation to choose: the figure of merit, what fits, and how hardware compares."""

from grafana_foundation_sdk.builders.dashboard import TextBoxVariable
from grafana_foundation_sdk.cog.builder import Builder
from grafana_foundation_sdk.models import units
from grafana_foundation_sdk.models.dashboard import Dashboard, Panel, VariableOption

from cipherrig.analysis.portfolio import RAM_LIMITS_BYTES, ROM_LIMITS_BYTES
from dashboards.generator.panels import bars, listing, page, scatter
from dashboards.generator.queries import NAME, branch_variable, chosen, variable

_PLATFORM = chosen(branch_label="branch", platform="platform")
_FIELD = f"{_PLATFORM} AND {chosen(convention='convention', scenario='scenario')}"
_NO_PORTFOLIO = "Portfolios need the scenario `block` or `hash`, in the callable convention."


def dashboard() -> Dashboard:
    def options(column: str, condition: str, order: str) -> str:
        return f"SELECT {column} FROM series_list WHERE {condition} GROUP BY {column} ORDER BY {order}"

    def budget(name: str, label: str, size_bytes: str) -> TextBoxVariable:
        box = TextBoxVariable(name).label(label).default_value(size_bytes)
        return box.current(VariableOption(True, size_bytes, size_bytes))

    in_convention = f"{_PLATFORM} AND {chosen(convention='convention')}"
    variables = [
        branch_variable(),
        variable("platform", "Chip", options("platform", chosen(branch_label="branch"), "count(*) DESC, platform")),
        variable("convention", "Convention", options("convention", _PLATFORM, "convention DESC")),
        variable("scenario", "Scenario", options("scenario", in_convention, "scenario != 'cbc', scenario")),
        budget("rom", "ROM budget, bytes", "4096"),
        budget("ram", "RAM budget, bytes", "512"),
        variable("library", "Cell library", "SELECT library FROM latest_synthesis GROUP BY 1 ORDER BY count(*) DESC"),
    ]
    return page("leaderboard", "Leaderboard", variables, [*_merit(), *_portfolios(), *_hardware()])


def _merit() -> list[Builder[Panel]]:
    about = (
        "Code, RAM with the stack, and cycles per byte of the whole scenario, each over the best of its kind, summed. "
        "Lower is better. As in `cipherrig rank`, only standard results that do the same work count."
    )
    ranking = f"""
        SELECT rank() OVER (ORDER BY merit) AS rank, {NAME} AS implementation, CAST(merit AS REAL) AS merit,
            code_bytes AS code, ram_bytes AS RAM, CAST(cycles_per_byte AS REAL) AS "cycles per byte"
        FROM leaderboard WHERE {_FIELD} ORDER BY merit, 2
    """
    twins = f"""
        SELECT {NAME} AS implementation, target, max(CASE WHEN simulated THEN cycles END) AS simulated,
            max(CASE WHEN NOT simulated THEN cycles END) AS silicon,
            CASE count(*) WHEN 2 THEN sum(CASE WHEN simulated THEN -cycles ELSE cycles END) END AS difference,
            CASE WHEN count(*) < 2 THEN 'only one measured'
                WHEN min(image_hash) != max(image_hash) THEN 'different images'
                WHEN min(cycles) = max(cycles) THEN 'agree' ELSE 'rig_fault' END AS verdict
        FROM latest_measurements
        WHERE status = 'passed' AND {chosen(branch_label="branch", convention="convention", scenario="scenario")}
        GROUP BY project, latest_measurements.implementation, flags, target ORDER BY abs(difference) DESC, 1
    """
    return [
        listing(
            "Figure of merit",
            about,
            ranking,
            formats={"merit": (units.Number, 2), "cycles per byte": (units.Number, 1)},
        ).height(11),
        scatter(
            "Cycles against code",
            "Cycles per byte of the whole scenario, against bytes of code. The best are at the lower left.",
            f"""SELECT primitive AS name, code_bytes AS "code, bytes",
                    CAST(cycles_per_byte AS REAL) AS "cycles per byte", {NAME} AS implementation
                FROM leaderboard WHERE {_FIELD} ORDER BY name, code_bytes""",
            logarithmic=True,
        ),
        bars(
            "Fastest of each primitive",
            "Cycles per byte of encryption, or of hashing 1024 bytes.",
            f"""SELECT {NAME} AS name, CAST(min(cycles_per_byte) AS REAL) AS "cycles per byte" FROM latest_measurements
                WHERE {_FIELD} AND standard AND status = 'passed' GROUP BY primitive ORDER BY 2""",
            units.Number,
            1,
        ),
        listing("Silicon against simulation", "The same image must take the same cycles on both.", twins),
    ]


def _portfolios() -> list[Builder[Panel]]:
    def within(column: str, name: str) -> str:
        """People write 1,024 and 1 KB too. An empty box is no limit."""
        typed = f"replace(trim(${{{name}:sqlstring}}), ',', '')"
        size_bytes = f"CAST({typed} AS REAL) * CASE WHEN {typed} LIKE '%k%' THEN 1024 ELSE 1 END"
        return f"({typed} = '' OR {column} <= {size_bytes})"

    fitting = f"""
        SELECT work, {NAME} AS implementation, CAST(1.0 * cycles / data_bytes AS REAL) AS "cycles per byte", cycles,
            code_bytes AS code, ram_bytes AS RAM
        FROM portfolio WHERE {_PLATFORM} AND {within("code_bytes", "rom")} AND {within("ram_bytes", "ram")}
        ORDER BY work, 3, code, RAM
    """
    rams = " UNION ALL ".join(f"SELECT {limit or 'NULL'} AS ram_limit" for limit in RAM_LIMITS_BYTES)
    cells = ", ".join(
        f'min(CASE WHEN code_bytes <= {limit} THEN cycles END) AS "{limit} B"' if limit else 'min(cycles) AS "any ROM"'
        for limit in ROM_LIMITS_BYTES
    )
    grid = f"""
        WITH costs AS MATERIALIZED (SELECT * FROM portfolio WHERE {_PLATFORM})
        SELECT primitive, work, coalesce(ram_limit || ' B', 'any') AS RAM, {cells}
        FROM costs JOIN ({rams}) ON ram_limit IS NULL OR ram_bytes <= ram_limit
        GROUP BY primitive, work, ram_limit ORDER BY primitive, work, ram_limit IS NULL, ram_limit
    """
    lengths = f"""
        SELECT name, CAST(key AS INTEGER) AS "message, bytes", value AS cycles
        FROM (
            SELECT {NAME} AS name, operations FROM latest_costs
            WHERE {_PLATFORM} AND {chosen(convention="convention")} AND kind = 'hash'
        ), json_each(operations)
        ORDER BY name, 2
    """
    return [
        listing(
            "What fits the budget",
            "All that fits the ROM and RAM given above, fastest first. A cipher's work is key setup and one block.",
            fitting,
            empty=f"Nothing measured fits. {_NO_PORTFOLIO}",
            formats={"cycles per byte": (units.Number, 1)},
        ),
        listing(
            "Fewest cycles by ROM and RAM",
            "As in `cipherrig portfolio`. A cell is empty where nothing measured fits.",
            grid,
            empty=_NO_PORTFOLIO,
        ),
        scatter(
            "Hashes: cycles against message length",
            "Of init, update and final together.",
            lengths,
            empty="No hash has been measured. Try: cipherrig run sha-256",
            joined=True,
        ),
    ]


def _hardware() -> list[Builder[Panel]]:
    cores = f"SELECT * FROM latest_synthesis WHERE status = 'passed' AND {chosen(library='library')}"
    empty = "No core has been synthesised. Try: cipherrig synth --all"
    gates = f"""
        SELECT core AS name, gate_equivalents AS "gate equivalents", CAST(fewest AS REAL) AS "AVR cycles per byte"
        FROM ({cores}) JOIN (
            SELECT primitive, min(cycles_per_byte) AS fewest FROM latest_measurements
            WHERE {_PLATFORM} AND {chosen(convention="convention")} AND standard AND status = 'passed'
            GROUP BY primitive
        ) USING (primitive) ORDER BY name
    """
    return [
        scatter(
            "Hardware: area against delay",
            "Unrolled cores, on one cell library.",
            f"""SELECT core AS name, CAST(delay_ns AS REAL) AS "delay, ns", gate_equivalents AS "gate equivalents"
                FROM ({cores}) ORDER BY name""",
            empty=empty,
        ),
        scatter(
            "Hardware: delay against rounds",
            "Unrolled cores, on one cell library.",
            f"""SELECT core AS name, rounds, CAST(delay_ns AS REAL) AS "delay, ns"
                FROM ({cores}) WHERE rounds IS NOT NULL ORDER BY name""",
            empty=empty,
        ),
        scatter(
            "Gates against AVR cycles",
            "A core's area, against the fewest cycles per byte of encryption of its primitive on the chosen chip.",
            gates,
            empty="This needs a primitive that has been both run and synthesised.",
            logarithmic=True,
        ),
    ]
