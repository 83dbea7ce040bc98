"""Boards that share a run give the figures, in the order, that one board gives."""

import pytest

from cipherrig.errors import UsageError
from cipherrig.measure.backlog import Backlog, Group
from cipherrig.measure.pipeline import measure
from cipherrig.measure.tasks import Options
from cipherrig.sources.catalog import select
from cipherrig.store.results import Store
from helpers.commands import Log, cipherrig_json, toy, virtual_rig
from helpers.server import rig_file


@pytest.fixture(scope="module")
def toys(tmp_path_factory):
    root = tmp_path_factory.mktemp("toys")
    for number in range(4):
        toy(root / f"toy-{number}", "nop; " * number)
    return root


def shared(tree, rig, **options):
    log = Log()
    measure(select([str(tree)]), rig, Options(**options), log)
    return log


def figures(log):
    return [result.model_dump(exclude={"measured_at", "board", "provenance"}) for result in log.results]


def test_spare_virtual_boards_change_no_figure(toys, monkeypatch):
    monkeypatch.setattr("cipherrig.measure.pipeline._IMPLEMENTATIONS_FOR_A_SPARE", 1)
    monkeypatch.setattr("cipherrig.measure.backlog._WORTH_A_WRITE_S", 0)
    alone, together = shared(toys, virtual_rig()), shared(toys, virtual_rig(name="other"), jobs=3)
    assert figures(together) == figures(alone)
    assert [result.operations["encrypt"] for result in alone.results[::2]] == [16, 17, 18, 19]


def test_each_rig_takes_part_and_its_writes_are_its_own(toys, tmp_path):
    rigs = [word for name in "ab" for word in ("--rig", rig_file(tmp_path, name))]
    results = cipherrig_json("run", toys, "--scenario", "block", *rigs)["results"]
    assert [result["operations"]["encrypt"] for result in results] == [16, 17, 18, 19]
    assert {result["board"] for result in results} == {"a", "b"}
    with Store() as store:
        assert sorted(row[0] for row in store.connection.execute("SELECT board FROM flash_log")) == ["a", "b"]


def test_a_board_that_is_lost_leaves_its_share_to_the_others(toys):
    broken = virtual_rig(name="broken", virtual={"faults": {"bad_cell": 300}})
    log = shared(toys, broken, scenarios=("block",), more_rigs=(virtual_rig(),))
    assert [(result.status, result.board) for result in log.results] == [("passed", "virtual")] * 4
    assert log.notices[-1].startswith("broken: the other boards took its share")


@pytest.mark.parametrize("other", [{}, {"name": "uno", "chip": {"target": "atmega328p"}}])
def test_rigs_that_cannot_share_a_run_are_refused(toys, other):
    with pytest.raises(UsageError, match="--rig: "):
        shared(toys, virtual_rig(), more_rigs=(virtual_rig(**other),))


def test_the_image_with_the_most_tasks_is_measured_first():
    backlog = Backlog([Group([0]), Group([1, 2, 3]), Group([4, 5])])
    assert [list(share) for _, share in backlog.groups(True, lambda: None)] == [[1, 2, 3], [4, 5], [0]]


@pytest.mark.parametrize(("tasks", "images", "writes"), [(92, 9, 9), (110, 9, 11), (30, 1, 8)])
def test_sharing_an_image_keeps_a_run_within_its_flash_writes(tasks, images, writes, monkeypatch):
    monkeypatch.setattr(Group, "is_worth_a_write", True)
    backlog = Backlog(Group(list(range(first, tasks, images))) for first in range(images))
    # Each board asks once, and gives up if it is kept waiting.
    boards = [backlog.groups(False, iter([None]).__next__) for _ in range(writes + 1)]
    taken = [next(board)[0] for board in boards[:-1]]
    assert len(set(taken)) == images
    with pytest.raises(RuntimeError, match="StopIteration"):
        next(boards[-1])
