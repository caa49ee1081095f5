"""Prediction: the model marks each new sentence, and revises the others in its window."""

from collections.abc import Iterable, Iterator

from corefcli.config import LinkOptions
from corefcli.corefgen.decoding import generate
from corefcli.corefgen.generator import Generator
from corefcli.corefgen.markup import ZERO, Annotation, mark
from corefcli.corefgen.windows import SentenceWindow, cut_lines, slide
from corefcli.document import Link, Mention, Text
from corefcli.errors import CorefError
from corefcli.resolving import UNREPORTED, Progress, ReadAhead, Resolver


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
        return (self._links(text, progress) for text in texts)

    def _links(self, text: Text, progress: Progress) -> Iterator[Link]:
        if text.mentions is not None:
            raise CorefError("--gold-mentions does not apply to a corefgen model, which finds its own; leave it out")
        config, generator = self._config, self._generator

        def revise(window: SentenceWindow, known: Annotation) -> Annotation:
            return generate(generator, mark(window.tokens, known), window, config.decoding, progress.stage)

        pronouns = {*config.pronouns, ZERO}
        numbers: dict[int, int] = {}
        lines = cut_lines(text.sentences, generator.vocabulary.size, config.window)
        for line, annotation in slide(lines, config, revise):
            progress.advance(len(line.words))
            for span, entity in annotation.items():
                words = " ".join(line.words[span.start - line.start : span.end - line.start])
                number = numbers.setdefault(entity, len(numbers))
                yield Link(Mention((span,)), number, None, words, words.lower() in pronouns)
