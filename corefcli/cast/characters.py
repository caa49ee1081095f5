"""The pass that gives each character of a document one entity."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from corefcli.cast.grouping import Grouping
from corefcli.cast.quotations import in_quotations
from corefcli.cast.recasting import follow_names
from corefcli.cast.survey import NARRATOR, name_of, survey_names
from corefcli.document import Link

_NARRATOR_SHARE = 0.02  # of all mentions; below it, "I" outside quotations belongs to letters and the like


class Cast:
    def __init__(self, links: Iterable[Link], has_speakers: bool) -> None:
        """Where the input names speakers, "I" is theirs and there is no narrator."""
        usages, mentions = survey_names(links)
        if NARRATOR in usages and (has_speakers or usages[NARRATOR].count < _NARRATOR_SHARE * mentions):
            del usages[NARRATOR]
        self._characters = Grouping(usages).characters()
        self.aliases = {key for name in self._characters for key in usages[name].spellings if key}

    def narrator(self, first_entity: int) -> int | None:
        return first_entity + self._characters[NARRATOR][0] if NARRATOR in self._characters else None

    def applied_to(self, links: Callable[[], Iterable[Link]], first_entity: int) -> Iterator[Link]:
        """The characters are numbered from `first_entity`. `links` gives them anew, in the order of clustering."""

        def owners() -> Iterator[Sequence[int]]:
            for link, quotation in in_quotations(links()):
                name = name_of(link, quotation)
                yield [first_entity + number for number in self._characters.get(name, ())] if name else ()

        return follow_names(links, owners)
