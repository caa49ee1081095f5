"""What is done to a document's links once all of them are known, in order."""

from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager

from corefcli.cast.characters import Cast
from corefcli.cast.quotations import with_whole_quotations
from corefcli.cast.recasting import with_missed_names
from corefcli.cast.speakers import settle_speakers
from corefcli.config import ENGLISH
from corefcli.document import Link
from corefcli.language.entities import EntityTable
from corefcli.pipeline.links import LinkStore
from corefcli.pipeline.tasks import Task


@contextmanager
def run_passes(task: Task, found: Iterable[Link]) -> Iterator[tuple[LinkStore, EntityTable]]:
    request, sentences = task.request, task.document.sentences
    with closing(LinkStore(found)) as links:
        if request.quotations:
            links.rewrite(with_whole_quotations(links, sentences()))

        if request.mend_cast and task.document.words >= request.mend_from and task.conventions.language == ENGLISH:
            cast = Cast(links.as_clustered(), has_speakers=task.document.has_speakers)
            if not request.gold_mentions:
                links.rewrite(with_missed_names(links, sentences(), cast.aliases, links.free_entity()))
            first = links.free_entity()
            links.rewrite(cast.applied_to(links.as_clustered, first))
            if not task.document.has_speakers:
                links.rewrite(settle_speakers(links, sentences(), links.entity_table(), cast.narrator(first)))

        if corrections := request.corrections:
            table = links.entity_table()
            links.rewrite(
                with_missed_names(links, sentences(), corrections.aliases_to_find(table), links.free_entity())
            )
            first_corrected = links.free_entity()
            links.rewrite(corrections.applied_to(links.as_clustered, table, first_corrected))

        if not task.conventions.singletons:
            links.drop_singletons()

        table = links.entity_table()
        yield links, corrections.renamed(table, first_corrected) if corrections else table
