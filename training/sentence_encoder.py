"""Build the report's encoder, a fine-tuned all-MiniLM-L6-v2 in int8: python -m training.sentence_encoder

It needs the `transformer` extra, and two minutes of one core. Run training.multilingual_heads after it.
"""

import gzip
from pathlib import Path

import onnx
from huggingface_hub import hf_hub_download

from opinionmill.report.encoders.graph import minilm_graph
from opinionmill.report.encoders.minilms import GRAPH, TOKENIZER
from training.problem_tuning import tuned_weights

REPOSITORY = "sentence-transformers/all-MiniLM-L6-v2"
_LAYERS = 6


def main() -> None:
    onnx.save(minilm_graph(tuned_weights(REPOSITORY).__getitem__, _LAYERS, with_words=True), GRAPH)
    tokenizer = Path(hf_hub_download(REPOSITORY, "tokenizer.json")).read_bytes()
    TOKENIZER.write_bytes(gzip.compress(tokenizer, mtime=0))


if __name__ == "__main__":
    main()
