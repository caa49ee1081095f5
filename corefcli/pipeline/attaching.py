"""Giving each chunk of a document the links that start in it."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from corefcli.chunks import Chunk
from corefcli.document import Entity, Link, Mention, Speech
from corefcli.formats.annotated.corefud.nodes import with_enhanced_graph
from corefcli.formats.annotated.corefud.syntax import CorefudSource
from corefcli.formats.annotated.zeros import insert_empty_nodes
from corefcli.language.entities import EntityTable
from corefcli.pipeline.tasks import Task


def attach(task: Task, links: Iterable[Link], table: EntityTable) -> Iterator[Chunk]:
    links = iter(links)
    link, offset = next(links, None), 0
    for chunk in task.document.chunks():
        document, end = chunk.document, offset + chunk.document.word_count
        mentions: dict[str, list[Mention]] = {}
        quotations = []
        while link and link.mention.span.start < end:
            id, mention = str(link.entity), link.mention.shifted(-offset)
            if link.quotation:
                quotations.append(Speech(mention.span, id if id in table else None))
            else:
                mentions.setdefault(id, []).append(mention)
            link = next(links, None)
        document = document.with_entities(Entity(tuple(own), id, table[id].type) for id, own in mentions.items())
        if isinstance(document.source, CorefudSource) and task.conventions.zeros and task.text.mentions is None:
            document = replace(document, source=with_enhanced_graph(document.source))
        found = tuple(quotations) if task.request.quotations else None
        document = replace(document, conventions=task.conventions.name, quotations=found)
        yield chunk._replace(document=insert_empty_nodes(document), predicted=table)
        offset = end
