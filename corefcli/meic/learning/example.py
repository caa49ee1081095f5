"""One training document, or a segment of one, as the network takes it."""

from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass, field

from corefcli.language import ENGLISH, Language
from corefcli.meic.text.passages import Passage, Word
from corefcli.meic.text.spans import Site


@dataclass(frozen=True)
class Example:
    passages: list[Passage]
    entities: Mapping[Site, int]  # each gold mention's entity
    singletons: bool = True  # whether its dataset marks them
    has_empty_nodes: bool = False  # among its words; if not, its zeros are to be predicted
    dataset: int = 0  # an index into the model's datasets
    types: Mapping[Site, int] = field(default_factory=dict)  # indices into the model's entity types
    quotations: Mapping[Site, Hashable] = field(default_factory=dict)  # each one's speaker, or itself if it has none
    partial: bool = False  # only some mentions are marked, so only the links between them are learnt
    language: Language = ENGLISH

    @property
    def words(self) -> list[Word]:
        return [word for passage in self.passages for word in passage.words]

    def stretches(self) -> Iterator[slice]:
        """The words of each passage, with passages that share a sentence joined."""
        start = end = 0
        for passage in self.passages:
            end += len(passage.words)
            if passage.words[-1].words_left == 1:
                yield slice(start, end)
                start = end
