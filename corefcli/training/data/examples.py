"""Documents to MEIC-DT's training examples."""

import logging
from collections import Counter
from collections.abc import Collection, Hashable, Iterator, Sequence
from dataclasses import replace

from corefcli.config import Conventions, ModelConfig
from corefcli.document import Document, Sentence
from corefcli.formats.annotated.fitting import main_part
from corefcli.formats.annotated.zeros import remove_empty_nodes
from corefcli.language import Language, Pronoun, language_of
from corefcli.meic.learning.example import Example
from corefcli.meic.memory.traits import Lexicon
from corefcli.meic.text.passages import cut_passages
from corefcli.meic.text.pieces import PieceSplitter
from corefcli.meic.text.spans import Site, find_quotations
from corefcli.training.data.labels import can_be_labelled, with_turn_labels

logger = logging.getLogger(__name__)


def build_examples(
    documents: Sequence[Document],
    splitter: PieceSplitter,
    config: ModelConfig,
    segment_words: int,
    conventions: Conventions | None = None,
) -> list[Example]:
    """One example for each document, or several for a long one."""
    shown = shown_examples(documents, splitter, config, segment_words, conventions)
    return [example for _, examples in shown for example in examples]


def shown_examples(
    documents: Sequence[Document],
    splitter: PieceSplitter,
    config: ModelConfig,
    segment_words: int,
    conventions: Conventions | None = None,
) -> Iterator[tuple[Document, list[Example]]]:
    """Each document as it is shown, with the examples that it is cut into. Mentions that cannot be learnt are counted.

    If zeros are predicted, a document with empty nodes is shown twice: as it is, and without them. Every second
    dialogue is shown with its speakers' names in the text.
    """
    own = conventions or Conventions()
    language = language_of(own.language)
    relations = config.zero_relations if own.zeros else ()
    dialogues = [index for index, document in enumerate(documents) if can_be_labelled(document)]
    labelled = set(dialogues[1::2] if config.context_features else ())
    skipped: Counter[str] = Counter()
    for index, document in enumerate(documents):
        forms = [(with_turn_labels(document, language) if index in labelled else document, skipped)]
        if relations and any(sentence.empty_nodes for sentence in document.sentences):
            forms.append((remove_empty_nodes(document), Counter()))
        for shown, counts in forms:
            examples = _examples_of(shown, splitter, config, segment_words, relations, counts, language)
            dataset = config.dataset_index(own.name)
            yield shown, [replace(each, singletons=own.singletons, dataset=dataset) for each in examples]
    if count := sum(len(m.parts) > 1 for document in documents for e in document.entities for m in e.mentions):
        logger.info("Discontinuous mentions, each learnt by the part with its head: %d.", count)
    report_skipped(skipped)


def build_partial_examples(
    documents: Sequence[Document], splitter: PieceSplitter, config: ModelConfig, segment_words: int
) -> list[Example]:
    """Short texts are joined until they fill a window. They follow the conventions of the model's last dataset."""
    room = config.encoder.window - len(splitter.prefix) - len(splitter.suffix)
    groups: list[list[Document]] = []
    language = language_of(config.datasets[-1].language)
    used = room
    for document in documents:
        passages = cut_passages(document.sentences, splitter, config.encoder.window, language)
        size = sum(int(passage.windows[0].sizes.sum()) for passage in passages)
        if used + size > room:
            groups.append([])
            used = 0
        groups[-1].append(document)
        used += size
    examples = (
        _examples_of(_joined(group), splitter, config, segment_words, (), Counter(), language) for group in groups
    )
    dataset = len(config.datasets) - 1
    return [replace(each, dataset=dataset, partial=True) for own in examples for each in own if each.entities]


def _joined(documents: Sequence[Document]) -> Document:
    sentences: list[Sentence] = []
    entities, offset = [], 0
    for document in documents:
        sentences += [replace(document.sentences[0], opens_paragraph=True), *document.sentences[1:]]
        for entity in document.entities:
            entities.append(replace(entity, mentions=tuple(mention.shifted(offset) for mention in entity.mentions)))
        offset += document.word_count
    return Document("", tuple(sentences), tuple(entities))


