"""Finding a model folder and reading its settings. Needs no PyTorch, so a wrong path is reported at once."""

import re
from dataclasses import asdict
from pathlib import Path

from corefcli.checkpoint.bundled import BUNDLED
from corefcli.checkpoint.files import damaged, parse_versioned, write_json
from corefcli.checkpoint.migrations import FORMAT_VERSION, migrate_model
from corefcli.checkpoint.parsing import model_from_json
from corefcli.config import System, SystemConfig
from corefcli.errors import CorefError, ModelError, first_line

CONFIG = "config.json"
WEIGHTS = "model.safetensors"


def locate(model: str) -> Path:
    """The folder of a local model, of a bundled one, or of one downloaded from the Hugging Face Hub."""
    path = Path(model)
    if model in BUNDLED and not (path / CONFIG).exists() and not any(path.glob("*.safetensors")):
        return BUNDLED[model]
    if path.is_dir():
        return path
    if path.exists():
        raise ModelError(f"{model} is a file; --model takes the folder that holds {CONFIG} and {WEIGHTS}")
    if not re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", model) or path.parent.is_dir():
        raise ModelError(
            f"there is no model folder {model}; check the path, or name a bundled model: {', '.join(BUNDLED)}"
        )

    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import GatedRepoError

    try:
        folder = Path(hf_hub_download(model, CONFIG)).parent
        read_config(folder)  # before fetching weights that may be another program's
        hf_hub_download(model, WEIGHTS, revision=folder.name)
    except ModelError:
        raise
    except GatedRepoError as error:
        remedy = "accept its terms on its page, and log in with `hf auth login` or set HF_TOKEN"
        raise ModelError(f"{model} is a gated repository on the Hugging Face Hub; {remedy}") from error
    except Exception as error:  # the hub's errors share no base class
        raise ModelError(
            f"{model} is not a folder, and cannot be had from the Hugging Face Hub ({first_line(error)}); "
            "check the name and the network"
        ) from error
    return folder


def read_config(folder: Path, encoder: str | None = None) -> SystemConfig:
    """`encoder` says where the model's encoder is now, if it has moved."""
    path = folder / CONFIG
    if not path.is_file():
        raise ModelError(f"{folder} has no {CONFIG}; give a folder that `corefcli train` wrote")
    try:
        content = parse_versioned(path.read_bytes(), path)
    except OSError as error:
        raise ModelError(f"cannot read {path}: {error.strerror}; check its permissions") from error
    if (system := content.get("system")) not in list(System):
        raise ModelError(f"{path} is for the unknown system {system!r}; upgrade corefcli")
    version = content.pop("format_version")
    try:
        config = model_from_json(migrate_model(content, version), "model")
    except (CorefError, KeyError, TypeError, ValueError) as error:
        raise damaged(path, error) from error
    return config.with_encoder_at(encoder)


def write_config(folder: Path, config: SystemConfig) -> None:
    write_json(folder / CONFIG, {"format_version": FORMAT_VERSION, **asdict(config)})
