"""What a model takes from its training data before it learns: languages, conventions, pronouns and zeros."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from corefcli.config import Conventions, Genre, ModelConfig, SystemConfig
from corefcli.document import Document, Sentence
from corefcli.formats.annotated.zeros import remove_empty_nodes
from corefcli.formats.reading import sample_of
from corefcli.language import ENGLISH, Language, Pronoun, language_of
from corefcli.language.genre import is_fiction
from corefcli.language.identification import UNKNOWN, identify
from corefcli.pipeline.cues import find_cues, opening_of
from corefcli.training.data.corpus import Corpus

# Corpora that do not mark singletons still have a few, left by annotators' slips.
_SINGLETON_SHARE = 0.05
_SAMPLED = 40  # documents, which show a dataset's language and kind
_MOST_RELATIONS = 16
_MOST_TYPES = 32
_COVERED_SHARE, _MOST_SPAN_WORDS = 0.995, 80
_LEAST_ENTITIES = 4  # that an untagged word must stand for to count as a pronoun


def adapt(
    model: SystemConfig, datasets: Mapping[str, Corpus], language: str | None, longer_spans: bool
) -> SystemConfig:
    """`language` overrides what the datasets' names and words show. A model that has learnt before loses nothing."""
    conventions = [each for each in model.datasets if each.name and each.name not in datasets]
    conventions = [replace(each, cues=()) for each in conventions]  # they are followed only if asked for by name
    relations: Counter[str] = Counter()
    pronouns: dict[str, int] = {}
    for name, corpus in datasets.items():
        # CorefGen reads empty nodes as words, and predicts none.
        zeros = _zero_relations(corpus.train if isinstance(model, ModelConfig) else ())
        relations += zeros
        code = language or _language(name, corpus.train)
        abbreviations = () if code == ENGLISH.code else _abbreviations(corpus.train)
        conventions.append(Conventions(name, code, marks_singletons(corpus.train), bool(zeros), None, abbreviations))
        pronouns = _pronouns(corpus.train, code) | pronouns
    inherited, own = conventions[: -len(datasets)], conventions[-len(datasets) :]
    documents = [document for corpus in datasets.values() for document in corpus.train]
    plain_english = any(each.language == ENGLISH.code and not is_tagged(datasets[each.name].train) for each in own)
    keeps_lists = plain_english or bool(model.datasets[-1].name)
    if isinstance(model, ModelConfig) and len(own) > 1:
        cues = find_cues([corpus.train for corpus in datasets.values()])
        own = [replace(each, cues=found) for each, found in zip(own, cues, strict=True)]
    if isinstance(model, ModelConfig) and len({each.language for each in conventions}) > 1:
        kinds = {each.name: each.genre for each in model.datasets if each.genre}
        own = [
            replace(each, genre=kinds.get(each.name) or _genre(datasets[each.name].train, language_of(each.language)))
            for each in own
        ]
    model = replace(
        model,
        datasets=(*inherited, *own),
        pronouns=_extended(model.pronouns if keeps_lists else (), pronouns),
    )
    if not isinstance(model, ModelConfig):
        return model
    classes = model.pronoun_classes if keeps_lists and model.pronoun_classes else ((),) * max(Pronoun)
    types = Counter(entity.type for document in documents for entity in document.entities if entity.type)
    return replace(
        model,
        zero_relations=_extended(model.zero_relations, dict(relations.most_common(_MOST_RELATIONS))),
        # English has full lists, which give the same result whether or not the input has tags.
        pronoun_tags=model.pronoun_tags
        or (is_tagged(documents) and any(each.language != ENGLISH.code for each in own)),
        pronoun_classes=tuple(
            _extended(listed, (word for word, found in pronouns.items() if found == kind))
            for kind, listed in enumerate(classes, 1)
        ),
        max_span_words=max(model.max_span_words, _covering_length(documents) if longer_spans else 0),
        entity_types=_extended(model.entity_types, dict(types.most_common(_MOST_TYPES))),
        quotations=model.quotations or (model.context_features and any(each.quotations for each in documents)),
    )


