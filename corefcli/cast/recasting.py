"""Moving mentions to the characters that their names show."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from heapq import merge

from corefcli.cast.quotations import in_quotations, start_of
from corefcli.document import Decision, Link, Mention, Quotation, Sentence, Span
from corefcli.language import Language, Pronoun
from corefcli.language.names import alias_key, name_within, stands_alone, without_epithet
from corefcli.result import Result

# The characters that a mention may name, the likeliest first, given the quotation that it stands in.
Owners = Callable[[Decision, Quotation | None], Sequence[str]]


def follow_names(result: Result, owners: Owners, narrator: str | None = None) -> Iterator[Decision]:
    """Each mention goes to the character that its entity was last named as, so that drift ends at every name.

    Those before an entity's first name follow that name. A name that only one character has counts before an earlier
    one that several share. The narrator's "I" takes along only speech and "I" and "you", as it is never "he" or "she".
    """
    first: dict[str | None, Sequence[str]] = {}
    narrating: dict[str | None, bool] = {}
    for each, quotation in in_quotations(result.as_clustered()):
        if own := owners(each, quotation):
            is_narrating, earlier = (
                own[0] == narrator and _is_of_talk(each, result.language),
                first.get(each.entity, ()),
            )
            narrating.setdefault(each.entity, is_narrating)
            if not is_narrating and (not earlier or (len(earlier) > 1 and len(own) == 1 and own[0] in earlier)):
                first[each.entity] = own
    current = {entity: own[0] for entity, own in first.items()}
    for each, quotation in in_quotations(result.as_clustered()):
        if own := owners(each, quotation):
            narrating[each.entity] = own[0] == narrator and _is_of_talk(each, result.language)
            if not narrating[each.entity] and current.get(each.entity) not in own:
                current[each.entity] = own[0]
        owner = current.get(each.entity)
        if narrating.get(each.entity) and _is_of_talk(each, result.language):
            owner = narrator
        elif owner == narrator and not own and quotation is None:
            owner = None
        if isinstance(each, Quotation) and each.addressee in current:
            each = each._replace(addressee=current[each.addressee])
        yield each._replace(entity=owner) if owner else each


def _is_of_talk(each: Decision, language: Language) -> bool:
    return isinstance(each, Quotation) or language.pronoun(each.text) in (Pronoun.SPEAKER, Pronoun.ADDRESSEE)


def with_missed_names(
    result: Result, sentences: Iterable[Sentence], keys: Collection[str], barred: Collection[Span] = ()
) -> Iterator[Decision]:
    """Where the text has one of the aliases and no link names it, it becomes a mention, alone in a new entity."""
    step, language = 0, result.language
    around: list[Link] = []  # those that have begun and not ended
    for each in merge(result, _occurrences(sentences, keys, language), key=start_of):
        span = each.span
        around = [other for other in around if other.span.end > span.start]
        if isinstance(each, Quotation) or each.entity:
            around, step = [*around, each] if isinstance(each, Link) else around, each.step
            yield each
        elif span not in barred and not any(
            _names(other, each, language) or other.span.crosses(span) for other in around
        ):
            yield each._replace(entity=f"missed {span.start} {span.end}", step=step)


def _names(link: Link, occurrence: Link, language: Language) -> bool:
    inner = "".join(name_within(without_epithet(link.text, language), language))
    return link.span == occurrence.span or alias_key(occurrence.text) in alias_key(inner)


def _occurrences(sentences: Iterable[Sentence], keys: Collection[str], language: Language) -> Iterator[Link]:
    """The longest alias at each place, with no entity yet."""
    beginnings = {key[:length] for key in keys for length in range(1, len(key) + 1)}
    offset = 0
    for sentence in sentences:
        words, start = sentence.words, 0
        spelt = list(map(alias_key, words))
        while start < len(words):
            key, end = "", start
            for last in range(start, len(words)) if spelt[start] in beginnings else ():
                if (key := key + spelt[last]) not in beginnings:
                    break
                end = last + 1 if key in keys and spelt[last] else end
            if end > start and stands_alone(words, start, end, language):
                yield Link(Mention((Span(offset + start, offset + end),)), "", " ".join(words[start:end]), False)
            start = max(end, start + 1)
        offset += len(words)
