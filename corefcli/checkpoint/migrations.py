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
    return settings


def migrate_run(state: Any, version: int) -> Any:
    if version < 2 and isinstance(state, dict) and isinstance(state.get("training"), dict):
        added = {"average_epochs": 1, "train_eviction": None, "sampling_exponent": 1.0, "bfloat16": False}
        training = {**added, "examples": 2000, "dev_examples": 70, **state["training"]}
        state = {"averaged": 0, **state, "model": migrate_model(state.get("model"), version), "training": training}
        if isinstance(results := state.get("results"), list):
            state["results"] = [
                {"datasets": [], "averaged": 1, **each} if isinstance(each, dict) else each for each in results
            ]
    return state
