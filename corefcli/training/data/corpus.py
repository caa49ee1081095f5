"""Which documents to learn from, and which to judge the model by."""

import hashlib
import logging
import random
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from corefcli.document import Document
from corefcli.errors import InputError
from corefcli.formats.folders import find_files
from corefcli.formats.reading import read_documents
from corefcli.training.data.litbank import fold_0_role, with_layers

logger = logging.getLogger(__name__)

_ROLES = {
    **dict.fromkeys(["train", "training"], "train"),
    **dict.fromkeys(["dev", "devel", "development", "minidev", "val", "valid", "validation"], "dev"),
    **dict.fromkeys(["test", "minitest"], "test"),
}
_DEV_SHARE = 0.1


@dataclass(frozen=True)
class Corpus:
    """One dataset."""

    train: list[Document]
    dev: list[Document]
    method: str  # how they were told apart, in words
    partial: Sequence[Document] = ()  # more text for training, in which only some mentions are marked
    unlabelled: Sequence[Document] = ()  # and more that a teacher is to label


def digest(corpora: Sequence[Corpus]) -> str:
    """Changes with the words or the annotation, and not with where the files are."""
    digest = hashlib.sha256()
    for corpus in corpora:
        digest.update(b"%d" % len(corpus.train))
        for document in (*corpus.train, *corpus.dev, *corpus.partial, *corpus.unlabelled):
            spans = [[[tuple(part) for part in m.parts] for m in entity.mentions] for entity in document.entities]
            digest.update(ascii(([sentence.words for sentence in document.sentences], spans)).encode())
    return digest.hexdigest()[:16]


def load_corpus(
    data: Path, dev_data: Path | None, seed: int, encoding: str = "utf-8", files: Sequence[Path] | None = None
) -> Corpus:
    """`files` are those of the folder `data` that belong to the dataset; by default, all."""
    train, dev, method = _split(data, files, encoding)
    if dev_data is not None:
        dev = _read([dev_data], encoding)
        method += "; dev from --dev"
        _require_annotation(dev, dev_data, "dev")
    elif dev and not any(document.entities for document in dev):
        logger.warning("the dev documents have no annotation, so they are not used")
        dev = []
    _require_annotation(train, data, "training")

    if dev:
        held_out = {_text(document) for document in dev}
        distinct = [document for document in train if _text(document) not in held_out]
        if not any(document.entities for document in distinct):
            logger.warning("the dev documents are the training documents, so dev scores will flatter the model")
        elif len(distinct) < len(train):
            logger.warning("%d training documents are dev documents too, and are left out", len(train) - len(distinct))
            train = distinct
        return Corpus(train, dev, method)
    return _hold_out(train, seed, method)


def _split(data: Path, files: Sequence[Path] | None, encoding: str) -> tuple[list[Document], list[Document], str]:
    """The training and dev documents that the data itself sets apart. Of test files, only the words are used."""
    by_role: dict[str | None, list[Path]] = {"train": [], "dev": [], "test": [], None: []}
    if data.is_dir():
        for file in find_files(data) if files is None else files:
            by_role["test" if data.resolve().name == "test" else role_of(file.relative_to(data).parts)].append(file)
    else:
        by_role["test" if role_of([data.name]) == "test" and data.exists() else None].append(data)

    unmarked = by_role.pop(None)
    if any(by_role.values()):
        if by_role["train"] and unmarked:
            logger.warning("%d files such as %s are named neither train, dev nor test", len(unmarked), unmarked[0])
        if not by_role["train"] and not unmarked:
            raise InputError(str(data), None, "holds only dev or test files, by their names; give training files")
        method = f"split by file names; {len(by_role['test'])} test files left out"
        train = _without_tested(_read(by_role["train"] or unmarked, encoding), by_role["test"], encoding)
        return train, _read(by_role["dev"], encoding), method

    documents = _read(unmarked, encoding)
    roles = [fold_0_role(document) for document in documents]
    if not any(roles):
        return documents, [], "no split in the file names"
    train = [document for document, role in zip(documents, roles, strict=True) if role in ("train", None)]
    dev = [document for document, role in zip(documents, roles, strict=True) if role == "dev"]
    if not train:
        raise InputError(
            str(data),
            None,
            "holds only dev or test documents of LitBank's fold 0; for another fold, use a train/ folder",
        )
    return train, dev, f"LitBank, standard fold 0; {roles.count('test')} test documents left out"


def _without_tested(train: list[Document], files: Iterable[Path], encoding: str) -> list[Document]:
    tested: set[tuple[str, ...]] = set()
    for file in files:
        with suppress(InputError):  # it is for `score` to refuse
            tested.update(map(_text, read_documents(file, encoding=encoding)))
    distinct = [document for document in train if _text(document) not in tested]
    if not distinct and train:
        logger.warning("the test documents are the training documents, so test scores will flatter the model")
    elif len(distinct) < len(train):
        logger.warning("%d training documents are test documents too, and are left out", len(train) - len(distinct))
    return distinct or train


def role_of(names: Iterable[str]) -> str | None:
    """The outermost name with a role decides, so that train/driving_test.conll is for training."""
    for name in names:
        roles = [_ROLES[word] for word in re.findall(r"[a-z]+", name.lower()) if word in _ROLES]
        if roles:
            return "test" if "test" in roles else roles[-1]
    return None


def _read(paths: Iterable[Path], encoding: str) -> list[Document]:
    documents = (document for path in paths for document in read_documents(path, encoding=encoding))
    return [with_layers(document) for document in documents if document.word_count]


def _text(document: Document) -> tuple[str, ...]:
    """A shared task's test files may lack the empty nodes."""
    return tuple(w for own in document.sentences for n, w in enumerate(own.words) if n not in own.empty_nodes)


def _require_annotation(documents: Sequence[Document], path: Path, role: str) -> None:
    if not documents:
        raise InputError(str(path), None, f"holds no {role} documents; give CoNLL-2012, CorefUD or jsonlines files")
    if not any(document.entities for document in documents):
        raise InputError(str(path), None, f"the {role} documents have no coreference annotation; give annotated files")


def _hold_out(documents: list[Document], seed: int, method: str) -> Corpus:
    # The parts of one text stay together, and each side gets some annotation.
    names = list(dict.fromkeys(_name(document) for document in documents if document.entities))
    if len(names) < 2:
        logger.warning("one annotated text cannot be split, so dev scores are on the training data; add --dev")
        return Corpus(documents, documents, f"{method}; dev is the training data")
    held_out = set(random.Random(seed).sample(names, max(1, round(_DEV_SHARE * len(names)))))
    return Corpus(
        [document for document in documents if _name(document) not in held_out],
        [document for document in documents if _name(document) in held_out],
        f"{method}; dev is a random tenth of the documents, by seed {seed}",
    )


def _name(document: Document) -> tuple[str, str]:
    return document.source.file if document.source else "", document.name
