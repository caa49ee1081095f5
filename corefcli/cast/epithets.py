"""The pass that finds the character who is meant by a description that a book keeps for one, such as "the puppet"."""

from collections import Counter, defaultdict

from corefcli.document import EntityTable
from corefcli.language import FEMALE, MALE
from corefcli.result import Result

_LEAST_USES = 10
_KEPT_SHARE = 0.75  # of a description's uses for those who have a name


def find_described(result: Result, table: EntityTable) -> dict[str, str]:
    """For each entity that is known by such a description alone, its character."""
    uses: dict[str, Counter[str]] = defaultdict(Counter)
    for entity, text, count in result.wordings():
        if table[entity].aliases and text.partition(" ")[0].lower() in result.language.articles:
            uses[text.lower()][entity] += count
    found = {}
    for id, row in table.items():
        if not row.aliases and row.is_character:
            for other, count in (own := uses[row.name.lower()]).most_common(1):
                is_unlike = {row.pronouns, table[other].pronouns} == {MALE, FEMALE}
                if count >= max(_LEAST_USES, _KEPT_SHARE * own.total()) and not is_unlike:
                    found[id] = other
    return found
