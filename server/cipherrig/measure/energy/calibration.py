"""Reads zero and a known load on each range that a chip may need, and keeps the outcome in the home."""

import math
import statistics
import time
from collections.abc import Mapping
from pathlib import Path

from pydantic import ValidationError

from cipherrig import cache, paths
from cipherrig.errors import RigFault
from cipherrig.measure.kit import Kit, Operator
from cipherrig.measure.shots import Batch, Shooter, check_on_screen
from cipherrig.records.energy import Calibration, RangeCalibration
from cipherrig.records.instruments import Role
from cipherrig.rig.instruments.driver import ChipWhispererShot, Description, MeterShot, Setup, Shot

MOST_GAIN_ERROR = 0.15

_RANGES = 3
_FULLEST_RANGE = 0.8
_READINGS = 4
_WINDOW_S = 0.002
_POINTS = 2000
_DAY_S = 86_400


def level_role(kit: Kit) -> Role:
    """The instrument that sees the current's level."""
    return "scope" if kit.settings.scope else "meter"


def standard_error(values: list[float]) -> float:
    """Widened as Student's distribution is, so that few values do not claim too much (JCGM 101, 6.4.9)."""
    count = len(values)
    return statistics.stdev(values) * math.sqrt((count - 1) / (count - 3) / count)


def calibration_file(calibration_id: str) -> Path:
    return paths.home() / "calibrations" / f"{calibration_id}.json"


def current_calibration(kit: Kit) -> Calibration:
    """A virtual bench calibrates itself when it must."""
    files = sorted(calibration_file("").parent.glob(f"*-{_fingerprint(kit)}.json"))
    problem = "the rig has no calibration for this instrument and these settings"
    if files:
        try:
            calibration = Calibration.model_validate_json(files[-1].read_bytes())
        except ValidationError:
            problem = f"the calibration in {files[-1]} is damaged"
        else:
            age_days = (time.time() - calibration.made_at) / _DAY_S
            if age_days <= kit.settings.calibration_days:
                return calibration
            problem = f"calibration {calibration.id} is {age_days:.0f} days old, over instruments.calibration_days"
    if kit.operator is None:
        raise RigFault(f"{problem}. Run `cipherrig calibrate` with this rig.")
    return calibrate(kit, kit.operator)


def calibrate(kit: Kit, operator: Operator) -> Calibration:
    settings, description = kit.settings, kit.drivers[level_role(kit)].describe()
    load_amps = kit.rig.chip.supply_volts / (settings.shunt_ohms + settings.load_ohms)
    due = load_amps * (1 if description.unit == "A" else settings.shunt_ohms * settings.amplifier_gain)
    spans = spans_for(description, due)
    operator("zero")
    zeros = [_read_level(kit, span) for span in spans]
    operator("load")
    loads = [_read_level(kit, span) for span in spans]
    operator("chip")
    for (zero, _), (load, _) in zip(zeros, loads, strict=True):
        if abs((load - zero) / due - 1) > MOST_GAIN_ERROR:
            raise RigFault(
                f"the known load reads {load - zero:.4g} {description.unit}, where {due:.4g} is due. Check that it is "
                "in place, and instruments.load_ohms, shunt_ohms, amplifier_gain and the probe factor."
            )
    calibration = Calibration(
        id=time.strftime("%Y%m%d-%H%M%S-", time.gmtime()) + _fingerprint(kit),
        made_at=int(time.time()),
        rig=kit.rig.name,
        simulated=kit.rig.is_simulated,
        instrument=description.identity,
        unit=description.unit,
        load_amps=load_amps,
        ranges=tuple(
            RangeCalibration(span=span, zero=zero[0], zero_uncertainty=zero[1], load=load[0], load_uncertainty=load[1])
            for span, zero, load in zip(spans, zeros, loads, strict=True)
        ),
    )
    path = calibration_file(calibration.id)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(calibration.model_dump_json(indent=2), encoding="utf-8")
    return calibration


def spans_for(description: Description, reading: float) -> list[float]:
    """The finest range that holds the reading, and the next ones up."""
    spans = [span for span in description.ranges if 0 < reading <= _FULLEST_RANGE * span][:_RANGES]
    if not spans:
        raise RigFault(
            f"no range of the instrument suits a reading of {reading:.3g} {description.unit}. "
            "Check instruments.shunt_ohms and amplifier_gain."
        )
    return spans


def _read_level(kit: Kit, span: float) -> tuple[float, float]:
    """Returns the mean and its standard uncertainty."""
    role, shooter = level_role(kit), Shooter(kit)
    setup = Setup(span, _WINDOW_S, points=_POINTS if role == "scope" else 1, triggered=False)

    def level(shots: Mapping[Role, Shot], cycles: int) -> float:
        shot = shots[role]
        assert not isinstance(shot, ChipWhispererShot)
        if isinstance(shot, MeterShot):
            return statistics.fmean(shot.readings)
        check_on_screen(shot.shunt, span)
        return float(shot.shunt.volts.mean())

    levels = [shooter.take(lambda: {role: setup}, lambda: Batch(lambda: 0), level) for _ in range(_READINGS)]
    return statistics.fmean(levels), standard_error(levels)


def _fingerprint(kit: Kit) -> str:
    """Of all that voids a calibration when it changes."""
    rig, settings = kit.rig, kit.settings
    parts = [rig.name, rig.chip.supply_volts, settings.shunt_ohms, settings.amplifier_gain, settings.load_ohms]
    probe = settings.scope and (settings.scope.shunt_channel, settings.scope.shunt_probe)
    stand_ins = rig.virtual and rig.virtual.instruments.model_dump(exclude={"faults"})
    return cache.digest(parts, probe, stand_ins, kit.drivers[level_role(kit)].describe().identity)[:8]
