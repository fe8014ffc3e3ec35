"""Fine-tune the teacher. It saves as it goes, and picks up from there."""

from pathlib import Path

import numpy as np

from opinionmill.model.model import Model, load
from opinionmill.neural.frontends.transformer import Transformer
from opinionmill.neural.training.schedule import shuffled_batches
from opinionmill.neural.training.targets import Scheme, labelled_targets
from opinionmill.text.tagged import align
from training import corpora

STEPS = 1400  # 1.6 passes
BATCH_TOKENS = 320
RATE = 1.2e-3
CHECKPOINT_STEPS = 100


def train_teacher(data: Path, path: Path) -> Transformer:
    examples = align(corpora.dmaste(data, "train") + corpora.written("*.jsonl"))
    rng, scheme = np.random.default_rng(0), Scheme()
    lengths = np.diff(examples.tokens.sentence_starts)
    batches = shuffled_batches([np.arange(len(lengths))] * 2, lengths, BATCH_TOKENS, rng)[:STEPS]
    model = (
        load(path)
        if path.exists()
        else Model("transformer", Transformer.start(scheme, rng, None), {"steps": 0})
    )
    teacher = model.learner
    assert isinstance(teacher, Transformer)
    teacher.frozen_share = 1 / 2
    targets = labelled_targets(examples, scheme)
    for step in teacher.learn(examples.tokens, targets, batches, RATE, rng, model.provenance["steps"]):
        if step % CHECKPOINT_STEPS == 0 or step == len(batches):
            model.provenance["steps"] = step
            model.save(path)
            print(f"teacher: step {step} of {len(batches)}", flush=True)
    return teacher
