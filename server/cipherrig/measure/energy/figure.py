"""The energy of one verified task."""

from collections import Counter
from collections.abc import Mapping

from cipherrig.measure.energy.budget import Baselines, mean_watts, operation_energy
from cipherrig.measure.energy.calibration import current_calibration
from cipherrig.measure.energy.gauge import Gauge
from cipherrig.measure.energy.workloads import Workload, busy_wait, empty_loop, operations
from cipherrig.measure.kit import Kit
from cipherrig.measure.session import Session
from cipherrig.measure.shots import Shooter
from cipherrig.measure.tasks import Task
from cipherrig.records.energy import Calibration, Energy, Method
from cipherrig.records.image import Image
from cipherrig.records.rig import Rig

PLAUSIBLE_FACTOR = 2


def measure_energy(kit: Kit, task: Task, image: Image, session: Session, rejected: Counter[str]) -> Energy:
    """The baselines are measured afresh each time, so that no figure depends on its neighbours in the run."""
    board = session.board
    workloads = empty_loop(board, image), busy_wait(board, image), operations(session, task)
    return energy_of(Shooter(kit, rejected), current_calibration(kit), *workloads, session.plan.blocks or 1)


def energy_of(
    shooter: Shooter,
    calibration: Calibration,
    empty: Workload,
    idle: Workload,
    workloads: Mapping[str, Workload],
    blocks: int,
) -> Energy:
    kit, rig, gauge = shooter.kit, shooter.kit.rig, Gauge(shooter, calibration)
    baselines = Baselines(gauge.slopes(empty), gauge.slopes(idle))
    figures = {
        name: operation_energy(gauge.slopes(each), each.bytes_per_call, baselines, rig, calibration, gauge.range)
        for name, each in workloads.items()
    }
    headline = figures.get("encrypt") or figures["update"]
    assert headline.joules_per_byte
    method: Method = "chipwhisperer+meter" if "chipwhisperer" in kit.drivers else "meter"
    return Energy(
        joules_per_block=headline.joules / blocks,
        uncertainty_joules=headline.uncertainty_joules / blocks,
        method="scope" if "scope" in kit.drivers else method,
        simulated=rig.is_simulated,
        joules_per_byte=headline.joules_per_byte,
        mean_watts=headline.mean_watts,
        above_idle_joules_per_block=headline.above_idle_joules / blocks,
        idle_watts=mean_watts(baselines.busy_wait, rig),
        operations=figures,
        instrument="; ".join(driver.describe().identity for driver in kit.drivers.values()),
        calibration=calibration.id,
        calibrated_at=calibration.made_at,
        supply_volts=rig.chip.supply_volts,
        shunt_ohms=kit.settings.shunt_ohms,
        captures=shooter.accepted,
        rejected=dict(shooter.rejected),
        warnings=implausibility(headline.mean_watts, rig),
    )


def implausibility(watts: float, rig: Rig) -> tuple[str, ...]:
    chip = rig.chip
    amps, typical_amps = watts / chip.supply_volts, rig.target.typical_amps(chip.supply_volts, chip.clock_hz)
    if 1 / PLAUSIBLE_FACTOR <= amps / typical_amps <= PLAUSIBLE_FACTOR:
        return ()
    return (
        f"the chip seems to draw {1e3 * amps:.3g} mA, where its datasheet suggests {1e3 * typical_amps:.3g} mA. "
        "Check the shunt, the probe factor and what else the shunt feeds, then calibrate again.",
    )