def _extended(known: Sequence[str], found: Iterable[str]) -> tuple[str, ...]:
    """The known ones keep their places, which weights may depend on."""
    return (*known, *sorted(set(found).difference(known)))


def marks_singletons(documents: Iterable[Document]) -> bool:
    sizes = [len(entity.mentions) for document in documents for entity in document.entities]
    return sizes.count(1) > _SINGLETON_SHARE * len(sizes)


def is_tagged(documents: Iterable[Document]) -> bool:
    return any(sentence.pronouns is not None for sentence in _sentences(documents))


def _sentences(documents: Iterable[Document]) -> Iterator[Sentence]:
    return (sentence for document in documents for sentence in document.sentences)


def _language(name: str, documents: Sequence[Document]) -> str:
    """A name such as es_ancora says which language it is, unless the words are English."""
    found = Counter(identify(sample_of(each.sentences), language_of(UNKNOWN)).code for each in documents[:_SAMPLED])
    code = max(found, key=lambda each: (each != UNKNOWN, found[each]), default=UNKNOWN)
    if named := re.match(r"([a-z]{2,3})_", name):
        return code if code == ENGLISH.code else named[1]
    return ENGLISH.code if code == UNKNOWN else code


def _genre(documents: Sequence[Document], language: Language) -> Genre:
    votes = [is_fiction(opening_of(each.sentences), language) for each in documents[:: len(documents) // _SAMPLED + 1]]
    return Genre.FICTION if 2 * sum(votes) > len(votes) else Genre.OTHER


def _abbreviations(documents: Sequence[Document]) -> tuple[str, ...]:
    """Words that the corpus writes with their full stop more often than without."""
    counts = Counter(word.lower() for sentence in _sentences(documents) for word in sentence.words)
    stems = (word[:-1] for word in counts if word.endswith(".") and word[:-1].isalpha())
    return tuple(sorted(stem for stem in stems if counts[stem + "."] > counts[stem]))


def _zero_relations(documents: Sequence[Document]) -> Counter[str]:
    with_nodes = (document for document in documents if any(sentence.empty_nodes for sentence in document.sentences))
    entities = (entity for document in map(remove_empty_nodes, with_nodes) for entity in document.entities)
    return Counter(mention.zero for entity in entities for mention in entity.mentions if mention.zero)


def _covering_length(documents: Sequence[Document]) -> int:
    lengths = [m.span.end - m.span.start for document in documents for e in document.entities for m in e.mentions]
    return min(int(np.quantile(lengths, _COVERED_SHARE, method="higher")), _MOST_SPAN_WORDS)


def _pronouns(documents: Sequence[Document], language: str) -> dict[str, int]:
    """The words that are pronouns when they are a whole mention, each with its commonest `Pronoun`.

    With no tags, those count that stand for several entities, mostly in lower case and seldom as a first mention.
    A language whose file lists them needs no such guess.
    """
    tagged = is_tagged(documents)
    if not tagged and language_of(language).pronouns:
        return {}
    votes: dict[str, Counter[Pronoun | None]] = defaultdict(Counter)
    entities: Counter[str] = Counter()
    for document in documents:
        places = [(sentence, index) for sentence in document.sentences for index in range(len(sentence.words))]
        for entity in document.entities:
            spans = [mention.span for mention in entity.mentions]
            first, forms = min(spans), set()
            for span in spans:
                sentence, index = places[span.start]
                if span.end - span.start == 1 and index not in sentence.empty_nodes:
                    word = sentence.words[index]
                    if sentence.pronouns is not None:
                        votes[word.lower()][sentence.pronouns.get(index)] += 1
                    elif not tagged and (index or word.islower()):  # a sentence's first capital says nothing
                        votes[word.lower()][Pronoun.OTHER if word == word.lower() and span != first else None] += 1
                    forms.add(word.lower())
            entities.update(forms)
    return {
        word: max((kind for kind in own if kind is not None), key=own.__getitem__)
        for word, own in votes.items()
        if 2 * own[None] < own.total() and (tagged or entities[word] >= _LEAST_ENTITIES)
    }
