"""Loading a model, and resolving with it."""

import io
import os
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal

from corefcli import document as inner
from corefcli.api.documents import Document, present
from corefcli.chunks import Chunk
from corefcli.config import Backend, Device, LinkOptions
from corefcli.errors import CorefError, choose
from corefcli.formats.annotated.sentences import make_sentence
from corefcli.formats.format import ReadOptions
from corefcli.formats.prose.text import read_text
from corefcli.pipeline.loading import Setup
from corefcli.pipeline.lookahead import read_ahead
from corefcli.pipeline.planning import Planner
from corefcli.pipeline.spooling import SpooledDocument
from corefcli.pipeline.stages import Task, begin, finish

Input = str | Iterable[Iterable[str]] | Document

_STRING = "<text>"  # stands for the file of a text that came from none


class Model:
    """A loaded model, as `load` gives it."""

    def __init__(self, planner: Planner) -> None:
        self._planner = planner

    def resolve(self, text: Input) -> Document:
        """Find the entities of a string, of sentences that are lists of words, or anew those of a document."""
        (document,) = self.resolve_all([text])
        return document

    def resolve_all(self, texts: Iterable[Input]) -> Iterator[Document]:
        """The same for each text, in order. From an iterator, a text is taken only when its result is wanted."""
        if isinstance(texts, str | Document):
            raise TypeError("resolve_all takes several texts; for one, call resolve")
        return self._resolve_all(texts)

    def _resolve_all(self, texts: Iterable[Input]) -> Iterator[Document]:
        planner, documents = self._planner, (SpooledDocument(self._chunk(text)) for text in texts)
        tasks: Iterator[Task] = (begin(document, planner.plan(document)) for document in documents)
        if isinstance(texts, Sequence):
            tasks = next(read_ahead([tasks], lambda waiting: planner.has_room([each.document for each in waiting])))
        return (present(finish(task)) for task in tasks)

    def _chunk(self, text: Input) -> Chunk:
        if isinstance(text, Document):
            return text._as_chunk()
        if isinstance(text, str):
            # A first fragment would lose its byte-order mark, and the offsets would be one off.
            lines = ["", *io.StringIO(text, newline="")]
            return next(read_text(lines, _STRING, self._planner.splitting(_STRING, ReadOptions())))
        return Chunk(inner.Document("", tuple(map(_sentence, text))))


def _sentence(given: Iterable[str]) -> inner.Sentence:
    words = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else None
    if words is None or not all(isinstance(word, str) for word in words):
        raise TypeError('a text is a string or a list of sentences, each a list of strings: [["Ann", "left", "."]]')
    if not all(words):
        raise CorefError("a word is the empty string; leave it out")
    return make_sentence(words)


def load(
    model: str | os.PathLike[str] | None = None,
    *,
    tau1: int | None = None,
    tau2: int | None = None,
    recall: bool | None = None,
    threshold: float | None = None,
    dataset: str | None = None,
    singletons: bool | None = None,
    device: Literal["auto", "cpu", "cuda", "mps"] = "auto",
    backend: Literal["onnx", "torch"] | None = None,
    encoder: str | os.PathLike[str] | None = None,
) -> Model:
    """Load a model folder, a Hugging Face repository or a bundled model: "base" (the default), "large" or "small".

    The keywords are the options of `corefcli predict` that have their names. None leaves a choice to the model.
    """
    setup = Setup.find(
        None if model is None else os.fspath(model),
        None if encoder is None else os.fspath(encoder),
        LinkOptions(tau1, tau2, recall, threshold),
        choose("device", device, Device) or Device.AUTO,
        choose("backend", backend, Backend),
    )
    planner = Planner(setup, dataset=dataset, singletons=singletons)
    planner.runner.resolver(setup)
    return Model(planner)
