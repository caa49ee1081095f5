"""From the paths that the user gave to named datasets, each with a split of its own."""

import logging
import os
import re
from collections.abc import Sequence
from pathlib import Path

from corefcli.errors import CorefError
from corefcli.formats.folders import find_files
from corefcli.formats.suffixes import stem_of
from corefcli.pipeline.conventions import dataset_name
from corefcli.training.data.corpus import Corpus, load_corpus, role_of
from corefcli.training.data.ontonotes import without_variants

logger = logging.getLogger(__name__)


def load_datasets(data: Sequence[Path], dev: Sequence[Path], seed: int, encoding: str = "utf-8") -> dict[str, Corpus]:
    """Each path is a dataset, or holds several whose files are named as CorefUD's are. `NAME=PATH` names one."""
    found: dict[str, tuple[Path, list[Path] | None]] = {}
    for given, path in map(split_name, data):
        groups = _groups(path)
        if given and len(groups) > 1:
            raise CorefError(f"{path} holds several datasets ({', '.join(groups)}), so it cannot be named {given}")
        for own, files in groups.items():
            name = given or own
            if name in found:
                raise CorefError(f"{found[name][0]} and {path} both hold a dataset named {name}; give one as NAME=PATH")
            found[name] = path, files
    dev_of: dict[str, Path] = {}
    for given, path in map(split_name, dev):
        name = given or (min(found) if len(found) == 1 else _name(path))
        if name not in found:
            raise CorefError(
                f"--dev {path} is named after none of the datasets ({', '.join(found)}); give it as NAME=PATH"
            )
        if dev_of.setdefault(name, path) != path:
            raise CorefError(f"--dev is given twice for {name}; put the files in one folder")
    return {name: load_corpus(path, dev_of.get(name), seed, encoding, files) for name, (path, files) in found.items()}


def split_name(argument: Path | str) -> tuple[str | None, Path]:
    named = None if os.path.lexists(argument) else re.fullmatch(r"([\w.-]+)=(.+)", str(argument))
    return (named[1], Path(named[2]).expanduser()) if named else (None, Path(argument))


def _groups(path: Path) -> dict[str, list[Path] | None]:
    if not path.is_dir():
        return {_name(path): None}
    files = without_variants(find_files(path))
    roles = {file: role_of(file.relative_to(path).parts) for file in files}
    # A name alone proves little: LitBank or OntoNotes may have a file such as my_story-2.conll.
    trained = sorted({name for file in files if roles[file] == "train" and (name := dataset_name(file))})
    if not trained or not all(dataset_name(file) for file in files if roles[file] == "train"):
        return {_name(path): files}
    if others := [file for file in files if dataset_name(file) not in trained]:
        if len(trained) == 1 and not any(map(dataset_name, others)):
            return {trained[0]: files}
        logger.warning("%d files such as %s belong to no dataset with a training file", len(others), others[0])
    return {name: [file for file in files if dataset_name(file) == name] for name in trained}


def _name(path: Path) -> str:
    return dataset_name(path) or (path.resolve().name if path.is_dir() else stem_of(path))
