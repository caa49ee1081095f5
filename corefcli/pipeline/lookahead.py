"""Taking items early, so that work on them has begun by the time that they are wanted."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import TypeVar

T = TypeVar("T")


def read_ahead(streams: Sequence[Iterable[T]], has_room: Callable[[Sequence[T]], bool]) -> Iterator[Iterator[T]]:
    """The same streams. More is taken, from later ones too, while `has_room` says so of what is waiting.

    A fault is raised only when its place is reached, and ends only its own stream.
    """
    waiting: deque[T] = deque()
    ends: deque[tuple[int, Exception | None]] = deque()  # each with the number of items before it
    taken = given = ended = 0

    def take() -> Iterator[bool]:
        nonlocal taken
        for stream in streams:
            try:
                for item in stream:
                    waiting.append(item)
                    taken += 1
                    yield True
                ends.append((taken, None))
            except Exception as fault:
                ends.append((taken, fault))
            yield True

    def own(number: int) -> Iterator[T]:
        nonlocal given, ended
        while ended == number:
            while (not (waiting or ends) or has_room(waiting)) and next(taking, False):
                pass
            if ends and ends[0][0] == given:
                ended += 1
                if fault := ends.popleft()[1]:
                    raise fault
            else:
                given += 1
                yield waiting.popleft()

    taking = take()
    for number in range(len(streams)):
        yield own(number)
        with suppress(Exception):  # in what the caller has given up
            deque(own(number), maxlen=0)
