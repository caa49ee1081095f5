"""The pass that chooses who speaks each turn of a conversation, and makes "I" and "you" agree with that.

The model's own choice is one piece of evidence among several. The likeliest speakers of a whole scene are found
together, so that a speech tag also settles the turns before it.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from heapq import nlargest
from math import log1p

from corefcli.cast.scenes import Scene, Turn, cut_scenes
from corefcli.document import Decision, EntityTable, Sentence
from corefcli.language import Pronoun
from corefcli.language.quotations import QuoteTracker
from corefcli.result import Result

# What each sign adds to a candidate for a turn.
WEIGHTS = {
    "named in a tag": 12.0,
    "described in a tag": 5.0,
    "meant by a tag": 2.5,
    "unlike a tag's pronoun": -7.0,
    "acts beside it": 3.0,
    "the model's choice": 2.5,
    "addressed in it": -6.0,
    "named in it": -2.5,
    "addressed just before": 2.0,
    "addressed just after": 2.0,
    "well known": 0.3,  # for each e-fold of mentions
    "present": 1.5,  # for each e-fold of mentions in the narration around
    "has a name": 1.0,
    "spoke last": -4.0,
    "spoke before that": 3.0,
}
_PAUSE_WORDS = 60  # of narration, which halve what the turns around it say of each other
_NEARBY_TURNS = 4
_STILL_THERE = 2.0  # for one of the last two speakers, of whom the text nearby shows no sign
_BEAM = 12


Speaker = str | None  # an entity's id


def settle_speakers(result: Result, sentences: Iterable[Sentence], narrator: Speaker) -> Iterator[Decision]:
    table = result.entities()
    for scene in cut_scenes(result, sentences, result.language):
        turns = scene.turns()
        speakers = _choose(turns, [_evidence(scene, turns, index, table, narrator) for index in range(len(turns))])
        addressees = [_addressee(scene, turns, speakers, index) for index in range(len(turns))]
        for turn, speaker, addressee in zip(turns, speakers, addressees, strict=True):
            if speaker:
                _apply(scene, turn, speaker, addressee)
        yield from scene.quotations
        yield from scene.links


def join_turns(result: Result, sentences: Iterable[Sentence]) -> Iterator[Decision]:
    """For a short text, in which the model's choices stand: the parts of one turn get one speaker, who is its tag's."""
    for scene in cut_scenes(result, sentences, result.language):
        for turn in (turn for turn in scene.turns() if len(turn.quotations) > 1):
            own = [scene.quotations[index] for index in turn.quotations]
            tagged = [scene.links[index].entity for index in turn.tags]
            surest = max(own, key=lambda each: (each.entity in tagged, each.probability or 0)).entity
            speaker = surest if surest in tagged or not tagged else tagged[0]
            if speaker and any(each.entity != speaker for each in own):
                _apply(scene, turn, speaker, None)
        yield from scene.quotations
        yield from scene.links


def _closeness(turn: Turn) -> float:
    return 0.5 ** (turn.pause / _PAUSE_WORDS)


def _evidence(
    scene: Scene, turns: Sequence[Turn], index: int, table: EntityTable, narrator: Speaker
) -> dict[Speaker, float]:
    """By candidate: whoever takes part in the turns nearby."""
    links, turn = scene.links, turns[index]
    present = scene.present(turn)
    nearby = turns[max(0, index - _NEARBY_TURNS) : index + _NEARBY_TURNS + 1]
    entities = [entity for own in nearby for entity in _taking_part(scene, own)]
    rows = {entity: table[entity] for entity in (*entities, *present) if entity and entity in table}
    scores: dict[Speaker, float] = defaultdict(float)

    def count(sign: str, indices: Iterable[int], share: float = 1.0) -> None:
        for entity in {links[i].entity for i in indices}:
            scores[entity] += WEIGHTS[sign] * share

    for tag in turn.tags[:1]:
        is_name = scene.is_named(tag, or_narrating=True)
        count("named in a tag" if is_name else "meant by a tag" if links[tag].pronoun else "described in a tag", [tag])
        gender, is_narrating = scene.language.gender(links[tag].text), links[tag].entity == narrator
        for entity, row in rows.items():
            is_unlike = (gender and row.pronouns not in (gender, "")) or (entity == narrator and not is_narrating)
            scores[entity] += WEIGHTS["unlike a tag's pronoun"] * bool(is_unlike)
    count("acts beside it", () if turn.tags else turn.actors[:1])
    choices = [(scene.quotations[i].entity, scene.quotations[i].probability) for i in turn.quotations]
    own = (links[i] for i in turn.inner if scene.language.pronoun(links[i].text) is Pronoun.SPEAKER)
    choices += [(link.entity, link.mention.probability) for link in own]
    for chosen, probability in [choice for choice in choices if choice[0]][:1]:
        scores[chosen] += WEIGHTS["the model's choice"] * (probability or 0)
    count("addressed in it", turn.addressed)
    count("named in it", (i for i in turn.inner if not links[i].pronoun))
    if index:
        count("addressed just before", turns[index - 1].addressed[-1:], _closeness(turn))
    for following in turns[index + 1 : index + 2]:
        count("addressed just after", following.addressed[:1], _closeness(following))
    for entity, row in rows.items():
        scores[entity] += WEIGHTS["well known"] * log1p(row.size)
        scores[entity] += WEIGHTS["present"] * log1p(present[entity])
        scores[entity] += WEIGHTS["has a name"] * (bool(row.aliases) or entity == narrator)
    return {entity: scores[entity] for entity in rows} or {None: 0.0}


def _taking_part(scene: Scene, turn: Turn) -> Iterator[Speaker]:
    yield from (scene.quotations[index].entity for index in turn.quotations)
    yield from (scene.links[index].entity for index in (*turn.tags, *turn.actors, *turn.addressed))


def _choose(turns: Sequence[Turn], evidence: Sequence[dict[Speaker, float]]) -> list[Speaker]:
    """A beam search. A state is the last speaker, and the other one before."""
    beam: dict[tuple[Speaker, Speaker], tuple[float, tuple[Speaker, ...]]] = {(None, None): (0.0, ())}
    for turn, candidates in zip(turns, evidence, strict=True):
        repeat = WEIGHTS["spoke last"] * (not turn.pause)
        returning = WEIGHTS["spoke before that"] * _closeness(turn)
        reached: dict[tuple[Speaker, Speaker], tuple[float, tuple[Speaker, ...]]] = {}
        for (last, other), (total, path) in beam.items():
            for speaker, score in (dict.fromkeys(filter(None, (last, other)), _STILL_THERE) | candidates).items():
                state = (speaker, other if speaker == last else last)
                score += total + (
                    repeat + returning * bool(turn.pause) if speaker == last else returning * (speaker == other)
                )
                if state not in reached or score > reached[state][0]:
                    reached[state] = score, (*path, speaker)
        beam = dict(nlargest(_BEAM, reached.items(), key=lambda item: item[1][0]))
    return list(next(iter(beam.values()))[1])


def _addressee(scene: Scene, turns: Sequence[Turn], speakers: Sequence[Speaker], index: int) -> Speaker:
    """Whoever is called by name, or else the partner in the conversation."""
    links, turn, speaker = scene.links, turns[index], speakers[index]
    votes: Counter[Speaker] = Counter()
    votes.update({links[i].entity: 4 for i in turn.addressed})
    votes.update({links[i].entity: 1 for i in turn.inner if scene.language.pronoun(links[i].text) is Pronoun.ADDRESSEE})
    for step, weight in ((-1, 2), (1, 2)):
        other = index
        while 0 <= other + step < len(turns) and turns[max(other, other + step)].pause < _PAUSE_WORDS:
            if speakers[other := other + step] != speaker:
                votes[speakers[other]] += weight
                break
    return max((entity for entity in votes if entity not in (speaker, None)), key=votes.__getitem__, default=None)


def _apply(scene: Scene, turn: Turn, speaker: str, addressee: Speaker) -> None:
    links, nested = scene.links, _nested_words(scene, turn)
    for index in turn.quotations:
        scene.quotations[index] = scene.quotations[index]._replace(entity=speaker)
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
