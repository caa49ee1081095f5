"""Reading SRT and WebVTT as running text. webvtt-py would drop a cue with a damaged timing, and say nothing."""

import re
from collections.abc import Iterable, Iterator
from html import unescape
from typing import NamedTuple

from corefcli.chunks import Chunk
from corefcli.document import Document, Format, Place, Source
from corefcli.errors import InputError
from corefcli.files.lines import BOM, excerpt, whole_lines
from corefcli.formats.format import ReadOptions
from corefcli.formats.prose.asides import SOUNDS, Asides
from corefcli.formats.prose.text import read_blocks
from corefcli.formats.splitting.blocks import Block
from corefcli.formats.splitting.turns import label_of
from corefcli.language import ENGLISH

MAX_CUE_CHARACTERS = 100_000

_TIME = r"(?:(\d{1,3}):)?(\d\d?):(\d\d?)(?:[,.:](\d{1,3}))?"
TIMING = re.compile(rf"\s*{_TIME}\s*-+>\s*{_TIME}(?:\s|$)")
_DAMAGED = re.compile(r"\s*\d\S*:\S*\s*-+>|\s*\d\d:\d\d:\d\d[,.]\d*\W*$")
_NO_CUE = re.compile(r"(NOTE|STYLE|REGION)(\s|$)")
_VOICE = re.compile(r"<v(?:\.[^\s>]*+)?\s++([^<>]++)>", re.IGNORECASE)
_MARKUP = re.compile(r"<rt>[^<]*+|</?(?:[biucv]|font|lang|ruby|rt|span)\b[^<>]*+>|<[\d:.]++>|\{\\[^{}]*+\}", re.I)
_SOUND = re.compile(r"\[[^\[\]]*+\](?!:)|^\([^()]*+\)(?!:)|\([^a-z()\d]{5,}+\)(?!:)|[♪♫]")
_NEW_SPEAKER = re.compile(r"(?:[-–—]|>>)\s*+(?!\d)")
_ENDED = re.compile(r"[.!?…。！？][\"'”’»)]*+$")
_PAUSE = 4000  # milliseconds of silence that end a paragraph


class _Cue(NamedTuple):
    start: int  # in milliseconds
    end: int
    lines: list[str]


def read_subtitles(fragments: Iterable[str], file: str, options: ReadOptions) -> Iterator[Chunk]:
    asides, shell = Asides(), Document("", (), source=Source(Format.SUBTITLES, file, 1))
    return read_blocks(asides.reported(_blocks(_cues(whole_lines(fragments), file), asides), file), shell, options)


def _cues(lines: Iterable[str], file: str) -> Iterator[_Cue]:
    cue, size = None, 0
    is_vtt = is_comment = has_text = False
    for number, line in enumerate((line.lstrip(BOM).strip() for line in lines), 1):
        if found := TIMING.match(line):
            if cue:
                *rest, last = ["", *"\n".join(cue.lines).rstrip().split("\n")]
                is_label = last.isdigit() or (is_vtt and cue.lines[-2:] == ["", last] and any(rest))
                yield cue._replace(lines=rest) if is_label else cue
            times = [_milliseconds(*found.groups()[start : start + 4]) for start in (0, 4)]
            cue, size, is_comment = _Cue(times[0], times[1], []), 0, False
        elif _DAMAGED.match(line):
            raise InputError(file, number, f"{excerpt(line)} is no timing; write 00:01:02,500 --> 00:01:04,000")
        elif cue is None:
            is_vtt, has_text = is_vtt or line.upper().startswith("WEBVTT"), has_text or bool(line)
        elif (size := size + len(line) + 1) > MAX_CUE_CHARACTERS:
            raise InputError(file, number, f"a cue of more than {MAX_CUE_CHARACTERS:,} characters; pass --from text")
        else:
            opens_comment = is_vtt and cue.lines[-1:] == [""] and bool(_NO_CUE.match(line))
            is_comment = bool(line) and (is_comment or opens_comment)
            cue.lines.extend([line] * (not is_comment))
    if cue:
        yield cue
    elif has_text and not is_vtt:
        raise InputError(file, None, "no line has a cue's timing, so these are no subtitles; pass --from text")


def _milliseconds(hours: str | None, minutes: str, seconds: str, fraction: str | None) -> int:
    return ((int(hours or 0) * 60 + int(minutes)) * 60 + int(seconds)) * 1000 + int((fraction or "").ljust(3, "0"))


def _place(time: int) -> Place:
    return Place("time", f"{time // 3_600_000:02}:{time // 60_000 % 60:02}:{time // 1000 % 60:02}.{time % 1000:03}")


def _blocks(cues: Iterable[_Cue], asides: Asides) -> Iterator[Block]:
    """A paragraph for each turn, which opens with its speaker's name as in a play."""
    held: Block | None = None  # the last line, whose end depends on the next
    speaker, end, shown = None, 0, list[str]()
    for cue in cues:
        lines = list(_lines(cue, asides))
        texts = [text for _, text in lines]
        place: Place | None = _place(cue.start)
        is_rolling = cue.start <= end and texts[:1] == shown[-1:] and (len(texts) > 1 or cue.end - cue.start < 50)
        for voice, text in lines[is_rolling:]:
            dash = _NEW_SPEAKER.match(text)
            text = text[dash.end() if dash else 0 :]
            has_ended = held is None or bool(_ENDED.search(held.text[-9:]))
            label = None if voice else label_of(text, ENGLISH)
            label = label if label and not label.islower() and (dash or has_ended or text == texts[0]) else None
            if not text:
                continue
            is_turn = bool(label or (voice != speaker if voice else dash))
            text = f"{voice}: {text}" if voice and is_turn else text
            opens = is_turn or held is None or (has_ended and text == texts[0] and cue.start - end > _PAUSE)
            speaker = voice or label or (None if opens else speaker)
            if held:
                goes_on = not opens and held.text.endswith(("...", "…")) and text.lstrip(".… ")[:1].islower()
                text, last = (text.lstrip(".… "), held.text.rstrip(".…")) if goes_on else (text, held.text)
                yield held._replace(text=last + ("\n\n" if opens else " "))
            held, place = Block(text, opens_paragraph=opens, place=place, speaker=speaker), None
        end, shown = cue.end, texts or shown
    yield from [held._replace(text=held.text + "\n")] if held else ()


def _lines(cue: _Cue, asides: Asides) -> Iterator[tuple[str | None, str]]:
    parts: list[str | None] = [None, *_VOICE.split("\n".join(cue.lines).replace("\\N", "\n"))]
    for voice, marked in zip(parts[::2], parts[1::2], strict=True):
        text = unescape(_MARKUP.sub("", marked or "")).strip()
        asides.add(SOUNDS, " ".join(_SOUND.findall(text)))
        for line in filter(str.strip, _SOUND.sub("", text).split("\n")):
            yield voice and " ".join(unescape(voice).split()), " ".join(line.split())
