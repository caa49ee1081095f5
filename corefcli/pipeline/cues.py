"""Telling from its common words which of a model's datasets a text is most like."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice
from math import log

from corefcli.config import Conventions
from corefcli.document import Document, Sentence

OPENING_WORDS = 3000  # enough to get past a book's title page and contents

_CUES = 300  # from each dataset
_SMOOTHING = 2e-4  # added to each frequency, so that no one word decides
_MARGIN = 35.0  # in log-probability, by which another dataset must beat the last one in a very short text
_QUOTES = str.maketrans("“”‘’", "\"\"''")

Cues = tuple[tuple[str, float], ...]


def find_cues(datasets: Sequence[Sequence[Document]]) -> list[Cues]:
    """For each dataset, the log-frequencies of the same words: those that most documents of any dataset have."""
    texts = [[list(_folded(_words(document.sentences))) for document in documents] for documents in datasets]
    spreads = [Counter(word for text in own for word in dict.fromkeys(text)) for own in texts]
    vocabulary = sorted({word for spread in spreads for word, _ in spread.most_common(_CUES)})
    cues = []
    for own in texts:
        counts = Counter(word for text in own for word in text)
        total = sum(counts[word] for word in vocabulary) or 1
        cues.append(tuple((word, round(log(counts[word] / total + _SMOOTHING), 2)) for word in vocabulary))
    return cues


def opening_of(sentences: Iterable[Sentence]) -> list[str]:
    return list(islice(_words(sentences), OPENING_WORDS))


def most_alike(datasets: Sequence[Conventions], opening: Sequence[str]) -> Conventions:
    """By naive Bayes over the text's opening. A text that is too short to tell gets the last dataset."""
    counts, margin = Counter(_folded(opening)), _MARGIN * (1 - len(opening) / OPENING_WORDS)

    def evidence(dataset: Conventions) -> float:
        return sum(counts[word] * weight for word, weight in dataset.cues) + margin * (dataset is datasets[-1])

    return max((each for each in datasets if each.cues or each is datasets[-1]), key=evidence)


def _words(sentences: Iterable[Sentence]) -> Iterable[str]:
    return (word for sentence in sentences for word in sentence.words)


def _folded(words: Iterable[str]) -> Iterable[str]:
    return (word.lower().translate(_QUOTES) for word in words)
