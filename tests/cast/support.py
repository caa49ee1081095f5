"""Texts with a model's links written into them, as in `[Ann|1] saw [her|1] son`."""

import json
import re

import pytest

from corefcli.document import Link, Mention, Span
from corefcli.language import language_of
from corefcli.pipeline import stages
from corefcli.pipeline.files import predict_files
from tests.formats.support import file_options, planner_for, read

_MARK = re.compile(r"\[([^|\]]+)\|(\d+)\]")


def resolved(folder, marked, cast_from=0, **choices):
    """The record that the passes make of these links, which is also saved as `out.jsonl`."""
    (source := folder / "tale.txt").write_text(_MARK.sub(r"\1", marked), "utf-8")
    (document,) = read(source, may_be_text=True)
    words, starts = [word for each in document.sentences for word in each.words], document.layout.starts
    links = []
    for found in _MARK.finditer(marked):
        begin = len(_MARK.sub(r"\1", marked[: found.start()]))
        own = [index for index, start in enumerate(starts) if begin <= start < begin + len(found[1])]
        text = " ".join(words[index] for index in own)
        mention = Mention((Span(own[0], own[-1] + 1),), probability=0.9)
        links.append(Link(mention, found[2], text, language_of("en").is_pronoun(text), "person"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(stages, "_LONG_WORDS", cast_from)
        predict_files(
            source, folder / "out.jsonl", planner_for(lambda _: links, passes=True, **choices), file_options()
        )
    return json.loads((folder / "out.jsonl").read_text("utf-8"))


def chains(record):
    """Each entity's mentions, by its name."""
    return {
        name: [record["text"][start:end] for start, end in spans]
        for name, spans in zip(record["names"], record["char_clusters"], strict=True)
    }


def speakers(record):
    return [None if each["speaker"] is None else record["names"][each["speaker"]] for each in record["quotations"]]
