"""From what the user has asked for to each document's plan: its language, its model and its conventions."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from corefcli.cast.corrections import Corrections
from corefcli.chunks import Gap
from corefcli.config import Conventions
from corefcli.errors import InputError
from corefcli.files.lines import display_name
from corefcli.formats.format import ReadOptions
from corefcli.formats.reading import read_chunks
from corefcli.formats.registry import PROSE_FORMATS
from corefcli.language import language_of
from corefcli.pipeline.conventions import check_dataset, choose_conventions
from corefcli.pipeline.loading import Runner, Setup
from corefcli.pipeline.spooling import SpooledDocument, spool_documents
from corefcli.pipeline.stages import Plan

logger = logging.getLogger(__name__)

CHUNK_WORDS = 1000


@dataclass(frozen=True)
class Planner:
    setup: Setup
    runner: Runner = field(default_factory=Runner)
    dataset: str | None = None
    zeros: bool = True
    singletons: bool | None = None
    gold_mentions: bool = False
    corrections: Corrections | None = None
    announces: bool = False  # whether each choice is told, once
    _announced: set[str] = field(default_factory=set)

    def __post_init__(self) -> None:
        check_dataset(self.setup.config, self.dataset)

    def splitting(self, file: str, options: ReadOptions) -> ReadOptions:
        own = choose_conventions(self.setup.config, self.dataset, file, None)
        return replace(options, language=language_of(own.language), abbreviations=own.abbreviations)

    def read(self, path: Path, options: ReadOptions) -> Iterator[SpooledDocument | Gap]:
        """Gold mentions are wanted before the first sentence, so with them each document is held whole."""
        file, has_words, has_mentions = display_name(path), False, False
        options = replace(self.splitting(file, options), size=None if self.gold_mentions else CHUNK_WORDS)
        for item in spool_documents(read_chunks(path, options)):
            if self.gold_mentions and isinstance(item, SpooledDocument):
                document = item.first.document
                has_words, has_mentions = has_words or bool(item.words), has_mentions or bool(document.entities)
                if has_words and document.source and document.source.format in PROSE_FORMATS:
                    raise InputError(file, None, "plain text has no mentions to cluster; leave out --gold-mentions")
            yield item
        if has_words and not has_mentions:
            logger.warning(
                "%s: no mention is marked, so none is clustered; leave out --gold-mentions to find them", file
            )

    def plan(self, document: SpooledDocument) -> Plan:
        source, config = document.first.document.source, self.setup.options.applied_to(self.setup.config)
        own = choose_conventions(config, self.dataset, source.file if source else "", document.sentences())
        if own.name and own.name not in self._announced and self.announces:
            self._announced.add(own.name)
            logger.info("Following the conventions of %s; --dataset chooses others.", own.name)
        plan = Plan(partial(self.runner.resolve, self.setup), self._overridden(own), language_of(own.language))
        return plan._replace(gold_mentions=self.gold_mentions, corrections=self.corrections).with_passes_of(config)

    def has_room(self, waiting: Sequence[SpooledDocument]) -> bool:
        return self.runner.has_room(len(waiting), sum(document.words for document in waiting))

    def _overridden(self, own: Conventions) -> Conventions:
        singletons = own.singletons or self.gold_mentions if self.singletons is None else self.singletons
        return replace(own, zeros=own.zeros and self.zeros, singletons=singletons)
