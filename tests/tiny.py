"""Tiny encoders and networks with random weights, which need no download."""

import string
from dataclasses import replace

import torch
import transformers
from tokenizers import Tokenizer, decoders, models, normalizers, pre_tokenizers, processors

from corefcli.config import EncoderConfig, ModelConfig
from corefcli.document import Document, Sentence
from corefcli.meic.network.model import Network

SPECIAL = ["[PAD]", "[UNK]", "[CLS]", "[SEP]"]
SHAPE = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 48}


def make_tokenizer(words=()):
    """Knows `words` whole, and spells other ASCII words letter by letter."""
    letters = string.ascii_letters + string.digits
    entries = [*SPECIAL, *letters, *string.punctuation, *("##" + letter for letter in letters), *sorted(words)]
    vocabulary = {entry: index for index, entry in enumerate(dict.fromkeys(entries))}
    tokenizer = Tokenizer(models.WordPiece(vocabulary, unk_token="[UNK]", max_input_chars_per_word=10_000))
    tokenizer.normalizer = normalizers.BertNormalizer(lowercase=False)
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    tokenizer.add_special_tokens(SPECIAL)
    return tokenizer


def make_encoder(folder, words=(), architecture="bert", seed=0, window=64, **settings):
    settings = settings or {**SHAPE, "max_position_embeddings": 64}
    tokenizer = transformers.PreTrainedTokenizerFast(
        tokenizer_object=make_tokenizer(words), unk_token="[UNK]", pad_token="[PAD]", model_max_length=window
    )
    config = transformers.AutoConfig.for_model(architecture, vocab_size=len(tokenizer), pad_token_id=0, **settings)
    torch.manual_seed(seed)
    transformers.AutoModel.from_config(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


def make_generator(folder, words=(), architecture="t5", **settings):
    """A T5 that knows `words` whole, and spells other ASCII words letter by letter."""
    entries = ["<pad>", "</s>", "<unk>", "<extra_id_0>", "▁", "▁[", *string.printable[:94], "▁Task", "coreference"]
    entries += ["▁" + word for word in [*string.digits, *sorted(words)]]
    tokenizer = Tokenizer(models.Unigram([(entry, -1.0) for entry in dict.fromkeys(entries)], unk_id=2))
    tokenizer.pre_tokenizer, tokenizer.decoder = pre_tokenizers.Metaspace(), decoders.Metaspace()
    tokens = {"pad_token": "<pad>", "eos_token": "</s>", "unk_token": "<unk>"}
    wrapped = transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer, **tokens)
    shape = {"d_model": 64, "d_kv": 12, "d_ff": 64, "num_layers": 2, "num_heads": 4, "decoder_start_token_id": 0}
    config = transformers.AutoConfig.for_model(architecture, vocab_size=len(wrapped), **shape | settings)
    config.tokenizer_class = None
    torch.manual_seed(0)
    transformers.AutoModelForSeq2SeqLM.from_config(config).save_pretrained(folder)
    wrapped.save_pretrained(folder)
    return folder


def make_network(encoder, seed=0, **changes):
    config = ModelConfig(EncoderConfig(str(encoder)), width=16, attention_heads=2, pair_width=8)
    torch.manual_seed(seed)
    return Network(replace(config, **changes))


def make_talkative(network):
    """Have an untrained network find many mentions, and link about half of them."""
    with torch.no_grad():
        network.extractor.start_classifier[-1].bias.zero_()
        network.extractor.by_length.bias.fill_(-0.5)
        network.clusterer.classifier[-1].bias.zero_()
    return network


def document_of(*sentences):
    return Document("text", tuple(Sentence(tuple(sentence.split())) for sentence in sentences))


def clusters(document):
    return sorted(sorted(tuple(mention.span) for mention in entity.mentions) for entity in document.entities)
