"""Other tools' kinds of jsonlines: word pieces as in SpanBERT's files, and PreCo's mentions."""

from itertools import accumulate, groupby
from typing import Any

from corefcli.formats.annotated.jsonlines.record import BadRecord, Record
from corefcli.formats.annotated.jsonlines.syntax import ANNOTATION_KEY

_SPECIAL_PIECES = ("[CLS]", "[SEP]", "<s>", "</s>")
_PIECE_MARKS = ("##", "▁", "Ġ")
_CLUSTER_KEYS = ("clusters", "predicted_clusters", "mention_clusters")


class Pieces:
    """A record whose "sentences" are an encoder's windows. It is held whole."""

    def __init__(self, record: Record) -> None:
        try:
            pieces = [piece for window in record.items("sentences") for piece in window]
            speakers = [name for window in record.items("speakers") for name in window] or [None] * len(pieces)
            rows = list(zip(record.items("sentence_map"), record.items("subtoken_map"), pieces, speakers, strict=True))
            spelt = record.get("tokens") or ()
            self.sentences: list[tuple[list[str], list[str | None]]] = []
            numbers: dict[int, int] = {}
            for _, sentence in groupby((row for row in rows if row[2] not in _SPECIAL_PIECES), lambda row: row[0]):
                self.sentences.append(([], []))
                for number, group in groupby(sentence, lambda row: row[1]):
                    own, numbers[number] = list(group), len(numbers)
                    word = spelt[number] if len(spelt) == rows[-1][1] + 1 else "".join(_bare(row[2]) for row in own)
                    self.sentences[-1][0].append(str(word))
                    self.sentences[-1][1].append(own[0][3] and str(own[0][3]))
            self._words = [numbers.get(row[1], -1) for row in rows]
        except (TypeError, ValueError, LookupError, AttributeError):
            raise BadRecord("word pieces need a 'sentence_map' and a 'subtoken_map' with an item for each") from None

    def in_words(self, pair: Any) -> Any:
        fits = isinstance(pair, list) and all(type(index) is int and 0 <= index < len(self._words) for index in pair)
        return [self._words[index] for index in pair] if fits else pair


def has_pieces(record: Record) -> bool:
    opening = next(record.items("sentences"), None)
    is_window = isinstance(opening, list) and len(opening) > 2 and (opening[0], opening[-1]) == _SPECIAL_PIECES[:2]
    return "subtoken_map" in record.places or is_window


def _bare(piece: str) -> str:
    return next((piece.removeprefix(mark) for mark in _PIECE_MARKS if piece.startswith(mark)), piece)


def cluster_key(record: Record, as_response: bool) -> str:
    """Coreference under an unknown key is refused, as it would otherwise be read as none."""
    keys = (("predicted_clusters",) if as_response else ()) + _CLUSTER_KEYS
    if key := next((key for key in keys if key in record.places), None):
        return key
    for key in record.places:
        if ANNOTATION_KEY.search(key) and key not in ("names", "probabilities") and record.get(key):
            raise BadRecord(f"{key!r} seems to hold coreference in an unknown form; give it as 'clusters'")
    return "clusters"


class PrecoPlaces:
    """PreCo gives a mention as its sentence, its first word there, and the word after its last."""

    def __init__(self, record: Record) -> None:
        self._starts = list(accumulate(map(len, record.items("sentences")), initial=0))

    def in_words(self, triple: Any) -> Any:
        if not isinstance(triple, list) or len(triple) != 3 or not all(type(index) is int for index in triple):
            return triple
        sentence, start, end = triple
        is_known = 0 <= sentence < len(self._starts) - 1
        return [self._starts[sentence] + start, self._starts[sentence] + end - 1] if is_known else triple
