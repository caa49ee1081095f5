"""What is done with one document. The commands, the API, `profile` and training's dev scores all take these steps."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from typing import Any, NamedTuple, Self

from corefcli.cast.anchoring import anchor_pronouns
from corefcli.cast.answering import find_answerers
from corefcli.cast.characters import gather_characters
from corefcli.cast.corrections import Corrections
from corefcli.cast.epithets import find_described
from corefcli.cast.groups import find_members, link_pairs, part_groups
from corefcli.cast.kin import find_kin
from corefcli.cast.quotations import find_quotations, with_whole_quotations
from corefcli.cast.scenes import cut_scenes
from corefcli.cast.speakers import settle_speakers
from corefcli.chunks import Chunk
from corefcli.config import Conventions, ModelConfig, SystemConfig
from corefcli.describing import Describer, joins_in
from corefcli.document import Decision, Document, Entity, EntityTable, Link, Mention, Relation, Span, Text
from corefcli.formats.annotated.corefud.nodes import with_enhanced_graph
from corefcli.formats.annotated.corefud.syntax import CorefudSource
from corefcli.formats.annotated.zeros import insert_empty_nodes
from corefcli.language import ENGLISH, Language
from corefcli.pipeline.spooling import SpooledDocument
from corefcli.result import Result

# A model learns on documents up to this length. Within it, its own links are better than the passes' rules.
_LONG_WORDS = 5000


class Plan(NamedTuple):
    resolve: Callable[[Text], Iterable[Decision]]
    conventions: Conventions = Conventions()
    language: Language = ENGLISH
    provenance: Mapping[str, Any] | None = None
    gold_mentions: bool = False  # whether the input's own mentions are clustered, instead of being found
    quotations: bool = False  # whether they are reported, with their speakers
    cast_from: int | None = None  # the number of words from which on each character is gathered into one entity
    corrections: Corrections | None = None  # the reader's own cast
    threshold: float | None = None  # the user's, which a new speaker in a short text has to pass too

    def with_passes_of(self, config: SystemConfig) -> Self:
        if not isinstance(config, ModelConfig) or not config.dialogue:
            return self
        return self._replace(quotations=True, cast_from=_LONG_WORDS if config.recall else None)


class Task(NamedTuple):
    document: SpooledDocument
    plan: Plan
    decisions: Iterable[Decision]  # which the resolver may still be making


def begin(document: SpooledDocument, plan: Plan) -> Task:
    conventions, mentions = plan.conventions, None
    if plan.gold_mentions:  # in the file's order, they would give away their entities
        found = (mention for entity in document.first.document.entities for mention in entity.mentions)
        mentions = sorted(found, key=lambda mention: (mention.order, mention.parts))
    zeros = conventions.zeros and mentions is None and not any(each.empty_nodes for each in document.sentences())
    text = Text(document.sentences(), mentions, conventions.singletons, zeros, conventions.name, plan.language)
    return Task(document, plan, plan.resolve(text))


class Revised(NamedTuple):
    result: Result
    entities: EntityTable
    relations: Sequence[Relation]  # in the order of the text


@contextmanager
def gathered(task: Task) -> Iterator[Result]:
    """Wait for all of the resolver's decisions, and run the passes that come before the choice of speakers."""
    document, plan = task.document, task.plan
    language = plan.language.in_text(each.words for each in document.sentences())
    joins = joins_in(chunk.document for chunk in document.chunks())
    with closing(Result(task.decisions, language, joins)) as result:
        if plan.quotations:
            result.rewrite(with_whole_quotations(result, find_quotations(document.sentences(), plan.language)))
        if plan.cast_from is not None:
            # A corpus's own words get only the mentions that its conventions have.
            link_pairs(result, document.sentences(), not plan.gold_mentions and bool(document.first.document.layout))
        if plan.cast_from is not None and document.words >= plan.cast_from:
            result.rewrite(part_groups(result))
            gather_characters(result, document.sentences, document.has_speakers, not plan.gold_mentions)
            result.rewrite(anchor_pronouns(result, result.entities(), language))
            table = result.entities()
            result.merge(find_described(result, table))
            result.merge(find_answerers(cut_scenes(result, document.sentences(), language), table, language))
        yield result