def _examples_of(
    document: Document,
    splitter: PieceSplitter,
    config: ModelConfig,
    segment_words: int,
    zero_relations: Collection[str],
    skipped: Counter[str],
    language: Language,
) -> Iterator[Example]:
    entities = _sites(document, zero_relations, skipped)
    has_empty_nodes = any(sentence.empty_nodes for sentence in document.sentences)
    numbers = {name: number for number, name in enumerate(config.entity_types)}
    types = [numbers.get(entity.type or "") for entity in document.entities]
    offset = 0
    for sentences in _segments(document.sentences, segment_words):
        end = offset + sum(len(sentence.words) for sentence in sentences)
        starting = {site: number for site, number in entities.items() if offset <= site.start < end}
        inside = {site.shifted(-offset): number for site, number in starting.items() if site.end <= end}
        skipped["cut by --segment-words"] += len(starting) - len(inside)
        example = Example(
            list(cut_passages(sentences, splitter, config.encoder.window, language)),
            inside,
            has_empty_nodes=has_empty_nodes,
            types={site: kind for site, number in inside.items() if (kind := types[number]) is not None},
            language=language,
        )
        yield (
            replace(example, quotations=_speakers(example, document, offset, config)) if config.quotations else example
        )
        offset = end


def _speakers(example: Example, document: Document, offset: int, config: ModelConfig) -> dict[Site, Hashable]:
    """Where a corpus names no speakers of quotations, those of the quotations with an "I" are known."""
    words, kinds = example.words, Lexicon.of(config, example.language).kinds
    found = (site.shifted(own.start) for own in example.stretches() for site in find_quotations(words[own]))
    numbers = {entity.id: number for number, entity in enumerate(document.entities)}
    speakers: dict[Site, Hashable] = {}
    for site in found:
        if document.quotations is not None:
            marked = (
                speaker for span, speaker, *_ in document.quotations if span.start <= offset + site.start < span.end
            )
            speakers[site] = next((numbers[speaker] for speaker in marked if speaker is not None), site)
            continue
        for position in range(site.start, site.end):
            speaker = example.entities.get(Site(position, position + 1))
            if speaker is not None and kinds.get(words[position].text.lower()) == Pronoun.SPEAKER:
                speakers.setdefault(site, speaker)
    return speakers


def report_skipped(skipped: Counter[str]) -> None:
    if skipped.total():
        logger.warning("training skips mentions: %s", ", ".join(f"{n} {why}" for why, n in skipped.items() if n))


def _sites(document: Document, zero_relations: Collection[str], skipped: Counter[str]) -> dict[Site, int]:
    """Each mention's entity. Where a discontinuous mention's part is another mention, the whole one has it."""
    sentence_of = [number for number, sentence in enumerate(document.sentences) for _ in sentence.words]
    numbered = [(mention, number) for number, entity in enumerate(document.entities) for mention in entity.mentions]
    entities: dict[Site, int] = {}
    for mention, number in sorted(numbered, key=lambda item: len(item[0].parts) > 1):
        site = Site(*main_part(mention.parts, mention.head), mention.zero)
        if sentence_of[site.start] != sentence_of[site.end - 1]:
            skipped["crossing a sentence end"] += 1
        elif site in entities:
            skipped["repeated"] += 1
        elif not site.zero or site.zero in zero_relations:
            entities[site] = number
    return entities


def _segments(sentences: Sequence[Sentence], limit: int) -> Iterator[list[Sentence]]:
    segment: list[Sentence] = []
    size = 0
    for sentence in sentences:
        # Some files mark no sentences, so one may be longer than the limit by itself.
        for start in range(0, len(sentence.words), limit):
            part = sentence.select(range(len(sentence.words))[start : start + limit])
            if size + len(part.words) > limit:
                yield segment
                segment, size = [], 0
            segment.append(part)
            size += len(part.words)
    if segment:
        yield segment
