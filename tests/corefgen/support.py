from itertools import accumulate, combinations

from hypothesis import strategies as st

from corefcli.corefgen.alignment import writable
from corefcli.corefgen.markup import escape
from corefcli.document import Span

WORDS = st.one_of(st.sampled_from(["a", "b", "1", "12", "[", "[0", "0]", "_", "x y", "</s>"]), st.text(max_size=3))


@st.composite
def annotated(draw):
    """Escaped words, their sentences' ends and an annotation, in which entities may cross each other."""
    sentences = draw(st.lists(st.lists(WORDS, min_size=1, max_size=6), min_size=1, max_size=3))
    ends = list(accumulate(map(len, sentences)))
    spans = st.sampled_from([Span(*pair) for pair in combinations(range(ends[-1] + 1), 2)])
    annotation = writable(draw(st.dictionaries(spans, st.integers(0, 3), max_size=12)), ends)
    return [escape(word) for sentence in sentences for word in sentence], ends, annotation


def partition(annotation):
    return {frozenset(span for span in annotation if annotation[span] == entity) for entity in annotation.values()}


def assert_valid(annotation, ends):
    for span in annotation:
        assert 0 <= span.start < span.end <= ends[-1]
        assert not any(span.start < end < span.end for end in ends)
    assert not any(a.crosses(b) for cluster in partition(annotation) for a, b in combinations(cluster, 2))
