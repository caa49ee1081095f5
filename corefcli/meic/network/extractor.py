"""The mention extractor (a start classifier and a biaffine end scorer), and the vector of a mention."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from corefcli.config import ModelConfig

_VECTOR_SCALE = 4.0  # lets a vector learn as fast as the matrices around it


def _hidden_layer(inputs: int, width: int) -> nn.Module:
    return nn.Sequential(nn.Linear(inputs, width), nn.GELU(), nn.LayerNorm(width))


class DatasetVectors(nn.Module):
    """Scales and shifts each channel of the word states, in a way of its own for each dataset's conventions."""

    def __init__(self, datasets: int, width: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.zeros(datasets, 2 * width))

    def forward(self, states: Tensor, dataset: Tensor) -> Tensor:
        scale, shift = (_VECTOR_SCALE * self.weight.index_select(0, dataset)).chunk(2, 1)  # each (1, width)
        return states * (1 + scale) + shift

    def mean(self) -> tuple[Tensor, Tensor]:
        """The factor and the shift of each channel, over all datasets."""
        scale, shift = (_VECTOR_SCALE * self.weight.mean(0)).chunk(2)
        return 1 + scale, shift


class _Neighbours(nn.Module):
    """A convolution over three words. Whether a mention ends at a word depends much on the next one."""

    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        self.narrow = _hidden_layer(inputs, width)
        self.join = nn.Linear(3 * width, width)
        self.dropout = nn.Dropout(0.1)

    def forward(self, states: Tensor) -> Tensor:
        states = self.narrow(states)
        padded = functional.pad(self.dropout(states), (0, 0, 1, 1))
        joined = self.join(torch.cat([padded[:-2], padded[1:-1], padded[2:]], 1))
        return self.dropout(states + functional.gelu(joined))


class MentionExtractor(nn.Module):
    def __init__(self, config: ModelConfig, inputs: int, width: int) -> None:
        super().__init__()
        self.max_words = config.max_span_words
        self.datasets = DatasetVectors(len(config.datasets), inputs) if config.datasets[1:] else None
        self.neighbours = _Neighbours(inputs, width) if config.neighbours else nn.Identity()
        inputs = width if config.neighbours else inputs
        start_output = nn.Linear(width, 1)
        self.start_classifier = nn.Sequential(_hidden_layer(inputs, width), start_output)
        self.as_start = _hidden_layer(inputs, width)
        self.as_end = _hidden_layer(inputs, width)
        self.bilinear = nn.Linear(width, width)  # its bias is the biaffine's term in the end alone
        self.by_length = nn.Linear(width, self.max_words)  # the term in the start alone, for each length
        self.scale = width**-0.5
        self.zero_classifier = None
        if config.zero_relations:
            zero_output = nn.Linear(width, len(config.zero_relations))
            nn.init.constant_(zero_output.bias, -4)
            self.zero_classifier = nn.Sequential(_hidden_layer(inputs, width), zero_output)
        # Most words start no mention, and most spans are none.
        nn.init.constant_(start_output.bias, -2)
        nn.init.constant_(self.by_length.bias, -3)

    def forward(self, states: Tensor, dataset: Tensor) -> tuple[Tensor, ...]:
        """(words, inputs) to start logits (words,), end logits (words, max_words), and any for zeros by relation.

        Element [i, k] of the second is for the k + 1 words from word i. It means nothing beyond the sentence's end.
        `dataset` (1,) is an index into the model's datasets.
        """
        states = self.neighbours(states if self.datasets is None else self.datasets(states, dataset))
        starts, words = self.as_start(states), states.shape[0]
        products = (self.bilinear(starts) * self.scale) @ self.as_end(states).T
        last_words = torch.arange(words, device=states.device)[:, None] + torch.arange(self.max_words).to(states.device)
        ends = products.gather(1, last_words.clamp(max=words - 1)) + self.by_length(starts)
        zeros = () if self.zero_classifier is None else (self.zero_classifier(states),)
        return self.start_classifier(states).squeeze(1), ends, *zeros


class MentionEmbedder(nn.Module):
    """FC(first word ⊕ last word), as in the paper. With `span_pooling`, an attention over all its words as well."""

    def __init__(self, config: ModelConfig, inputs: int, width: int) -> None:
        super().__init__()
        self.dropout = nn.Dropout(config.embedder_dropout)
        self.attention = nn.Linear(inputs, 1, bias=False) if config.span_pooling else None
        self.output = nn.Sequential(nn.Linear((3 if config.span_pooling else 2) * inputs, width), nn.LayerNorm(width))
        relations = len(config.zero_relations)
        self.relation = nn.Embedding(relations + 1, width, padding_idx=0) if relations else None
        self.datasets = DatasetVectors(len(config.datasets), inputs) if config.datasets[1:] else None
        self.quotation = nn.Parameter(torch.zeros(width)) if config.quotations else None
        self.types = nn.Linear(width, len(config.entity_types)) if config.entity_types else None

    def forward(self, states: Tensor, dataset: Tensor, sites: Tensor) -> Tensor:
        """(words, inputs) and `site_arrays` to (mentions, width).

        A zero has its parent's vector, plus one for its relation.
        """
        starts, ends, relations, quotations = sites.unbind()
        states = self.dropout(states if self.datasets is None else self.datasets(states, dataset))
        parts = [states.index_select(0, starts), states.index_select(0, ends - 1)]
        if self.attention is not None:
            positions = torch.arange(states.shape[0], device=states.device)
            inside = (positions >= starts[:, None]) & (positions < ends[:, None])  # (mentions, words)
            parts.append(torch.where(inside, self.attention(states).T, -torch.inf).softmax(1) @ states)
        project, normalize = self.output
        vectors = project(torch.cat(parts, 1))
        if self.quotation is not None:
            vectors = vectors + quotations[:, None] * (_VECTOR_SCALE**2 * self.quotation)
        return normalize(vectors if self.relation is None else vectors + self.relation(relations))
