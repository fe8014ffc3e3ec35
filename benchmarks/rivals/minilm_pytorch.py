"""MiniLM-L6 fine-tuned by `transformers` to give each word a BIO tag, in float32; tags only."""

import random
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

import orjson
import torch
from transformers import AutoModelForTokenClassification, AutoTokenizer, get_linear_schedule_with_warmup

from benchmarks.rivals.spans import ASPECT, Judge, Tagger, from_bio, labelled_spans, to_bio

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
EPOCHS, RATE = 3, 3e-4
TAGS = ["O", *(f"{at}-{label}" for label in (ASPECT, "positive", "negative", "neutral") for at in "BI")]
_WINDOW, _BATCH_PIECES = 192, 512
_IGNORED = -100  # the label of a piece that starts no word


class Window(NamedTuple):
    """A review, or a part of a long one."""

    text: int
    ids: list[int]
    firsts: list[int]  # the first piece of each word
    places: list[tuple[int, int]]  # each word's characters


def train(seed: list[dict], judge: Judge, path: Path) -> None:
    torch.manual_seed(0)
    tokenizer = AutoTokenizer.from_pretrained(ENCODER)
    network = AutoModelForTokenClassification.from_pretrained(
        ENCODER, num_labels=len(TAGS), attention_probs_dropout_prob=0.0
    )
    network.get_input_embeddings().requires_grad_(False)
    batches = list(_batches(_windows(tokenizer, [record["text"] for record in seed])))
    steps = EPOCHS * len(batches)
    adam = torch.optim.AdamW([each for each in network.parameters() if each.requires_grad], RATE, fused=True)
    schedule, chance = get_linear_schedule_with_warmup(adam, steps // 15, steps), random.Random(0)
    network.train()
    for batch in (batch for _ in range(EPOCHS) for batch in chance.sample(batches, len(batches))):
        inputs = _padded(batch)
        labels = torch.full_like(inputs["input_ids"], _IGNORED)
        for row, window in zip(labels, batch, strict=True):
            tags = to_bio([start for start, _ in window.places], labelled_spans(seed[window.text]))
            row[window.firsts] = torch.tensor([TAGS.index(tag) for tag in tags])
        network(**inputs, labels=labels).loss.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        adam.step(), schedule.step(), adam.zero_grad()
    network.save_pretrained(path)
    tokenizer.save_pretrained(path)
    choose_decoding(judge, path)


def choose_decoding(judge: Judge, path: Path) -> None:
    read, known = _reader(path), {}

    def read_once(texts: list[str]) -> list:
        return known.get(key := tuple(texts)) or known.setdefault(key, read(texts))

    choices = product((1, 0.7, 0.5, 0.3), (0, 0.5, 0.6, 0.7, 0.8))
    best = max(choices, key=lambda settings: judge(_tagger(read_once, *settings)))
    (path / "decoding.json").write_bytes(orjson.dumps(best))


def load(path: Path) -> Tagger:
    return _tagger(_reader(path), *orjson.loads((path / "decoding.json").read_bytes()))


def _reader(path: Path) -> Any:
    """A function from texts to their windows, each with its words' probabilities for every tag."""
    tokenizer = AutoTokenizer.from_pretrained(path)
    network = AutoModelForTokenClassification.from_pretrained(path).eval()

    @torch.inference_mode()
    def read(texts: list[str]) -> list[tuple[Window, Any]]:
        return [
            (window, chances[window.firsts])
            for batch in _batches(_windows(tokenizer, texts))
            for window, chances in zip(
                batch, network(**_padded(batch)).logits.softmax(-1).numpy(), strict=True
            )
        ]

    return read


def _tagger(read: Any, background_weight: float, least_chance: float) -> Tagger:
    """A word takes its likeliest label, B and I together. A span needs a mean chance of `least_chance`."""

    def tag(texts: list[str]) -> list[dict]:
        records = [{"text": text, "spans": []} for text in texts]
        for window, chances in read(texts):
            labels = chances[:, ::2].copy()
            labels[:, 1:] += chances[:, 1::2]
            labels[:, 0] *= background_weight
            best, sure = labels.argmax(1).tolist(), (labels.max(1) / labels.sum(1)).tolist()
            tags = [
                TAGS[label and 2 * label - int(label != before or row[2 * label - 1] > row[2 * label])]
                for label, before, row in zip(best, [0, *best], chances.tolist(), strict=False)
            ]
            records[window.text]["spans"] += [
                (window.places[first][0], window.places[stop - 1][1], label)
                for first, stop, label in from_bio(tags)
                if fmean(sure[first:stop]) >= least_chance
            ]
        return records

    return tag


def _windows(tokenizer: Any, texts: list[str]) -> Iterator[Window]:
    split = tokenizer(texts, truncation=True, max_length=_WINDOW, return_overflowing_tokens=True)
    for text, encoding in zip(split["overflow_to_sample_mapping"], split.encodings, strict=True):
        words: dict[int, list[int]] = {}
        for piece, word in enumerate(encoding.word_ids):
            if word is not None:
                words.setdefault(word, []).append(piece)
        offsets = encoding.offsets
        places = [(offsets[pieces[0]][0], offsets[pieces[-1]][1]) for pieces in words.values()]
        if places:
            yield Window(text, encoding.ids, [pieces[0] for pieces in words.values()], places)


def _batches(windows: Iterator[Window]) -> Iterator[list[Window]]:
    """Windows of like length go together, so that little is padding."""
    batch: list[Window] = []
    for window in sorted(windows, key=lambda window: len(window.ids)):
        if (len(batch) + 1) * len(window.ids) > _BATCH_PIECES:
            yield batch
            batch = []
        batch.append(window)
    if batch:
        yield batch


def _padded(batch: list[Window]) -> dict[str, torch.Tensor]:
    ids = torch.nn.utils.rnn.pad_sequence([torch.tensor(window.ids) for window in batch], batch_first=True)
    return {"input_ids": ids, "attention_mask": ids != 0}
