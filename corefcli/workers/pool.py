"""What workers on this machine and on a cluster have in common."""

from collections.abc import Callable, Iterator

from corefcli.document import Decision, Text
from corefcli.errors import reporting_memory
from corefcli.pipeline.loading import Runner, Setup
from corefcli.resolving import Progress

_WAITING_PER_WORKER = 4  # so that one long document does not leave the others idle at once
_WORKER = Runner()  # a worker keeps its models from task to task

Submit = Callable[[Setup, Text], Callable[[], list[Decision]]]  # gives a function that waits


class Pool(Runner):
    """The documents that are out are held whole. `size` may grow, as a cluster does."""

    def __init__(self, submit: Submit, size: Callable[[], int], progress: Progress) -> None:
        super().__init__(progress)
        self._submit, self._size = submit, size

    def resolve(self, setup: Setup, text: Text) -> Iterator[Decision]:
        sentences = list(text.sentences)
        wait = self._submit(setup, text._replace(sentences=sentences))

        def decisions() -> Iterator[Decision]:
            yield from wait()
            self.progress.advance(sum(len(each.words) for each in sentences))

        return decisions()

    def has_room(self, texts: int, words: int) -> bool:
        return texts < _WAITING_PER_WORKER * self._size()


def work(setup: Setup, text: Text) -> list[Decision]:
    with reporting_memory():
        return list(_WORKER.resolve(setup, text))
