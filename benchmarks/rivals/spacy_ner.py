"""spaCy's entity recogniser with its default CNN, trained from a blank English pipeline; tags only."""

import random
from pathlib import Path

import spacy
from spacy.language import Language
from spacy.training import Example
from spacy.util import filter_spans, fix_random_seed, minibatch

from benchmarks.rivals.spans import Judge, Tagger, labelled_spans

MOST_EPOCHS, MOST_WORDS = 30, 1_700_000  # the second is of all epochs together


def train(seed: list[dict], judge: Judge, path: Path) -> None:
    fix_random_seed(0)
    nlp = spacy.blank("en")
    nlp.add_pipe("ner")
    examples = []
    for record in seed:
        truth = nlp.make_doc(record["text"])
        truth.ents = filter_spans(
            truth.char_span(*span, alignment_mode="expand") for span in labelled_spans(record)
        )
        examples.append(Example(nlp.make_doc(record["text"]), truth))
    optimiser, best = nlp.initialize(lambda: examples), (-1.0, b"")
    for _ in range(min(MOST_EPOCHS, MOST_WORDS // sum(len(record["text"].split()) for record in seed))):
        random.shuffle(examples)
        for batch in minibatch(examples, 16):
            nlp.update(batch, drop=0.3, sgd=optimiser)
        best = max(best, (judge(_tagger(nlp)), nlp.to_bytes()))
    nlp.from_bytes(best[1]).to_disk(path)


def load(path: Path) -> Tagger:
    return _tagger(spacy.load(path))


def _tagger(nlp: Language) -> Tagger:
    return lambda texts: (
        {"text": text, "spans": [(span.start_char, span.end_char, span.label_) for span in parsed.ents]}
        for text, parsed in zip(texts, nlp.pipe(texts, batch_size=64), strict=True)
    )
