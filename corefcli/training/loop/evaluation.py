"""Scoring a model on a dataset's dev documents, as a shared task would."""

from collections.abc import Sequence
from typing import NamedTuple

from corefcli.config import Conventions
from corefcli.document import Document
from corefcli.formats.annotated.corefud.heads import has_trees, with_heads, with_placeholders_moved
from corefcli.formats.annotated.zeros import remove_empty_nodes
from corefcli.language import language_of
from corefcli.pipeline.stages import Plan, resolve_document
from corefcli.resolving import Resolver
from corefcli.scoring import Match, Scores, Settings, score_documents


class DevSet(NamedTuple):
    documents: Sequence[Document]
    conventions: Conventions


def evaluate(resolver: Resolver, documents: Sequence[Document], conventions: Conventions) -> Scores:
    """By CorefUD's rules where the files have heads and trees, and otherwise by exact match. Zeros are predicted."""
    mentions = (mention for document in documents for entity in document.entities for mention in entity.mentions)
    official = any(map(has_trees, documents)) and all(m.head is not None for m in mentions)

    plan = Plan(resolver.resolve, conventions, language_of(conventions.language)).with_passes_of(resolver.config)

    def respond(key: Document) -> Document:
        given = remove_empty_nodes(key) if conventions.zeros else key
        response = resolve_document(given, plan)
        return with_heads(response) if official else response

    settings = Settings(Match.HEAD, False) if official else Settings(Match.EXACT, conventions.singletons)
    keys = map(with_placeholders_moved, documents) if official else documents
    return score_documents(((key, respond(key)) for key in keys), settings)
