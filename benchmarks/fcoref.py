"""Runs fastcoref's FCoref for `speed.py`, in an environment that has it: fcoref.py FOLDER [WORDS.json]

With only a folder, it saves the architecture there with random weights: 6 RoBERTa layers, heads 1,024 wide, and a
quarter of the spans kept. The words are resolved in parts, since its memory grows with the square of a document.
"""

import json
import sys
from pathlib import Path

PART_WORDS, BATCH_PIECES = 2000, 3000
HEAD = {"max_span_length": 30, "top_lambda": 0.25, "ffnn_size": 1024, "dropout_prob": 0.3, "max_segment_len": 512}


def main(folder: str, source: str | None = None) -> None:
    import transformers
    from fastcoref import FCoref
    from fastcoref.coref_models.modeling_fcoref import FCorefModel

    if source is None:
        config = transformers.AutoConfig.from_pretrained("FacebookAI/roberta-base", num_hidden_layers=6)
        config.coref_head = HEAD
        FCorefModel(config).save_pretrained(folder)
        transformers.AutoTokenizer.from_pretrained("FacebookAI/roberta-base").save_pretrained(folder)
        return
    words = json.loads(Path(source).read_bytes())
    parts = [words[start : start + PART_WORDS] for start in range(0, len(words), PART_WORDS)]
    model = FCoref(folder, device="cpu", nlp=None, enable_progress_bar=False)
    model.predict(parts, is_split_into_words=True, max_tokens_in_batch=BATCH_PIECES)


if __name__ == "__main__":
    main(*sys.argv[1:])
