"""Correcting the cast of a document that already has its entities, with no model."""

from collections.abc import Iterator

from corefcli.cast.corrections import Corrections
from corefcli.cast.quotations import NOBODY
from corefcli.chunks import Chunk
from corefcli.config import Conventions
from corefcli.document import Document, Link, Mention
from corefcli.language.entities import Describer
from corefcli.pipeline.spooling import SpooledDocument
from corefcli.pipeline.stages import resolve_documents
from corefcli.pipeline.tasks import Request


def revise(chunk: Chunk, corrections: Corrections) -> Iterator[Chunk]:
    """`chunk` is a whole document. Its own links stand in for those of a resolver."""
    document = chunk.document
    conventions = Conventions(document.conventions)
    request = Request(lambda *_: conventions, quotations=document.quotations is not None, corrections=corrections)
    return resolve_documents([SpooledDocument(chunk)], lambda _: iter([_links_of(document)]), request)


def _links_of(document: Document) -> list[Link]:
    describer, links = Describer(document), []
    for number, entity in enumerate(document.entities):
        for mention in entity.mentions:
            words, pronoun, _ = describer.evidence(mention)
            links.append(Link(mention, number, mention.probability, words, pronoun, entity.type))
    numbers = {entity.id: number for number, entity in enumerate(document.entities)}
    for span, speaker in document.quotations or ():
        links.append(Link(Mention((span,)), numbers.get(speaker or "", NOBODY), None, "", True, quotation=True))
    return sorted(links, key=lambda link: link.mention.order)
