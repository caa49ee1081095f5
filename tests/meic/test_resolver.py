import gc
import random
import sys
from itertools import combinations

import numpy as np
import pytest

from corefcli.config import Conventions, LinkOptions, Loss
from corefcli.document import Mention, Sentence, Span, Text
from corefcli.formats.reading import read_documents
from corefcli.meic.resolver import MeicResolver
from corefcli.meic.text.passages import Word, cut_passages
from corefcli.meic.text.spans import choose_spans
from corefcli.meic.torch_engine import TorchEngine
from corefcli.pipeline.stages import Plan, resolve_document
from tests.tiny import clusters, document_of, make_network, make_talkative


@pytest.fixture(scope="module")
def engine(encoder):
    return TorchEngine(make_talkative(make_network(encoder)))


def random_document(seed, sentences=8, longest=90):
    rng = random.Random(seed)
    words = ["she", "Marta", "the", "ferry", "he", "Tom", ",", "“", "”"]
    return document_of(*(" ".join(rng.choices(words, k=rng.randint(1, longest))) for _ in range(sentences)))


def links(engine, sentences, mentions=None, **options):
    return list(MeicResolver(engine, LinkOptions(**options)).resolve(Text(sentences, mentions)))


@pytest.mark.parametrize("seed", range(3))
def test_random_weights_give_valid_output(engine, seed):
    document = random_document(seed)
    found = links(engine, document.sentences, max_entities=4, max_mentions=3)
    spans = [link.mention.span for link in found]
    sentence_of = [number for number, sentence in enumerate(document.sentences) for _ in sentence.words]
    assert len(set(spans)) == len(spans) > 20
    assert spans == sorted(spans, key=lambda span: (span.start, -span.end))
    assert not any(a.crosses(b) for a, b in combinations(spans, 2))
    assert all(sentence_of[span.start] == sentence_of[span.end - 1] for span in spans)
    assert all(0 <= link.mention.probability <= 1 for link in found)


class EveryName(TorchEngine):
    """Finds each run of "A b C", so that what is lost or doubled can be told exactly."""

    def submit(self, passage, dataset):
        encoded = super().submit(passage)()
        encoded.states[:, 0] = [ord(word.text[0]) for word in passage.words]
        return lambda: encoded._replace(logits=self.extract(encoded.states, dataset))

    def extract(self, states, dataset):
        ends = np.full((len(states), self.config.max_span_words), -1.0)
        ends[:-2, 2] = np.where(states[2:, 0] == ord("C"), 1, -1)
        return np.where(states[:, 0] == ord("A"), 1.0, -1.0), ends


@pytest.mark.parametrize("length", [61, 62, 63, 64, 65, 3000])  # a window has room for 62
@pytest.mark.parametrize("lead", [0, 1, 2])
def test_no_mention_is_lost_or_doubled_at_a_seam(engine, length, lead):
    words = (["x"] * lead + ["A", "b", "C"] * length)[:length]
    found = links(EveryName(engine.network), [Sentence(tuple(words))], max_entities=1, max_mentions=2)
    assert [link.mention.span for link in found] == [(start, start + 3) for start in range(lead, length - 2, 3)]


def test_a_word_longer_than_many_windows_is_encoded_to_its_end(engine):
    def states(word):
        (passage,) = cut_passages([Sentence((word,))], engine.splitter, 64)
        return engine.submit(passage)().states

    assert not np.array_equal(states("x." * 2499 + "xy"), states("x." * 2499 + "xx"))


def test_a_result_does_not_depend_on_neighbours(engine):
    texts = [Text(random_document(seed, sentences).sentences) for seed, sentences in [(0, 12), (1, 0), (2, 4)]]
    resolver = MeicResolver(engine, LinkOptions(5, 3))
    together = [list(found) for found in list(map(resolver.resolve, texts))]
    assert together == [list(resolver.resolve(text)) for text in texts]
    assert together[1] == [] != together[2]


def test_windows_batched_across_documents_give_the_same_states(engine):
    def encoded(batch_size):
        batching = TorchEngine(engine.network)
        batching.ahead = batch_size
        documents = [cut_passages(random_document(seed, 3).sentences, engine.splitter, 64) for seed in range(3)]
        return [wait().states for wait in [batching.submit(each) for passages in documents for each in passages]]

    for single, batched in zip(encoded(1), encoded(5), strict=True):
        assert np.allclose(single, batched, atol=1e-5)


def test_given_mentions_are_all_kept_and_never_cross_within_an_entity(engine):
    spans = [Span(0, 3), Span(1, 4), Span(1, 4), Span(2, 120), Span(150, 151)]
    given = [*(Mention((span,)) for span in spans), Mention((Span(130, 131), Span(133, 135)), head=133)]
    found = links(engine, document_of(*["a b c d"] * 40).sentences, given, threshold=0)
    assert {link.mention for link in found} == set(given)
    assert len({link.entity for link in found[:3]}) == 3 == len({link.entity for link in found})


@pytest.mark.parametrize("loss", list(Loss))
def test_the_threshold_trades_links_for_entities(encoder, loss):
    engine = TorchEngine(make_talkative(make_network(encoder, loss=loss, dialogue=False)))
    never, some, always = (links(engine, random_document(0).sentences, threshold=value) for value in (1, 0.3, 0))
    assert len({link.entity for link in never}) == len(never)
    assert {link.entity for link in always} == {"0"}
    seen = set()
    for link in some:
        assert link.entity not in seen or link.mention.probability > 0.3
        seen.add(link.entity)


def test_singletons_follow_the_model(encoder, stories):
    def resolved(singletons):
        resolver = MeicResolver(TorchEngine(make_talkative(make_network(encoder))), LinkOptions(threshold=1))
        return resolve_document(
            next(read_documents(stories)), Plan(resolver.resolve, Conventions(singletons=singletons))
        )

    assert clusters(resolved(True)) and not clusters(resolved(False))


def test_of_two_crossing_spans_the_likelier_stays_and_nested_ones_both():
    ends = np.full((4, 3), -1.0)
    ends[0, 1], ends[1, 1], ends[1, 0], ends[3, 1] = 1, 2, 1, 9
    words = [Word("w", 0, 4 - index, False, 0, 0) for index in range(4)]
    assert choose_spans(np.ones(4), ends, words, None) == [(1, 3), (1, 2)]


@pytest.mark.parametrize(("threshold", "expected"), [(None, [0]), (0.4, [1]), (0.3, [0, 1]), (0, [0, 1, 2]), (1, [])])
def test_the_mention_threshold_is_on_the_product_of_start_and_end(threshold, expected):
    starts, ends = (np.log(p / (1 - p)) for p in np.array([[0.6, 0.45, 0.1], [0.6, 0.99, 0.9]]))
    spans = choose_spans(starts, ends[:, None], [Word("w", 0, 1, False, 0, 0)] * 3, threshold)
    assert [span.start for span in spans] == expected


def test_the_tables_stay_bounded_along_a_document(engine):
    resolution = MeicResolver(engine, LinkOptions(5, 4, recall=False)).resolve(Text(random_document(0, 40).sentences))
    assert sum(1 for _ in resolution) > 500
    assert len(resolution.clustering._slots.traits) == 256


def test_memory_after_2000_documents_is_that_after_100(engine):
    texts = (Text(document_of("Tom left").sentences) for _ in range(2000))
    blocks = []
    for number, found in enumerate(map(MeicResolver(engine).resolve, texts), 1):
        list(found)
        if number in (100, 2000):
            gc.collect()
            blocks.append(sys.getallocatedblocks())
    assert blocks[1] - blocks[0] < 1000  # one object kept for each document would be 1,900
