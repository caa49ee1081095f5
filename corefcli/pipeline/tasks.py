"""What is to be done with one document, and what a resolver sees of it."""

from dataclasses import dataclass
from typing import NamedTuple

from corefcli.config import Conventions
from corefcli.document import Text
from corefcli.pipeline.conventions import ConventionsOf, default_conventions
from corefcli.pipeline.spooling import SpooledDocument


@dataclass(frozen=True)
class Request:
    """What the user has asked for, beyond the model and its limits."""

    conventions: ConventionsOf = default_conventions
    gold_mentions: bool = False  # whether the input's own mentions are clustered, instead of being found


class Task(NamedTuple):
    document: SpooledDocument
    conventions: Conventions
    text: Text


def plan_task(document: SpooledDocument, request: Request) -> Task:
    first = document.first.document
    conventions = request.conventions(first.source.file if first.source else "", document.sentences())
    mentions = None
    if request.gold_mentions:
        found = (mention for entity in first.entities for mention in entity.mentions)
        # In the file's order, they would give away their entities.
        mentions = sorted(found, key=lambda mention: (mention.order, mention.parts))
    zeros = conventions.zeros and mentions is None and not any(each.empty_nodes for each in document.sentences())
    return Task(
        document, conventions, Text(document.sentences(), mentions, conventions.singletons, zeros, conventions.name)
    )
