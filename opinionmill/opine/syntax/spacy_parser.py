"""Running spaCy's tagger and dependency parser on our own tokens and sentences."""

from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from opinionmill.opine.syntax.dependencies import DEPENDENCIES, TAGS, Parse
from opinionmill.system.downloads import conda_package
from opinionmill.system.processes import map_here, map_in_processes, plan_processes, usable_cores
from opinionmill.text.tokens import Tokens
from opinionmill.text.training_set import Progress

_MODEL = "spacy-model-en_core_web_sm 3.8.*"
_CHUNK_SENTENCES = 1000
_CHUNKS_PER_PROCESS = 3  # a process takes as long to start as this many take to parse
_NO_SPACE_BEFORE = set("n't 's 'm 'd 're 've 'll , . .. ! !! ? ?? : ; )".split())  # noqa: SIM905
# spaCy's own tokeniser would supply these, and its model expects them.
_NORMS = {"n't": "not", "'m": "am", "'re": "are", "'ve": "have", "'ll": "will", "ca": "can", "wo": "will"}

Sentence = tuple[list[str], list[bool]]  # words, and whether a space follows each


def parse(tokens: Tokens, *, jobs: int | None = None, progress: Progress | None = None) -> Parse:
    """Parse on `jobs` cores, by default all. The result does not depend on their number."""
    (folder,) = conda_package(_MODEL, dependencies=False).glob("site-packages/*/en_core_web_sm-*")
    chunk_count = -(-tokens.sentence_count // _CHUNK_SENTENCES)
    processes = max(1, min(jobs or usable_cores(), chunk_count // _CHUNKS_PER_PROCESS))
    chunks, processes = plan_processes(_chunks(tokens), processes, 0)
    if processes == 1:
        results = map_here(_parse_chunk, _pipeline(folder), chunks)
    else:
        results = map_in_processes(_parse_chunk, _pipeline, folder, chunks, processes)
    columns = np.zeros((3, len(tokens.ids)), np.int32)
    done = 0
    for _, parsed in results:
        columns[:, done : done + len(parsed)] = parsed.T
        done += len(parsed)
        if progress:
            progress(done, len(tokens.ids))
    tags, dependencies, steps = columns
    heads = np.arange(len(steps), dtype=np.int32) + steps
    return Parse(tokens, tags.astype(np.uint8), dependencies.astype(np.uint8), heads)


def _chunks(tokens: Tokens) -> Iterator[list[Sentence]]:
    """Sentences with standard spacing, in lower case: reviewers' capitals do not help the parser."""

    def among(chosen: set[str]) -> np.ndarray:
        return np.array([word in chosen for word in tokens.folded], bool)[tokens.ids]

    words = np.array(["I" if word == "i" else word for word in tokens.folded], object)[tokens.ids]
    hyphens = among({"-", "/"})
    glued = (tokens.ends == np.roll(tokens.starts, -1)) & (hyphens | np.roll(hyphens, -1))
    spaces = ~(glued | among({"(", "$"}) | np.roll(among(_NO_SPACE_BEFORE), -1))
    spaces[tokens.sentence_starts[1:] - 1] = True
    for first in range(0, tokens.sentence_count, _CHUNK_SENTENCES):
        bounds = pairwise(tokens.sentence_starts[first : first + _CHUNK_SENTENCES + 1].tolist())
        yield [(words[start:stop].tolist(), spaces[start:stop].tolist()) for start, stop in bounds]


def _parse_chunk(pipeline: Any, sentences: list[Sentence]) -> np.ndarray:
    """For each token: its tag, its dependency, and the signed distance to its head."""
    from spacy.tokens import Doc

    documents = (Doc(pipeline.vocab, words, spaces) for words, spaces in sentences)
    parsed = pipeline.pipe(documents, batch_size=64)
    rows = np.concatenate([document.to_array(["TAG", "DEP", "HEAD"]) for document in parsed])
    for column, names in enumerate((TAGS, DEPENDENCIES)):
        hashes, places = np.unique(rows[:, column], return_inverse=True)
        labels = (pipeline.vocab.strings[int(key)] for key in hashes)
        rows[:, column] = np.array([names.index(label) if label in names else 0 for label in labels])[places]
    return rows.view(np.int64).astype(np.int32)


@cache
def _pipeline(folder: Path) -> Any:
    import spacy

    pipeline = spacy.load(folder, exclude=["senter", "attribute_ruler", "lemmatizer", "ner"])
    for word, norm in _NORMS.items():
        pipeline.vocab[word].norm_ = norm
    return pipeline
