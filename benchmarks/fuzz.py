"""Feeds one reader with changing input, guided by coverage. Any outcome but a result or a `CorefError` stops it.

    pip install atheris
    python benchmarks/fuzz.py FORMAT [-max_total_time=600] [FOLDER]

FORMAT is a name that --from takes, `any` to have it recognised, or `cast`. It starts from the files in fixtures/, and
saves an input that fails as crash-* in the current folder. What it finds on the way is kept in FOLDER, from which a
later run goes on.
"""

import logging
import shutil
import sys
import tempfile
import zipfile
from contextlib import suppress
from pathlib import Path

FIXTURES = Path(__file__).resolve().parent.parent / "fixtures"
SEEDS = [
    "id,text\n1,Ann left.\n",
    '{"id": 1, "text": "Ann left."}\n',
    "name,aliases\nAnn,Annie; Miss Lee\n",
    "# One\n\n*Ann* [left](a) &amp; `ran`.\n\n| a |\n|---|\n| b |\n",
    "<html><h1>One</h1><p>Ann<br>left.</p></html>",
    "CHAPTER I.\n\nAnn: “Go.”\nBo: No.\n",
    "WEBVTT\n\n1\n00:01.000 --> 00:02.000\n<v Ann>Go.\n- Bo: No... [sighs]\n",
    "Ann|[e1] saw ##|[e1] her|[e1],[e2 son|e2] .\n[0 Ann 0] left\n[Ann]₁ left",
    '[{"text": "Ann left.", "char_clusters": [[[0, 3]]], "types": ["person"]}]',
    "T1\tperson 0 3\tAnn\nT2\tperson 4 7;8 11\n*\tCoref T1 T2\nR1\tCoref Arg1:T1 Arg2:T2\n",
]
EPUB = {
    "META-INF/container.xml": '<rootfile full-path="a"/>',
    "a": '<item id="p" href="p"/><item id="n" href="n" properties="nav"/><itemref idref="p"/>',
    "n": '<a href="p">One</a>',
    "p": "<p>Ann left.</p>",
}


def main() -> None:
    import atheris

    with atheris.instrument_imports(include=["corefcli"]):
        from corefcli.cast.corrections import read_cast
        from corefcli.errors import CorefError
        from corefcli.formats.reading import read_documents
        from corefcli.formats.registry import OUTPUT_FORMATS
        from corefcli.formats.writing import write_documents

    format, folder = sys.argv.pop(1), Path(tempfile.mkdtemp())
    (seeds := folder / "seeds").mkdir()
    for path in (*(FIXTURES / "formats").iterdir(), *FIXTURES.glob("stored/*/note.jsonl")):
        shutil.copy(path, seeds / f"{path.parent.name}-{path.name}")
    for number, text in enumerate([*SEEDS, "\f".join(EPUB.values())]):
        (seeds / str(number)).write_text(text, "utf-8")
    (folder / "input.txt").write_text("Ann fed her dog.")
    logging.disable()

    def run(data: bytes) -> None:
        (source := folder / "input").write_bytes(data)
        if format == "epub" and b"\f" in data:  # checksums would keep changes from reaching the pages
            with zipfile.ZipFile(source, "w") as archive:
                for name, part in zip(EPUB, data.split(b"\f"), strict=False):
                    archive.writestr(name, part)
        if format == "brat":
            (source := folder / "input.ann").write_bytes(data)
        with suppress(CorefError):
            if format == "cast":
                read_cast(source)
                return
            documents = list(read_documents(source, format=None if format == "any" else format, may_be_text=True))
            write_documents(documents, Path("/dev/null"), format=OUTPUT_FORMATS[len(data) % len(OUTPUT_FORMATS)])

    atheris.Setup([*sys.argv, "-max_len=4000", "-timeout=10", str(seeds)], run)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
