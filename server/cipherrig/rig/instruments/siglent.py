"""Siglent SDS1000X-E and SDS2000X Plus or HD, after the notes of scopehal, sigrok and PyMeasure. The two have
different command sets. Both end a block with two newlines, and neither has an error queue to rely on."""

import struct

from cipherrig.rig.instruments.driver import Rejected, Waveform
from cipherrig.rig.instruments.scope import Scope, Vertical, read_codes

_X_E_CODES_PER_DIVISION = 25
_DESCRIPTOR_BYTES = 346


class SiglentXe(Scope):
    horizontal_divisions = 14
    depths = (7000, 70_000, 700_000)

    def begin(self) -> None:
        self.scpi.send("CHDR OFF", "STOP", "ACQW SAMPLING", "WFSU SP,1,NP,0,FP,0")

    def set_vertical(self, vertical: Vertical) -> None:
        channel = f"C{vertical.channel}"
        self.scpi.send(f"{channel}:TRA ON", f"{channel}:INVS OFF")
        self.scpi.set_checked(
            {
                f"{channel}:CPL": "D1M",
                f"{channel}:ATTN": vertical.probe,
                f"{channel}:VDIV": vertical.volts_per_division,
                f"{channel}:OFST": -vertical.centre_volts,
            }
        )

    def set_trigger(self, channel: int, level_volts: float) -> None:
        self.scpi.send(f"TRSE EDGE,SR,C{channel},HT,OFF", f"C{channel}:TRSL POS", f"C{channel}:TRLV {level_volts}")

    def set_horizontal(self, division_s: float, depth: int) -> None:
        self.scpi.set_checked({"TDIV": division_s, "TRDL": 0})
        # Channels 1 and 2 share a converter, as do 3 and 4. A channel that has one to itself gets twice the depth.
        shared = (self.settings.shunt_channel - 1) // 2 == (self.settings.trigger_channel - 1) // 2
        thousands = depth // 1000 * (1 if shared else 2)
        self.scpi.send("TRMD NORM", f"MSIZ {thousands}K" if thousands < 1000 else f"MSIZ {thousands / 1000}M", "STOP")

    def check_errors(self) -> None:
        pass

    def start_single(self) -> None:
        self.scpi.send("TRMD SINGLE")

    def is_armed(self) -> bool:
        return self.scpi.query("SAST?") == "Ready"

    def force(self) -> None:
        self.scpi.send("FRTR")

    def is_done(self) -> bool:
        return self.scpi.query("SAST?") == "Stop"

    def read(self, channel: int) -> Waveform:
        points, rate_hz = round(self.scpi.number(f"SANU? C{channel}")), self.scpi.number("SARA?")
        division_volts, offset_volts = self.scpi.number(f"C{channel}:VDIV?"), self.scpi.number(f"C{channel}:OFST?")
        codes = read_codes(
            points, "i1", lambda start: b"" if start else self.scpi.block(f"C{channel}:WF? DAT2", trailer_bytes=2)
        )
        return Waveform(codes, division_volts / _X_E_CODES_PER_DIVISION, -offset_volts, rate_hz and 1 / rate_hz)


class Siglent2000x(Scope):
    def begin(self) -> None:
        self.scpi.send(":TRIG:STOP", ":ACQ:TYPE NORM", ":WAV:WIDT WORD", ":WAV:INT 1")

    def set_vertical(self, vertical: Vertical) -> None:
        channel = f":CHAN{vertical.channel}"
        self.scpi.send(f"{channel}:SWIT ON", f"{channel}:INV OFF", f"{channel}:PROB VAL,{vertical.probe:g}")
        self.scpi.set_checked(
            {
                f"{channel}:COUP": "DC",
                f"{channel}:SCAL": vertical.volts_per_division,
                f"{channel}:OFFS": -vertical.centre_volts,
            }
        )

    def set_trigger(self, channel: int, level_volts: float) -> None:
        self.scpi.send(":TRIG:TYPE EDGE", f":TRIG:EDGE:SOUR C{channel}", ":TRIG:EDGE:SLOP RIS")
        self.scpi.send(f":TRIG:EDGE:LEV {level_volts}")

    def set_horizontal(self, division_s: float, depth: int) -> None:
        self.scpi.set_checked({":TIM:SCAL": division_s, ":TIM:DEL": 0})
        size = f"{depth // 1000}k" if depth < 1_000_000 else f"{depth // 1_000_000}M"
        self.scpi.send(":TRIG:MODE NORM", f":ACQ:MDEP {size}", ":TRIG:STOP")

    def check_errors(self) -> None:
        pass

    def start_single(self) -> None:
        self.scpi.send(":TRIG:MODE SING")

    def is_armed(self) -> bool:
        return self.scpi.query(":TRIG:STAT?") == "Ready"

    def force(self) -> None:
        self.scpi.send(":TRIG:MODE FTRIG")

    def is_done(self) -> bool:
        return self.scpi.query(":TRIG:STAT?") in ("Stop", "FStop")

    def read(self, channel: int) -> Waveform:
        self.scpi.send(f":WAV:SOUR C{channel}", ":WAV:STAR 0")
        descriptor = self.scpi.block(":WAV:PRE?")
        if len(descriptor) < _DESCRIPTOR_BYTES:
            raise Rejected("short", "the scope's preamble is incomplete.")
        division_volts, offset_volts, codes_per_division = struct.unpack_from("<3f", descriptor, 156)
        [interval_s], [probe] = struct.unpack_from("<f", descriptor, 176), struct.unpack_from("<f", descriptor, 328)
        if not codes_per_division > 0:
            raise Rejected("short", "the scope's preamble has no scale.")
        if codes_per_division < 256:  # It is for bytes, whatever the width.
            codes_per_division *= 256
        points = round(self.scpi.number(":ACQ:POIN?"))
        page_points = min(round(self.scpi.number(":WAV:MAXP?")), self.settings.chunk_points)

        def page(start: int) -> bytes:
            count = min(page_points, points - start)
            self.scpi.send(f":WAV:STAR {start}", f":WAV:POIN {count}")
            # Up to firmware 1.3.9R6, the header of a Plus counts samples and not bytes.
            return self.scpi.block(":WAV:DATA?", trailer_bytes=2, due_bytes=2 * count if self._is_plus else None)

        volts_per_code = probe * division_volts / codes_per_division
        return Waveform(read_codes(points, "<i2", page), volts_per_code, -probe * offset_volts, interval_s)

    @property
    def _is_plus(self) -> bool:
        return "HD" not in self.identity.split(",")[1]
