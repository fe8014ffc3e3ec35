"""Fine-tune the teacher's encoder by low-rank changes. It saves as it goes, and picks up from there."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from opinionmill.neural.encoders.checkpoints import ROBERTA
from opinionmill.neural.encoders.pieces import joined_pieces
from opinionmill.neural.encoders.roberta import Roberta
from opinionmill.neural.frontends.teacher import Teacher, checkpoint_of, low_rank_shapes
from opinionmill.neural.layers import Weights, dropout, random_weights, scatter_rows
from opinionmill.neural.network import Reader
from opinionmill.neural.training.schedule import SentenceBatch, shuffled_batches
from opinionmill.neural.training.styles import POINTS, SHORT_SPANS
from opinionmill.neural.training.targets import labelled_targets
from opinionmill.system.atomic import replacing
from opinionmill.text.tagged import align
from opinionmill.text.tokens import Tokens
from training import corpora
from training.multitask import SCHEMES, Task, learn_together, ship

ARCHITECTURE = {
    "encoder": ROBERTA.repository,
    "adapted_layers": [*range(3, 12)],
    "rank": 16,
    "pair_width": 64,
}
PASSES = {POINTS: 2.6, SHORT_SPANS: 0.45}
BATCH_TOKENS = 440
RATE = 9e-4
CHECKPOINT_STEPS = 100


class TeacherInTraining(Teacher):
    """Its low-rank changes are among the weights that move. Two threads share each batch."""

    encoder: Roberta
    threads = ThreadPoolExecutor(2)

    def reader(self, tokens: Tokens) -> Reader:
        def read(batch: SentenceBatch, rng: np.random.Generator | None) -> tuple[np.ndarray, Callable]:
            sequences, firsts = joined_pieces(self.encoder.tokenizer, tokens, batch.sentences)
            starts = np.cumsum([0, *map(len, sequences)])
            middle = max(int(np.abs(starts - starts[-1] / 2).argmin()), 1)
            halves = [half for half in (sequences[:middle], sequences[middle:]) if half]
            views = [Weights(self.weights) for _ in halves]
            outputs, backwards = zip(*self.threads.map(self.encoder.encode, halves, views), strict=True)
            hidden, drop_back = dropout(np.concatenate(outputs)[firsts], self.dropout, rng)

            def backward(gradient: np.ndarray) -> None:
                at_pieces = np.split(
                    scatter_rows(drop_back(gradient), firsts[:, None], starts[-1]), [starts[middle]]
                )
                list(self.threads.map(lambda back, part: back(part), backwards, at_pieces))
                for name in views[0].gradients:
                    self.weights.gradients[name] = sum(view.gradients[name] for view in views)

            return hidden, backward

        return read


def ship_teacher(data: Path, checkpoint: Path) -> None:
    rng = np.random.default_rng(0)
    adapters = {
        name: array * name.endswith("down")  # the changes start at zero
        for name, array in random_weights(low_rank_shapes(ARCHITECTURE), rng).items()
    }
    TeacherInTraining.encoder = Roberta(checkpoint_of(ARCHITECTURE), {})
    heads, tasks = {}, []
    for style, scheme in SCHEMES.items():
        shapes = Teacher.shapes(ARCHITECTURE, scheme)
        heads[style] = {name: 0.3 * array for name, array in random_weights(shapes, rng).items()}
        examples = align(corpora.labelled(data, style))
        lengths = np.diff(examples.tokens.sentence_starts)
        whole, part = divmod(PASSES[style], 1)
        passes = [
            rng.permutation(len(lengths))[: int(part * len(lengths))],
            *[np.arange(len(lengths))] * int(whole),
        ]
        network = TeacherInTraining(ARCHITECTURE, adapters | heads[style], scheme)
        batches = shuffled_batches(passes, lengths, BATCH_TOKENS, rng)
        tasks.append(Task(network, examples.tokens, labelled_targets(examples, scheme), batches))

    arrays = adapters | {f"{style}/{name}": array for style in heads for name, array in heads[style].items()}
    saved = np.load(checkpoint) if checkpoint.exists() else {**arrays, "step": 0}
    for name, array in arrays.items():
        array[...] = saved[name]
    for step, steps in learn_together(tasks, RATE, int(saved["step"])):
        if step % CHECKPOINT_STEPS == 0 or step == steps:
            with replacing(checkpoint) as stream:
                np.savez(stream, step=step, **arrays)
            print(f"teacher: step {step} of {steps}", flush=True)
    teacher = Teacher(ARCHITECTURE, heads[POINTS], SCHEMES[POINTS])
    teacher.adapters = adapters
    ship(
        teacher,
        heads[SHORT_SPANS],
        data,
        {"data": "Model-labelled reviews, model-written texts, and DMASTE's training splits"},
    )
