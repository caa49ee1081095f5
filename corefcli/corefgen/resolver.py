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
from corefcli.resolving import UNREPORTED, Progress, Resolver

_BATCH = 8  # documents that are decoded together
_MOST_BEGUN = 16  # with those that are done, and wait for an earlier one
MOST_LINKS = 2000  # that a document may hold before its turn


class GeneratingResolver(Resolver):
    backend = "torch"
    stages = ("encode", "decode", "align")

    def __init__(self, generator: Generator, options: LinkOptions | None = None) -> None:
        self._generator = self.network = generator
        self.config = self._config = (options or LinkOptions()).applied_to(generator.config)
        self.device = generator.device.type
        self._batcher, self._jobs = Batcher(generator), list[_Job]()

    def resolve(self, text: Text, progress: Progress = UNREPORTED) -> Iterator[Link]:
        self._jobs.append(job := _Job(self._batcher, self._config, text, progress))
        return self._links_of(job, progress)

    def has_room(self, texts: int, words: int) -> bool:
        return texts < _MOST_BEGUN

    def _links_of(self, own: "_Job", progress: Progress) -> Iterator[Link]:
        while own.links or own.step is not None:
            if own.links:
                yield own.links.popleft()
                continue
            self._jobs = [job for job in self._jobs if job.step is not None]
            ready = [(job, job.step) for job in self._jobs if job.step is not None and len(job.links) < MOST_LINKS]
            jobs, steps = zip(*ready[:_BATCH], strict=True)
            with progress.stage("decode"):
                for job, states in zip(jobs, self._batcher.decode(steps), strict=True):
                    job.advance(states)


class _Job:
    """A document that is under way."""

    def __init__(self, batcher: Batcher, config: GeneratorConfig, text: Text, progress: Progress) -> None:
        if text.mentions is not None:
            raise CorefError("--gold-mentions does not apply to a corefgen model, which finds its own; leave it out")
        self._config, self._progress = config, progress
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
                self.links.append(Link(Mention((span,)), str(entity), words, words.lower() in pronouns))
