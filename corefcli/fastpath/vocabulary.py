"""An exported encoder's tokenizer and piece vectors, in forms that take little memory.

XLM-R has 250,000 pieces. Their vectors stay on disk, and SentencePiece needs a fifth of the memory of `tokenizers`.
"""

import base64
import json
import mmap
import weakref
from collections.abc import Iterable
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from tokenizers import Tokenizer

from corefcli.config import EncoderConfig
from corefcli.language import ENGLISH
from corefcli.meic.text.pieces import CASE_STEP, Frame, PieceSplitter, splitter_of

_TOKENIZER, _SENTENCEPIECE, _FRAME = "tokenizer.json", "pieces.model", "frame.json"
_VECTORS, _CASES = "vectors", "cases.npy"
_KEPT_ROWS = 1024


def save_vectors(runs: Iterable[np.ndarray], cases: np.ndarray, folder: Path) -> None:
    """In 16 bits. `cases` are added to the vectors of the pieces, by their letter case."""
    with (folder / _VECTORS).open("wb") as stream:
        stream.writelines(run.astype(np.float16).tobytes() for run in runs)
    np.save(folder / _CASES, cases.astype(np.float16))


def save_tokenizer(encoder: Any, folder: Path) -> None:
    if model := _as_sentencepiece(encoder.tokenizer, encoder.splitter.frame):
        (folder / _SENTENCEPIECE).write_bytes(model)
        (folder / _FRAME).write_text(json.dumps(encoder.splitter.frame))
        own = _load_splitter(folder, encoder.config)
        texts = (space + word for word in ENGLISH.sample.split() for space in ("", " "))
        if all(own.split(text) == encoder.splitter.split(text) for text in texts):
            return
        (folder / _SENTENCEPIECE).unlink()
    encoder.tokenizer.save(str(folder / _TOKENIZER))


def _as_sentencepiece(tokenizer: Tokenizer, frame: Frame) -> bytes | None:
    """The same pieces under the same numbers, if it is such a model."""
    if frame.space == " " or type(tokenizer.model).__name__ != "Unigram":
        return None
    from sentencepiece.sentencepiece_model_pb2 import ModelProto  # type: ignore[attr-defined]

    settings, model, kinds = json.loads(tokenizer.to_str()), ModelProto(), ModelProto.SentencePiece
    if not (rules := (settings["normalizer"] or {}).get("precompiled_charsmap")) or settings["model"]["unk_id"] is None:
        return None
    model.normalizer_spec.precompiled_charsmap = base64.b64decode(rules)
    model.normalizer_spec.add_dummy_prefix = model.normalizer_spec.remove_extra_whitespaces = False
    special = {**dict.fromkeys(frame.special, kinds.CONTROL), settings["model"]["unk_id"]: kinds.UNKNOWN}
    for id, (piece, score) in enumerate(settings["model"]["vocab"]):
        model.pieces.add(piece=piece, score=score, type=special.get(id, kinds.NORMAL))
    return model.SerializeToString()


def _load_splitter(folder: Path, config: EncoderConfig) -> PieceSplitter:
    if not (folder / _SENTENCEPIECE).exists():
        return splitter_of(Tokenizer.from_file(str(folder / _TOKENIZER)), config)
    from sentencepiece import SentencePieceProcessor

    processor = SentencePieceProcessor(model_proto=(folder / _SENTENCEPIECE).read_bytes())
    return PieceSplitter(processor.encode, Frame(*json.loads((folder / _FRAME).read_bytes())), config.capitals)


def _read_row(file: int, size: int, piece: int) -> bytes:
    """It is mapped only while it is read, so that what a long text uses does not add up."""
    blocks, start = divmod(piece * size, mmap.ALLOCATIONGRANULARITY)
    with mmap.mmap(file, start + size, access=mmap.ACCESS_READ, offset=blocks * mmap.ALLOCATIONGRANULARITY) as part:
        return part[start:]


class Vocabulary:
    def __init__(self, folder: Path, config: EncoderConfig) -> None:
        self.splitter = _load_splitter(folder, config)
        cases, file = np.load(folder / _CASES), (folder / _VECTORS).open("rb", buffering=0)
        weakref.finalize(self, file.close)
        self._cases = cases.astype(np.float32)
        # After each reading, an encoder's thread has to wait for the interpreter again.
        self._row = lru_cache(_KEPT_ROWS)(partial(_read_row, file.fileno(), cases[0].nbytes))

    def vectors(self, pieces: np.ndarray) -> np.ndarray:
        """(pieces, width)"""
        cases, plain = np.divmod(pieces, CASE_STEP)
        rows = np.frombuffer(b"".join(map(self._row, plain.tolist())), np.float16)
        return rows.reshape(len(pieces), -1) + self._cases[cases]
