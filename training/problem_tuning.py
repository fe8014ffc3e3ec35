"""Fine-tuning MiniLM so that complaints about one problem meet, whatever verdicts and names surround them.

It learns from training/problems/: model-written lists, one for each kind of business. A line is a problem's
name and its paraphrases, or the general verdicts of that business.
"""

import random
from pathlib import Path
from typing import Any

import numpy as np
import torch
from transformers import AutoModel, AutoTokenizer, PreTrainedModel

from opinionmill.report.mentions import Bounds

_PASSES = 5  # each takes four wordings of every problem
_RATE = 4e-5
_TUNED_SHARE = 0.75  # the result lies this far from the original weights to the tuned ones
_TEMPERATURE = 0.1
_GENERAL = "general"
_CHUNK = 18
_JOINTS = (" ", ", ", " and ", " but ", " also ", ", and ")
_NAMES = ("Zalto", "Brimo", "Kavex", "Nuvia", "Orbix", "this app", "this company", "the product", "they")
_ASIDES = ("please fix it", "very bad", "so annoying", "terrible", "I don't know why", "again", "every time")

Business = dict[str, list[str]]  # each problem's wordings


def businesses() -> list[Business]:
    found: list[Business] = []
    for file in sorted((Path(__file__).parent / "problems").glob("*.txt")):
        for line in file.read_text("utf-8").splitlines():
            if line.startswith("#"):
                found.append({})
            else:
                name, *wordings = line.split(" | ")
                found[-1][name] = wordings if name == _GENERAL else [name, *wordings]
    return found


def _in_review(text: str, business: Business, rng: random.Random) -> tuple[str, Bounds]:
    """A wording among verdicts and other complaints, as in a review, and a part of it as the span."""

    def neighbour() -> str:
        source = rng.choice([business[_GENERAL], _ASIDES, rng.choice(list(business.values()))])
        return rng.choice(source)

    if rng.random() < 0.15:  # a typing mistake
        at = rng.randrange(1, len(text))
        text = text[:at] + text[at + 1 :]
    before = neighbour() + rng.choice(_JOINTS) if rng.random() < 0.35 else ""
    before += f"{rng.choice(_NAMES)} " if rng.random() < 0.2 else ""
    after = rng.choice(_JOINTS) + neighbour() if rng.random() < 0.35 else ""
    words = text.split()
    length = rng.randint(min(2, len(words)), len(words)) if rng.random() < 0.5 else len(words)
    first = rng.randint(0, len(words) - length)
    start = len(before) + sum(len(word) + 1 for word in words[:first])
    return before + " ".join(words) + after, (start, start + len(" ".join(words[first : first + length])))


def _pooled(model: PreTrainedModel, tokenizer: Any, examples: list[tuple[str, Bounds]]) -> torch.Tensor:
    """The mean of each span's pieces. Texts of like length go together, which saves padding."""
    order = sorted(range(len(examples)), key=lambda place: len(examples[place][0]))
    vectors = []
    for start in range(0, len(order), _CHUNK):
        texts, spans = zip(*(examples[place] for place in order[start : start + _CHUNK]), strict=True)
        batch = tokenizer(list(texts), padding=True, return_tensors="pt", return_offsets_mapping=True)
        offsets, bounds = batch.pop("offset_mapping"), torch.tensor(spans)
        inside = (offsets[..., 0] < bounds[:, 1:]) & (offsets[..., 1] > bounds[:, :1])
        vectors.append((model(**batch).last_hidden_state * inside[..., None]).sum(1))
    return torch.nn.functional.normalize(torch.cat(vectors)[torch.tensor(order).argsort()])


def tuned_weights(repository: str) -> dict[str, np.ndarray]:
    """Supervised contrastive training. A batch is one business, since two may share a problem."""
    torch.manual_seed(0)
    rng, lists = random.Random(0), businesses()
    tokenizer, model = AutoTokenizer.from_pretrained(repository), AutoModel.from_pretrained(repository)
    original = {name: array.clone() for name, array in model.state_dict().items()}
    model.embeddings.requires_grad_(False)
    optimiser = torch.optim.AdamW([one for one in model.parameters() if one.requires_grad], _RATE)
    steps = _PASSES * len(lists)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min(step / 15 + 0.05, 1 - step / steps)
    )
    for _ in range(_PASSES):
        for business in rng.sample(lists, len(lists)):
            drawn = [
                (label, _in_review(text, business, rng))
                for label, wordings in enumerate(business.values())
                for text in rng.sample(wordings, 4)
            ]
            labels = torch.tensor([label for label, _ in drawn])
            vectors = _pooled(model, tokenizer, [example for _, example in drawn])
            itself = torch.eye(len(drawn), dtype=torch.bool)
            chances = (vectors @ vectors.T / _TEMPERATURE).masked_fill(itself, -1e4).log_softmax(1)
            same = (labels[:, None] == labels) & ~itself
            optimiser.zero_grad()
            (-chances[same].mean()).backward()
            optimiser.step()
            schedule.step()
    return {
        name: original[name].lerp(array, _TUNED_SHARE).numpy() for name, array in model.state_dict().items()
    }
