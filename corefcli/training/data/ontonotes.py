"""The CoNLL-2012 release of OntoNotes, whose tree holds each document up to four times, and three languages."""

import logging
import re
from collections.abc import Sequence
from pathlib import Path

logger = logging.getLogger(__name__)


def without_variants(files: Sequence[Path]) -> list[Path]:
    """Leave out skeletons, which have no words, and automatic parses of documents that have a gold one.

    Of a tree with English and other languages, only English is kept.
    """
    present = set(files)
    kept = [file for file in files if not re.search(r"_(gold|auto)_skel$", file.name) and not _has_gold(file, present)]
    others = {_language(file) for file in kept} - {None, "english"}
    if others and any(_language(file) == "english" for file in kept):
        logger.warning("only OntoNotes' English part is used; for another, put it in a tree of its own")
        return [file for file in kept if _language(file) not in others]
    return kept


def _has_gold(file: Path, files: set[Path]) -> bool:
    return "_auto_conll" in file.name and file.with_name(file.name.replace("_auto_conll", "_gold_conll")) in files


def _language(file: Path) -> str | None:
    match = re.search(r"/data/(arabic|chinese|english)/annotations/", file.as_posix())
    return match and match[1]
