"""How CorefGen learns, and is judged."""

from collections.abc import Sequence

from corefcli.config import TrainingConfig
from corefcli.corefgen.batching import Batcher
from corefcli.corefgen.decoding import generate
from corefcli.corefgen.examples import Rewriting
from corefcli.corefgen.generator import Generator
from corefcli.corefgen.markup import Annotation
from corefcli.corefgen.windows import SentenceWindow
from corefcli.document import Document, Entity, Mention, Sentence
from corefcli.resolving import Stage
from corefcli.scoring import Match, Scores, Settings, score_documents
from corefcli.training.loop.trainer import Trainer


class GeneratorTrainer(Trainer[Rewriting]):
    network: Generator
    stages = ("forward", "backward", "update")

    def __init__(
        self,
        network: Generator,
        datasets: Sequence[Sequence[Rewriting]],
        config: TrainingConfig,
        dev: Sequence[Sequence[Rewriting]] = (),
    ) -> None:
        super().__init__(network, datasets, [len(own) for own in datasets], config)
        network.bfloat16_on_cpu = config.bfloat16
        self._dev = dev

    def learn(self, example: Rewriting, stage: Stage) -> float:
        with stage("forward"):
            loss = self.network.loss(example.source, example.target) / self.config.accumulation
        with stage("backward"):
            loss.backward()
        return loss.item()

    def evaluate(self) -> list[Scores]:
        """Each dev example is scored as a short document. Generating whole ones would take longer than an epoch."""
        batcher = Batcher(self.network)

        def key_and_response(example: Rewriting) -> tuple[Document, Document]:
            window, gold = example.piece
            found = generate(batcher, example.source, window, self.network.config.decoding)
            return _document(window, gold), _document(window, found)

        return [score_documents(map(key_and_response, own), Settings(Match.EXACT, True)) for own in self._dev]


def _document(window: SentenceWindow, annotation: Annotation) -> Document:
    entities = (
        Entity(tuple(Mention((span,)) for span, own in annotation.items() if own == entity))
        for entity in sorted(set(annotation.values()))
    )
    return Document("", tuple(Sentence(line.words) for line in window.lines), tuple(entities))
