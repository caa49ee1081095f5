"""Settings stored by earlier format versions, with what later ones added set so that nothing changes."""

from typing import Any


def migrate_model(settings: Any, version: int) -> Any:
    """What is not a model's settings comes back as it is, to be reported as damaged."""
    if version < 2 and isinstance(settings, dict) and isinstance(settings.get("encoder"), dict):
        settings = {
            "system": "meic-dt",
            "eviction": "saes",
            "condense": "irp",
            "classifier": "transformer",
            "extractor_width": settings.get("width"),
            "neighbours": False,
            "mention_threshold": None,
            "dialogue": False,
            "embedder_dropout": 0.0,
            "clusterer_dropout": settings.get("dropout", 0.0),
            "datasets": [],
            "zero_relations": [],
            "pronoun_tags": False,
            "pronoun_classes": [],
            **settings,
            "encoder": {"mixed_layers": 1, "standardized": False, **settings["encoder"]},
        }
    if version < 3 and isinstance(settings, dict):
        if settings.get("system") == "meic-dt":
            settings = {"features": 1, "dataset_vectors": False, "entity_types": [], "quotations": False, **settings}
        settings = _with_defaults(settings, "datasets", {"cues": []})
    if version < 4 and isinstance(settings, dict) and settings.get("system") == "meic-dt":
        settings = {"shortlist": 0, **settings}
        if isinstance(settings.get("encoder"), dict):
            settings["encoder"] = {"frozen_embeddings": False, "capitals": False, **settings["encoder"]}
    elif version < 4 and isinstance(settings, dict):
        settings = {"encoder_prefix": False, **settings}
    return settings


def migrate_run(state: Any, version: int) -> Any:
    if not isinstance(state, dict) or not isinstance(training := state.get("training"), dict):
        return state
    if version < 2:
        added = {"average_epochs": 1, "train_eviction": None, "sampling_exponent": 1.0, "bfloat16": False}
        training = {**added, "examples": 2000, "dev_examples": 70, **training}
        state = _with_defaults({"averaged": 0, **state}, "results", {"datasets": [], "averaged": 1})
    if version < 3:
        training = {"partial_share": 0.5, **training}
    return {**state, "model": migrate_model(state.get("model"), version), "training": training}


def _with_defaults(settings: dict[str, Any], key: str, defaults: dict[str, Any]) -> dict[str, Any]:
    """Fill in each item of the list under `key`."""
    if not isinstance(items := settings.get(key), list):
        return settings
    return {**settings, key: [defaults | item if isinstance(item, dict) else item for item in items]}
