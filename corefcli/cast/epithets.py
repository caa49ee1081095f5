"""The pass that finds the character who is meant by a description that a book keeps for one, such as "the puppet"."""

from collections import Counter, defaultdict

from corefcli.document import EntityTable
from corefcli.language import FEMALE, MALE, Language
from corefcli.result import Result

_LEAST_USES = 10
_KEPT_SHARE = 0.75  # of a description's uses for those who have a name


def find_described(result: Result, table: EntityTable) -> dict[str, str]:
    """For each entity that is known by such a description alone, its character."""
    language = result.language
    uses: dict[tuple[str, ...], Counter[str]] = defaultdict(Counter)
    for entity, text, count in result.wordings():
        if table[entity].aliases and (key := _description(text, language)):
            uses[key][entity] += count
    found = {}
    for id, row in table.items():
        if not row.aliases and row.is_character:
            for other, count in (own := uses[_description(row.name, language)]).most_common(1):
                is_unlike = {row.pronouns, table[other].pronouns} == {MALE, FEMALE}
                if count >= max(_LEAST_USES, _KEPT_SHARE * own.total()) and not is_unlike:
                    found[id] = other
    return found


def _description(phrase: str, language: Language) -> tuple[str, ...]:
    """The same in every case, and empty for one such as "her mother", whose meaning changes with its owner."""
    words = phrase.lower().split(" ")
    is_definite = words[0] in language.articles if language.articles else len(words) == 1
    return tuple(map(language.stem, words)) if is_definite and words[0] not in language.titles else ()
