"""The pass that chooses who speaks each turn of a conversation and to whom, and makes "I" and "you" agree with that."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from corefcli.cast.scenes import Scene, Turn, cut_scenes
from corefcli.document import Decision, Sentence
from corefcli.language import Pronoun
from corefcli.language.quotations import QuoteTracker
from corefcli.result import Result

_PAUSE_WORDS = 60  # of narration, after which a turn answers no other
_NEARBY_TURNS = 6
_SURE = 0.6

Speaker = str | None  # an entity's id


def settle_speakers(
    result: Result, sentences: Iterable[Sentence], is_long: bool, threshold: float | None
) -> Iterator[Decision]:
    """In a short text the model's own speaker stands, with its "I" and "you", unless another is likely."""
    from corefcli.cast.signs import Signs  # loads NumPy

    table = result.entities()
    for scene in cut_scenes(result, sentences, result.language):
        turns = scene.turns()
        chosen = Signs(scene, turns, table).likeliest() if turns else []
        speakers = [speaker for speaker, _ in chosen]
        addressees = [_addressee(scene, turns, speakers, index) for index in range(len(chosen))]
        for turn, (speaker, probability), addressee in zip(turns, chosen, addressees, strict=False):
            own = [scene.quotations[index] for index in turn.quotations]
            chosen_before = {each.entity for each in own}
            least = max(threshold or 0, _SURE * chosen_before.isdisjoint({speaker, None}))
            if not is_long and chosen_before != {speaker} and probability <= least:
                continue
            if is_long or chosen_before != {speaker}:
                _move_pronouns(scene, turn, speaker, addressee)
            for index, each in zip(turn.quotations, own, strict=True):
                scene.quotations[index] = each._replace(entity=speaker, probability=probability, addressee=addressee)
        yield from scene.quotations
        yield from scene.links


def _addressee(scene: Scene, turns: Sequence[Turn], speakers: Sequence[Speaker], index: int) -> Speaker:
    """Whoever is called by name, or else the partner in the conversation."""
    links, turn, speaker = scene.links, turns[index], speakers[index]
    talking = speakers[max(0, index - _NEARBY_TURNS) : index + _NEARBY_TURNS + 1]
    votes: Counter[Speaker] = Counter()
    votes.update({links[i].entity: 8 if links[i].entity in talking else 3 for i in turn.addressed})
    votes.update({links[i].entity: 2 for i in turn.inner if scene.language.pronoun(links[i].text) is Pronoun.ADDRESSEE})
    votes.update({links[i].entity: 4 for i in scene.hearers(turn)})
    votes.subtract({links[i].entity: 2 for i in scene.spoken_of(turn)})
    for step, weight in ((-1, 4), (1, 5 if scene.asks(turn) else 3)):
        other = index
        while 0 <= other + step < len(turns) and turns[max(other, other + step)].pause < _PAUSE_WORDS:
            if speakers[other := other + step] != speaker:
                votes[speakers[other]] += weight
                break
    return max((id for id in votes if id not in (speaker, None) and votes[id] > 0), key=votes.__getitem__, default=None)


def _move_pronouns(scene: Scene, turn: Turn, speaker: str, addressee: Speaker) -> None:
    links, nested = scene.links, _nested_words(scene, turn)
    moves = {tag: speaker for tag in turn.tags[:1] if links[tag].pronoun}
    for index in (index for index in turn.inner if scene.span(links[index]).start not in nested):
        if (kind := scene.language.pronoun(links[index].text)) is Pronoun.SPEAKER:
            moves[index] = speaker
        elif addressee and (kind is Pronoun.ADDRESSEE or index in turn.hailed):
            moves[index] = addressee
    for index, entity in moves.items():
        links[index] = links[index]._replace(entity=entity)


def _nested_words(scene: Scene, turn: Turn) -> set[int]:
    """In a quotation within the quotation, "I" is someone else."""
    nested = set()
    for start, end in (scene.span(scene.quotations[index]) for index in turn.quotations):
        inner = QuoteTracker(scene.language).read(scene.words[start + 1 : end])
        if inner and not inner[-1].inside:
            nested |= {position for position, word in enumerate(inner, start + 1) if word.inside}
    return nested
