"""A language model's answers as responses on the words of their keys, with a count of what had to be mended."""

import logging
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise
from pathlib import Path

from corefcli.document import Document, Entity, Mention, Span
from corefcli.errors import InputError
from corefcli.files.lines import BOM, display_name, read_fragments, whole_lines
from corefcli.formats.annotated.corefud.heads import with_heads
from corefcli.formats.annotated.zeros import insert_empty_nodes, remove_empty_nodes
from corefcli.formats.tagged.aligning import align_words
from corefcli.formats.tagged.notations import ZERO, Marking, as_token, unmark
from corefcli.formats.tagged.reader import check_length

logger = logging.getLogger(__name__)

_SAMPLE = 100  # words that show which document a line is of
_LEAST_SHARED = 0.4  # of their pairs of neighbours


def read_answers(path: Path, keys: Sequence[Document], encoding: str) -> Iterator[Document]:
    """One for each key. The answers come in the keys' order."""
    file, mended = display_name(path), Counter[str]()
    lines = enumerate(whole_lines(read_fragments(path, encoding)), 1)
    markings = [
        unmark(check_length(line, file, n).removeprefix(BOM)) for n, line in lines if line.strip(BOM + " \t\r\n")
    ]
    plain = list(map(remove_empty_nodes, keys))
    answers = _by_document(markings, list(map(_words, plain)), mended)
    if not answers:
        raise InputError(file, None, "no line has the words of a document of the key; give the key that it answers")
    mended["documents with no answer"] = len(keys) - len(answers)
    for number, key in enumerate(plain):
        response = key.with_entities(_entities(answers[number], key, mended) if number in answers else ())
        response = insert_empty_nodes(replace(response, quotations=None))
        has_heads = any(mention.head is not None for entity in key.entities for mention in entity.mentions)
        yield with_heads(response) if has_heads else response
    if mended.total():
        logger.warning("%s: mended %s", file, ", ".join(f"{what} ({n:,})" for what, n in mended.items() if n))


def _words(document: Document) -> list[str]:
    return [as_token(word) for sentence in document.sentences for word in sentence.forms]


def _by_document(markings: list[Marking], texts: list[list[str]], mended: Counter[str]) -> dict[int, Marking]:
    """An answer may run over several lines, be missing, or have remarks around it."""
    pairs, answers, current = [set(pairwise(["", *words])) for words in texts], dict[int, Marking](), -1
    for marking in markings:
        own = list(pairwise(["", *(word for word in marking.words[:_SAMPLE] if not word.startswith(ZERO))]))
        is_whole = current >= 0 and len(answers[current].words) > 0.9 * len(texts[current])
        nearest = [current + 1, current] if is_whole else [current, current + 1]
        order = [*nearest, *range(current + 2, len(texts))] if len(own) > 3 else nearest
        shares = ((n, sum(pair in pairs[n] for pair in own)) for n in order if 0 <= n < len(texts))
        best, most = current, 0
        for number, shared in shares:
            best, most = (number, shared) if shared > most else (best, most)
            if most > 0.8 * len(own):
                break
        if most <= _LEAST_SHARED * len(own):
            mended["lines of no document"] += 1
            continue
        whole, current = answers.setdefault(best, Marking([], [])), best
        offset = len(whole.words)
        whole.words.extend(marking.words)
        for start, last, entity in marking.mentions:
            whole.mentions.append(
                (start if start is None else start + offset, last if last is None else last + offset, entity)
            )
    return answers


def _entities(answer: Marking, key: Document, mended: Counter[str]) -> Iterator[Entity]:
    words, ends = _words(key), list(accumulate(len(sentence.words) for sentence in key.sentences))
    known = set(words)
    real = [index for index, word in enumerate(answer.words) if not word.startswith(ZERO) or word in known]
    places = {real[n]: span for n, span in align_words([answer.words[index] for index in real], words).items()}
    placed, covered = sorted(places), {position for span in places.values() for position in range(*span)}
    mended["words that were dropped"] += len(words) - len(covered)
    mended["words that were added"] += len(real) - len(places)
    shares = Counter(position for span in places.values() for position in range(*span))
    whole = ((index, start) for index, (start, end) in places.items() if end - start == shares[start] == 1)
    mended["words that were changed"] += sum(answer.words[index] != words[start] for index, start in whole)
    chains: dict[str, list[Mention]] = defaultdict(list)
    taken, is_real = set[Mention](), set(real)
    for start, last, entity in answer.mentions:
        mended["brackets with no partner"] += start is None or last is None
        first = (last or 0) if start is None else start
        inside = range(bisect_right(placed, first - 1), len(placed) if last is None else bisect_right(placed, last))
        if inside and (last is not None or first in is_real):
            begin, end = places[placed[inside[0]]].start, places[placed[inside[-1]]].end
            limit = ends[bisect_right(ends, begin)]
            mended["mentions across a sentence end"] += last is not None and end > limit
            mention = Mention((Span(begin, min(end, limit)),))
        elif first not in is_real and inside.start:  # a zero follows its parent
            parent = placed[inside.start - 1]
            mention = Mention((Span(places[parent].end - 1, places[parent].end),), zero=f"dep:{first - parent}")
        else:
            mended["mentions of no word of the key"] += 1
            continue
        mended["mentions that repeat a span"] += mention in taken
        chains[entity] += [mention] * (mention not in taken)
        taken.add(mention)
    return (Entity(tuple(sorted(own, key=lambda each: each.span))) for own in chains.values() if own)
