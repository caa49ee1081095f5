import subprocess
import sys
import zipfile
from pathlib import Path
from urllib.parse import quote

from corefcli.config import Conventions, Device, EncoderConfig, LinkOptions, ModelConfig
from corefcli.document import Entity, Format, Link, Mention, Span
from corefcli.formats.folders import inputs_in
from corefcli.formats.format import ReadOptions
from corefcli.formats.reading import read_documents
from corefcli.formats.writing import Namer
from corefcli.pipeline.files import convert_files, predict_files
from corefcli.pipeline.loading import Runner, Setup
from corefcli.pipeline.outputs import FileOptions
from corefcli.pipeline.planning import Planner
from corefcli.pipeline.spooling import SpooledDocument
from corefcli.pipeline.stages import begin

FORMATS = [Format.CONLL2012, Format.COREFUD, Format.JSONLINES]
SAMPLES = [
    "tabs.conll",
    "five_columns.key",
    "three_columns.conll",
    "aligned.v4_gold_conll",
    "zeros.conllu",
    "groups.conllu",
    "walk.jsonlines",
]


def read(path, **options):
    return list(read_documents(path, **options))


def spans(document):
    return [[tuple(mention.span) for mention in entity.mentions] for entity in document.entities]


def content(documents):
    return [(document.key, document.sentences, document.entities) for document in documents]


def entity(*pairs):
    return Entity(tuple(Mention((Span(*pair),)) for pair in pairs))


def conll(*cells):
    """A CoNLL-2012 document with these last cells; None is a sentence break."""
    rows = ["\n" if cell is None else f"d\t0\t{index}\tw\t{cell}\n" for index, cell in enumerate(cells)]
    return f"#begin document (d); part 000\n{''.join(rows)}#end document\n"


def conllu(*miscs, fields="eid-etype-head-other"):
    """A one-sentence CorefUD document with these MISC cells. Its first word is on line 3."""
    rows = [f"{number}\tw\t_\t_\t_\t_\t0\t_\t_\t{misc}\n" for number, misc in enumerate(miscs, 1)]
    return f"# newdoc id = d\n# global.Entity = {fields}\n{''.join(rows)}\n"


def validator_errors(*paths):
    """What the UD validator says against the files; empty if they pass."""
    validator = Path(sys.executable).with_name("udvalidate")
    options = ["--lang", "ud", "--level", "2", "--coref", "--no-warnings"]
    done = subprocess.run([validator, *options, *paths], capture_output=True, text=True, check=False)
    return done.stdout + done.stderr or "failed" if done.returncode else ""


def blinded(text, deps=True):
    """CoNLL-U as a shared task hands it out: with no coreference and no empty nodes, and perhaps no DEPS."""
    rows = [line.split("\t") for line in text.splitlines() if not line.startswith("# corefcli = ")]
    rows = [row if len(row) == 1 else [*row[:8], row[8] if deps else "_", "_"] for row in rows]
    return "".join("\t".join(row) + "\n" for row in rows if len(row) == 1 or "." not in row[0])


def fake_links(text):
    """Links each word to its like, and each sentence's first two words to those of the others."""
    numbers, offset = {}, 0

    def link(start, words):
        entity = numbers.setdefault(words[0].lower() if len(words) == 1 else None, len(numbers))
        mention = Mention((Span(start, start + len(words)),), probability=1 / (entity + 1))
        return Link(mention, str(entity), " ".join(words), words[0].lower() in ("her", "she", "it"))

    for sentence in text.sentences:
        if len(sentence.words) > 1:
            yield link(offset, sentence.words[:2])
        for index, word in enumerate(sentence.words):
            yield link(offset + index, [word])
        offset += len(sentence.words)


class FakeRunner(Runner):
    """Has `resolve` stand in for the model, and takes `ahead` texts at a time."""

    def __init__(self, resolve, ahead=0):
        super().__init__()
        self.resolve, self.has_room = (lambda setup, text: resolve(text)), (lambda texts, words: texts < ahead)


class QuietPlanner(Planner):
    def plan(self, document):
        return super().plan(document)._replace(provenance=None)


def planner_for(resolve, datasets=ModelConfig.datasets, passes=False, ahead=0, **choices):
    """It takes any language, and states no provenance."""
    configs = [
        ModelConfig(EncoderConfig("unused"), datasets=own, dialogue=passes)
        for own in (datasets, (Conventions("other", "und"), *datasets))
    ]
    setups = [Setup(Path(), config, LinkOptions(), Device.CPU, None) for config in configs]
    setups = setups if setups[0].languages == {"en"} else setups[:1]
    return QuietPlanner(setups, FakeRunner(resolve, ahead), **choices)


def file_options(source_format=None, encoding="utf-8", text_field=None, **options):
    return FileOptions(ReadOptions(source_format, encoding, text_field=text_field), **options)


def annotate(source, target, resolve, **options):
    planning = "datasets passes ahead singletons gold_mentions".split()
    planner = planner_for(resolve, **{name: options.pop(name) for name in planning if name in options})
    predict_files(source, target, planner, file_options(**options))


def transform(source, target, **options):
    convert_files(source, target, file_options(**options))


def read_texts(path, format=None, encoding="utf-8", **choices):
    """Each document's key, and what a resolver would see of it."""
    planner, namer = planner_for(lambda text: text, **choices), Namer()
    for file in inputs_in(path, format):
        for item in planner.read(file, ReadOptions(format, encoding)):
            if isinstance(item, SpooledDocument):
                yield namer.named(item.first).key, begin(item, planner.plan(item)).decisions


def save_epub(path, pages, titles=(), **others):
    """`pages` are the bodies of the book's pages. The archive holds them in the opposite order."""
    names = [f"page {number}.xhtml" for number in range(len(pages))]
    items = "".join(f'<item id="p{n}" href="{quote(name)}"/>' for n, name in enumerate(names))
    spine = "".join(f'<itemref idref="p{n}"/>' for n in range(len(pages)))
    links = "".join(f'<a href="{quote(name)}#top">{title}</a>' for name, title in zip(names, titles, strict=False))
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/epub+zip")
        archive.writestr("META-INF/container.xml", '<container><rootfile full-path="book/all.opf"/></container>')
        contents = '<item id="toc" href="toc.xhtml" properties="nav"/>'
        package = (
            f'<package><manifest>{items}{contents}</manifest><spine><itemref idref="toc"/>{spine}</spine></package>'
        )
        archive.writestr("book/all.opf", package)
        archive.writestr("book/toc.xhtml", f"<nav>{links}</nav>")
        for name, page in reversed(list(zip(names, pages, strict=True))):
            markup = f'<?xml version="1.0" encoding="utf-8"?><html><head><title/></head><body>{page}</body></html>'
            archive.writestr(f"book/{name}", markup, zipfile.ZIP_DEFLATED)
        for name, content in others.items():
            archive.writestr(f"META-INF/{name}.xml", content)
    return path
