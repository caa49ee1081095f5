from itertools import islice

from hypothesis import given
from hypothesis import strategies as st

from corefcli.pipeline.lookahead import read_ahead


def stream(items):
    for item in items:
        yield 1 / item


def outcome(items, wanted):
    found = []
    try:
        for item in islice(items, wanted):
            found.append(item)
    except ZeroDivisionError:
        found.append("fault")
    return found


@given(st.lists(st.lists(st.integers(0, 4), max_size=5), max_size=5), st.integers(0, 7), st.integers(0, 6))
def test_each_stream_gives_its_own_items_and_fault_however_little_of_it_is_used(lists, ahead, wanted):
    streams = read_ahead(list(map(stream, lists)), lambda waiting: len(waiting) < ahead)
    assert [outcome(each, wanted) for each in streams] == [outcome(stream(items), wanted) for items in lists]


def test_no_more_is_taken_than_there_is_room_for():
    source = iter(range(10))
    assert next(next(read_ahead([source], lambda waiting: len(waiting) < 3))) == 0
    assert next(source) == 3
