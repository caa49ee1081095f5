"""Loading a Hugging Face model and its tokenizer, from the hub's cache, the hub or a folder."""

import hashlib
import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import huggingface_hub.utils
import torch
import transformers
from tokenizers import Tokenizer

from corefcli.config import PretrainedConfig
from corefcli.errors import ModelError, first_line
from corefcli.neural.hub import download_error, download_weights
from corefcli.neural.paging import releaser

# Or an encoder that has only pytorch_model.bin is fetched twice, and each load contacts a service that converts it.
os.environ.setdefault("DISABLE_SAFETENSORS_CONVERSION", "1")

_READ_AT_ONCE = 2**22

P = TypeVar("P", bound=PretrainedConfig)


class Pretrained(NamedTuple):
    model: Any
    tokenizer: Tokenizer
    max_pieces: int
    revision: str | None
    fingerprint: str


def load_pretrained(config: P, generative: bool = False) -> tuple[Pretrained, P]:
    """The encoder, or if `generative` the whole sequence-to-sequence model, and `config` pinned to it."""
    found = _find(config.name, config.revision, generative)
    if not found.fingerprint.startswith(config.fingerprint or ""):
        raise ModelError(
            f"{config.name} is not the encoder that this model was trained with, or is damaged; "
            "pass the one named in the model's config.json with --encoder"
        )
    name = config.name if found.revision else str(Path(config.name).resolve())
    return found, replace(config, name=name, revision=found.revision, fingerprint=found.fingerprint)


def _find(name: str, revision: str | None, generative: bool) -> Pretrained:
    """The network is touched only if the encoder is neither a folder nor already cached."""
    is_folder = Path(name).is_dir()
    if not is_folder and (Path(name).is_absolute() or name.startswith(".")):
        raise ModelError(f"the encoder folder {name} does not exist; say where it is with --encoder DIR")
    with _quiet_reports():
        try:
            return _load(name, revision, generative, local=True)
        except ModelError:
            raise
        except Exception as error:  # the hub, tokenizers and safetensors share no base class
            if is_folder:
                raise ModelError(f"cannot load the encoder in {name}: {first_line(error)}") from error
        try:
            return _load(name, revision, generative, local=False)
        except ModelError:
            raise
        except Exception as error:
            raise download_error(name, revision, error) from error


@contextmanager
def _quiet_reports() -> Iterator[None]:
    """Silence the table of unused weights: every encoder has some, and missing ones are checked here."""
    reports = transformers.utils.logging
    verbosity, bars = reports.get_verbosity(), reports.is_progress_bar_enabled()
    reports.set_verbosity_error()
    reports.disable_progress_bar()
    if bars:  # those of downloads, which that has turned off too
        huggingface_hub.utils.enable_progress_bars()
    try:
        yield
    finally:
        reports.set_verbosity(verbosity)
        if bars:
            reports.enable_progress_bar()


def _load(name: str, revision: str | None, generative: bool, local: bool) -> Pretrained:
    where: dict[str, Any] = {"revision": revision, "local_files_only": local, "trust_remote_code": False}
    config_file = transformers.utils.cached_file(name, "config.json", revision=revision, local_files_only=local)
    if generative and not transformers.AutoConfig.from_pretrained(name, **where).is_encoder_decoder:
        raise ModelError(f"{name} has no decoder; CorefGen needs a sequence-to-sequence model such as google/mt5-base")
    commit = None if Path(name).is_dir() else Path(str(config_file)).parent.name
    if commit and not local:
        download_weights(name, commit)
    kind: Any = transformers.AutoModelForSeq2SeqLM if generative else transformers.AutoModel
    model, report = kind.from_pretrained(name, dtype=torch.float32, output_loading_info=True, **where)
    tokenizer = transformers.AutoTokenizer.from_pretrained(name, **where)
    if len(tokenizer) <= len(tokenizer.all_special_ids) + 1:  # transformers makes an empty one when files are missing
        raise FileNotFoundError("it has no tokenizer files")
    if not isinstance(getattr(tokenizer, "backend_tokenizer", None), Tokenizer):
        raise ModelError(f"the encoder {name} has no tokenizer that the `tokenizers` library runs; choose another")
    unused = () if generative else ("pooler.", "decoder.")
    missing = sorted(key for key in report["missing_keys"] if not key.startswith(unused))
    if missing:
        raise ModelError(f"the encoder {name} lacks the weight {missing[0]}; download it again")
    if model.config.is_encoder_decoder and not generative:
        model = model.get_encoder()
    if getattr(model, "pooler", None) is not None:
        model.pooler = None

    max_pieces = min(tokenizer.model_max_length, _positions(model))
    embeddings = model.get_input_embeddings().weight.detach()[:1024]
    fingerprint = hashlib.sha256(embeddings.numpy().tobytes()).hexdigest()[:16] + "-" + _checksum(model)
    return Pretrained(model, tokenizer.backend_tokenizer, max_pieces, commit, fingerprint)


def _checksum(model: Any) -> str:
    """Of every weight. Versions of `transformers` differ in names, order and which matrices are shared."""
    each, release = [], releaser(model.parameters())
    for weight in model.parameters():
        checksum = 0
        for part in weight.detach().flatten().split(_READ_AT_ONCE):
            checksum = zlib.crc32(part.numpy().data, checksum)
            release()
        each.append((weight.ndim, checksum))
    sums = sorted([*(own for own in each if own[0] == 1), *{own for own in each if own[0] != 1}])
    return hashlib.sha256(repr(sums).encode()).hexdigest()[:16]


def _positions(model: Any) -> int:
    limit = getattr(model.config, "max_position_embeddings", -1)
    if limit <= 0:
        return 2**31
    # RoBERTa and its kin count positions from after the padding id.
    table = getattr(getattr(model, "embeddings", None), "position_embeddings", None)
    padding = getattr(table, "padding_idx", None)
    return limit if padding is None else limit - padding - 1
