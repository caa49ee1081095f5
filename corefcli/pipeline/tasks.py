"""What is to be done with one document, and what a resolver sees of it."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

from corefcli.cast.corrections import Corrections
from corefcli.config import Conventions, LinkOptions, ModelConfig, SystemConfig
from corefcli.document import Text
from corefcli.pipeline.conventions import ConventionsOf, default_conventions
from corefcli.pipeline.spooling import SpooledDocument

# A model learns on documents up to this length. Within it, its own links are better than the passes' rules.
_LONG_WORDS = 5000


@dataclass(frozen=True)
class Request:
    """What the user has asked for, beyond the model and its limits."""

    conventions: ConventionsOf = default_conventions
    gold_mentions: bool = False  # whether the input's own mentions are clustered, instead of being found
    quotations: bool = False  # whether they are reported, with their speakers
    mend_cast: bool = False  # whether each character of an English text is gathered into one entity
    mend_from: int = 0  # the number of words from which on that is done
    corrections: Corrections | None = None  # the reader's own cast

    def suited_to(self, config: SystemConfig, options: LinkOptions) -> Self:
        """With the passes that go with a model. Those stored before the passes were added give what they gave."""
        if not isinstance(config, ModelConfig) or config.features < 2 or not config.dialogue:
            return self
        return replace(self, quotations=True, mend_cast=options.applied_to(config).recall, mend_from=_LONG_WORDS)


class Task(NamedTuple):
    document: SpooledDocument
    conventions: Conventions
    text: Text
    request: Request


def plan_task(document: SpooledDocument, request: Request) -> Task:
    first = document.first.document
    conventions = request.conventions(first.source.file if first.source else "", document.sentences())
    mentions = None
    if request.gold_mentions:
        found = (mention for entity in first.entities for mention in entity.mentions)
        # In the file's order, they would give away their entities.
        mentions = sorted(found, key=lambda mention: (mention.order, mention.parts))
    zeros = conventions.zeros and mentions is None and not any(each.empty_nodes for each in document.sentences())
    text = Text(document.sentences(), mentions, conventions.singletons, zeros, conventions.name)
    return Task(document, conventions, text, request)
