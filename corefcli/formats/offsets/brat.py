"""Reading brat's standoff annotation: a .ann file, with the .txt file of the same name."""

import logging
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from statistics import mode

from corefcli.chunks import Chunk
from corefcli.document import ENTITY_TYPES, Format, Source, Span
from corefcli.errors import InputError
from corefcli.files.lines import BOM, StrayLines, excerpt, read_fragments, whole_lines
from corefcli.formats.format import ReadOptions
from corefcli.formats.prose.placing import Marked, Placer
from corefcli.formats.prose.text import read_text

logger = logging.getLogger(__name__)

MAX_CHARACTERS = 10_000_000  # of either file, since both are held whole

_MENTION = re.compile(r"(T[\w-]+)\s+(\S+) (\d{1,9} \d{1,9}(?:; ?\d{1,9} \d{1,9})*)(?:\s(.*))?")
_LINK = re.compile(r"(\*|R\d+)\s+(\S+)((?: +(?:\w+:)?[TE][\w-]+)+)\s*")
_OTHER = re.compile(r"[AEMN#]\d+\s")
_COREFERENCE = re.compile("coref|co-ref|ident|equiv|alias|same|anaphor|antecedent|refer|appos", re.IGNORECASE)
_TYPES = {"per": "person", "org": "organization", "veh": "object"} | {name: name for name in ENTITY_TYPES}
_TYPES |= dict.fromkeys(("loc", "location", "gpe", "fac"), "place")


def read_brat(path: Path, options: ReadOptions) -> Iterator[Chunk]:
    file, text_path = str(path.with_suffix(".ann") if path.suffix == ".txt" else path), path.with_suffix(".txt")
    text_path = path.with_suffix(".TXT") if path.suffix.isupper() and not text_path.exists() else text_path
    if not text_path.is_file():
        raise InputError(file, None, f"its text is missing; put {text_path.name} beside it")
    lines, source = _lines(text_path, options), Source(Format.BRAT, file, 1)
    marked = _entities(_lines(Path(file), options), "".join(lines).removeprefix(BOM), file)
    for chunk in read_text(lines, file, options):
        document, placer = replace(chunk.document, source=source), Placer(file)
        yield chunk._replace(document=document if options.size else placer.annotated(document, marked))
        placer.warn()


def _lines(path: Path, options: ReadOptions) -> list[str]:
    lines, size = [], 0
    for line in whole_lines(read_fragments(path, options.encoding)):
        if (size := size + len(line)) > MAX_CHARACTERS:
            raise InputError(str(path), None, f"it has more than {MAX_CHARACTERS:,} characters; split it")
        lines.append(line)
    return lines


def _entities(lines: list[str], text: str, file: str) -> list[Marked]:
    mentions: dict[str, tuple[list[Span], str | None]] = {}
    links: list[tuple[int, list[str]]] = []
    others, strays = Counter[str](), StrayLines(file)
    for number, line in enumerate((line.removeprefix(BOM).strip() for line in lines), 1):
        if found := _MENTION.fullmatch(line):
            parts = [Span(*map(int, part.split())) for part in found[3].split(";")]
            if found[1] in mentions:
                raise InputError(file, number, f"the id {found[1]} is used twice; give each mention its own")
            _check(parts, found[4], text, file, number)
            mentions[found[1]] = parts, _TYPES.get(re.sub("^(PROP|NOM|PRON)_", "", found[2]).lower())
        elif (found := _LINK.fullmatch(line)) and (found[1] == "*" or _COREFERENCE.search(found[2])):
            links.append((number, [each.rpartition(":")[2] for each in found[3].split()]))
        elif found:
            others[found[2]] += 1
        elif re.match(r"[TR]\d|\*\s", line) or (line and not mentions and strays.count > 3):
            raise InputError(file, number, f"{excerpt(line)} is not brat's; write it like T1<tab>person 0 3<tab>Ann")
        elif line and not _OTHER.match(line):
            strays.add(number, line)
    strays.warn()
    if others:
        names = ", ".join(f"{excerpt(name)} ({count:,})" for name, count in others.most_common(5))
        logger.warning("%s: passed over the relations %s; name one Coreference to have it read", file, names)
    groups = _groups(list(mentions), links, file)
    types = (mode([type for id in own if (type := mentions[id][1])] or [""]) or None for own in groups)
    return [([mentions[id][0] for id in own], type) for own, type in zip(groups, types, strict=True)]


def _check(parts: list[Span], stated: str | None, text: str, file: str, line: int) -> None:
    if not all(start < end <= len(text) for start, end in parts):
        raise InputError(file, line, f"the offsets are no span of the text's {len(text):,} characters; mend them")
    actual = " ".join(text[start:end] for start, end in parts)
    if stated and not "".join(actual.split()).startswith("".join(stated.split())):
        remedy = "use the .txt file that was annotated, with the same line ends"
        raise InputError(file, line, f"the text has {excerpt(actual)} there, not {excerpt(stated)}; {remedy}")


def _groups(ids: list[str], links: list[tuple[int, list[str]]], file: str) -> list[list[str]]:
    groups = {id: [id] for id in ids}
    for line, linked in links:
        if missing := next((id for id in linked if id not in groups), None):
            raise InputError(file, line, f"{excerpt(missing)} is no mention of this file; remove it from the link")
        for id in linked[1:]:
            small, large = sorted((groups[linked[0]], groups[id]), key=len)
            if small is not large:
                large += small
                groups |= dict.fromkeys(small, large)
    return list({own[0]: own for own in groups.values()}.values())
