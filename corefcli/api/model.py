"""Loading a model, and resolving with it."""

import io
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Literal, TypedDict, Unpack

from corefcli import document as inner
from corefcli.api.casts import Cast, corrections_from
from corefcli.api.documents import Document, present
from corefcli.chunks import Chunk
from corefcli.config import Backend, Device, LinkOptions
from corefcli.errors import CorefError, choose
from corefcli.formats.annotated.sentences import make_sentence
from corefcli.formats.format import ReadOptions
from corefcli.formats.prose.text import read_text
from corefcli.formats.reading import sample_of
from corefcli.language.identification import language_named
from corefcli.pipeline.loading import Runner, Setup, find_setups
from corefcli.pipeline.lookahead import read_ahead
from corefcli.pipeline.planning import Planner
from corefcli.pipeline.spooling import SpooledDocument
from corefcli.pipeline.stages import Task, begin, finish

Input = str | Iterable[Iterable[str]] | Document

_STRING = "<text>"  # stands for the file of a text that came from none


class Options(TypedDict, total=False):
    """The options of `corefcli predict` that have these names. None leaves a choice to the model."""

    language: str | None
    dataset: str | None
    singletons: bool | None
    cast: Cast | None
    tau1: int | None
    tau2: int | None
    recall: bool | None
    threshold: float | None


class Model:
    """A loaded model, as `load` gives it. Threads may share it."""

    def __init__(self, setups: Sequence[Setup], options: Options) -> None:
        self._setups, self._runner, self._options = setups, Runner(), options
        planner = self._planner({})
        self._runner.resolver(planner.setup_for(inner.Document("", (), language=planner.identify(_STRING, ""))))

    def resolve(self, text: Input, **options: Unpack[Options]) -> Document:
        """Find the entities of a string, of sentences that are lists of words, or anew those of a document.

        The options take the place of those that `load` was given, for this call.
        """
        (document,) = self.resolve_all([text], **options)
        return document

    def resolve_all(self, texts: Iterable[Input], **options: Unpack[Options]) -> Iterator[Document]:
        """The same for each text, in order. From an iterator, a text is taken only when its result is wanted."""
        if isinstance(texts, str | Document):
            raise TypeError("resolve_all takes several texts; for one, call resolve")
        return _resolve_all(texts, self._planner(options))

    def _planner(self, given: Options) -> Planner:
        if unknown := given.keys() - Options.__annotations__.keys():
            raise TypeError(f"there is no option {min(unknown)!r}; choose from {', '.join(Options.__annotations__)}")
        options = self._options | given
        linking = LinkOptions(options.get("tau1"), options.get("tau2"), options.get("recall"), options.get("threshold"))
        return Planner(
            [each if each.options == linking else replace(each, options=linking) for each in self._setups],
            self._runner,
            options.get("dataset"),
            singletons=options.get("singletons"),
            corrections=corrections_from(options.get("cast")),
            language=language_named(options.get("language")),
        )


def _resolve_all(texts: Iterable[Input], planner: Planner) -> Iterator[Document]:
    documents = (SpooledDocument(_chunk(text, planner)) for text in texts)
    tasks: Iterator[Task] = (begin(document, planner.plan(document)) for document in documents)
    if isinstance(texts, Sequence):
        tasks = next(read_ahead([tasks], lambda waiting: planner.has_room([each.document for each in waiting])))
    yield from (present(finish(task)) for task in tasks)
    if planner.corrections:
        planner.corrections.warn_of_unmatched()


def _chunk(text: Input, planner: Planner) -> Chunk:
    if isinstance(text, str):
        # A first fragment would lose its byte-order mark, and the offsets would be one off.
        lines = ["", *io.StringIO(text, newline="")]
        return next(read_text(lines, _STRING, planner.splitting(_STRING, ReadOptions())))
    chunk = text._as_chunk() if isinstance(text, Document) else Chunk(inner.Document("", tuple(map(_sentence, text))))
    source = chunk.document.source
    language = planner.identify(source.file if source else _STRING, sample_of(chunk.document.sentences))
    return chunk._replace(document=replace(chunk.document, language=language))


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
    language: str | None = None,
    cast: Cast | None = None,
    device: Literal["auto", "cpu", "cuda", "mps"] = "auto",
    backend: Literal["onnx", "torch"] | None = None,
    encoder: str | os.PathLike[str] | None = None,
) -> Model:
    """Load a model folder, a Hugging Face repository or a bundled model: "base", "large", "small" or "multilingual".

    With none named, English gets "base", and "multilingual" is loaded when the first text in another language comes.
    The keywords are the options of `corefcli predict` that have their names.
    """
    setups = find_setups(
        None if model is None else os.fspath(model),
        None if encoder is None else os.fspath(encoder),
        LinkOptions(tau1, tau2, recall, threshold),
        choose("device", device, Device) or Device.AUTO,
        choose("backend", backend, Backend),
    )
    linking = Options(tau1=tau1, tau2=tau2, recall=recall, threshold=threshold)
    return Model(setups, linking | Options(dataset=dataset, singletons=singletons, language=language, cast=cast))
