"""Safetensors files with a checksum. Without one, a changed byte would load as a slightly wrong model."""

import json
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from corefcli.checkpoint.files import damaged, parse_versioned
from corefcli.checkpoint.migrations import FORMAT_VERSION, added_weights, migrate_tensors
from corefcli.errors import ModelError, first_line
from corefcli.files.output import replace_file

_HEADER = "corefcli"


def _checksum(tensor: Tensor) -> int:
    return zlib.crc32(tensor.reshape(-1).view(torch.uint8).numpy().data)


def write_tensors(path: Path, tensors: Mapping[str, Tensor], header: Mapping[str, Any]) -> None:
    plain = {name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}
    checksums = {name: _checksum(tensor) for name, tensor in plain.items()}
    metadata = {_HEADER: json.dumps({"format_version": FORMAT_VERSION, "checksums": checksums, **header})}
    replace_file(path, save(plain, metadata))


def read_tensors(path: Path) -> tuple[dict[str, Tensor], dict[str, Any]]:
    if not path.is_file():
        raise ModelError(f"{path.parent} has no {path.name}; restore it, or let `corefcli train --resume` finish")
    try:
        with safe_open(path, "pt") as file:
            text = (file.metadata() or {}).get(_HEADER)
            # Copies, since Windows cannot replace a file that is still mapped.
            tensors = {name: file.get_tensor(name).clone() for name in file.keys()}  # noqa: SIM118 (not a dict)
    except (SafetensorError, OSError) as error:
        raise damaged(path, first_line(error)) from error
    # Other tools drop the header when they rewrite a file, which leaves the names and shapes to be checked.
    header: dict[str, Any] = {"format_version": FORMAT_VERSION} if text is None else parse_versioned(text, path)
    for name, checksum in header.pop("checksums", {}).items():
        if name in tensors and _checksum(tensors[name]) != checksum:
            raise damaged(path, f"the weight {name} fails its checksum")
    return migrate_tensors(tensors, header["format_version"]), header


def assign(weights: Mapping[str, Tensor], stored: Mapping[str, Tensor], header: Mapping[str, Any], path: Path) -> None:
    """Copy `stored` into `weights`, which must have the very same names and shapes."""
    stored = added_weights(weights, header["format_version"]) | dict(stored)
    if missing := weights.keys() - stored.keys():
        raise damaged(path, f"the weight {min(missing)} is missing")
    if surplus := stored.keys() - weights.keys():
        raise damaged(path, f"the weight {min(surplus)} is not part of this model")
    for name, weight in weights.items():
        if weight.shape != stored[name].shape:
            raise damaged(path, f"the weight {name} has shape {list(stored[name].shape)}, not {list(weight.shape)}")
        if not stored[name].isfinite().all():
            raise damaged(path, f"the weight {name} is not finite")
        weight.detach().copy_(stored[name])
