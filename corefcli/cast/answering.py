"""The pass that finds who answers to a name which is only ever spoken, as a wife's first name often is."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from math import inf

from corefcli.cast.scenes import Scene
from corefcli.document import NARRATOR_ID, Entity, EntityTable
from corefcli.language import FEMALE, MALE, Language
from corefcli.language.names import names_clash, parse_name

_PAUSE_WORDS = 40
_NARRATED_SHARE = 0.2  # of a name's mentions, beyond which the narration knows its bearer by it
_LEAST_ANSWERS = 2
_ANSWERED_SHARE = 0.5


def find_answerers(scenes: Iterable[Scene], table: EntityTable, language: Language) -> dict[str, str]:
    """For each such character, the one whom the tags show to be speaking when that name is called."""
    answers: dict[str, Counter[str]] = defaultdict(Counter)
    callers: dict[str, Counter[str]] = defaultdict(Counter)
    named, narrated = Counter[str](), Counter[str]()
    for scene in scenes:
        turns, links = scene.turns(), scene.links
        named.update(link.entity for index, link in enumerate(links) if scene.is_named(index))
        narrated.update(links[index].entity for index in scene.narrated() if scene.is_named(index))
        speakers = [next((links[index].entity for index in (*turn.tags, *turn.actors)), None) for turn in turns]
        for number, turn in enumerate(turns):
            sides = (each for each in (number - 1, number + 1) if 0 <= each < len(turns))
            partners = {speakers[each] for each in sides if turns[max(each, number)].pause < _PAUSE_WORDS}
            for called in {links[index].entity for index in turn.addressed}:
                answers[called].update(each for each in partners - {called, speakers[number]} if each)
                callers[called].update(filter(None, [speakers[number]]))
    found = {}
    for called, own in answers.items():
        if called != NARRATOR_ID and narrated[called] <= _NARRATED_SHARE * named[called]:
            for id, count in own.most_common(1):
                least = max(_answers_needed(table[called], table[id], language), _ANSWERED_SHARE * own.total())
                if count - 2 * callers[called][id] >= least and (narrated[id] > narrated[called] or not named[id]):
                    found[called] = id
    return {called: id for called, id in found.items() if id not in found}


def _answers_needed(called: Entity, other: Entity, language: Language) -> float:
    """Someone who has a full name already seldom answers to another."""
    own, others = ([name for each in row.aliases if (name := parse_name(each, language))] for row in (called, other))
    is_unlike = {called.pronouns, other.pronouns} == {MALE, FEMALE} or other.id == NARRATOR_ID or other.is_group
    if is_unlike or any(names_clash(a, b) for a in own[:1] for b in others[:1]):
        return inf
    return _LEAST_ANSWERS * (2 if any(len(name.words) > 1 or not name.title for name in others[:3]) else 1)
