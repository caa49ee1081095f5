"""What CorefGen's window loses by itself, as in its paper's Table 3: gold annotation stands in for the model.

python -m benchmarks.window_ceiling ru_rucor-corefud-dev.conllu
"""

import argparse
from collections import Counter
from dataclasses import replace
from pathlib import Path

from corefcli.config import GeneratorConfig, PretrainedConfig
from corefcli.corefgen.alignment import align
from corefcli.corefgen.examples import gold_annotation
from corefcli.corefgen.markup import mark
from corefcli.corefgen.windows import Slide, cut_lines
from corefcli.document import Document, Entity
from corefcli.formats.reading import read_documents
from corefcli.scoring import Settings, score_documents


def through_windows(document: Document, config: GeneratorConfig) -> Document:
    """Each window's gold markup is written as text and aligned again. With no tokenizer, a word is one piece."""
    lines = list(cut_lines(document.sentences, lambda token: 1, config.window))
    gold = gold_annotation(document, lines, Counter())
    mentions = {mention.span: mention for e in document.entities for mention in e.mentions if len(mention.parts) == 1}

    slide, done = Slide(config), []
    for line in lines:
        done += slide.add(line)
        window = slide.window
        slide.revise(align(" ".join(mark(window.tokens, window.select(gold))), window.tokens, window.ends))

    entities = {}
    for _, annotation in done + slide.finish():
        for span, entity in annotation.items():
            entities.setdefault(entity, []).append(mentions[span])
    return document.with_entities(Entity(tuple(own)) for own in entities.values())


def ceilings(path: Path, sentences: int = 5, step: int = 2) -> list[float]:
    """CoNLL F1 with singletons and without."""
    config = replace(GeneratorConfig(PretrainedConfig("")), window_sentences=sentences, window_step=step)
    pairs = [(document, through_windows(document, config)) for document in read_documents(path)]
    return [score_documents(pairs, Settings(singletons=kept)).conll for kept in (True, False)]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("gold", type=Path)
    parser.add_argument("--window-sentences", type=int, default=5)
    parser.add_argument("--window-step", type=int, default=2)
    print("CoNLL F1: {:.2f} with singletons, {:.2f} without".format(*ceilings(*vars(parser.parse_args()).values())))
