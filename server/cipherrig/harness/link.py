"""Requests and replies over the serial port. A reply counts only with the right CRC and sequence number."""

import contextlib
import termios
import time
from collections.abc import Iterator

import serial

from cipherrig.errors import RigFault
from cipherrig.harness.chip import Adapter
from cipherrig.harness.device import NoReply, Restarted, UnexpectedBytes
from cipherrig.harness.frames import decode_reply, encode_request
from cipherrig.records.rig import LinkSettings

_FLOOD_BYTES = 1024
_FRAMING_BYTES = 12
"""A reply takes this many on the wire beside its content, with its sequence number and the status that follows it."""
_READ_S = 0.02
"""A read that gets fewer bytes than it asked for ends after this."""
_ROUND_TRIP_BITS = 10 * 2 * 260
_ADAPTER_BURST_BYTES = 58
"""A ChipWhisperer queues what it is sent with no flow control. NewAE's library lets this many bytes wait there."""
_REFUSALS = {1: "an unknown command", 2: "a bad CRC", 4: "a bad length", 5: "a stray zero", 0x10: "no such slot"}


class Link:
    def __init__(self, settings: LinkSettings, asserts_dtr: bool = True) -> None:
        self._settings, self._asserts_dtr = settings, asserts_dtr
        self._port: serial.Serial | None = None
        self.adapter: Adapter | None = None
        """If set, its serial port takes the place of the one in the settings."""
        self._pending = b""
        self._sequence = 0
        self.late_sequence: int | None = None
        """Of the last reply that came after its request was given up."""

    def close(self) -> None:
        if self._port is not None:
            with contextlib.suppress(OSError, termios.error):
                self._port.close()
        self._port, self._pending, self.late_sequence = None, b"", None

    def request(
        self, command: str, payload: bytes, reply_bytes: int = 0, *, work_s: float = 0, spare_zeros: int = 0
    ) -> bytes:
        """`work_s` is how long the chip may compute. `spare_zeros` is how many lone zeros precede the reply."""
        request = self._send(command, payload)
        timeout_s = work_s + self._settings.timeout_s + _ROUND_TRIP_BITS / self._settings.baud
        reply, stray_bytes = None, -spare_zeros
        for frame in self._frames(timeout_s, spare_zeros + reply_bytes + _FRAMING_BYTES):
            kind, content = decode_reply(frame) or (0, b"")
            if kind == ord("r") and content[:1] == bytes([request]):
                reply = content[1:]
            elif kind == ord("b") and content:
                raise Restarted(content[0])
            elif kind == ord("e") and content:
                if content[0] or reply is None:
                    what = f"the board got {_REFUSALS.get(content[0], content[0])}" if content[0] else "a damaged reply"
                    raise RigFault(f"the link lost or corrupted bytes ({what}). Check its wiring and ground.")
                if stray_bytes > 0:
                    raise UnexpectedBytes
                return reply
            elif (stray_bytes := stray_bytes + len(frame) + 1) > _FLOOD_BYTES:
                raise UnexpectedBytes
        if reply is not None:
            raise RigFault("the link lost or corrupted the end of a reply. Check its wiring and ground.")
        raise NoReply(request)

    def synchronise(self, command: str, nonce: bytes, timeout_s: float) -> bytes | None:
        """Sends a request whose reply echoes `nonce`, and passes over whatever comes first."""
        expected, reply = bytes([self._send(command, nonce)]) + nonce, None
        for frame in self._frames(timeout_s):
            kind, content = decode_reply(frame) or (0, b"")
            if kind == ord("r") and content.startswith(expected):
                reply = content[len(expected) :]
            elif kind == ord("r") and content:
                self.late_sequence = content[0]
            elif kind == ord("e") and reply is not None:
                return reply
        return None

    def _send(self, command: str, payload: bytes) -> int:
        self._sequence = self._sequence % 255 + 1
        # The leading zero ends any half frame that the board still holds.
        content = b"\0" + encode_request(ord(command), self._sequence, payload)
        step = _ADAPTER_BURST_BYTES if self.adapter else len(content)
        with self._using_port() as port:
            for start in range(0, len(content), step):
                if start:
                    time.sleep(10 * step / self._settings.baud)
                port.write(content[start : start + step])
        return self._sequence

    def _frames(self, timeout_s: float, expected_bytes: int = 0) -> Iterator[bytes]:
        """Asking for all the expected bytes at once takes the fewest system calls, of which a run makes very many."""
        deadline = time.monotonic() + timeout_s
        while True:
            while b"\0" in self._pending or len(self._pending) > _FLOOD_BYTES:
                frame, _, self._pending = self._pending.partition(b"\0")
                yield frame
            if time.monotonic() >= deadline:
                return
            with self._using_port() as port:
                received = port.read(expected_bytes if expected_bytes > 0 else port.in_waiting or 1)
            self._pending += received
            expected_bytes -= len(received)

    def _open_port(self) -> serial.Serial:
        """Opens by name each time after a close, since a replugged adapter can be another device."""
        if self._port is None:
            settings = self._settings
            port = serial.Serial(None, settings.baud, timeout=_READ_S, write_timeout=settings.timeout_s)
            port.port = self.adapter.serial_port() if self.adapter else settings.port
            port.dtr = self._asserts_dtr
            port.open()
            self._port = port
            time.sleep(settings.open_delay_s)
        return self._port

    @contextlib.contextmanager
    def _using_port(self) -> Iterator[serial.Serial]:
        try:
            yield self._open_port()
        except (OSError, termios.error, ValueError) as error:
            self.close()
            raise RigFault(
                f"cannot use the serial port {self._settings.port}: {error}. "
                "Check the cable, link.port, and that you are in the dialout group."
            ) from None
