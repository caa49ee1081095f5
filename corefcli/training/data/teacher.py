"""A teacher's view of the training text: its word states, kept on disk, and its labels for text that has none."""

import hashlib
import io
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path

import numpy as np
from tqdm import tqdm

from corefcli.checkpoint.folder import WEIGHTS
from corefcli.config import Conventions, Device, LinkOptions, ModelConfig
from corefcli.document import Document
from corefcli.errors import CorefError
from corefcli.files.output import make_folder, replace_file
from corefcli.language import language_of
from corefcli.meic.engine import Encoded, Engine
from corefcli.meic.learning.example import Example
from corefcli.meic.resolver import Resolution
from corefcli.meic.text.passages import Passage, cut_passages
from corefcli.meic.text.pieces import PieceSplitter
from corefcli.pipeline.conventions import choose_conventions
from corefcli.pipeline.loading import load_engine
from corefcli.pipeline.stages import Plan, resolve_document
from corefcli.resolving import UNREPORTED
from corefcli.training.data.examples import shown_examples

_OTHER_CONVENTIONS = 10  # one text in so many gets them, so that a student does not tie conventions to a genre


@dataclass(frozen=True)
class Lesson:
    example: Example
    labelled: bool  # by people; otherwise the example's entities are model-labelled
    stored: Sequence[tuple[Path, slice]]  # where the teacher's states of its words are

    def teacher_states(self) -> np.ndarray:
        return np.concatenate([_read(path)[rows] for path, rows in self.stored])


def _read(path: Path) -> np.ndarray:
    try:
        return np.load(path).astype(np.float32)
    except (OSError, ValueError, EOFError) as error:
        raise CorefError(f"cannot read the teacher's states in {path}; delete the file, and add --resume") from error


class Teacher:
    """Encoding takes most of its time, so a run that is resumed finds the states in `store`."""

    def __init__(self, folder: Path, config: ModelConfig, store: Path, device: Device) -> None:
        self.folder, self.config, self._device = folder, config, device
        self._store = store / hashlib.sha256((folder / WEIGHTS).read_bytes()).hexdigest()[:16]
        make_folder(self._store)

    @cached_property
    def _engine(self) -> Engine:
        return load_engine(self.folder, self.config, self._device)

    def label(self, documents: Sequence[Document]) -> dict[Conventions, list[Document]]:
        """The documents with the teacher's entities, by the conventions that they follow."""
        datasets, labelled = self.config.datasets, dict[Conventions, list[Document]]()
        for number, document in enumerate(tqdm(documents, "The teacher reads", disable=None, leave=False), 1):
            name = choose_conventions(self.config, document.language, document.sentences).name
            index = self.config.dataset_index(name) + (number % _OTHER_CONVENTIONS == 0)
            own = replace(datasets[index % len(datasets)], zeros=False)
            resolve = partial(Resolution, self._engine, LinkOptions(), progress=UNREPORTED, submit=self._submit)
            plan = Plan(
                resolve, replace(own, singletons=True), language_of(own.language), quotations=self.config.quotations
            )
            labelled.setdefault(own, []).append(resolve_document(document, plan))
        return labelled

    def lessons(
        self,
        documents: Sequence[Document],
        own: Conventions,
        labelled: bool,
        splitter: PieceSplitter,
        student: ModelConfig,
        segment_words: int,
    ) -> Iterator[Lesson]:
        shown = shown_examples(documents, splitter, student, segment_words, own)
        for document, examples in tqdm(shown, "The teacher reads", len(documents), disable=None, leave=False):
            window, language = self.config.encoder.window, language_of(own.language)
            passages = list(cut_passages(document.sentences, self._engine.splitter, window, language))
            paths = list(map(self._path, passages))
            for wait in [
                self._submit(passage) for passage, path in zip(passages, paths, strict=True) if not path.exists()
            ]:
                wait()
            edges = np.cumsum([0, *(len(passage.words) for passage in passages)]).tolist()
            start = 0
            for example in examples:
                end = start + len(example.words)
                parts = zip(paths, edges, edges[1:], strict=False)
                stored = [(path, slice(max(start - a, 0), end - a)) for path, a, b in parts if a < end and start < b]
                yield Lesson(example, labelled, stored)
                start = end

    def _submit(self, passage: Passage, _dataset: int | None = None) -> Callable[[], Encoded]:
        path = self._path(passage)
        encoded = None if path.exists() else self._engine.submit(passage)

        def states() -> Encoded:
            if encoded:
                np.save(data := io.BytesIO(), encoded().states.astype(np.float16))
                replace_file(path, data.getvalue())
            return Encoded(_read(path))

        return states

    def _path(self, passage: Passage) -> Path:
        key = b"".join(window.pieces.tobytes() + window.owners.tobytes() for window in passage.windows)
        return self._store / f"{hashlib.md5(key, usedforsecurity=False).hexdigest()}.npy"
