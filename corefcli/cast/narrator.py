"""Finding the names of a first-person narrator, which others call and the narration hardly has."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from corefcli.cast.scenes import Scene, Turn
from corefcli.cast.survey import Usage, name_of
from corefcli.language import Pronoun
from corefcli.language.names import PersonName

_NARRATED_SHARE = 0.15  # of a name's mentions, beyond which the narrator is speaking of someone else
_CALLED_SHARE = 0.04
_PAUSE_WORDS = 40
_OWN_TURN = 2  # what a name weighs against the narrator when he says it himself


def count_calls(scenes: Iterable[Scene]) -> tuple[Counter[PersonName], Counter[PersonName]]:
    """For each name, how often the narrator is called by it, and how often someone else is, or speaks under it."""
    own, others = Counter[PersonName](), Counter[PersonName]()
    for scene in scenes:
        turns = scene.turns()
        narrates = [_is_narrators(scene, turn) for turn in turns]
        for index, turn in enumerate(turns):
            before = narrates[index - 1] if index and turn.pause < _PAUSE_WORDS else None
            after = narrates[index + 1] if index + 1 < len(turns) and turns[index + 1].pause < _PAUSE_WORDS else None
            others.update(filter(None, (_name(scene, each) for each in turn.tags)))
            for called in (each for each in turn.addressed if _is_called(scene, each)):
                if scene.links[called].text.lower() not in scene.language.addresses and (name := _name(scene, called)):
                    if _is_said_to_narrator(scene, turn):
                        own[name] += 1
                    elif narrates[index]:
                        others[name] += _OWN_TURN
                    elif before or after:
                        own[name] += 1
                    elif after is False and narrates[index] is False:
                        others[name] += 1
    return own, others


def _name(scene: Scene, index: int) -> PersonName | None:
    return name_of(scene.links[index], None, scene.language) if scene.is_named(index) else None


def _is_called(scene: Scene, index: int) -> bool:
    """A name that stands alone may be an answer or an oath."""
    start, end = scene.span(scene.links[index])
    return scene.words[start - 1] == "," or (
        scene.words[end] == "," and "".join(scene.words[end + 1 : end + 2]).isalpha()
    )


def _is_said_to_narrator(scene: Scene, turn: Turn) -> bool:
    """As in: she said to me."""
    hearers = (scene.links[each].text for each in scene.hearers(turn) if scene.links[each].pronoun)
    return any(
        scene.language.pronoun(text) is Pronoun.SPEAKER and text.lower() not in scene.language.narrating
        for text in hearers
    )


def _is_narrators(scene: Scene, turn: Turn) -> bool | None:
    return scene.links[turn.tags[0]].text.lower() in scene.language.narrating if turn.tags else None


def narrators_groups(
    groups: Iterable[Sequence[PersonName]],
    usages: Mapping[PersonName, Usage],
    own: Counter[PersonName],
    others: Counter[PersonName],
) -> list[Sequence[PersonName]]:
    """Those that may be the narrator's names, the likeliest first."""
    found = []
    for group in groups:
        count, quoted = (sum(getattr(usages[name], key) for name in group) for key in ("count", "quoted"))
        calls, against = (sum(votes[name] for name in group) for votes in (own, others))
        is_only_spoken = count - quoted <= 1 + _NARRATED_SHARE * count
        is_undisputed = not against and 2 * calls > max(quoted, 4)
        if (is_only_spoken or is_undisputed) and calls > max(against, _CALLED_SHARE * count):
            found.append((calls - against, group))
    found.sort(key=lambda each: -each[0])
    return [group for lead, group in found if lead > 1]
