"""The named sets of settings that a run starts from."""

from corefcli.config import (
    EncoderConfig,
    GeneratorConfig,
    Loss,
    ModelConfig,
    Optimizer,
    PretrainedConfig,
    Recipe,
    System,
    SystemConfig,
    TrainingConfig,
)

MULTILINGUAL_ENCODERS = {
    **dict.fromkeys(Recipe, "FacebookAI/xlm-roberta-base"),
    Recipe.LARGE: "FacebookAI/xlm-roberta-large",
}

_MEIC_DT = {
    Recipe.DEFAULT: (
        ModelConfig(
            EncoderConfig("FacebookAI/roberta-base", layers=10, lora_rank=16, mixed_layers=3, standardized=True)
        ),
        TrainingConfig(),
    ),
    Recipe.LARGE: (
        ModelConfig(
            EncoderConfig(
                "FacebookAI/roberta-large", layers=20, frozen_layers=12, lora_rank=8, mixed_layers=4, standardized=True
            )
        ),
        TrainingConfig(epochs=7, average_epochs=4),
    ),
    Recipe.PAPER: (
        ModelConfig(
            EncoderConfig("microsoft/deberta-v3-base", frozen_layers=0),
            extractor_width=None,
            neighbours=False,
            mention_threshold=None,
            width=None,
            feedforward_ratio=4,
            pair_width=0,
            span_pooling=False,
            dialogue=False,
            dropout=0.1,
            embedder_dropout=0.0,
            loss=Loss.SIGMOID,
            recall=False,
        ),
        TrainingConfig(
            epochs=300,
            optimizer=Optimizer.ADAFACTOR,
            encoder_lr=2e-5,
            lr=3e-4,
            weight_decay=0.0,
            accumulation=4,
            warmup=0.1,
            head_epochs=0,
            patience=30,
            average_epochs=1,
            false_mentions=False,
        ),
    ),
}
_COREFGEN = GeneratorConfig(PretrainedConfig("google/mt5-base")), TrainingConfig(epochs=5, lr=5e-5, average_epochs=1)


def recipe_for(system: System, recipe: Recipe) -> tuple[SystemConfig, TrainingConfig]:
    """CorefGen has only its paper's settings."""
    return _COREFGEN if system is System.COREFGEN else _MEIC_DT[recipe]
