"""What a scene shows for or against each person as the speaker of each turn.

The weights are set by hand. Weights that are learnt from deleted tags do worse, since an author names the speaker just
where the usual signs would mislead.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from math import log1p

import numpy as np

from corefcli.cast.conversation import infer
from corefcli.cast.scenes import Scene, Turn
from corefcli.document import NARRATOR_ID, EntityTable, Link
from corefcli.language import FEMALE, MALE, Pronoun
from corefcli.language.names import gender_of

WEIGHTS = {
    "named beside a tag's verb": 40.0,
    "named in a tag": 12.0,
    "described in a tag": 4.0,
    "a stranger in a tag": 9.0,  # said the porter
    "meant by a tag's pronoun": 2.5,
    "unlike its tag": -7.0,
    "acts beside it": 3.0,
    "acts beside it by name": 4.0,
    "acts in the next paragraph": -1.0,
    "the model's choice, with a tag": 2.5,
    "the model's choice": 1.7,
    "addressed in it": -6.0,
    "named in it": -2.5,
    "he or she in it": -1.0,
    "addressed just before": 2.5,
    "addressed just after": 1.7,
    "you just before": 0.7,
    "you just after": 0.5,
    "spoken of just after": -0.7,
    "unlike the one hailed": -1.5,
    "mentioned before": 1.5,  # this and the next three are about the narration, and fade with the distance
    "mentioned after": 1.5,
    "named before": 1.0,
    "often named": 1.2,
    "well known": 0.5,  # for each e-fold of mentions
    "has a name": 1.0,
    "is no person": -2.0,
    "spoke lately": 3.0,  # as one of the last two
    "spoke last, with no pause": -7.0,
    "spoke last, and the tag goes on": 3.0,
    "answers back": 1.0,  # in a turn with no narration
}
_TEMPER = 0.5  # of all weights, with which a speaker is right about as often as the probability says
_MOST_CANDIDATES = 40
_WELL_KNOWN = 200  # mentions
_PAUSE_WORDS = 60  # of narration, which halve what the turns around it say of each other
_BEFORE, _AFTER, _AROUND = 600, 250, 300  # words over which a mention fades


class Signs:
    def __init__(self, scene: Scene, turns: Sequence[Turn], table: EntityTable) -> None:
        self._scene, self._turns, self._links, self._language = scene, turns, scene.links, scene.language
        self._narrated = [index for index in scene.narrated() if self._links[index].may_be_alive]
        self._closeness = [0.5 ** (turn.pause / _PAUSE_WORDS) for turn in turns] + [0.0]
        self._rows = [table[id] for id in self._candidates(table)]
        self._columns = {row.id: column for column, row in enumerate(self._rows)}
        self._scores = np.zeros((len(turns), len(self._rows)))

    def likeliest(self) -> list[tuple[str, float]]:
        """Each turn's speaker, with the probability. Nothing if the scene has no people."""
        if not self._rows:
            return []
        for number, turn in enumerate(self._turns):
            self._read_narration(number, turn)
            self._read_speech(number, turn)
        self._read_presence()
        moves = np.array([self._moves(*each) for each in enumerate(self._turns)])
        return [
            (self._rows[own.argmax()].id, float(own.max())) for own in infer(_TEMPER * self._scores, _TEMPER * moves)
        ]

    def _candidates(self, table: EntityTable) -> list[str]:
        votes = Counter(id for id in self._entities(self._narrated) if not table[id].is_group)
        for turn in self._turns:
            chosen = (self._scene.quotations[index].entity for index in turn.quotations)
            taking_part = (*chosen, *self._entities([*turn.tags, *turn.actors, *turn.addressed]))
            votes.update({id: 10 for id in taking_part if id and id in table})
            votes.update(dict.fromkeys(self._entities(turn.tags[:1]), 1000))
        return [id for id, _ in votes.most_common(_MOST_CANDIDATES)]

    def _entities(self, indices: Iterable[int]) -> Iterator[str]:
        return (self._links[index].entity for index in indices)

    def _count(self, sign: str, number: int, entities: Iterable[str | None], share: float = 1.0) -> None:
        for id in self._columns.keys() & entities if 0 <= number < len(self._turns) else ():
            self._scores[number, self._columns[id]] += WEIGHTS[sign] * share

    def _unlike(self, index: int) -> list[str]:
        """Those whose gender a mention rules out."""
        gender = gender_of(self._links[index].text, self._language)
        return [row.id for row in self._rows if gender and {gender, row.pronouns} == {MALE, FEMALE}]

    def _read_narration(self, number: int, turn: Turn) -> None:
        scene = self._scene
        for index in [*turn.tags, *turn.actors][:1]:
            link, is_named = self._links[index], scene.is_named(index, or_narrating=True)
            if not turn.tags:
                sign = "acts beside it by name" if is_named else "acts beside it"
            elif is_named:
                sign = "named beside a tag's verb" if scene.is_beside_verb(index) else "named in a tag"
            else:
                sign = "meant by a tag's pronoun" if link.pronoun else self._sign_of(link)
                self._count("unlike its tag", number, [*self._unlike(index), NARRATOR_ID])
            self._count(sign, number, [link.entity])
        self._count("acts in the next paragraph", number, self._entities(scene.next_actors(turn)))

    def _sign_of(self, description: Link) -> str:
        """Unlike "the girl" or "his friend", "the porter" is seldom someone who has a name."""
        row = next((row for row in self._rows if row.id == description.entity), None)
        is_general = gender_of(description.text, self._language) or self._language.is_pronoun(
            description.text.split()[0]
        )
        return "a stranger in a tag" if row and not row.aliases and not is_general else "described in a tag"

    def _read_speech(self, number: int, turn: Turn) -> None:
        scene, links, language = self._scene, self._links, self._language
        chosen, sign = scene.quotations[turn.quotations[0]], "the model's choice" + ", with a tag" * bool(turn.tags)
        self._count(sign, number, [chosen.entity], chosen.probability or 0)
        spoken_of = scene.spoken_of(turn)
        self._count("addressed in it", number, self._entities(turn.addressed))
        self._count("named in it", number, self._entities(i for i in spoken_of if not links[i].pronoun))
        self._count("he or she in it", number, self._entities(i for i in spoken_of if links[i].pronoun))
        self._count("spoken of just after", number - 1, self._entities(spoken_of), self._closeness[number])
        you = [*turn.hailed, *(i for i in turn.inner if language.pronoun(links[i].text) is Pronoun.ADDRESSEE)]
        for other, side in ((number + 1, "before"), (number - 1, "after")):
            closeness = self._closeness[max(number, other)]
            self._count(f"addressed just {side}", other, self._entities(turn.addressed), closeness)
            self._count(f"you just {side}", other, self._entities(you[:1]), closeness)
            for index in [*turn.addressed, *turn.hailed][:1]:
                self._count("unlike the one hailed", other, self._unlike(index), closeness)

    def _read_presence(self) -> None:
        starts = np.array([[self._scene.quotations[turn.quotations[0]].span.start] for turn in self._turns])
        mentions = defaultdict(list)
        for index in self._narrated:
            mentions[self._links[index].entity].append(index)
        for scores, row in zip(self._scores.T, self._rows, strict=True):
            offsets = np.array([self._links[index].span.start for index in mentions[row.id]]) - starts
            named = offsets[:, [self._scene.is_named(index, or_narrating=True) for index in mentions[row.id]]]
            signs = {
                "mentioned before": _nearness(-offsets / _BEFORE),
                "mentioned after": _nearness(offsets / _AFTER),
                "named before": _nearness(-named / _BEFORE),
                "often named": np.log1p(np.exp(-abs(named) / _AROUND).sum(1)),
                "well known": log1p(min(row.size, _WELL_KNOWN)),
                "has a name": bool(row.aliases) or row.id == NARRATOR_ID,
                "is no person": row.is_group or not row.is_alive,
            }
            scores += sum(WEIGHTS[sign] * np.asarray(value) for sign, value in signs.items())

    def _moves(self, number: int, turn: Turn) -> tuple[float, float]:
        """For the last speaker, and for the one before."""
        lately, goes_on = (
            WEIGHTS["spoke lately"] * self._closeness[number],
            any(map(self._scene.goes_on, turn.tags[:1])),
        )
        again = (
            WEIGHTS["spoke last, with no pause"] * (not turn.pause)
            + WEIGHTS["spoke last, and the tag goes on"] * goes_on
        )
        return lately + again, lately + WEIGHTS["answers back"] * (not (turn.pause or turn.tags or turn.actors))


def _nearness(distances: np.ndarray) -> np.ndarray:
    """For each row, of its least positive distance."""
    return np.exp(-distances.min(1, where=distances > 0, initial=np.inf))
