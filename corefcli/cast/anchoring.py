"""The pass that keeps pronouns with the people who are there.

Over a book, the model hangs a "he" on someone who left chapters ago, and the next "he" on that one. Such a chain runs
on beside the name that it stands for.
"""

from collections.abc import Iterable, Iterator

from corefcli.cast.quotations import in_quotations
from corefcli.document import NARRATOR_ID, Decision, EntityTable, Link
from corefcli.language import Language
from corefcli.language.names import gender_of, parse_name

_NAME_REACH = 1500  # words for which a name keeps its bearer present
_DESCRIPTION_REACH = 300
_ANTECEDENT_REACH = 300


def anchor_pronouns(decisions: Iterable[Decision], table: EntityTable, language: Language) -> Iterator[Decision]:
    """A "he" or "she" of someone absent goes to whoever of that gender was last named or described."""
    present: dict[tuple[str, bool], int] = {}  # until which word, by entity and by whether it is in quotations
    latest: dict[tuple[str, bool], Link] = {}  # by gender, likewise
    moved: dict[str | None, tuple[str, int]] = {}
    for each, quotation in in_quotations(decisions):
        position, is_quoted = each.span.start, quotation is not None
        if isinstance(each, Link) and not each.pronoun:
            reach = _NAME_REACH if parse_name(each.text, language) else _DESCRIPTION_REACH
            gender = gender_of(each.text, language) or table[each.entity].pronouns
            for register in {is_quoted, True}:
                present[each.entity, register] = max(present.get((each.entity, register), 0), position + reach)
                if each.may_be_alive and each.entity != NARRATOR_ID:
                    latest[gender, register] = each
            moved.pop(each.entity, None)
        elif isinstance(each, Link) and each.may_be_alive and (gender := language.gender(each.text)):
            other = latest.get((gender, is_quoted))
            is_near = other is not None and position - other.span.start < _ANTECEDENT_REACH
            if other and is_near and present.get((each.entity, is_quoted), 0) < position:
                moved[each.entity] = other.entity, position
                each = each._replace(entity=other.entity)
        elif each.entity in moved and position - moved[each.entity][1] < _DESCRIPTION_REACH:
            each = each._replace(entity=moved[each.entity][0])
        yield each
