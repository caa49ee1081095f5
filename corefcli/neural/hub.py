"""Fetching an encoder's files from the Hugging Face Hub, and saying why that failed."""

import errno
import json
import logging
from contextlib import suppress
from pathlib import Path

import huggingface_hub
from huggingface_hub import errors

from corefcli.errors import ModelError, first_line

logger = logging.getLogger(__name__)

_WEIGHTS = ("model.safetensors", "pytorch_model.bin")


def download_weights(name: str, commit: str) -> None:
    """With the Hub's own progress bar. Weights in several files are left to `transformers`."""
    for file in _WEIGHTS:
        with suppress(errors.RemoteEntryNotFoundError):
            planned = huggingface_hub.hf_hub_download(name, file, revision=commit, dry_run=True)
            if planned.will_download:
                size = f"{(planned.file_size or 0) / 1e6:,.0f} MB"
                logger.info("Downloading the encoder %s (%s), which happens once.", name, size)
                huggingface_hub.hf_hub_download(name, file, revision=commit)
            return


def sentence_encoder_size(name: str) -> tuple[int, int] | None:
    """The pieces and layers of a model that was tuned by Sentence Transformers, or None for any other."""

    def setting(file: str, key: str) -> int:
        path = Path(name, file) if Path(name).is_dir() else Path(huggingface_hub.hf_hub_download(name, file))
        return int(json.loads(path.read_bytes())[key])

    try:
        return setting("sentence_bert_config.json", "max_seq_length"), setting("config.json", "num_hidden_layers")
    except Exception:  # whatever is wrong with the encoder itself is told when it is loaded
        return None


def download_error(name: str, revision: str | None, error: BaseException) -> ModelError:
    """`transformers` wraps the Hub's errors in its own."""
    cause: BaseException | None = error
    remedy = "check the name and the network"
    while cause:
        if isinstance(cause, errors.GatedRepoError):
            remedy, error = "accept its terms on the Hub and run `hf auth login`", cause
        elif getattr(getattr(cause, "response", None), "status_code", None) == 429:
            remedy, error = "the Hub has had too many requests, so wait some minutes or run `hf auth login`", cause
        elif getattr(cause, "errno", None) == errno.ENOSPC:
            remedy, error = "free some space, or point HF_HOME to another disk", cause
        cause = cause.__cause__
    command = f"hf download {name}{f' --revision {revision}' if revision else ''} --local-dir DIR"
    return ModelError(
        f"cannot get the encoder {name} ({first_line(error)}); {remedy}, "
        f"or run `{command}` on another machine and pass --encoder DIR"
    )