@contextmanager
def revise(task: Task) -> Iterator[Revised]:
    """Run all the passes."""
    document, plan = task.document, task.plan
    with gathered(task) as result:
        if plan.cast_from is not None and not document.has_speakers and result.count_quotations():
            result.rewrite(
                settle_speakers(result, document.sentences(), document.words >= plan.cast_from, plan.threshold)
            )
            if document.words >= plan.cast_from:
                result.move(find_kin(result, result.entities(), result.language))
        if plan.quotations and not plan.gold_mentions:
            result.drop_verbs()
        corrections = plan.corrections and plan.corrections.of(document.first.document)
        if corrections:
            corrections.apply(result, document.sentences(), document.first.document.corrected)
        if not plan.conventions.singletons:
            result.drop_singletons()
        table = corrections.renamed(result.entities()) if corrections else result.entities()
        yield Revised(result, table, list(find_members(result, table)) if plan.cast_from is not None else ())


def attach(task: Task, revised: Revised) -> Iterator[Chunk]:
    """The document's chunks, each with the mentions and quotations that start in it."""
    plan, decisions, entities = task.plan, iter(revised.result), revised.entities
    item, offset = next(decisions, None), 0
    for chunk in task.document.chunks():
        document, end = chunk.document, offset + chunk.document.word_count
        mentions: dict[str, list[Mention]] = {}
        quotations = []
        while item and item.span.start < end:
            if isinstance(item, Link):
                mentions.setdefault(item.entity, []).append(item.mention.shifted(-offset))
            else:
                span = Span(item.span.start - offset, item.span.end - offset)
                quotations.append(item._replace(span=span).mapped(lambda id: id if id in entities else None))
            item = next(decisions, None)
        document = document.with_entities(replace(entities[id], mentions=tuple(own)) for id, own in mentions.items())
        if isinstance(document.source, CorefudSource) and plan.conventions.zeros and not plan.gold_mentions:
            document = replace(document, source=with_enhanced_graph(document.source))
        found = tuple(quotations) if plan.quotations else None
        stated = (
            each._replace(position=each.position - offset)
            for each in revised.relations
            if offset <= each.position < end
        )
        document = replace(document, language=plan.language, relations=tuple(stated))
        document = replace(document, conventions=plan.conventions.name, provenance=plan.provenance, quotations=found)
        yield chunk._replace(document=insert_empty_nodes(document), predicted=entities)
        offset = end


def finish(task: Task) -> Chunk:
    """For a document that is one chunk."""
    with revise(task) as revised:
        (chunk,) = attach(task, revised)
    return chunk


def resolve_document(document: Document, plan: Plan) -> Document:
    return finish(begin(SpooledDocument(Chunk(document)), plan)).document


def corrected(chunk: Chunk, corrections: Corrections) -> Chunk:
    """A whole document, whose own entities stand in for those of a resolver."""
    document, describer = chunk.document, Describer(chunk.document)
    links: list[Decision] = [
        describer.link(mention, entity) for entity in document.entities for mention in entity.mentions
    ]
    decisions = sorted(links + list(document.quotations or ()), key=lambda each: (each.span.start, -each.span.end))
    plan = Plan(lambda _: decisions, Conventions(document.conventions), document.language, corrections=corrections)
    done = finish(begin(SpooledDocument(chunk), plan._replace(quotations=document.quotations is not None)))
    old = {id: row for id, row in chunk.table().items() if row.is_renamed or row.in_cast is not None}
    table = {id: _as_before(row, old[id]) if id in old else row for id, row in done.table().items()}
    return done._replace(document=done.document.as_revision_of(document), predicted=table)


def _as_before(now: Entity, then: Entity) -> Entity:
    """What an earlier table said of a character still holds."""
    in_cast = then.in_cast if now.in_cast is None else now.in_cast
    return replace(now, name=then.name, pronouns=then.pronouns, is_renamed=then.is_renamed, in_cast=in_cast)
