"""A long measurement gives signs of life, with the time that is left."""

from types import SimpleNamespace

import pytest

from cipherrig.measure.budget import Budget
from cipherrig.records.listener import Listener


@pytest.fixture
def signs(monkeypatch):
    """Runs trials of one call each on a clock of its own, and gives what the listener heard."""

    def run(trials, cycles, seconds):
        clock, heard, listener = SimpleNamespace(now=0.0), [], Listener()
        monkeypatch.setattr("cipherrig.measure.budget.time", SimpleNamespace(monotonic=lambda: clock.now))
        listener.activity = heard.append
        budget = Budget(listener, "x25519")
        for _ in budget.limit(range(trials)):
            clock.now += seconds
            budget.spend(cycles)
        return heard

    return run


def test_each_slow_call_is_told_with_the_time_left(signs):
    assert signs(trials=38, cycles=49_000_000, seconds=7) == [
        "x25519: call 1",
        "x25519: call 2, trial 2 of 3, about 14 s left",
        "x25519: call 3, trial 3 of 3, about 7 s left",
    ]


def test_quick_calls_are_told_only_as_often_as_anyone_can_read(signs):
    heard = signs(trials=38, cycles=100, seconds=1 / 128)
    assert [line.split(",")[0] for line in heard] == ["x25519: call 1", "x25519: call 14", "x25519: call 27"]
