"""Words a second on LitBank's dev documents, against fastcoref's FCoref.

    python benchmarks/peer.py litbank/ PYTHON

PYTHON is the interpreter of another environment, which has fastcoref. FCoref is timed as its architecture with
random weights (6 RoBERTa layers, heads 1,024 wide, a quarter of the spans kept), at two batch sizes. All the models
are already loaded, start from the same words, and take turns. The best time of each counts.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

BATCHES = (10_000, 3_000)


def time_fcoref(source: Path, folder: Path) -> float:
    """Runs in the other environment."""
    import transformers
    from fastcoref import FCoref
    from fastcoref.coref_models.modeling_fcoref import FCorefModel

    encoder = "FacebookAI/roberta-base"
    config = transformers.AutoConfig.from_pretrained(encoder, num_hidden_layers=6)
    config.coref_head = {
        "max_span_length": 30,
        "top_lambda": 0.25,
        "ffnn_size": 1024,
        "dropout_prob": 0.3,
        "max_segment_len": 512,
    }
    FCorefModel(config).save_pretrained(folder)
    transformers.AutoTokenizer.from_pretrained(encoder).save_pretrained(folder)
    model = FCoref(str(folder), device="cpu", nlp=None, enable_progress_bar=False)
    records = map(json.loads, source.read_text(encoding="utf-8").splitlines())
    texts = [[word for sentence in record["sentences"] for word in sentence] for record in records]
    model.predict([texts[0][:100]], is_split_into_words=True)
    times = []
    for batch in BATCHES:
        began = time.perf_counter()
        model.predict(texts, is_split_into_words=True, max_tokens_in_batch=batch)
        times.append(time.perf_counter() - began)
    return min(times)


def main() -> int:
    from corefcli.checkpoint.bundled import BUNDLED
    from corefcli.checkpoint.folder import read_config
    from corefcli.config import Device
    from corefcli.document import Text
    from corefcli.formats.writing import write_documents
    from corefcli.meic.resolver import MeicResolver
    from corefcli.pipeline.loading import load_engine
    from corefcli.training.data.corpus import load_corpus

    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("litbank", type=Path)
    parser.add_argument("python", type=Path)
    parser.add_argument("--rounds", type=int, default=2)
    arguments = parser.parse_args()
    documents = load_corpus(arguments.litbank, None, 0).dev
    words = sum(document.word_count for document in documents)
    resolvers = {name: MeicResolver(load_engine(path, read_config(path), Device.CPU)) for name, path in BUNDLED.items()}
    ours, theirs = dict.fromkeys(resolvers, float("inf")), float("inf")
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "dev.jsonl")
        write_documents(documents, source)
        peer = [arguments.python, __file__, "--as-peer", source, Path(folder, "fcoref")]
        for _ in range(arguments.rounds):
            for name, resolver in list(resolvers.items()) * len(BATCHES):
                began = time.perf_counter()
                for links in resolver.resolve((Text(document.sentences) for document in documents), read_ahead=True):
                    list(links)
                ours[name] = min(ours[name], time.perf_counter() - began)
            theirs = min(theirs, float(subprocess.run(peer, check=True, stdout=subprocess.PIPE).stdout.split()[-1]))
    print("| | words a second | against FCoref |\n|---|---|---|")
    for name, seconds in {**ours, "FCoref": theirs}.items():
        print(f"| {name} | {words / seconds:,.0f} | {theirs / seconds:.2f} |")
    return int(max(ours.values()) >= theirs)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--as-peer"]:
        print(time_fcoref(Path(sys.argv[2]), Path(sys.argv[3])))
    else:
        raise SystemExit(main())
