"""The tasks of a run that wait for a board, grouped by the image that they share."""

import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from dataclasses import dataclass, field

_WORTH_A_WRITE_S = 2.0
_WAIT_S = 0.05
_TASKS_FOR_A_WRITE = 10
_WRITES_FOR_ANY_RUN = 8
"""Sharing an image never takes a run past one flash write for ten tasks, or past this many if that is more."""


@dataclass(eq=False)
class Group:
    """These tasks, known by their positions, are packed into one image."""

    positions: list[int]
    is_second_try: bool = False
    waiting: deque[int] = field(init=False)
    boards: int = 0
    done: int = 0
    started_at: float = 0

    def __post_init__(self) -> None:
        self.waiting = deque(self.positions)

    @property
    def is_worth_a_write(self) -> bool:
        """Each board that is already on it leaves less for one more to gain."""
        seconds_left = len(self.waiting) * (time.monotonic() - self.started_at) / (self.done + 1)
        return self.done > 0 and seconds_left > _WORTH_A_WRITE_S * self.boards


class Backlog:
    """Several boards take from it at once, each in its own thread.

    The groups with the most tasks go first, so that the run does not end with every board waiting for one of those.
    """

    def __init__(self, groups: Iterable[Group]) -> None:
        self._groups = sorted(groups, key=lambda group: -len(group.positions))
        tasks = sum(len(group.positions) for group in self._groups)
        self._spare_writes = max(tasks // _TASKS_FOR_A_WRITE, _WRITES_FOR_ANY_RUN) - len(self._groups)
        self._changed = threading.Condition()

    def add(self, groups: Iterable[Group]) -> None:
        with self._changed:
            self._groups += groups

    def groups(
        self, must_take_part: bool, meanwhile: Callable[[], None]
    ) -> Generator[tuple[Group, Iterator[int]], None, None]:
        """Gives a board one group after another, with its share of the tasks, until the whole run is done.

        When every group has a board, one with much left gets another, at the price of a flash write.
        """
        while True:
            meanwhile()
            with self._changed:
                waiting = [group for group in self._groups if group.waiting]
                group = next((each for each in waiting if not each.boards), None) or next(
                    (each for each in waiting if must_take_part or (self._spare_writes > 0 and each.is_worth_a_write)),
                    None,
                )
                if group is None:
                    if not any(each.boards for each in self._groups):
                        return
                    self._changed.wait(_WAIT_S)
                    continue
                self._spare_writes -= bool(group.boards)
                group.boards, group.started_at = group.boards + 1, group.started_at or time.monotonic()
                share = self._share(group, group.waiting.popleft())
            must_take_part = False
            try:
                yield group, share
            finally:
                share.close()
                with self._changed:
                    group.boards -= 1
                    self._changed.notify_all()

    def _share(self, group: Group, position: int) -> Generator[int, None, None]:
        """A task that its board does not finish goes back, for another board."""
        while True:
            try:
                yield position
            except GeneratorExit:
                group.waiting.appendleft(position)
                raise
            with self._changed:
                group.done += 1
                if not group.waiting:
                    return
                position = group.waiting.popleft()
