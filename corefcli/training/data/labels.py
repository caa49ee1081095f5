"""Writing a document's speakers into its text, so that a model also learns chats, minutes and plays."""

from collections import Counter, defaultdict
from dataclasses import replace

from corefcli.document import Document, Entity, Mention, Sentence, Span
from corefcli.language import Language, Pronoun
from corefcli.meic.text.speakers import name_words


def can_be_labelled(document: Document) -> bool:
    """It must be a dialogue, in words that all stand in the text."""
    speakers = {sentence.speakers[0] for sentence in document.sentences if sentence.speakers}
    has_nodes = any(sentence.empty_nodes for sentence in document.sentences)
    return len(speakers - {None}) > 1 and not has_nodes and document.quotations is None


def with_turn_labels(document: Document, language: Language) -> Document:
    """Each change of speaker gets a label such as `Maria:`, which is a mention of the speaker's entity."""
    sentences: list[Sentence] = []
    positions: list[int] = []  # the new place of each word
    labels: dict[str, list[Mention]] = defaultdict(list)
    last, offset = None, 0
    for sentence in document.sentences:
        speaker = sentence.speakers[0] if sentence.speakers else None
        label = (*name_words(speaker), ":") if speaker and speaker != last else ()
        positions += range(offset + len(label), offset + len(label) + len(sentence.words))
        if speaker and label:
            labels[speaker].append(Mention((Span(offset, offset + len(label) - 1),)))
            words = label + sentence.words
            sentence = Sentence(words, (speaker,) * len(words), opens_paragraph=True)
        sentences.append(sentence)
        last, offset = speaker or last, offset + len(sentence.words)

    def moved(mention: Mention) -> Mention:
        return Mention(tuple(Span(positions[start], positions[end - 1] + 1) for start, end in mention.parts))

    entities = [replace(entity, mentions=tuple(map(moved, entity.mentions))) for entity in document.entities]
    owners = _entities_of_speakers(document, language)
    for speaker, mentions in labels.items():
        if (number := owners.get(speaker)) is None:
            entities.append(Entity(tuple(mentions)))
        else:
            entities[number] = replace(entities[number], mentions=(*entities[number].mentions, *mentions))
    return replace(document, sentences=tuple(sentences), entities=tuple(entities), source=None)


def _entities_of_speakers(document: Document, language: Language) -> dict[str, int]:
    """The entity that each speaker most often calls "I", or that has the speaker's name."""
    words = [word.lower() for sentence in document.sentences for word in sentence.words]
    speakers = [name for sentence in document.sentences for name in sentence.speakers or [None] * len(sentence.words)]
    by_name = {" ".join(name_words(speaker)).lower(): speaker for speaker in speakers if speaker}
    votes: dict[str, Counter[int]] = defaultdict(Counter)
    for number, entity in enumerate(document.entities):
        for start, end in (mention.span for mention in entity.mentions):
            text = " ".join(words[start:end])
            if speaker := speakers[start] if language.pronoun(text) is Pronoun.SPEAKER else by_name.get(text):
                votes[speaker][number] += 1
    return {speaker: own.most_common(1)[0][0] for speaker, own in votes.items()}
