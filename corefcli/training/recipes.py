"""Reading `recipes.toml`."""

import tomllib
from importlib.resources import files

import msgspec

from corefcli.config import CONFIGS, Recipe, System, SystemConfig, TrainingConfig

_RECIPES = tomllib.loads(files(__package__).joinpath("recipes.toml").read_text("utf-8"))


def recipe_for(system: System, recipe: Recipe) -> tuple[SystemConfig, TrainingConfig]:
    table = _RECIPES.get(system) or _RECIPES[recipe]
    model = table["model"] | dict.fromkeys(table.get("unset", ()))
    return msgspec.convert(model, CONFIGS[system]), msgspec.convert(table.get("training", {}), TrainingConfig)


def multilingual_encoder(recipe: Recipe) -> str:
    return _RECIPES[recipe]["multilingual_encoder"]
