"""The passes for groups: "they" finds "Tom and Mary", a group knows its members, and "we" ends with its scene."""

from collections import deque
from collections.abc import Iterable, Iterator
from heapq import merge
from itertools import chain

from corefcli.cast.quotations import start_of
from corefcli.document import ALIVE, MEMBER, Decision, EntityTable, Link, Mention, Relation, Sentence, Span
from corefcli.language import Language, Pronoun
from corefcli.result import Result

_REACH = 40  # words from a pair to its "they"
_SCENE_GAP = 500  # words with no mention of a group, after which "we" or "they" is another one
_PLURAL = (Pronoun.SPEAKERS, Pronoun.PLURAL)


def link_pairs(result: Result, sentences: Iterable[Sentence], adds_mentions: bool) -> None:
    """Where "they" opens an entity just after two people who are joined by "and", it is those two."""
    language = result.language
    if not result.has_any({word for word, kind in language.pronouns.items() if kind is Pronoun.PLURAL}):
        return
    words = enumerate(chain.from_iterable(sentence.words for sentence in sentences))
    joiners = {position: word for position, word in words if word in language.conjunctions}
    moves, added, seen, recent = dict[str, str](), list[Link](), set[str](), deque[Link](maxlen=16)
    for link in (each for each in result if isinstance(each, Link)):
        is_new = link.entity not in seen and language.pronoun(link.text) is Pronoun.PLURAL
        if is_new and (pair := _last_pair(list(recent), joiners, link.span.start, language)):
            first, second = pair
            span = Span(first.span.start, second.span.end)
            if whole := next((each for each in (*added[-1:], *recent) if each.span == span), None):
                moves[link.entity] = moves.get(whole.entity, whole.entity)
            elif adds_mentions and not any(each.span.crosses(span) for each in recent):
                text = f"{first.text} {joiners[first.span.end]} {second.text}"
                added.append(Link(Mention((span,)), link.entity, text, False, first.type, first.step))
        seen.add(link.entity)
        recent.append(link)
    if moves or added:
        moved = (each._replace(entity=moves[each.entity]) if each.entity in moves else each for each in result)
        result.rewrite(merge(sorted(added, key=start_of), moved, key=start_of))


def _last_pair(
    recent: list[Link], joiners: dict[int, str], position: int, language: Language
) -> tuple[Link, Link] | None:
    """Unless other people in the plural have come since."""
    people = [each for each in recent if each.type in ALIVE and position - _REACH <= each.span.end <= position]
    for second in reversed(people):
        if language.pronoun(second.text) in _PLURAL:
            return None
        ending = [each for each in people if each.span.end == second.span.start - 1 and each.span.end in joiners]
        longest = next(each for each in people if each.span.start == second.span.start)
        if ending and not (ending[0].pronoun and longest.pronoun) and ending[0].entity != longest.entity:
            is_clause = longest.pronoun or language.pronoun(ending[0].text) in (Pronoun.SPEAKER, Pronoun.ADDRESSEE)
            return None if is_clause else (ending[0], longest)
    return None


def part_groups(result: Result) -> Iterator[Decision]:
    """Over a book, the model joins every "we" and "they" to some earlier one."""
    language, ends, parts = result.language, dict[str, int](), dict[str, str]()
    for each in result:
        if isinstance(each, Link):
            is_plural, id = language.pronoun(each.text) in _PLURAL, each.entity
            if is_plural and each.span.start - ends.get(id, each.span.start) > _SCENE_GAP:
                parts[id] = f"{id} from {each.span.start}"
            elif not each.pronoun:
                parts.pop(id, None)
            ends[id] = each.span.end
            yield each._replace(entity=parts[id]) if is_plural and id in parts else each
        else:
            yield each


def find_members(result: Result, table: EntityTable) -> Iterator[Relation]:
    """For each group that is spelt out as "Tom and Mary", and is mentioned again."""
    done: set[str] = set()
    for id, start, end, text in result.phrases_with(result.language.conjunctions):
        if id in done or table[id].size < 2 or len(words := text.split(" ")) != end - start:
            continue
        members, position = list[str](), start
        for inner, first, last in result.mentions_within(Span(start, end)):
            if first >= position and (first, last) != (start, end):
                if not all(
                    word == "," or word in result.language.conjunctions
                    for word in words[position - start : first - start]
                ):
                    break
                members, position = [*members, inner], last
        if position == end and len({*members} - {id}) == len(members) > 1:
            done.add(id)
            yield from (Relation(MEMBER, member, id, start) for member in members)
