"""The format of model folders and checkpoints, and the upgrade of what its earlier versions stored."""

from collections.abc import Mapping
from typing import Any

FORMAT_VERSION = 6

# What each version added, with the values under which an earlier model stays what it was.
_MODEL: dict[str, Any] = {
    "eviction": "saes",
    "condense": "irp",
    "classifier": "transformer",
    "neighbours": False,
    "mention_threshold": None,
    "dialogue": False,
    "embedder_dropout": 0.0,
    "zero_relations": [],
    "pronoun_tags": False,
    "pronoun_classes": [],
}
_RUN = {"average_epochs": 1, "train_eviction": None, "sampling_exponent": 1.0, "bfloat16": False, "examples": 2000}
_DATASET = {"name": "", "language": "en", "zeros": False, "abbreviations": [], "cues": [], "genre": None}


def migrate_model(settings: Any, version: int) -> Any:
    """Raises KeyError, TypeError or ValueError if these are no model's settings."""
    if version == FORMAT_VERSION:
        return settings
    model: dict[str, Any] = dict(settings)
    encoder = dict(model["encoder"])
    if version < 2:
        model |= _MODEL | {"system": "meic-dt", "extractor_width": model["width"], "datasets": []}
        model["clusterer_dropout"] = model["dropout"]
        encoder |= {"mixed_layers": 1, "standardized": False}
    if model["system"] == "meic-dt":
        model = {"entity_types": [], "quotations": False, "shortlist": 0} | model
        encoder = {"frozen_embeddings": False, "capitals": False, "spaced_words": True, "kept": []} | encoder
    else:
        model = {"encoder_prefix": False} | model
    datasets: Any = model["datasets"] or [{"singletons": model["singletons"]}]
    model["datasets"] = [_DATASET | each for each in datasets]
    gone = ("singletons", "features", "dataset_vectors")
    return {key: value for key, value in model.items() if key not in gone} | {"encoder": encoder}


def migrate_run(state: Any, version: int) -> Any:
    training = (_RUN | {"dev_examples": 70, "partial_share": 0.5} if version < 3 else {}) | state["training"]
    training = ({"prune": 0.0} if version < 6 else {}) | training
    if version < 2:
        state = state | {
            "averaged": 0,
            "results": [{"datasets": [], "averaged": 1} | each for each in state["results"]],
        }
    return state | {"model": migrate_model(state["model"], version), "training": training}


def migrate_tensors(stored: Mapping[str, Any], version: int) -> dict[str, Any]:
    """A shortlist, and what an optimiser keeps of it, gets zeros for the features that it did not know."""
    from torch.nn.functional import pad

    from corefcli.meic.memory.features import ALL_VALUES

    short = [name for name, own in stored.items() if version < 5 and "shortlist.features" in name and own.ndim]
    return {**stored, **{name: pad(stored[name], (0, ALL_VALUES - len(stored[name]))) for name in short}}


def added_weights(wanted: Mapping[str, Any], version: int) -> dict[str, Any]:
    """Those that an earlier model may lack. They are zero, and so have no effect."""
    names = (name for name in wanted if version < 5 and name.endswith(("pair_terms.context", "datasets.weight")))
    return {name: wanted[name].new_zeros(wanted[name].shape) for name in names}
