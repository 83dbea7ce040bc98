"""Calls repeated back to back, each batch with an answer that can be checked."""

import functools
from collections.abc import Callable
from dataclasses import dataclass

from cipherrig.measure.ciphers import Trial, trial_maker
from cipherrig.measure.hashes import digest_on_board
from cipherrig.measure.session import Session
from cipherrig.measure.shots import Batch
from cipherrig.measure.tally import expect
from cipherrig.measure.tasks import Task
from cipherrig.measure.trials import random_keys, seeded_bytes, seeded_input
from cipherrig.records.image import Image
from cipherrig.records.primitive import Cipher, Hash
from cipherrig.rig.board import Board
from cipherrig.rig.harness import Call

_MOST_REPEATS = 0xFFFF


@dataclass(frozen=True)
class Workload:
    prepare: Callable[[int, int], Batch]
    """Takes the number of calls, and a turn that varies the input."""
    bytes_per_call: int = 0
    most_calls: int = _MOST_REPEATS


def empty_loop(board: Board, image: Image) -> Workload:
    def prepare(count: int, turn: int) -> Batch:
        return Batch(lambda: board.cycles(board.harness.timed(Call(image.empty_routine, repeats=count))))

    return Workload(prepare)


def busy_wait(board: Board, image: Image) -> Workload:
    def prepare(count: int, turn: int) -> Batch:
        call = Call(image.delay_routine, (count & 0xFFFF, count >> 16))
        return Batch(lambda: board.cycles(board.harness.timed(call)))

    return Workload(prepare, most_calls=0xFFFF_FFFF)


def operations(session: Session, task: Task) -> dict[str, Workload]:
    """`setup_decrypt` is left out: it uses up the schedule that it is given, so a second call has no right answer."""
    primitive = task.implementation.primitive
    if isinstance(primitive, Hash):
        return {"update": Workload(functools.partial(_update, session, primitive), primitive.block_bytes)}
    calls, size = CipherCalls(session, task), session.plan.buffers["data"]
    chain = _Chain(calls)
    known = {
        "setup": Workload(functools.partial(_setup, calls)),
        "encrypt": Workload(chain.encrypt, size),
        "decrypt": Workload(chain.decrypt, size),
    }
    return {name: workload for name, workload in known.items() if name in session.plan.routines}


class CipherCalls:
    """Encrypts and decrypts the scenario's data in place."""

    def __init__(self, session: Session, task: Task) -> None:
        cipher = task.implementation.primitive
        assert isinstance(cipher, Cipher)
        self.session, self.cipher, self._blocks = session, cipher, session.plan.blocks or 1
        manifest = task.implementation.manifest
        self._model = cipher.encrypt and trial_maker(cipher, manifest, task.scenario, self._blocks, cipher.encrypt)
        self._start_buffers = [name for name in ("iv", "counter") if name in session.plan.buffers]
        self.schedule_for: tuple[str, bytes] | None = None
        """The operation and key that the board's schedule is known to serve."""

    def trial(self, key: bytes, start: bytes, plaintext: bytes) -> Trial:
        """`start` is the IV or the counter. With no model, the answer is that of one call, which has been verified."""
        if self._model:
            return self._model(key, start, plaintext)
        before = dict.fromkeys(self._start_buffers, start)
        self.load("encrypt", key, before, plaintext)
        self.fire("encrypt", key, 1)
        after = {name: self.session.read(name, len(start)) for name in before}
        return Trial(plaintext, self.session.read("data", len(plaintext)), before, after)

    def load(self, operation: str, key: bytes, buffers: dict[str, bytes], data: bytes) -> None:
        if self.schedule_for != (operation, key):
            for setup in ("setup", "setup_decrypt") if operation == "decrypt" else ("setup",):
                if setup in self.session.plan.routines:
                    self.session.set_key(key, setup)
            self.schedule_for = operation, key
        for name, content in {**buffers, "data": data}.items():
            self.session.write(name, content)

    def fire(self, operation: str, key: bytes, count: int) -> int:
        flash_schedule = self.session.slot.flash_schedules.get(key, 0)
        return self.session.call(operation, repeats=count, blocks=self._blocks, flash_schedule=flash_schedule).cycles

    def check(self, what: str, key: bytes, given: bytes, expected: dict[str, bytes]) -> None:
        for name, content in expected.items():
            expect(what, {"key": key, "input": given}, content, self.session.read(name, len(content)))


class _Chain:
    """Each call encrypts what the last one left, so one chain of answers serves every batch, in both directions."""

    def __init__(self, calls: CipherCalls) -> None:
        self._calls, self._key = calls, random_keys(calls.cipher)[0]
        start = seeded_input(calls.cipher, calls.cipher.block_bytes, "energy start")
        data = seeded_input(calls.cipher, calls.session.plan.buffers["data"], "energy")
        self._links = [calls.trial(self._key, start, data)]

    def encrypt(self, count: int, turn: int) -> Batch:
        first, last = self._link(turn), self._link(turn + count - 1)
        return self._batch("encrypt", count, first, first.plaintext, {"data": last.ciphertext, **last.after})

    def decrypt(self, count: int, turn: int) -> Batch:
        first, last = self._link(turn), self._link(turn + count - 1)
        return self._batch("decrypt", count, last, last.ciphertext, {"data": first.plaintext})

    def _batch(self, operation: str, count: int, link: Trial, given: bytes, expected: dict[str, bytes]) -> Batch:
        calls, key = self._calls, self._key
        calls.load(operation, key, link.before, given)
        return Batch(
            lambda: calls.fire(operation, key, count),
            lambda: calls.check(f"{operation}, called {count} times in a row,", key, given, expected),
        )

    def _link(self, number: int) -> Trial:
        while len(self._links) <= number:
            last = self._links[-1]
            self._links.append(self._calls.trial(self._key, b"".join(last.after.values()), last.ciphertext))
        return self._links[number]


def _setup(calls: CipherCalls, count: int, turn: int) -> Batch:
    session, cipher = calls.session, calls.cipher
    key, plaintext = seeded_input(cipher, cipher.key_bytes, "energy key", turn), bytes(session.plan.buffers["data"])
    trial = calls.trial(key, bytes(cipher.block_bytes), plaintext)
    # The schedule starts as another key's, so that only the batch can make it right.
    calls.load("encrypt", bytes(byte ^ 0xFF for byte in key), trial.before, plaintext)
    session.write("key", key)
    calls.schedule_for = None

    def check() -> None:
        calls.fire("encrypt", key, 1)
        what = f"encrypt, after setup was called {count} times in a row,"
        calls.check(what, key, plaintext, {"data": trial.ciphertext})

    return Batch(lambda: session.call("setup", repeats=count).cycles, check)


def _update(session: Session, primitive: Hash, count: int, turn: int) -> Batch:
    block = seeded_bytes(primitive.block_bytes, "energy", turn)
    expected = expected_digest(session, primitive, block * count)
    session.call("init")
    session.write("message", block)

    def check() -> None:
        session.call("final")
        what = f"hashing with update called {count} times in a row"
        expect(what, {"block": block}, expected, session.read("digest", len(expected)))

    return Batch(lambda: session.call("update", repeats=count, length=len(block)).cycles, check)


def expected_digest(session: Session, primitive: Hash, message: bytes) -> bytes:
    return primitive.digest(message) if primitive.digest else digest_on_board(session, message).output
