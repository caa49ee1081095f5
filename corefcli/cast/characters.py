"""The pass that gives each character of a document one entity."""

from collections.abc import Callable, Iterable

from corefcli.cast.grouping import Grouping
from corefcli.cast.narrator import count_calls, narrators_groups
from corefcli.cast.recasting import follow_names, with_missed_names
from corefcli.cast.scenes import cut_scenes
from corefcli.cast.survey import NARRATOR, name_of, survey_names
from corefcli.document import NARRATOR_ID, Sentence
from corefcli.result import Result

_NARRATOR_SHARE = 0.02  # of all mentions; below it, "I" outside quotations belongs to letters and the like


def gather_characters(
    result: Result, sentences: Callable[[], Iterable[Sentence]], has_speakers: bool, adds_names: bool
) -> None:
    language = result.language
    usages, mentions = survey_names(result.as_clustered(), language)
    narrating = usages.pop(NARRATOR, None)
    narrator = NARRATOR_ID if narrating and not has_speakers and narrating.count >= _NARRATOR_SHARE * mentions else None
    grouping = Grouping(usages, language)
    if narrator:
        calls = count_calls(cut_scenes(result, sentences(), language))
        characters = grouping.characters(narrators_groups(grouping.groups(), usages, *calls)) | {NARRATOR: [narrator]}
    else:
        characters = grouping.characters()
    if adds_names:
        spellings = {key for own in usages.values() for key in own.spellings if key}
        result.rewrite(with_missed_names(result, sentences(), spellings))
    result.rewrite(
        follow_names(result, lambda each, quotation: characters.get(name_of(each, quotation, language), ()), narrator)
    )
