"""From what the user has asked for to each document's plan: its language, its model and its conventions."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from corefcli.cast.corrections import Corrections
from corefcli.chunks import Gap, Resolving
from corefcli.config import Conventions
from corefcli.document import Document
from corefcli.errors import CorefError, InputError
from corefcli.files.lines import display_name
from corefcli.formats.format import ReadOptions
from corefcli.formats.reading import read_chunks
from corefcli.formats.registry import PROSE_FORMATS
from corefcli.language import ENGLISH, Language, language_of
from corefcli.language.identification import Identifier, identify
from corefcli.pipeline import provenance
from corefcli.pipeline.conventions import choose_conventions, dataset_name, find_dataset
from corefcli.pipeline.loading import Runner, Setup
from corefcli.pipeline.spooling import SpooledDocument, spool_documents
from corefcli.pipeline.stages import Plan

logger = logging.getLogger(__name__)

CHUNK_WORDS = 1000


@dataclass(frozen=True)
class Planner:
    setups: Sequence[Setup]  # a document gets the first that knows its language, and `dataset`
    runner: Runner = field(default_factory=Runner)
    dataset: str | None = None
    zeros: bool = True
    singletons: bool | None = None
    gold_mentions: bool = False
    corrections: Corrections | None = None
    language: Language | None = None  # of every document, instead of the one that is found
    reading: ReadOptions = field(default_factory=ReadOptions)  # only to be stated
    announces: bool = False  # whether each choice is told, once
    resolving: Resolving = field(default_factory=Resolving)  # only to be stated
    _announced: set[str] = field(default_factory=set, init=False)
    _identifier: Identifier = field(default_factory=Identifier, init=False)

    def __post_init__(self) -> None:
        if not self._candidates:
            known = dict.fromkeys(each.name for setup in self.setups for each in setup.config.datasets if each.name)
            choices = f"choose from {', '.join(known)}" if known else "leave out --dataset"
            raise CorefError(f"the model was not trained on a dataset named {self.dataset!r}; {choices}")

    @cached_property
    def _candidates(self) -> list[Setup]:
        return [each for each in self.setups if self.dataset is None or find_dataset(each.config, self.dataset)]

    @cached_property
    def made_with(self) -> list[dict[str, Any]]:
        """For each model that may be chosen, its part of a prediction's provenance."""
        choices = {
            "dataset": self.dataset,
            "language": self.language and self.language.code,
            "singletons": self.singletons,
            "zeros": None if self.zeros else False,
            "gold-mentions": self.gold_mentions or None,
            "from": self.reading.format,
            "encoding": None if self.reading.encoding == ReadOptions.encoding else self.reading.encoding,
            "text-field": self.reading.text_field,
            "min-probability": self.resolving.least_probability,
            "passages": self.resolving.passage_words,
            "edits": self.resolving.edits or None,
            "cast": self.corrections and self.corrections.checksum,
        }
        return [provenance.describe(setup, choices) for setup in self._candidates]

    def splitting(self, file: str, options: ReadOptions) -> ReadOptions:
        learnt = (word for each in self._candidates[0].config.datasets for word in each.abbreviations)
        abbreviations = tuple(learnt) if len(self._candidates[0].languages) == 1 else ()
        return replace(options, identify=partial(self.identify, file), anew=True, abbreviations=abbreviations)

    def identify(self, file: str, text: str) -> Language:
        """A model of one language, other than English, takes each text for its own."""
        widest = self._candidates[-1]
        if self.language:
            return self.language
        if widest.languages == {ENGLISH.code}:
            return identify(text)
        if len(widest.languages) == 1:
            return language_of(min(widest.languages))
        if named := find_dataset(widest.config, dataset_name(file)):
            return language_of(named.language)
        asked = find_dataset(widest.config, self.dataset)
        return self._identifier(text, language_of(asked.language) if asked else None)

    def read(self, path: Path, options: ReadOptions) -> Iterator[SpooledDocument | Gap]:
        """Gold mentions are wanted before the first sentence, so with them each document is held whole."""
        file, has_words, has_mentions = display_name(path), False, False
        options = replace(self.splitting(file, options), size=None if self.gold_mentions else CHUNK_WORDS)
        for item in spool_documents(read_chunks(path, options)):
            if self.gold_mentions and isinstance(item, SpooledDocument):
                document = item.first.document
                has_words, has_mentions = has_words or bool(item.words), has_mentions or bool(document.entities)
                if has_words and not has_mentions and document.source and document.source.format in PROSE_FORMATS:
                    raise InputError(file, None, "plain text has no mentions to cluster; leave out --gold-mentions")
            yield item
        if has_words and not has_mentions:
            logger.warning(
                "%s: no mention is marked, so none is clustered; leave out --gold-mentions to find them", file
            )

    def setup_for(self, document: Document) -> Setup:
        language, source = document.language, document.source
        for setup in self._candidates:
            if language is ENGLISH or setup.languages != {ENGLISH.code}:
                return setup
        remedy = "leave out --model to use the multilingual one, or insist with --language en"
        message = f"the text is in {language.name}, and this model knows only English; {remedy}"
        raise InputError(source.file, source.line, message) if source else CorefError(message)

    def plan(self, document: SpooledDocument) -> Plan:
        first = document.first.document
        setup, language = self.setup_for(first), first.language
        config = setup.options.applied_to(setup.config)
        named = find_dataset(config, self.dataset or dataset_name(first.source.file if first.source else ""))
        own = named or choose_conventions(config, language, document.sentences())
        made = {**self.made_with[self._candidates.index(setup)], "language": language.code, "conventions": own.name}
        self._announce(made, language)
        plan = Plan(partial(self.runner.resolve, setup), self._overridden(own), language, made, self.gold_mentions)
        return plan._replace(corrections=self.corrections, threshold=setup.options.threshold).with_passes_of(config)

    def _announce(self, made: dict[str, Any], language: Language) -> None:
        told = f"{language.name}, with the model {made['model']} and the conventions of {made['conventions']}"
        if self.announces and made["conventions"] and told not in self._announced:
            self._announced.add(told)
            logger.info("Reading %s; --language, --model and --dataset choose others.", told)

    def has_room(self, waiting: Sequence[SpooledDocument]) -> bool:
        return self.runner.has_room(len(waiting), sum(document.words for document in waiting))

    def _overridden(self, own: Conventions) -> Conventions:
        singletons = own.singletons or self.gold_mentions if self.singletons is None else self.singletons
        return replace(own, zeros=own.zeros and self.zeros, singletons=singletons)
