"""Rigol DS1000Z, MSO5000 and DHO, after the DHO800/900 Programming Guide and the notes of scopehal and sigrok."""

from cipherrig.rig.instruments.driver import Waveform
from cipherrig.rig.instruments.scope import Scope, Vertical, code_bias, read_codes, read_preamble


class RigolMso5000(Scope):
    code_format, code_type = "BYTE", "u1"

    def begin(self) -> None:
        self.scpi.send(":STOP", "*CLS", ":TIM:MODE MAIN", ":ACQ:TYPE NORM")

    def set_vertical(self, vertical: Vertical) -> None:
        channel = f":CHAN{vertical.channel}"
        self.scpi.send(f"{channel}:DISP 1", f"{channel}:INV 0")
        self.scpi.set_checked(
            {
                f"{channel}:COUP": "DC",
                f"{channel}:PROB": vertical.probe,
                f"{channel}:SCAL": vertical.volts_per_division,
                f"{channel}:OFFS": -vertical.centre_volts,
            }
        )

    def set_trigger(self, channel: int, level_volts: float) -> None:
        self.scpi.send(":TRIG:MODE EDGE", f":TRIG:EDGE:SOUR CHAN{channel}", ":TRIG:EDGE:SLOP POS", ":TRIG:SWE NORM")
        self.scpi.send(f":TRIG:EDGE:LEV {level_volts}")

    def set_horizontal(self, division_s: float, depth: int) -> None:
        self.scpi.set_checked({":TIM:MAIN:SCAL": division_s, ":TIM:MAIN:OFFS": 0})
        # The depth can be set only while the scope runs.
        self.scpi.send(":RUN", f":ACQ:MDEP {depth}", ":STOP")

    def start_single(self) -> None:
        self.scpi.send(":SING", "*WAI")

    def is_armed(self) -> bool:
        return self.scpi.query(":TRIG:STAT?") == "WAIT"

    def force(self) -> None:
        self.scpi.send(":TFOR")

    def is_done(self) -> bool:
        return self.scpi.query(":TRIG:STAT?") == "STOP"

    def read(self, channel: int) -> Waveform:
        # Passing through NORM resets the page that the last read left.
        self.scpi.send(f":WAV:SOUR CHAN{channel}", ":WAV:MODE NORM", ":WAV:MODE RAW", f":WAV:FORM {self.code_format}")
        _, _, _, _, interval_s, _, _, volts_per_code, origin, reference = read_preamble(self.scpi)
        # A DHO's preamble gives the page's size as the number of points.
        points = round(self.scpi.number(":ACQ:MDEP?"))

        def page(start: int) -> bytes:
            self.scpi.send(f":WAV:STAR {start + 1}", f":WAV:STOP {min(start + self.settings.chunk_points, points)}")
            return self.scpi.block(":WAV:DATA?")

        offset_volts = (code_bias(self.code_type) - origin - reference) * volts_per_code
        return Waveform(read_codes(points, self.code_type, page), volts_per_code, offset_volts, interval_s)


class RigolDs1000z(RigolMso5000):
    horizontal_divisions = 12
    depths = (6000, 60_000, 600_000)  # With two channels on.

    def begin(self) -> None:
        super().begin()
        # The depths on offer change with the number of channels.
        channels = int(self.identity.split(",")[1][5])
        for channel in {*range(1, channels + 1)} - {self.settings.shunt_channel, self.settings.trigger_channel}:
            self.scpi.send(f":CHAN{channel}:DISP 0")


class RigolDho(RigolMso5000):
    code_format, code_type = "WORD", "<u2"
