"""The pass that gives each character of a document one entity."""

from collections.abc import Iterable

from corefcli.cast.grouping import Grouping
from corefcli.cast.recasting import follow_names, with_missed_names
from corefcli.cast.survey import NARRATOR, name_of, survey_names
from corefcli.document import Sentence
from corefcli.result import Result

_NARRATOR_SHARE = 0.02  # of all mentions; below it, "I" outside quotations belongs to letters and the like


def gather_characters(result: Result, sentences: Iterable[Sentence], has_speakers: bool) -> str | None:
    """Names that were missed are looked for in `sentences`. Gives the narrator's id, if there is one."""
    language = result.language
    usages, mentions = survey_names(result.as_clustered(), language)
    if NARRATOR in usages and (has_speakers or usages[NARRATOR].count < _NARRATOR_SHARE * mentions):
        del usages[NARRATOR]
    characters = Grouping(usages, language).characters()
    result.rewrite(
        with_missed_names(result, sentences, {key for own in usages.values() for key in own.spellings if key})
    )
    result.rewrite(follow_names(result, lambda each, quotation: characters.get(name_of(each, quotation, language), ())))
    return characters[NARRATOR][0] if NARRATOR in characters else None
