"""Prediction: the model marks each new sentence, and revises the others in its window."""

from collections import abc, deque
from collections.abc import Iterable, Iterator

from torch import Tensor

from corefcli.config import GeneratorConfig, LinkOptions
from corefcli.corefgen.batching import Batcher, Step
from corefcli.corefgen.decoding import annotate
from corefcli.corefgen.generator import Generator
from corefcli.corefgen.markup import ZERO, Annotation, mark
from corefcli.corefgen.windows import Line, Slide, cut_lines
from corefcli.document import Link, Mention, Text
from corefcli.errors import CorefError
from corefcli.resolving import UNREPORTED, Progress, ReadAhead, Resolver, is_allowed

_BATCH = 8  # documents that are decoded together
_MOST_BEGUN = 32  # with those that are done, and wait for an earlier one
MOST_LINKS = 2000  # that a document may hold before its turn


class GeneratingResolver(Resolver):
    backend = "torch"
    stages = ("encode", "decode", "align")

    def __init__(self, generator: Generator, options: LinkOptions | None = None) -> None:
        self._generator = self.network = generator
        self.config = self._config = (options or LinkOptions()).applied_to(generator.config)
        self.device = generator.device.type

    def resolve(
        self, texts: Iterable[Text], read_ahead: ReadAhead = False, progress: Progress = UNREPORTED
    ) -> Iterator[Iterable[Link]]:
        batcher, unread = Batcher(self._generator), iter(texts)
        begun: deque[_Job] = deque()

        def begin_next() -> bool:
            if (text := next(unread, None)) is not None:
                begun.append(_Job(batcher, self._config, text, progress))
            return text is not None

        def advance() -> None:
            while len(begun) < _MOST_BEGUN and sum(job.step is not None for job in begun) < _BATCH:
                if not is_allowed(read_ahead) or not begin_next():
                    break
            ready = [(job, job.step) for job in begun if job.step is not None and len(job.links) < MOST_LINKS]
            jobs, steps = zip(*ready, strict=True)
            with progress.stage("decode"):
                for job, states in zip(jobs, batcher.decode(steps), strict=True):
                    job.advance(states)

        def links_of(job: _Job) -> Iterator[Link]:
            while job.links or job.step is not None:
                if job.links:
                    yield job.links.popleft()
                else:
                    advance()

        while begun or begin_next():
            yield links_of(begun[0])
            begun.popleft()


class _Job:
    """A document that is under way."""

    def __init__(self, batcher: Batcher, config: GeneratorConfig, text: Text, progress: Progress) -> None:
        if text.mentions is not None:
            raise CorefError("--gold-mentions does not apply to a corefgen model, which finds its own; leave it out")
        self._config, self._progress = config, progress
        self._numbers: dict[int, int] = {}
        self.links: deque[Link] = deque()
        self._steps = self._run(batcher, text)
        self.step = next(self._steps, None)  # what it waits for, until it is done

    def advance(self, states: Tensor) -> None:
        try:
            self.step = self._steps.send(states)
        except StopIteration:
            self.step = None

    def _run(self, batcher: Batcher, text: Text) -> abc.Generator[Step, Tensor, None]:
        config = self._config
        slide = Slide(config)
        for line in cut_lines(text.sentences, batcher.generator.vocabulary.size, config.window):
            self._keep(slide.add(line))
            source = mark(slide.window.tokens, slide.known)
            slide.revise((yield from annotate(batcher, source, slide.window, config.decoding, self._progress.stage)))
        self._keep(slide.finish())

    def _keep(self, lines: Iterable[tuple[Line, Annotation]]) -> None:
        pronouns = {*self._config.pronouns, ZERO}
        for line, annotation in lines:
            self._progress.advance(len(line.words))
            for span, entity in annotation.items():
                words = " ".join(line.words[span.start - line.start : span.end - line.start])
                number = self._numbers.setdefault(entity, len(self._numbers))
                self.links.append(Link(Mention((span,)), number, None, words, words.lower() in pronouns))
